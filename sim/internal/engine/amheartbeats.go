package engine

import (
	"cmp"
	"slices"
	"time"

	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/sim/internal/appmaster"
	"yarnsim/sim/internal/container"
	"yarnsim/sim/result"
)

// heartbeatSchedule is when an app's AM calls the scheduler. With shortcuts, only the heartbeats with something to say
// or hear are made, and the rest are counted.
type heartbeatSchedule struct {
	// While heartbeating is set, the app is at listedAt in appManager.heartbeating.
	heartbeating bool
	listedAt     int
	interval     time.Duration
	// timerAt is when the Timer of an appmaster.Supervisor is next called, or never.
	timerAt time.Duration
	// nextHeartbeat is the first that is neither made nor counted, and wakeAt the next that is to be made.
	nextHeartbeat, wakeAt time.Duration
	// lastSkipped is the last heartbeat that was skipped, and has been counted.
	lastSkipped time.Duration
}

// amHeartbeat is the event of an app's heartbeat. One whose time is no longer the app's wakeAt is void.
type amHeartbeat app

func (h *amHeartbeat) happen(rm *resourceManager) {
	if h.wakeAt == rm.now() {
		(*app)(h).heartbeat()
	}
}

// startAM is for an attempt whose AM has its container, or needs none.
func (a *app) startAM() {
	now := a.rm.now()
	if a.startedAt == never {
		a.queue.count(result.AppsPending, -1)
		a.queue.count(result.AppsRunning, 1)
		a.startedAt = now
		if a.row.StartMs == result.Never {
			a.row.StartMs = now.Milliseconds()
		}
		a.rm.sim.arrivals.noteStart(now, a)
	}
	a.nextHeartbeat = now + max(a.job.Startup, time.Millisecond)
	a.rm.apps.setHeartbeating(a, true)
	a.interval = cmp.Or(a.master.Interval(), a.rm.MasterInterval)
	if a.master.Traits().HeartbeatsFromSubmission {
		a.nextHeartbeat = a.onInterval(a.submittedAt, a.nextHeartbeat)
	}
	a.rm.expectActivity(a.nextHeartbeat)
	a.wake(now)
}

func (a *app) stopHeartbeats() {
	a.countSkippedHeartbeats()
	a.rm.apps.setHeartbeating(a, false)
	a.timerAt = never
	a.wakeAt = never
}

func (m *appManager) setHeartbeating(a *app, heartbeating bool) {
	switch last := len(m.heartbeating) - 1; {
	case heartbeating == a.heartbeating:
	case heartbeating:
		a.listedAt = last + 1
		m.heartbeating = append(m.heartbeating, a)
	default:
		m.heartbeating[a.listedAt] = m.heartbeating[last]
		m.heartbeating[a.listedAt].listedAt = a.listedAt
		m.heartbeating = slices.Delete(m.heartbeating, last, last+1)
	}
	a.heartbeating = heartbeating
}

// onInterval returns the first time from earliest on that lies a whole number of intervals after origin.
func (a *app) onInterval(origin, earliest time.Duration) time.Duration {
	if earliest <= origin {
		return origin
	}
	return origin + (earliest-origin+a.interval-1)/a.interval*a.interval
}

// comingHeartbeat returns the first heartbeat whose turn has not passed.
func (a *app) comingHeartbeat() time.Duration {
	if rankOf(amHeartbeats, uint64(a.id)) < a.rm.agenda.rank {
		return a.onInterval(a.nextHeartbeat, a.rm.now()+1)
	}
	return a.onInterval(a.nextHeartbeat, a.rm.now())
}

// wake makes sure that the first heartbeat from a given time on is made.
func (a *app) wake(from time.Duration) {
	if !a.heartbeating || a.wakeAt <= from || from == never {
		return
	}
	if at := a.onInterval(a.comingHeartbeat(), from); at < a.wakeAt {
		a.wakeAt = at
		a.rm.agenda.schedule(at, amHeartbeats, uint64(a.id), (*amHeartbeat)(a))
	}
}

// heartbeatSoon starts the intervals anew from the next millisecond.
func (a *app) heartbeatSoon() {
	if a.heartbeating {
		a.countSkippedHeartbeats()
		a.nextHeartbeat = min(a.nextHeartbeat, a.rm.now()+time.Millisecond)
		a.wake(a.nextHeartbeat)
	}
}

// amTimer is the event of a Supervisor's timer. One whose time is no longer the app's timerAt is void.
type amTimer app

