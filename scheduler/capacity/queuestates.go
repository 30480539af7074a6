package capacity

import "yarnsim/scheduler"

func (s *capacityScheduler) QueueAt(id scheduler.QueueID) (state scheduler.QueueState, exists bool) {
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

func (s *capacityScheduler) Queues() (states []scheduler.QueueState) {
	s.VisitQueues(func(state *scheduler.QueueState) { states = append(states, *state) })
	return states
}

func (s *capacityScheduler) VisitQueues(visit func(*scheduler.QueueState)) {
	var state scheduler.QueueState
	for q := range s.root.subtree {
		s.readState(q, true, &state)
		visit(&state)
	}
}

// markChanged must be called when anything in a queue's state changes, other than by a change to the tree or the nodes.
func (q *queue) markChanged() {
	for ; q.parent != nil && !q.isChanged; q = q.parent {
		q.isChanged = true
		q.parent.changedChildren = append(q.parent.changedChildren, q)
	}
}

func (s *capacityScheduler) VisitChangedQueues(visit func(*scheduler.QueueState)) {
	// Under labels, what is available is a sum of minimums, which the caller cannot work out.
	hasLabels := len(s.partitions) > 1
	var state scheduler.QueueState
	var visitFrom func(q *queue)
	visitFrom = func(q *queue) {
		s.readState(q, hasLabels, &state)
		visit(&state)
		children := q.changedChildren
		if s.allQueuesChanged || hasLabels {
			children = q.children
		}
		for _, child := range children {
			visitFrom(child)
		}
		q.isChanged = false
		q.changedChildren = q.changedChildren[:0]
	}
	visitFrom(s.root)
	s.allQueuesChanged = false
}

// readState sums over the labels. A queue's guarantee stands for both of its shares.
func (s *capacityScheduler) readState(q *queue, withinAncestors bool, state *scheduler.QueueState) {
	if q.leaf {
		s.followSiblings(q)
	}
	q.readPlace(state)
	s.readEntitlement(q, &state.Entitlement)
	var available, pending, reserved, maximum, guarantee resource
	for label := range labelID(len(s.partitions)) {
		l := q.usage.at(label)
		own := q.shares.at(label)
		room := own.effectiveMax.Sub(l.used)
		for above := q.parent; withinAncestors && above != nil; above = above.parent {
			room = room.Min(above.shares.at(label).effectiveMax.Sub(above.usage.at(label).used))
		}
		available = available.Add(room.Max(resource{}))
		pending = pending.Add(l.pending)
		reserved = reserved.Add(l.reserved.Max(resource{}))
		maximum = maximum.Add(own.effectiveMax.Min(s.totalOf(label)))
		guarantee = guarantee.Add(own.effectiveMin)
	}
	state.Usage = s.Usage(q.id)
	state.Available = available
	state.Pending = pending
	state.Reserved = reserved
	state.Maximum = maximum
	state.FairShare = guarantee
	state.SteadyFairShare = guarantee
}

func (s *capacityScheduler) readEntitlement(q *queue, into *scheduler.Entitlement) {
	own := q.shares.at(noLabel)
	l := q.usage.at(noLabel)
	total := s.totalOf(noLabel)
	into.Capacity = own.capacity
	into.AbsoluteCapacity = own.absolute
	into.Maximum = own.maximum
	into.AbsoluteMaximum = own.absoluteMaximum
	into.Guaranteed = s.scaleDown(total, own.absolute, s.resources.Minimum)
	into.Most = s.scaleDown(total, own.absoluteMaximum, s.resources.Minimum)
	into.Masters = l.amUsed
	into.MastersLimit = l.amLimit
}
