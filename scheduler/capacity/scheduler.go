// Package capacity is the Capacity Scheduler of Hadoop 3.4.3, or if told of 3.5.0. It makes the same decisions, quirks
// included. It knows nothing of traces, metrics or other schedulers.
package capacity

import (
	"slices"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/scheduler/capacity/internal/configfile"
	"yarnsim/scheduler/internal/clusterstate"
)

// Class is the Java class that this package stands for, and FileName the usual name of its own file.
const (
	Class    = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler"
	FileName = configfile.FileName
)

type resource = scheduler.Resource

type capacityScheduler struct {
	settings
	calculator
	clock clock.Clock
	probe scheduler.Probe
	state *clusterstate.State
	hooks clusterstate.ContainerHooks

	labels
	tree
	admission
	preemption

	root      *queue
	queueIDs  map[string]scheduler.QueueID
	queueByID []*queue
	// allQueuesChanged stands for markChanged on each of them.
	allQueuesChanged bool

	cluster resource
	// nodes is by node id.
	nodes []nodeInfo
	// renewals is by node id too; see renew.
	renewals []*keyCounters
	apps     map[scheduler.AppID]*app
	// appCounts is by user.
	appCounts map[string]*userAppCount

	// killableCount is the number of killable containers on all nodes. CountsKillables holds the paths of the queues
	// that count theirs; see noteKillableQueues.
	killableCount   int
	countsKillables map[string]bool
	// newAMs holds the apps whose AM was allocated in the present heartbeat.
	newAMs []*app

	offer       offer
	asks        []scheduler.Ask
	noProgress  noProgress
	failedOffer failedOffer
	passes      passes
	journal     journal
	nodeOrders  nodeOrders
	waiting     waiting
	totals      workCounters
	granted     []scheduler.ContainerID
}

// New is a scheduler.Factory.
func New(config scheduler.Config, now clock.Clock, probe scheduler.Probe) (scheduler.Scheduler, error) {
	s := &capacityScheduler{
		clock: now, probe: probe, state: clusterstate.New(), labels: newLabels(),
		queueIDs: map[string]scheduler.QueueID{}, apps: map[scheduler.AppID]*app{}, appCounts: map[string]*userAppCount{},
		countsKillables: map[string]bool{},
	}
	s.hooks = clusterstate.ContainerHooks{Live: s.liveContainer, End: s.endContainer, Vacate: s.vacate}
	if err := s.start(config); err != nil {
		return nil, err
	}
	s.noteKillableQueues()
	return s, nil
}

func (s *capacityScheduler) Traits() scheduler.Traits {
	return scheduler.Traits{
		Name: "capacity", Class: Class, Types: s.types,
		MinimumAllocation: s.resources.Minimum, MaximumAllocation: s.resources.Maximum,
		Timers: slices.Concat(s.preemptionTimers(), s.treeTimers(), s.threadTimers()), ReservedIsUsed: true, MemoryOnly: !s.dominant,
		OffersWithoutHeartbeats: s.Async || s.MultiNode,
	}
}

func (s *capacityScheduler) Run(chore scheduler.Chore) {
	switch chore {
	case scheduler.Preempt:
		s.preempt()
	case scheduler.Manage:
		s.manage()
	case scheduler.Cleanup:
		s.cleanup()
	case scheduler.SortNodes:
		s.sortNodes()
	case scheduler.Schedule:
		s.schedule()
	}
}

// NextKill has nothing to tell: here preemption kills in its own rounds.
func (s *capacityScheduler) NextKill() (time.Duration, bool) { return 0, false }

func (s *capacityScheduler) KillDue() {}

func (s *capacityScheduler) Patience() time.Duration {
	patience := s.preemptionPatience() + s.threadPatience()
	for _, timer := range s.treeTimers() {
		if timer.Chores[0] == scheduler.Manage {
			patience += 4 * timer.Interval
		}
	}
	return patience
}

func (s *capacityScheduler) Decisions() *scheduler.Decisions {
	s.settleWaits()
	return s.state.Decisions()
}

func (s *capacityScheduler) nowMs() int64 { return s.clock.Now().Milliseconds() }
