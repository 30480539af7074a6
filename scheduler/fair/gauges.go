package fair

import "yarnsim/scheduler"

func (s *fairScheduler) Usage(id scheduler.QueueID) scheduler.Usage {
	s.refreshSteadyShares()
	q := s.queueByID[id]
	if q.usage.IsZero() {
		return scheduler.Usage{}
	}
	return scheduler.Usage{
		Used: q.usage, UsedCapacity: s.fractionOf(q.usage, q.steadyShare), AbsoluteUsedCapacity: s.fractionOf(q.usage, s.cluster),
	}
}

// fractionOf measures in memory, or under a DRF root in whichever type is fullest. A fraction of nothing is 0.
func (s *fairScheduler) fractionOf(used, whole resource) (fraction float32) {
	for index := range s.sharedTypes(s.root.policy) {
		if total := whole.Get(index); total > 0 {
			fraction = max(fraction, float32(used.Get(index))/float32(total))
		}
	}
	return fraction
}

// outstanding is what an app or a queue has asked for or reserved, and not yet got. A queue keeps the sum, so that
// reading it takes no walk through a long backlog.
type outstanding struct{ pending, reserved resource }

func (o *outstanding) add(other outstanding, times int64) {
	o.pending = o.pending.Add(other.pending.Times(times))
	o.reserved = o.reserved.Add(other.reserved.Times(times))
}

// addOutstanding changes the sums of a leaf and its ancestors.
func (q *queue) addOutstanding(change outstanding, times int64) {
	for ; q != nil; q = q.parent {
		q.outstanding.add(change, times)
	}
}

func (a *app) outstandingNow() outstanding {
	pending, _ := a.Asks.Pending()
	return outstanding{pending, a.Reserved}
}

func (s *fairScheduler) markOutstandingStale(a *app) {
	if !a.outstandingStale {
		a.outstandingStale = true
		s.staleOutstanding = append(s.staleOutstanding, a)
	}
}

func (s *fairScheduler) refreshOutstanding() {
	for _, a := range s.staleOutstanding {
		a.outstandingStale = false
		if !a.stopped {
			a.leaf.addOutstanding(a.outstanding, -1)
			a.outstanding = a.outstandingNow()
			a.leaf.addOutstanding(a.outstanding, 1)
		}
	}
	clear(s.staleOutstanding)
	s.staleOutstanding = s.staleOutstanding[:0]
}

func (s *fairScheduler) QueueAt(id scheduler.QueueID) (state scheduler.QueueState, exists bool) {
	if int(id) >= len(s.queueByID) {
		return state, false
	}
	s.queueByID[id].readPlace(&state)
	return state, true
}

func (q *queue) readPlace(state *scheduler.QueueState) {
	state.ID = q.id
	state.Path = q.path
	state.Leaf = q.leaf
	state.Parent = -1
	if q.parent != nil {
		state.Parent = q.parent.id
	}
}

func (s *fairScheduler) Queues() (states []scheduler.QueueState) {
	s.VisitQueues(func(state *scheduler.QueueState) { states = append(states, *state) })
	return states
}

func (s *fairScheduler) VisitQueues(visit func(*scheduler.QueueState)) {
	s.refreshOutstanding()
	s.visitQueue(s.root, s.available, s.cluster, &scheduler.QueueState{}, visit)
}

func (s *fairScheduler) visitQueue(q *queue, available, ceiling resource, state *scheduler.QueueState, visit func(*scheduler.QueueState)) {
	available = available.Min(q.maximum.Sub(q.usage)).Max(resource{})
	ceiling = ceiling.Min(q.maximum)
	q.readPlace(state)
	state.Usage = s.Usage(q.id)
	state.Available = available
	state.Pending = q.outstanding.pending
	state.Reserved = q.outstanding.reserved
	state.Maximum = ceiling
	state.FairShare = q.fairShare
	state.SteadyFairShare = q.steadyShare
	visit(state)
	for i := 0; !q.leaf && i < len(q.members); i++ {
		s.visitQueue(q.members[i].asQueue, available, ceiling, state, visit)
	}
}
