package capacity

import "yarnsim/scheduler"

// refreshGauges must be called whenever a queue's shares have been computed (CSQueueUtils.updateQueueStatistics).
func (s *capacityScheduler) refreshGauges(q *queue) {
	for label := range s.partitions {
		s.refreshGauge(q, labelID(label))
	}
	// A reload builds a new queue object that shares its metrics with the live one, and so zeroes them. That stays
	// visible if the reload is then refused.
	if id, known := s.queueIDs[q.path]; known {
		s.queueByID[id].published = q.published
	}
	q.waitQueue.Touch()
	s.allQueuesChanged = true
	s.invalidate()
}

func (s *capacityScheduler) refreshGauge(q *queue, label labelID) {
	l := q.usage.at(label)
	own := q.shares.at(label)
	total := s.totalOf(label)
	l.gauges = gauges{}
	l.gaugesWiped = false
	if s.isPositive(total, total) {
		guaranteed := own.effectiveMin
		if own.absolute == 0 && q.createdByTemplate {
			guaranteed = s.times(total, float64(q.templateAbsolute(label)))
		}
		l.usedCapacity, l.absoluteUsed = s.divideAndShare(total, l.used, s.greater(total, guaranteed, s.resources.Minimum))
	}
	if label == noLabel {
		q.published = l.gauges
	}
	q.markMoved(label)
}

// Usage gives the gauges of the default partition, as Hadoop's metrics do.
func (s *capacityScheduler) Usage(id scheduler.QueueID) scheduler.Usage {
	q := s.queueByID[id]
	return scheduler.Usage{Used: q.allocated, UsedCapacity: q.published.usedCapacity, AbsoluteUsedCapacity: q.published.absoluteUsed}
}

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
