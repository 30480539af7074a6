package fair

import (
	"iter"

	"yarnsim/scheduler"
	"yarnsim/scheduler/fair/internal/allocfile"
	"yarnsim/scheduler/internal/java"
	"yarnsim/scheduler/internal/waits"
)

// queue is a leaf or a parent.
type queue struct {
	minPendingAsk      minPendingAsk
	minPendingAskStale bool
	// childrenMinAsk is a parent's minPendingAsk before its own maximum is applied. staleChildren lists the children
	// whose part in it is out of date.
	childrenMinAsk      minPendingAsk
	childrenMinAskKnown bool
	staleChildren       []*queue

	schedulable
	id            scheduler.QueueID
	path          string
	parent        *queue
	leaf, dynamic bool

	// members is a parent's children by name, or a leaf's runnable apps as they became runnable.
	members []*schedulable
	order   order

	config *allocfile.QueueConfig
	policy allocfile.Policy
	// limit is the maximum as configured, and maximum what it comes to on the present cluster.
	limit   allocfile.Amount
	maximum resource

	minShareTimeoutMs, fairShareTimeoutMs int64
	fairShareThreshold                    float32
	preemptable                           bool

	usage, steadyShare resource
	outstanding        outstanding
	// membersDemand sums the demands below, before the maximum caps it.
	membersDemand resource
	// runnable counts the runnable apps in and below the queue.
	runnable int64
	// sharesStale is set when the members' shares must be worked out again, and updateDue when that or the
	// demand must be, here or below.
	sharesStale, updateDue bool

	// counted is what the queue adds to the scheduler's totals.
	counted workCounters
	// competing counts a leaf's apps that take part in offers, and askKeys their scheduler keys. active counts a
	// parent's children that have runnable apps.
	competing, askKeys, active int64
	// minAboveMax is set while the minimum exceeds the configured maximum. minAboveMaxOnPath counts such queues from
	// here up to the root.
	minAboveMax       bool
	minAboveMaxOnPath int64

	waiting *waiting
	// blocksAsks is set while its maximum may be why an app waits, and nearMaximum while it is in
	// waiting.nearMaximum.
	blocksAsks, nearMaximum bool

	// The rest is for leaves.
	waitQueue   waits.Queue
	nonRunnable []*app
	// evenShare is what each member was last given, or zero if that is not known.
	evenShare          resource
	joinedSinceSharing int
	// amUsage can go negative: Hadoop charges a moved app's AM to no queue, and credits its new one.
	amUsage          resource
	lastAtMinShareMs int64
	askClasses       []*askClass
	staleApps        []*app
	amShareChecks    []*amShareCheck
	// toCheck holds the apps to check for starvation: every competing app that is not paused, and perhaps others.
	toCheck []*schedulable
	// paused is about how many of its apps are. It is off by those that moved while paused.
	paused int64
}

// subtree yields q and everything below it, parents first and children by name.
func (q *queue) subtree() iter.Seq[*queue] {
	return func(yield func(*queue) bool) { q.walk(yield) }
}

func (q *queue) walk(yield func(*queue) bool) bool {
	if !yield(q) {
		return false
	}
	if !q.leaf {
		for _, child := range q.members {
			if !child.asQueue.walk(yield) {
				return false
			}
		}
	}
	return true
}

// apps yields a leaf's runnable apps, then its non-runnable ones.
func (q *queue) apps() iter.Seq[*app] {
	return func(yield func(*app) bool) {
		for _, c := range q.members {
			if c.asApp == nil || !yield(c.asApp) {
				return
			}
		}
		for _, a := range q.nonRunnable {
			if !yield(a) {
				return
			}
		}
	}
}

func (q *queue) isEmpty() bool {
	for below := range q.subtree() {
		if below.runnable > 0 || len(below.nonRunnable) > 0 {
			return false
		}
	}
	return true
}

