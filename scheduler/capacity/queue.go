package capacity

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/waits"
)

// queue is a leaf or a parent. Its configuration is in queueConfig and shares; the rest is what it holds now.
type queue struct {
	id         scheduler.QueueID
	path, name string
	parent     *queue
	// children is in Hadoop's order, which breaks ties.
	children []*queue
	leaf     bool

	queueConfig
	shares byLabel[share]
	usage  byLabel[queueUsage]

	// allocated sums the live containers over all labels.
	allocated resource
	// isChanged is set while it is in its parent's changedChildren, from a change until the next VisitChangedQueues.
	isChanged       bool
	changedChildren []*queue
	// published is the default partition's gauges as Hadoop's metrics have them.
	published gauges
	// reservedGauge is the memory and vcores reserved on nodes without a label, as Hadoop's metrics count them.
	reservedGauge resource
	// acceptedApps counts the apps below a parent. Runnable counts the apps that max-parallel-apps does not hold back;
	// as in Hadoop, a parent's count is not updated when an app moves (CSMaxRunningAppsEnforcer).
	acceptedApps, runnable int64
	// place is its index among its parent's children.
	place   int
	counted workCounters
	// maximumBinds is set while the queue's maximum may be why an app waits, and nearMaximum while the queue is in
	// waiting.parentsNearMaximum.
	maximumBinds, nearMaximum bool
	// limitsChanged is set while it is in waiting.changedLeaves.
	limitsChanged bool
	sibling
	siblings siblings

	// The rest is for leaves.
	// An app is pending until its AM fits under the AM limit. Only active apps are offered nodes.
	active  activeApps
	pending pendingApps
	// toReorder holds the apps whose rank under fair ordering is to be read anew.
	toReorder []*app
	// nonRunnableApps are held back by max-parallel-apps, and are neither pending nor active.
	nonRunnableApps []*app
	users           usersManager
	// offeredLimit is the most that the leaf could hold, as of the last offer to it. It is copied to currentLimit when
	// the offer reaches an app. The AM limit and the apps' headroom are computed from currentLimit.
	offeredLimit, currentLimit resource
	// renewedLast is set if its last offer was a re-reservation, which has not been worked into offeredLimit.
	renewedLast bool
	// lastCluster is the cluster's size when the leaf was last configured or resized.
	lastCluster resource
	waitQueue   waits.Queue
}

// queueUsage is what a queue holds and wants under one label.
type queueUsage struct {
	// used includes reserved.
	used, pending, reserved resource
	gauges
	// gaugesWiped makes the metrics show no use: in Hadoop, reading a file anew resets them, even if it is then refused.
	gaugesWiped bool
	// killable is what lazy preemption has marked as killable in and below the queue.
	killable killableSet

	// order is a parent's children that have requests, as they are offered a node, and valid if hasOrder. Moved holds the
	// children whose place in it may have changed, which have isMoved set.
	order                        []childRank
	moved                        []*queue
	hasOrder, isInOrder, isMoved bool

	// amUsed sums the AMs of a leaf's active apps, whether they have been allocated or not.
	amUsed, amLimit resource
	// amLimitBase is what amLimit was last worked out from.
	amLimitBase resource
	// leastPendingAM fits in the AM of every pending app. It is zero if there is none.
	leastPendingAM resource
}

// gauges is Hadoop's UsedCapacity and AbsoluteUsedCapacity, by which siblings are ordered.
type gauges struct{ usedCapacity, absoluteUsed float32 }

// newQueue makes a queue that is in no tree yet.
func (s *capacityScheduler) newQueue(parent *queue, name string, leaf bool) *queue {
	q := &queue{path: name, name: name, parent: parent, leaf: leaf}
	if parent != nil {
		q.path = parent.path + "." + name
		q.resizesFollowed = parent.siblings.resizes
	}
	q.active.leaf = q
	q.users.entries = map[string]*userEntry{}
	q.users.version = 1
	q.waitQueue.Limit = func(key waits.Key) (scheduler.WaitReason, bool) { return s.limitOn(q, key) }
	return q
}

