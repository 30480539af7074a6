package engine

import (
	"fmt"
	"time"

	"yarnsim/internal/paged"
	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/sim/internal/appmaster"
	"yarnsim/sim/internal/container"
	"yarnsim/sim/internal/metrics"
	"yarnsim/sim/internal/shortcut"
	"yarnsim/sim/result"
	"yarnsim/workloads"
)

// appManager takes apps through their lives: submission, attempts and the end.
type appManager struct {
	rm     *resourceManager
	byID   paged.Table[scheduler.AppID, app]
	lastID scheduler.AppID
	// present also counts the apps whose submission is still queued. Unsubmitted holds those, in order.
	present     int
	unsubmitted []submission
	// heartbeating holds the apps whose AM runs, which among many that wait are few.
	heartbeating []*app
	// lostAMs holds the apps that need a new attempt once the present decisions have been read, and
	// unrecovered those that need one when the sub-cluster returns.
	lostAMs     []*app
	unrecovered []absence

	containersMade  uint64
	spareContainers prefetch.Spares[container.Container]
	// request and granted are used again by each AM's heartbeat.
	request scheduler.Request
	granted []*container.Container

	taskMB            *metrics.Gauge[int64]
	droppedHostWishes int64
}

// app is a job that the scheduler has accepted, over all its attempts.
type app struct {
	rm     *resourceManager
	id     scheduler.AppID
	master appmaster.Master
	// supervisor is the master, if that is one.
	supervisor appmaster.Supervisor
	queue      *queueGauges
	row        *result.App
	// containers holds the live ones by number. Those of an earlier attempt have all ended.
	containers  paged.Table[int32, container.Container]
	amContainer *container.Container
	heartbeatSchedule

	job *workloads.Job
	// leaving is set once the app has ended, which the scheduler may have yet to hear.
	leaving bool
	// lingering is set while its AM keeps its container after the app has finished. Only for such an AM, asked holds an
	// ask of each key that it has used.
	lingering bool
	asked     []scheduler.Ask
	// recovering is set during a call that recovers one of its containers, which lastRecovered then is.
	recovering    bool
	lastRecovered *container.Container
	// failures counts the attempts that count towards the limit.
	failures int
	usage    appUsage
	// ranOn holds the nodes on which it has launched a container, with each one's life then, if the cluster tracks containers.
	ranOn map[scheduler.NodeID]uint32
	// lostAt is when it last lost a container. It finishes at its AM's first heartbeat from endsAt on.
	submittedAt, startedAt, lostAt, endsAt time.Duration
}

func newAppManager(rm *resourceManager) *appManager {
	m := &appManager{rm: rm, taskMB: must(rm.registry.IntGauge("task_mb"))}
	if listener, listens := rm.skipper.(shortcut.AllocateListener); listens {
		now := func() (time.Duration, uint64) { return rm.now(), rm.agenda.rank }
		listener.ListenForSkippedAllocates(now, m.skippedHeartbeatSince)
	}
	return m
}

// admit makes this cluster a job's home.
func (m *appManager) admit(job *workloads.Job, row *result.App) {
	rm := m.rm
	m.present++
	row.SubCluster = rm.Name
	rm.dispatcher.startQueueing()
	submittedAt := rm.now()
	m.unsubmitted = append(m.unsubmitted, submission{row, submittedAt})
	rm.watches.start(row)
	rm.dispatcher.dispatch(func() { m.submit(job, row, submittedAt) })
}

func (m *appManager) submit(job *workloads.Job, row *result.App, submittedAt time.Duration) {
	rm := m.rm
	m.unsubmitted[0].countWait(rm.now())
	m.unsubmitted = m.unsubmitted[1:]
	amSize, err := rm.resourceOf(job.Master)
	submission := scheduler.Submission{
		User: job.User, Queue: job.Queue, Name: job.Name, Master: amSize,
		Unmanaged: job.Unmanaged, Priority: job.Priority, HasPriority: job.Priority != 0, Label: job.Label,
	}
	if job.Resumed != nil {
		submission.Age = job.Resumed.Age
	}
	var queue string
	if err == nil {
		submission.App = m.numberFor(job)
		queue, err = rm.scheduler.Submit(submission)
		rm.applyDecisions()
	}
	if err != nil {
		m.present--
		rm.watches.stop(row)
		rm.closeRow(row, result.Rejected, err.Error())
		return
	}
	a := &app{
		rm: rm, id: submission.App, job: job, row: row, queue: rm.queues.byPath[queue],
		submittedAt: submittedAt, startedAt: never, endsAt: never, heartbeatSchedule: heartbeatSchedule{wakeAt: never, timerAt: never},
	}
	a.master = appmaster.New(job, amHost{a})
	a.supervisor, _ = a.master.(appmaster.Supervisor)
	if job.Limit > 0 {
		a.endsAt = submittedAt + job.Limit
		rm.expectActivity(a.endsAt)
	}
	a.limitLifetime()
	row.Queue = queue
	row.Attempts++
	rm.expectActivity(rm.now())
	m.byID.Set(a.id, a)
	rm.watches.accepted(a)
	a.queue.count(result.AppsPending, 1)
	if job.Unmanaged {
		a.startAM()
	}
	if job.Resumed != nil {
		a.resume()
	}
}

