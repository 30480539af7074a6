// Package fair is Hadoop 3.4.3's Fair Scheduler. It makes the same decisions, quirks included, from a different
// structure: orders and sums are kept up to date as things change, where Hadoop works them out on every offer. It
// knows nothing of traces, metrics or other schedulers, and leaves fair-scheduler.xml to internal/allocfile.
package fair

import (
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/scheduler/fair/internal/allocfile"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
	"yarnsim/scheduler/internal/yarnsite"
)

// Class is the Java class that this package stands for, and FileName the usual name of its allocation file.
const (
	Class    = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
	FileName = "fair-scheduler.xml"
)

// cleanupInterval is how often Hadoop's file watcher wakes, and with it the removal of empty dynamic queues.
const cleanupInterval = 10 * time.Second

type resource = scheduler.Resource

type fairScheduler struct {
	settings
	clock clock.Clock
	probe scheduler.Probe
	state *clusterstate.State
	hooks clusterstate.ContainerHooks
	// properties is kept to say where a setting was written.
	properties scheduler.Properties

	allocations *allocfile.Allocations
	rules       []allocfile.Rule
	// acls is by queue path. Hadoop never forgets an entry, even when a reload drops its queue.
	acls map[string]allocfile.ACLs

	root *queue
	// queues holds the queues that exist, and queueByID the last one that had each id.
	queues    map[string]*queue
	queueIDs  map[string]scheduler.QueueID
	queueByID []*queue
	// pendingKindChanges holds declared queues that cannot be made until a queue in their way is empty, as when a
	// reload turns a busy leaf into a parent.
	pendingKindChanges []declaredQueue

	apps  map[scheduler.AppID]*app
	users map[string]*user

	cluster resource
	// available is the root's gauge of free room. It lags within a heartbeat, and the AM share reads it then.
	available resource

	staleDemand, staleOutstanding []*app
	starved, paused               []*app
	kills                         []kill
	victimCaches                  victimCaches
	// maxReservedNodes is how many nodes of the cluster one app may reserve.
	maxReservedNodes int
	nextReserver     nextReserver
	// preempted and hasPreempted are by node id.
	preempted          []preemptedRoom
	hasPreempted       []bool
	nodesWithPreempted int
	starvationCaches   []starvationCache
	// generation goes up whenever the cluster's free room may have changed, before any amShareCheck is read.
	generation int64

	// changed is set by everything that an update reads, and cleared by the update.
	changed, steadyStale, cleanupDue bool
	// spreadsMinShare is false for as long as no app can have been starved of a minimum share.
	spreadsMinShare bool
	// deadlineMs is the first time at which the last update's verdicts on starvation could change by themselves.
	deadlineMs int64

	waiting     waiting
	totals      workCounters
	levels      freeLevels
	granted     []scheduler.ContainerID
	shareInputs []shareInput
	toAssign    []preemptedForApp
}

// New is a scheduler.Factory.
func New(config scheduler.Config, now clock.Clock, probe scheduler.Probe) (scheduler.Scheduler, error) {
	chosen, err := readSettings(config)
	if err != nil {
		return nil, err
	}
	s := &fairScheduler{
		settings: chosen, clock: now, probe: probe, state: clusterstate.New(), properties: config.Properties,
		allocations:      allocfile.Empty(chosen.resources.Types),
		acls:             map[string]allocfile.ACLs{},
		queues:           map[string]*queue{},
		queueIDs:         map[string]scheduler.QueueID{},
		apps:             map[scheduler.AppID]*app{},
		users:            map[string]*user{},
		starvationCaches: make([]starvationCache, noSlot+1),
	}
	s.hooks = clusterstate.ContainerHooks{Live: s.liveContainer, End: s.endContainer, Vacate: s.vacate}
	s.root = s.newQueue(allocfile.Root, nil, false)
	s.root.dynamic = false
	if err := s.Reload(config); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *fairScheduler) Traits() scheduler.Traits {
	update := scheduler.Timer{Chores: []scheduler.Chore{scheduler.Update}, Interval: s.updateInterval, OnNodeChange: true}
	if s.preemption {
		update.Chores = append(update.Chores, scheduler.Preempt)
	}
	var timers []scheduler.Timer
	if s.updateInterval > 0 {
		timers = append(timers, update)
	}
	if s.continuous {
		timers = append(timers, scheduler.Timer{Chores: []scheduler.Chore{scheduler.Continuous}, Interval: s.continuousSleep})
	}
	return scheduler.Traits{
		Name: "fair", Class: Class, Types: s.resources.Types,
		MinimumAllocation: s.resources.Minimum, MaximumAllocation: s.resources.Maximum,
		Timers: append(timers, scheduler.Timer{Chores: []scheduler.Chore{scheduler.Cleanup}, Interval: cleanupInterval}),
	}
}

func (s *fairScheduler) Run(chore scheduler.Chore) {
	switch chore {
	case scheduler.Update:
		s.update()
	case scheduler.Preempt:
		s.preempt()
	case scheduler.Continuous:
		s.offerAllNodes()
	case scheduler.Cleanup:
		s.cleanup()
	}
}

func (s *fairScheduler) Decisions() *scheduler.Decisions {
	s.settleWaits()
	return s.state.Decisions()
}

func (s *fairScheduler) Patience() time.Duration {
	waitMs := int64(0)
	if s.preemption {
		for _, q := range s.queues {
			for _, timeoutMs := range []int64{q.minShareTimeoutMs, q.fairShareTimeoutMs} {
				if timeoutMs != scheduler.Unlimited {
					waitMs = max(waitMs, timeoutMs)
				}
			}
		}
		waitMs = java.SaturatingAdd(waitMs, max(s.starvationPauseMs+s.waitBeforeKillMs, 0))
	}
	if s.delay == delayByTime {
		waitMs = java.SaturatingAdd(waitMs, java.SaturatingAdd(s.nodeDelayMs, s.rackDelayMs))
	}
	const longestMs = 30 * 24 * 3600 * 1000
	return time.Duration(min(waitMs, longestMs))*time.Millisecond + 4*s.updateInterval
}

func (s *fairScheduler) nowMs() int64 { return s.clock.Now().Milliseconds() }

func (s *fairScheduler) types() scheduler.ResourceTypes { return s.resources.Types }

func (s *fairScheduler) refreshAvailable() { s.available = s.cluster.Sub(s.state.Used) }

// mayUse reports whether the lists of the queue or of any ancestor let the user submit or administer.
func (s *fairScheduler) mayUse(q *queue, user string) bool {
	name := yarnsite.ShortName(user)
	for ; q != nil; q = q.parent {
		if acls := s.acls[q.path]; acls.Submit.Admits(name, s.groups) || acls.Administer.Admits(name, s.groups) {
			return true
		}
	}
	return false
}
