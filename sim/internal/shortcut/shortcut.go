// Package shortcut names the methods by which a scheduler spares a simulation work. None of them changes a result.
// They are not public, so that they can change with each tuning; a scheduler without them gets every call.
package shortcut

import (
	"time"

	"yarnsim/internal/span"
	"yarnsim/scheduler"
)

// NodeSpan is some nodes with consecutive ids.
type NodeSpan = span.Of[scheduler.NodeID]

// Spend takes the work of heartbeats that were not made one by one.
type Spend = func(each scheduler.Work, heartbeats int64)

// Skipper is implemented by a scheduler that can tell which calls would decide nothing, and what they would cost.
type Skipper interface {
	// IdleHeartbeats takes nodes that have nothing to report, and counts their heartbeats up to the first that may
	// change anything.
	IdleHeartbeats(nodes NodeSpan, spend Spend) int
	// Launched takes the launches that heartbeats would have reported, which were otherwise idle or batched.
	Launched(containers []scheduler.ContainerID)
	// SettledUntil returns a time before which, if no other call is made and no heartbeat decides, running only the
	// last round of each chore leaves the same state as running them all.
	SettledUntil() time.Duration
	// IdleChore returns the work of a round that changes nothing.
	IdleChore(chore scheduler.Chore) scheduler.Work
}

// Batcher is implemented beside Skipper by a scheduler that can make many heartbeats in one step, if they change only
// reservations.
type Batcher interface {
	// BatchHeartbeats makes the heartbeats of the first few nodes, which have nothing to report, and returns how many.
	// It stops before any that allocates, or changes a Usage or why an app waits. It reads no clock, and records no
	// decisions. Their work goes to spend, and not to the Probe.
	BatchHeartbeats(nodes NodeSpan, spend Spend) int
}

// PassRepeater is implemented beside Skipper by a scheduler whose asynchronous passes mostly repeat the last.
type PassRepeater interface {
	// SteadyPasses returns how many of the coming passes will decide nothing, unless another call changes something.
	SteadyPasses() int64
	// RepeatPass stands for so many of those, and returns the work of one.
	RepeatPass(count int64) scheduler.Work
}

// AllocateListener is implemented beside Skipper by a scheduler on which even an AM's idle heartbeat leaves a trace.
type AllocateListener interface {
	// ListenForSkippedAllocates takes two functions. Now returns the time, and the place among the events at that time.
	// Since reports whether a heartbeat of the app's AM has been skipped after such a moment.
	ListenForSkippedAllocates(now func() (at time.Duration, rank uint64), since func(app scheduler.AppID, at time.Duration, rank uint64) bool)
}

// Prefetcher is implemented by a scheduler that starts loading memory when it hears what the next heartbeats will report.
type Prefetcher interface {
	// Prefetch takes the nodes that have a container which is done, and the containers of all reports.
	Prefetch(nodes []scheduler.NodeID, launched, done []scheduler.ContainerID)
}

// QueueFinder is implemented by a scheduler that can tell of thousands of queues without listing them all.
type QueueFinder interface {
	// QueueAt returns only a queue's place in the tree, or false if there has never been one with that id. Ids are
	// given out in order.
	QueueAt(id scheduler.QueueID) (scheduler.QueueState, bool)
	// VisitQueues is Queues without the list. The state is used again for the next queue.
	VisitQueues(visit func(*scheduler.QueueState))
}

// ChangedQueueFinder is implemented beside QueueFinder by a scheduler in which most queues' gauges mostly stand still.
type ChangedQueueFinder interface {
	// VisitChangedQueues is VisitQueues without those that are as they were at its last call. So that a parent's usage does
	// not change every child, their Available may exceed their parent's, which is then the true one.
	VisitChangedQueues(visit func(*scheduler.QueueState))
}