func (t *amTimer) happen(rm *resourceManager) {
	if a := (*app)(t); a.timerAt == rm.now() {
		a.timerAt = never
		a.supervisor.Timer()
		a.wake(a.master.NextHeartbeat())
		a.scheduleTimer()
	}
}

func (a *app) scheduleTimer() {
	if a.supervisor == nil || !a.heartbeating {
		return
	}
	if at := max(a.supervisor.NextTimer(), a.rm.now()); at < a.timerAt {
		a.timerAt = at
		a.rm.agenda.schedule(at, amTimers, uint64(a.id), (*amTimer)(a))
		a.rm.expectActivity(at)
	}
}

// countSkippedHeartbeats accounts for those that were skipped up to now.
func (a *app) countSkippedHeartbeats() {
	if !a.heartbeating {
		return
	}
	if coming := a.comingHeartbeat(); coming > a.nextHeartbeat {
		a.rm.meter.skipped(scheduler.Allocate, scheduler.Work{}, 0, int64((coming-a.nextHeartbeat)/a.interval))
		a.nextHeartbeat = coming
		a.lastSkipped = coming - a.interval
	}
}

func (m *appManager) countSkippedHeartbeats() {
	for i, a := range m.heartbeating {
		if ahead := i + 8; ahead < len(m.heartbeating) {
			prefetch.Between(&m.heartbeating[ahead].rm, &m.heartbeating[ahead].heartbeatSchedule)
		}
		a.countSkippedHeartbeats()
	}
}

// skippedHeartbeatSince reports whether one of an app's heartbeats was skipped after a time, and a rank at that time.
func (m *appManager) skippedHeartbeatSince(id scheduler.AppID, at time.Duration, rank uint64) bool {
	a := m.byID.Get(id)
	if a == nil {
		return false
	}
	a.countSkippedHeartbeats()
	return a.lastSkipped > at || a.lastSkipped > 0 && a.lastSkipped == at && rankOf(amHeartbeats, uint64(id)) > rank
}

func (a *app) heartbeat() {
	rm := a.rm
	a.countSkippedHeartbeats()
	a.nextHeartbeat = rm.now() + a.interval
	a.wakeAt = never

	request := &rm.apps.request
	*request = scheduler.Request{Asks: request.Asks[:0], Release: request.Release[:0]}
	err := a.master.Heartbeat(request)
	if err == nil && rm.now() >= a.endsAt {
		rm.apps.finish(a)
		return
	}
	if err == nil {
		err = a.allocate(request)
	}
	if err != nil {
		rm.apps.end(a, result.Failed, err.Error())
		return
	}
	if interval := a.master.Interval(); interval != 0 && interval != a.interval {
		a.interval = interval
		a.nextHeartbeat = rm.now() + interval
		if a.wakeAt != never { // The call itself has brought news.
			a.wakeAt = never
			a.wake(a.nextHeartbeat)
		}
	}
	a.scheduleTimer()
	if rm.skipper == nil {
		a.wake(a.nextHeartbeat)
	} else if at := min(a.master.NextHeartbeat(), a.endsAt); at != never {
		a.wake(max(at, a.nextHeartbeat))
	}
}

// allocate hands the AM the recovered containers along with those that the scheduler grants.
func (a *app) allocate(request *scheduler.Request, recovered ...*container.Container) error {
	rm := a.rm
	if len(request.Asks) > 0 {
		rm.expectActivity(rm.now())
	}
	if len(request.Release) > 0 {
		rm.dispatcher.overtake() // Only a release takes the scheduler's lock.
	}
	if a.job.Linger > 0 {
		a.noteAsks(request.Asks)
	}
	reply, err := rm.scheduler.Allocate(a.id, *request)
	rm.applyDecisions()
	granted := append(rm.apps.granted[:0], recovered...)
	for _, id := range reply.Granted {
		granted = append(granted, a.containers.Get(id.Number))
	}
	var warned []scheduler.ContainerID
	for _, id := range reply.Warned {
		if a.amContainer == nil || id != a.amContainer.ID {
			warned = append(warned, id)
		}
	}
	a.master.Receive(appmaster.Reply{
		Granted: granted, Warned: warned, Headroom: reply.Headroom, CountsVCores: !rm.traits.MemoryOnly, Nodes: rm.nodes.Registered,
	})
	clear(granted)
	rm.apps.granted = granted
	return err
}
