package sim

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/sim/metrics"
	"yarnsim/sim/result"
	"yarnsim/workloads"
)

const never = time.Duration(math.MaxInt64)

// eventKind also ranks what happens at one instant. After all events come the timers, then the nodes' heartbeats.
// Within a kind a subject's number decides, and never the order of scheduling, which shortcuts would change.
type eventKind uint8

const (
	windowOpens eventKind = iota
	windowCloses
	killsDue
	plannedEvent
	nodeExpires
	nodeBreaks
	jobArrives
	taskEnds
	masterBeats
	sampleDue
	watchdogWakes
	afterEvents
)

func rankOf(kind eventKind, subject uint64) uint64 { return uint64(kind)<<56 | subject }

// run is the state of one simulation.
type run struct {
	Config
	clock clock.Fake
	// rank is the highest that has been reached at the present instant.
	rank   uint64
	events clock.Queue[any]
	ended  bool
	err    error

	scheduler scheduler.Scheduler
	traits    scheduler.Traits
	// shortcuts is nil if every call is to be made.
	shortcuts scheduler.Shortcuts
	timers    []timer
	killsAt   time.Duration

	cluster
	arrivals
	watchdog
	apps       map[scheduler.AppID]*app
	lastApp    scheduler.AppID
	containers uint64
	asks       []scheduler.Ask
	// lostMasters holds the apps that need a new attempt once the present decisions have been read.
	lostMasters []*app

	registry *metrics.Registry
	meter    *meter
	books
	timeline
	warnings     []string
	foreignHosts int64
}

// Run simulates until every app has ended, none can proceed, or Config.Until comes.
func Run(ctx context.Context, config Config) (*result.Result, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	r := &run{Config: config, apps: map[scheduler.AppID]*app{}, killsAt: never}
	nextJob, stop := iter.Pull2(config.Jobs)
	defer stop()
	if err := r.start(nextJob); err != nil {
		return nil, err
	}
	const stepsBetweenReports = 1 << 14
	for step := 0; !r.ended && r.err == nil; step++ {
		if step%stepsBetweenReports == 0 {
			if r.err = ctx.Err(); r.Progress != nil {
				r.Progress(r.endedJobs)
			}
		}
		r.step()
	}
	if r.err == nil {
		r.audit()
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.conclude(), nil
}

func (r *run) start(nextJob func() (*workloads.Job, error, bool)) (err error) {
	r.registry = metrics.NewRegistry(&r.clock)
	r.meter = newMeter(&r.Config, r.registry)
	if r.scheduler, err = r.Scheduler(r.SchedulerConfig, &r.clock, r.meter); err != nil {
		return err
	}
	r.traits = r.scheduler.Traits()
	if !r.NoShortcuts && r.Stopwatch == nil {
		r.shortcuts, _ = r.scheduler.(scheduler.Shortcuts)
	}
	r.startTimers()
	r.openBooks()
	if err := r.buildCluster(); err != nil {
		return err
	}
	for i := range r.Events {
		r.schedule(r.Events[i].At, plannedEvent, uint64(i), &r.Events[i])
		r.expectChange(r.Events[i].At)
		r.longestAbsence = max(r.longestAbsence, r.Events[i].Every)
	}
	r.startCrashes()
	r.schedule(r.Warmup, windowOpens, 0, nil)
	r.schedule(min(endOfTime, r.until()), windowCloses, 0, nil)
	r.startArrivals(nextJob)
	return r.err
}

func (r *run) until() time.Duration {
	if r.Until == 0 {
		return never
	}
	return r.Until
}

func (r *run) now() time.Duration { return r.clock.Now() }

func (r *run) schedule(at time.Duration, kind eventKind, subject uint64, about any) {
	r.events.Push(max(at, r.now()), rankOf(kind, subject), about)
}

func (r *run) advance(to time.Duration, rank uint64) {
	if to > r.now() {
		r.clock.Set(to)
		r.rank = 0
	}
	r.rank = max(r.rank, rank)
}

// step does the next thing that is not skipped: a node's heartbeat, a timer's round or an event.
func (r *run) step() {
	eventAt, _ := r.events.Next() // The end of the window is always scheduled.
	timer := r.nextTimer()
	limit := eventAt
	if timer != nil {
		limit = min(limit, timer.next)
	}
	switch {
	case r.beatBefore(limit):
	case limit < eventAt:
		r.advance(limit, rankOf(afterEvents, 0))
		r.runTimer(timer)
	default:
		at, rank, about := r.events.Pop()
		r.advance(at, rank)
		r.handle(rank, about)
	}
	r.ended = r.ended || r.nothingLeft()
}

func (r *run) handle(rank uint64, about any) {
	switch subject := about.(type) {
	case *container:
		r.endTask(subject)
	case *app:
		r.masterBeat(subject)
	case *node:
		r.expire(subject)
	case *Event:
		if r.carryOut(subject); subject.Every > 0 {
			r.events.Push(r.now()+subject.Every, rank, subject)
		}
	case *breakdowns:
		r.breakOrRepair(subject)
	case *arrival:
		r.arrive(subject)
	default:
		r.handleOwn(eventKind(rank >> 56))
	}
}

func (r *run) handleOwn(kind eventKind) {
	switch kind {
	case windowOpens:
		r.openWindow()
	case windowCloses:
		r.ended = true
	case killsDue:
		r.killsAt = never
		r.scheduler.KillDue()
		r.applyDecisions()
		r.scheduleKills()
	case sampleDue:
		r.sample()
	default:
		r.checkForStall()
	}
}

func (r *run) scheduleKills() {
	if at, some := r.scheduler.NextKill(); some && r.killsAt == never {
		r.killsAt = at
		r.schedule(at, killsDue, 0, nil)
	}
}

func (r *run) warn(format string, args ...any) {
	const most = 100
	switch message := fmt.Sprintf(format, args...); {
	case len(r.warnings) < most && !slices.Contains(r.warnings, message):
		r.warnings = append(r.warnings, message)
	case len(r.warnings) == most:
		r.warnings = append(r.warnings, fmt.Sprintf("further warnings, after the first %d, are left out", most))
	}
}