// ofJob returns the oldest app of a job that has not ended, or nil.
func (m *appManager) ofJob(id string) *app {
	for a := range m.byID.Values() {
		if a.job.ID == id && !a.leaving {
			return a
		}
	}
	return nil
}

func (a *app) stateGauge() result.Gauge {
	if a.startedAt == never {
		return result.AppsPending
	}
	return result.AppsRunning
}

func (m *appManager) move(a *app, queue string) error {
	rm := m.rm
	path, err := rm.scheduler.Move(a.id, queue)
	rm.applyDecisions()
	if err != nil {
		return err
	}
	to := rm.queues.byPath[path]
	rm.queues.moveApp(a.stateGauge(), a.queue, to)
	a.queue = to
	a.row.Queue = path
	rm.watches.observe()
	return nil
}

// failAM uses up one of an app's attempts.
func (m *appManager) failAM(a *app) {
	a.failures++
	if a.failures < m.rm.MaxAttempts {
		m.retry(a)
	} else {
		m.end(a, result.Failed, fmt.Sprintf("its master failed %d times", a.failures))
	}
}

// retryLostAMs uses up no attempt, since Hadoop counts neither a preempted AM nor one on a lost node
// (RMAppAttemptImpl.shouldCountTowardsMaxAttemptRetry).
func (m *appManager) retryLostAMs() {
	for len(m.lostAMs) > 0 {
		a := m.lostAMs[0]
		m.lostAMs = m.lostAMs[1:]
		m.retry(a)
	}
}

func (m *appManager) retry(a *app) {
	a.stopHeartbeats()
	a.amContainer = nil
	m.rm.dispatcher.dispatch(func() { m.startAttempt(a) })
}

func (m *appManager) startAttempt(a *app) {
	rm := m.rm
	if a.leaving {
		return
	}
	if rm.down {
		m.unrecovered = append(m.unrecovered, absence{a, rm.now(), a.waited().Total()})
		rm.watches.observe()
		return
	}
	err := rm.scheduler.Retry(a.id)
	rm.applyDecisions()
	if err != nil {
		m.end(a, result.Failed, "no new attempt could start: "+err.Error())
		return
	}
	a.row.Attempts++
	rm.watches.observe()
	a.master.Restart()
	if a.job.Unmanaged {
		a.startAM()
	}
}

// recover starts the attempts that had to wait for the sub-cluster to return.
func (m *appManager) recover() {
	for _, absent := range m.unrecovered {
		absent.countWait()
		m.startAttempt(absent.app)
	}
	m.unrecovered = nil
}

var endGauges = map[result.State]result.Gauge{
	result.Finished: result.AppsFinished, result.Failed: result.AppsFailed, result.Killed: result.AppsKilled,
}

func (m *appManager) end(a *app, state result.State, detail string) {
	a.stopHeartbeats()
	for _, absent := range m.unrecovered {
		if absent.app == a {
			absent.countWait()
		}
	}
	a.leaving = true
	m.rm.dispatcher.dispatch(func() {
		m.remove(a, state)
		m.rm.closeRow(a.row, state, detail)
	})
}

func (m *appManager) remove(a *app, state result.State) {
	rm := m.rm
	a.stopHeartbeats()
	a.amContainer = nil
	a.leaving = true
	m.present--
	if !a.lingering {
		a.row.WaitMs = a.row.WaitMs.Add(a.waited())
		rm.watches.stop(a.row)
	}
	a.lingering = false
	rm.scheduler.Finish(a.id)
	rm.applyDecisions()
	m.byID.Delete(a.id)
	rm.nodes.appEnded(a)
	a.queue.count(a.stateGauge(), -1)
	a.queue.count(endGauges[state], 1)
	a.addUsageToRow()
}
