package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/sim/internal/metrics"
	"yarnsim/sim/internal/shortcut"
	"yarnsim/sim/result"
	"yarnsim/workloads"
)

// resourceManager is one cluster, or one sub-cluster of a federation: a scheduler, and the parts that drive it.
type resourceManager struct {
	SubCluster
	sim    *Simulation
	config *Config
	// streamSuffix keeps its random draws apart from those of other sub-clusters.
	streamSuffix string
	down         bool
	agenda       *agenda
	// waitsAt is the barrier that it has reached, or nil.
	waitsAt *barrier
	putOff  []func()
	// jobsRouted counts the jobs that are on its agenda to arrive.
	jobsRouted int
	expected   expectations

	scheduler scheduler.Scheduler
	traits    scheduler.Traits
	// skipper is nil if every call is to be made.
	skipper shortcut.Skipper
	// explainer is nil if the scheduler cannot say why apps wait.
	explainer scheduler.Explainer
	// threaded is nil if the scheduler is not, and passes unless it schedules asynchronously.
	threaded threaded
	passes   *passThread

	apps       *appManager
	nodes      *nodeManager
	heartbeats *nodeHeartbeats
	timers     *timers
	dispatcher *dispatcher

	registry *metrics.Registry
	meter    *meter
	queues   *queueMetrics
	timeline *timeline
	watches  *watches
	// rows is filled at the end, with the apps whose last home this was.
	rows []*result.App
}

func (rm *resourceManager) start(fake *clock.Fake) (err error) {
	rm.agenda = newAgenda(fake)
	rm.registry = metrics.NewRegistry(fake)
	rm.meter = newMeter(rm.config.Stopwatch, rm.registry)
	if rm.scheduler, err = rm.Scheduler(rm.withOrderedWarnings(rm.SchedulerConfig), fake, rm.meter); err != nil {
		return err
	}
	rm.traits = rm.scheduler.Traits()
	for _, op := range scheduler.Ops() {
		rm.meter.costs[op] = rm.CostOf(rm.traits.Name, op)
	}
	if !rm.config.NoShortcuts && rm.config.Stopwatch == nil {
		rm.skipper, _ = rm.scheduler.(shortcut.Skipper)
	}
	rm.apps = newAppManager(rm)
	rm.explainer, _ = rm.scheduler.(scheduler.Explainer)
	if rm.explainer != nil {
		rm.explainer.AccountWaits()
	}
	rm.threaded, _ = rm.scheduler.(threaded)
	rm.timers = newTimers(rm)
	rm.queues = newQueueMetrics(rm.scheduler, metrics.NewRegistry(fake))
	if rm.skipper != nil {
		rm.queues.finder, _ = rm.scheduler.(shortcut.QueueFinder)
		rm.queues.changes, _ = rm.scheduler.(shortcut.ChangedQueueFinder)
	}
	rm.dispatcher = newDispatcher(rm)
	rm.timeline = &timeline{rm: rm}
	rm.watches = &watches{rm: rm}
	rm.nodes = newNodeManager(rm)
	if err := rm.nodes.start(); err != nil {
		return err
	}
	rm.heartbeats = newNodeHeartbeats(rm)
	for i := range rm.Events {
		planned := &plannedChange{&rm.Events[i], uint64(i)}
		rm.agenda.schedule(planned.At, changeDue, planned.number, planned)
		rm.expected.expectEvent(planned.Event)
	}
	rm.nodes.startCrashes()
	rm.agenda.schedule(rm.config.Warmup, windowOpens, 0, windowStart{})
	return nil
}

// prefix names a sub-cluster in a message.
func (rm *resourceManager) prefix() string {
	if rm.Name == "" {
		return ""
	}
	return "sub-cluster " + rm.Name + ": "
}

func (rm *resourceManager) now() time.Duration { return rm.agenda.now() }

func (rm *resourceManager) expectActivity(at time.Duration) {
	rm.expected.expectActivity(rm.now(), at)
}

// step does the next thing that is not skipped: a node's heartbeat, a queued call, a timer's round or an event.
func (rm *resourceManager) step() {
	queueing := rm.dispatcher.beginStep()
	eventAt := rm.agenda.next()
	timer := rm.timers.next()
	limit := eventAt
	if timer != nil {
		limit = min(limit, timer.dueAt)
	}
	passAt := rm.passes.dueAt()
	switch {
	case queueing && rm.dispatcher.serveBefore(min(limit, passAt)):
	case !queueing && rm.heartbeats.makeOneBefore(min(limit, passAt)):
	case passAt < limit:
		rm.passes.catchUp(passAt)
		rm.agenda.advancePastEvents(passAt)
		rm.passes.run()
	case limit < eventAt:
		rm.passes.catchUp(limit)
		rm.agenda.advancePastEvents(limit)
		rm.timers.run(timer)
	default:
		rm.passes.catchUp(eventAt)
		rm.agenda.pop().happen(rm)
	}
}

// advanceToCall moves the clock to a heartbeat or a queued call, which comes after all else at its instant.
func (rm *resourceManager) advanceToCall(at time.Duration) {
	rm.passes.catchUp(at + 1)
	rm.agenda.advancePastEvents(at)
}

// applyDecisions follows every call of the scheduler.
func (rm *resourceManager) applyDecisions() {
	decisions := rm.scheduler.Decisions()
	rm.queues.noteCall()
	if decisions.QueuesChanged {
		rm.queues.followTree()
	}
	for _, ending := range decisions.Ended {
		rm.apps.byID.Get(ending.ID.App).containerEnded(ending)
	}
	for i := range decisions.Allocated {
		placed := &decisions.Allocated[i]
		rm.apps.byID.Get(placed.ID.App).containerAllocated(placed)
	}
	for i := 0; rm.traits.ReservedIsUsed && i < len(decisions.Reservations); i++ {
		change := &decisions.Reservations[i]
		for _, id := range [...]scheduler.ContainerID{change.Before, change.Now.ID} {
			if a := rm.apps.byID.Get(id.App); id.Number != 0 && a != nil {
				rm.queues.refreshUsage(a.queue)
			}
		}
	}
	rm.watches.observe()
	if rm.config.Audit {
		rm.audit()
	}
	rm.apps.retryLostAMs()
}

// resourceOf spells a size in the scheduler's resource types.
func (rm *resourceManager) resourceOf(size workloads.Size) (scheduler.Resource, error) {
	resource := scheduler.Resource{MB: size.MB, VCores: size.VCores}
	if len(size.Further) == 0 {
		return resource, nil
	}
	for _, name := range slices.Sorted(maps.Keys(size.Further)) {
		index, known := rm.traits.Types.Index(name)
		if known {
			resource = resource.With(index, size.Further[name])
		} else if size.Further[name] != 0 {
			return resource, fmt.Errorf("resource type %s is not in yarn.resource-types", name)
		}
	}
	return resource, nil
}
