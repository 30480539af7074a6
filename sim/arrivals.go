package sim

import (
	"fmt"
	"time"

	"yarnsim/sim/result"
	"yarnsim/workloads"
)

// arrivals feeds jobs into the run, reading only one ahead.
type arrivals struct {
	nextJob   func() (*workloads.Job, error, bool)
	exhausted bool
	lastJobAt time.Duration

	// rows has one for each job read so far, in the trace's order. A row has no State until its job ends.
	rows      []*result.App
	endedJobs int
	// endings tells the jobs that wait for others how those ended. It is made when the first such job comes.
	endings map[string]result.State
	waiters map[string][]*arrival
}

// arrival is a job on its way to the scheduler.
type arrival struct {
	job *workloads.Job
	// row is nil until the job's own time has come.
	row    *result.App
	number uint64
}

func (r *run) startArrivals(nextJob func() (*workloads.Job, error, bool)) {
	r.nextJob, r.waiters = nextJob, map[string][]*arrival{}
	r.readAhead()
}

func (r *run) readAhead() {
	job, err, more := r.nextJob()
	if !more {
		r.exhausted = true
		r.checkForStall()
		return
	}
	if err == nil {
		err = job.Validate()
	}
	if err == nil && job.Submit < r.lastJobAt {
		err = fmt.Errorf("job %s is submitted before the job ahead of it; jobs must come in order", job.ID)
	}
	if err != nil {
		r.err = err
		return
	}
	r.lastJobAt = job.Submit
	r.schedule(job.Submit, jobArrives, uint64(len(r.rows)), &arrival{job: job, number: uint64(len(r.rows))})
}

func (r *run) nothingLeft() bool { return r.exhausted && r.endedJobs == len(r.rows) }

func (r *run) arrive(next *arrival) {
	r.expectChange(r.now())
	if next.row == nil {
		next.row = newRow(next.job)
		r.rows = append(r.rows, next.row)
		r.readAhead()
	}
	for _, id := range next.job.After {
		switch state := r.endingOf(id); state {
		case "":
			r.waiters[id] = append(r.waiters[id], next)
			next.row.Detail = "it waits for job " + id + ", which never ends"
			return
		case result.Finished:
		default:
			r.closeRow(next.row, result.Failed, fmt.Sprintf("it waits for job %s, which ended as %s", id, state))
			return
		}
	}
	next.row.SubmitMs, next.row.Detail = r.now().Milliseconds(), ""
	r.submit(next.job, next.row)
}

func newRow(job *workloads.Job) *result.App {
	row := &result.App{
		ID: job.ID, User: job.User, Queue: job.Queue, SubmitMs: job.Submit.Milliseconds(),
		StartMs: result.Never, FinishMs: result.Never, RecordedWaitMs: result.Never, RecordedRuntimeMs: result.Never,
	}
	if recorded := job.Recorded; recorded != nil {
		if recorded.Wait >= 0 {
			row.RecordedWaitMs = recorded.Wait.Milliseconds()
		}
		if recorded.Runtime >= 0 {
			row.RecordedRuntimeMs = recorded.Runtime.Milliseconds()
		}
	}
	return row
}

func (r *run) endingOf(id string) result.State {
	if r.endings == nil {
		r.endings = map[string]result.State{}
		for _, row := range r.rows {
			r.endings[row.ID] = row.State
		}
	}
	return r.endings[id]
}

// closeRow ends a job, and lets go those that waited for it.
func (r *run) closeRow(row *result.App, state result.State, detail string) {
	row.State, row.Detail, row.FinishMs = state, detail, r.now().Milliseconds()
	r.endedJobs++
	r.expectChange(r.now())
	if r.endings == nil {
		return
	}
	r.endings[row.ID] = state
	for _, waiter := range r.waiters[row.ID] {
		r.schedule(r.now(), jobArrives, waiter.number, waiter)
	}
	delete(r.waiters, row.ID)
}