// subtree yields q and everything below it, parents first.
func (q *queue) subtree(yield func(*queue) bool) { q.walk(yield) }

func (q *queue) walk(yield func(*queue) bool) bool {
	if !yield(q) {
		return false
	}
	for _, child := range q.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// appCount is Hadoop's getNumApplications.
func (q *queue) appCount() int64 {
	if q.leaf {
		return int64(len(q.active.apps) + len(q.pending.apps) + len(q.nonRunnableApps))
	}
	return q.acceptedApps
}

// treeChanged must be called after queues are added or removed, before anything reads them. It assigns ids and resets
// what is cached.
func (s *capacityScheduler) treeChanged() {
	s.state.Record().QueuesChanged = true
	s.allQueuesChanged = true
	s.totals = workCounters{}
	for _, q := range s.queueByID {
		q.counted = workCounters{}
	}
	for q := range s.root.subtree {
		s.enrol(q)
		for place, child := range q.children {
			child.place = place
		}
		for _, l := range q.usage.all {
			l.hasOrder = false
			l.isMoved = false
			l.moved = nil
		}
		q.siblings = siblings{}
		q.sibling = sibling{}
	}
	s.invalidate()
}

// addToTree appends a queue without children to those of its parent.
func (s *capacityScheduler) addToTree(q *queue) {
	s.state.Record().QueuesChanged = true
	s.allQueuesChanged = true
	q.place = len(q.parent.children)
	q.parent.children = append(q.parent.children, q)
	s.directory.add(q)
	s.enrol(q)
	s.recount(q.parent)
	s.invalidate()
}

func (s *capacityScheduler) enrol(q *queue) {
	id, known := s.queueIDs[q.path]
	if !known {
		id = scheduler.QueueID(len(s.queueByID))
		s.queueIDs[q.path] = id
		s.queueByID = append(s.queueByID, nil)
	}
	s.queueByID[id] = q
	q.id = id
	q.counted = q.countWork()
	s.totals.add(&q.counted, 1)
}

// leafConfigured must be called whenever a leaf's settings have been read (AbstractLeafQueue.setupQueueConfigs).
func (s *capacityScheduler) leafConfigured(leaf *queue) {
	s.replaySkippedAllocates(leaf)
	leaf.lastCluster = s.cluster
	leaf.offeredLimit = s.cluster
	leaf.renewedLast = false
	clear(s.renewals)
	leaf.currentLimit = s.cluster
	leaf.applyOrdering()
	s.reweighUsers(leaf)
}

// refreshLeaf updates all that depends on a leaf's shares. Limit is the most that its parent lets it hold.
func (s *capacityScheduler) refreshLeaf(leaf *queue, limit resource) {
	leaf.lastCluster = s.cluster
	s.noteOfferedLimit(leaf, limit)
	leaf.currentLimit = leaf.offeredLimit
	s.replaySkippedAllocates(leaf)
	s.sumUsageRatios(leaf)
	s.refreshGauges(leaf)
	s.activate(leaf)
	s.usersChanged(leaf)
	for _, a := range leaf.active.apps {
		if u := a.userEntryIn(leaf).user; u != nil {
			s.userLimit(leaf, u, noLabel, respectExclusivity)
			s.provideHeadroom(a, leaf, u)
		}
	}
	for a := range leaf.apps {
		s.waiting.tracker.Touch(a.waiter)
	}
	leaf.isUnchanged = true
}

// apps yields a leaf's active apps, then the pending ones, then the non-runnable ones.
func (q *queue) apps(yield func(*app) bool) {
	for _, list := range [...][]*app{q.active.apps, q.pending.apps, q.nonRunnableApps} {
		for _, a := range list {
			if !yield(a) {
				return
			}
		}
	}
}

// largestContainer returns the most that an app in the queue may ask for. The queue may be nil.
func (s *capacityScheduler) largestContainer(q *queue) resource {
	largest := s.state.LargestContainer(s.resources.Maximum)
	if q != nil && q.leaf {
		return q.largest.Min(largest)
	}
	return largest
}
