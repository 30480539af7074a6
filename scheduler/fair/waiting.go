package fair

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/waits"
)

// waiting tells the tracker of why apps wait when a queue's maximum or AM share may have started or stopped blocking
// them.
type waiting struct {
	tracker *waits.Tracker
	// amRange is the cluster's free room over which no waiting AM's check of the AM share changes. amCheckedAt is the
	// free room at the last check.
	amRange     freeRange
	amCheckedAt resource
	// nearMaximum holds the queues whose usage changed at or near their maximum.
	nearMaximum []*queue
}

func (s *fairScheduler) AccountWaits() {
	s.waiting.tracker = waits.New(s.clock, s.state, false)
	s.waiting.amRange = anyFree
}

func (s *fairScheduler) Waited(id scheduler.AppID) scheduler.WaitTimes {
	return s.waiting.tracker.Waited(id)
}

func (s *fairScheduler) WaitReason(id scheduler.AppID) (scheduler.WaitReason, bool) {
	return s.waiting.tracker.Reason(id)
}

func (s *fairScheduler) HeartbeatQueued(id scheduler.NodeID, queued bool) {
	s.waiting.tracker.SetQueued(s.state.Node(id), queued)
	s.waiting.tracker.Settle()
}

func (s *fairScheduler) settleWaits() {
	w := &s.waiting
	if w.tracker == nil {
		return
	}
	if s.available != w.amCheckedAt && !w.amRange.holds(s.available.MB, s.available.VCores) {
		w.amRange = anyFree
		w.tracker.TouchQueues(func(key *waits.Key) bool { return key.Master && !key.Held })
	}
	for _, q := range w.nearMaximum {
		q.nearMaximum = false
		q.blocksAsks = false
		q.touchWaitQueues()
	}
	w.amCheckedAt = s.available
	w.nearMaximum = w.nearMaximum[:0]
	w.tracker.Settle()
}

func (q *queue) touchWaitQueues() {
	q.waitQueue.Touch()
	if !q.leaf {
		for _, child := range q.members {
			child.asQueue.touchWaitQueues()
		}
	}
}

// usageChanged is called for a leaf and each of its ancestors.
func (w *waiting) usageChanged(q *queue) {
	if w.tracker != nil && !q.nearMaximum && (q.blocksAsks || !q.hasRoomFor(w.tracker.Largest)) {
		q.nearMaximum = true
		w.nearMaximum = append(w.nearMaximum, q)
	}
}

func (s *fairScheduler) limitOn(leaf *queue, key waits.Key) (scheduler.WaitReason, bool) {
	if key.Master && !s.admitsAMGiven(s.cluster, leaf, key.Size) {
		return scheduler.MasterLimit, true
	}
	for q := leaf; q != nil; q = q.parent {
		if !q.hasRoomFor(key.Size) {
			q.blocksAsks = true
			return scheduler.QueueMax, true
		}
	}
	return 0, false
}

func (s *fairScheduler) amLimitedByFreeRoom(leaf *queue, size resource) bool {
	validFor := s.amShareRange(leaf, size)
	s.waiting.amRange.narrowTo(&validFor)
	return !s.admitsAM(leaf, size)
}

// waitingApp is an app as the wait tracker sees it.
type waitingApp struct {
	s *fairScheduler
	*app
}

func (a waitingApp) FirstAsk() (*waits.Queue, waits.Key) {
	requests := a.Asks.First()
	if requests == nil {
		return nil, waits.Key{}
	}
	key := waits.Key{Size: requests.Any.Size, Master: a.needsAM, Held: !a.runnable, Nowhere: a.s.state.IsForNoNode(requests)}
	key.NodeSelective = requests.Any.Strict || a.HasBlacklist() || len(requests.Places) > 0 && a.localityAllowedNow(requests) < clusterstate.OffSwitch
	return &a.leaf.waitQueue, key
}

// localityAllowedNow returns the furthest locality that delay scheduling allows the requests, without counting an
// offer.
func (a waitingApp) localityAllowedNow(requests *clusterstate.KeyRequests) clusterstate.Locality {
	if a.s.delay == noDelay {
		return clusterstate.OffSwitch
	}
	if delay := a.delayOf(requests.Key); delay != nil {
		return delay.allowed
	}
	return clusterstate.NodeLocal
}

func (a waitingApp) PassesOver(node *clusterstate.Node) bool {
	requests := a.Asks.First()
	request, _ := requestAt(requests, node, a.localityAllowedNow(requests))
	return request == nil
}
