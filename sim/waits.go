package sim

import (
	"time"

	"yarnsim/scheduler"
	"yarnsim/sim/result"
)

// absence is an app that has no attempt while its sub-cluster is down.
type absence struct {
	app   *app
	since time.Duration
	// waitedMs is all that the scheduler had counted for it by then.
	waitedMs int64
}

// submission is a job that the scheduler has yet to hear of.
type submission struct {
	row   *result.App
	since time.Duration
}

func (r *run) countQueued(queued submission) {
	queued.row.WaitMs[scheduler.SchedulerBusy] += r.now().Milliseconds() - queued.since.Milliseconds()
}

func (r *run) waited(a *app) (times scheduler.WaitTimes) {
	if r.explainer != nil {
		times = r.explainer.Waited(a.id)
	}
	return times
}

// countAbsence adds the part of the time that the scheduler has not, which counts only while an ask is unmet.
func (r *run) countAbsence(absent absence) {
	if !absent.app.leaving {
		counted := r.waited(absent.app).Total() - absent.waitedMs
		absent.app.row.WaitMs[scheduler.NoNodes] += r.now().Milliseconds() - absent.since.Milliseconds() - counted
	}
}

func (r *run) noteQueued(n *node, queued bool) {
	if r.explainer != nil && n != nil {
		r.explainer.HeartbeatQueued(n.id, queued)
		r.observe()
	}
}
