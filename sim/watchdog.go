package sim

import "time"

// watchdog ends a run in which no app can proceed. It reads only what shortcuts leave unchanged.
type watchdog struct {
	// activeUntil is the last time at which anything has happened or is known to be going to.
	activeUntil time.Duration
	// changedAt is the same for what brings the end nearer: tasks and jobs that end, arrivals and planned events.
	changedAt time.Duration
	// longestAhead is the furthest that anything was known in advance, such as the end of the longest task.
	longestAhead time.Duration
	// longestAbsence is how long nodes can be away that will come back by themselves.
	longestAbsence time.Duration
	stalled        bool
}

func (r *run) expectActivity(at time.Duration) {
	r.activeUntil, r.longestAhead = max(r.activeUntil, at), max(r.longestAhead, at-r.now())
}

func (r *run) expectChange(at time.Duration) {
	r.activeUntil, r.changedAt = max(r.activeUntil, at), max(r.changedAt, at)
}

func (r *run) patience() time.Duration {
	const quietRounds = 10
	return r.scheduler.Patience() + quietRounds*max(r.NodeInterval, r.MasterInterval) + r.longestAbsence
}

// checkForStall gives up after a silence longer than any timeout, or when containers have been lost and won again for
// three times as long as any task takes, and none has finished.
func (r *run) checkForStall() {
	patience := r.patience()
	deadline := min(r.activeUntil+patience, r.changedAt+3*(r.longestAhead+patience)+time.Hour)
	if r.now() < deadline {
		r.schedule(deadline, watchdogWakes, 0, nil)
		return
	}
	r.stalled, r.ended = true, true
}