func (s *fairScheduler) newQueue(path string, parent *queue, leaf bool) *queue {
	id, known := s.queueIDs[path]
	if !known {
		id = scheduler.QueueID(len(s.queueByID))
		s.queueIDs[path] = id
		s.queueByID = append(s.queueByID, nil)
	}
	q := &queue{
		id: id, path: path, parent: parent, leaf: leaf, dynamic: true,
		policy: s.allocations.PolicyOf(path, leaf), lastAtMinShareMs: s.nowMs(), waiting: &s.waiting,
	}
	q.waitQueue.Limit = func(key waits.Key) (scheduler.WaitReason, bool) { return s.limitOn(q, key) }
	q.waitQueue.AMLimitedByFreeRoom = func(key waits.Key) bool { return s.amLimitedByFreeRoom(q, key.Size) }
	q.schedulable = schedulable{sortName: java.SortKey(path), competes: true, used: &q.usage, asQueue: q}
	s.queues[path] = q
	s.queueByID[id] = q
	s.configure(q)
	return q
}

// configure applies the allocation file to a queue whose parent is configured already, all but its policy.
func (s *fairScheduler) configure(q *queue) {
	config := s.allocations.Of(q.path)
	q.weight = config.Weight
	q.minimum = config.Minimum
	q.limit = config.Maximum
	q.config = config

	q.minShareTimeoutMs = config.MinShareTimeoutMs
	q.fairShareTimeoutMs = config.FairShareTimeoutMs
	q.fairShareThreshold = config.FairShareThreshold
	q.preemptable = config.Preemptable
	if parent := q.parent; parent != nil {
		q.minShareTimeoutMs = allocfile.OrInherited(q.minShareTimeoutMs, parent.minShareTimeoutMs)
		q.fairShareTimeoutMs = allocfile.OrInherited(q.fairShareTimeoutMs, parent.fairShareTimeoutMs)
		q.fairShareThreshold = allocfile.OrInherited(q.fairShareThreshold, parent.fairShareThreshold)
		q.preemptable = q.preemptable && parent.preemptable
	}
	s.invalidate(q)
}

// limitAsChild gives an undeclared queue its parent's maxChildResources.
func (s *fairScheduler) limitAsChild(q *queue) {
	if q.parent != nil && q.parent.config.ChildMaximum != nil && !s.allocations.Declares(q.path) {
		q.limit = *q.parent.config.ChildMaximum
		s.invalidate(q)
	}
}

// invalidate forgets all that was worked out for a queue from its settings and the size of the cluster.
func (s *fairScheduler) invalidate(q *queue) {
	limit := q.limit.Of(s.types(), s.cluster)
	q.maximum = limit.Max(q.minimum)
	s.noteMinAboveMax(q, q.maximum != limit)
	q.order.stale = true
	q.evenShare = resource{}
	q.sharesStale = true
	if q.parent != nil {
		q.parent.order.touch(&q.schedulable)
		q.parent.sharesStale = true
	}
	s.markUpdateDue(q)
	q.markMinPendingAskStale()
	q.amShareChanged()
	for a := range q.apps() {
		a.markAskClassesStale()
		s.invalidateStarvationCache(a)
		s.waiting.tracker.Touch(a.waiter)
	}
}

func (s *fairScheduler) markUpdateDue(q *queue) {
	s.changed = true
	for ; q != nil && !q.updateDue; q = q.parent {
		q.updateDue = true
	}
}

// addUsage changes what a leaf and its ancestors hold.
func (q *queue) addUsage(change resource) {
	q.markMinPendingAskStale()
	for ; q != nil; q = q.parent {
		q.usage = q.usage.Add(change)
		q.waiting.usageChanged(q)
		if q.parent != nil {
			q.parent.order.touch(&q.schedulable)
		}
	}
}

func (q *queue) hasRoomFor(size resource) bool { return q.usage.Add(size).FitsIn(q.maximum) }

// withinMaximums reports whether the queue and each ancestor can take size more.
func (q *queue) withinMaximums(size resource) bool {
	for ; q != nil; q = q.parent {
		if !q.hasRoomFor(size) {
			return false
		}
	}
	return true
}

// largestContainer returns the most that an app in the queue may ask for. The queue may be nil.
func (s *fairScheduler) largestContainer(q *queue) resource {
	largest := s.state.LargestContainer(s.resources.Maximum)
	for ; q != nil; q = q.parent {
		if q.config.LargestContainer != nil {
			return largest.Min(*q.config.LargestContainer)
		}
	}
	return largest
}
