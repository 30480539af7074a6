package capacity

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// commit carries out the offer's proposal, unless it would take a user or a queue past its limit after all.
func (s *capacityScheduler) commit(meetsReservation bool) bool {
	o := &s.offer
	a := o.app
	c := o.node.Reserved
	isNew := !meetsReservation
	s.dropCaches()
	// Multi-node placement may propose a node that is reserved already.
	if !s.releasesAreCurrent() || !o.reserves && !s.fitsOnNode() || isNew && (c != nil || !s.isWithinLimits()) {
		return false
	}
	s.invalidate()
	if isNew {
		c = s.state.NewContainer(o.node, clusterstate.Reservation{Attempt: &a.Attempt, Size: o.size, Key: o.requests.Key}, a.NextNumbers(1))
	} else {
		s.unreserve(a, c)
	}
	c.CreatedMs = s.nowMs()
	c.Borrowed = o.label != noLabel && o.requests.Any.Label == ""
	c.Queue = s.nameOnContainers(a.leaf)
	c.WasReserved = !isNew
	if o.reserves {
		s.reserve(a, c)
	} else {
		s.place(a, c)
	}
	for _, gone := range o.releases {
		// Hadoop does not kill a killable container of the same leaf, so the node ends up overcommitted
		// (AbstractLeafQueue.internalReleaseContainer).
		if owner := s.appOf(gone.ID.App); !gone.Live {
			s.dropReservation(gone)
		} else if owner.leaf != a.leaf {
			s.release(owner, gone, scheduler.Preempted)
		}
	}
	if isNew {
		a.leaf.markRankStale(a)
		s.addUsage(a.leaf, a, o.label, o.size)
	}
	return true
}

// releasesAreCurrent is false if the proposal relies on releasing a container that has already ended.
func (s *capacityScheduler) releasesAreCurrent() bool {
	for _, c := range s.offer.releases {
		if !c.Live && c.Node.Reserved != c {
			return false
		}
	}
	return true
}

// fitsOnNode is false for a node that is overdrawn in a type which the container does not need. The offer looks only at
// the types that it does need.
func (s *capacityScheduler) fitsOnNode() bool {
	o := &s.offer
	room := o.node.Free
	for _, c := range o.releases {
		if c.Live {
			room = room.Add(c.Size)
		}
	}
	return s.fits(o.size, room)
}

func (s *capacityScheduler) isWithinLimits() bool {
	o := &s.offer
	leaf := o.app.leaf
	var released resource
	for _, c := range o.releases {
		released = released.Add(c.Size)
	}
	u := o.app.userEntryIn(leaf).user
	if u == nil {
		return false
	}
	if leaf.renewedLast {
		s.noteOfferedLimit(leaf, s.totalOf(noLabel))
	}
	leaf.currentLimit = leaf.offeredLimit
	s.provideHeadroom(o.app, leaf, u)
	if s.compare(s.cluster, u.usage.at(o.label).used.Sub(released), s.userLimit(leaf, u, o.label, o.mode)) > 0 {
		return false
	}
	most := s.totalOf(o.label)
	for q := leaf; q != nil; q = q.parent {
		if o.mode == respectExclusivity {
			most = q.shares.at(o.label).effectiveMax
		}
		if !s.fits(q.usage.at(o.label).used.Add(o.size).Sub(released), most) {
			return false
		}
	}
	return true
}

// place counts the size of the ask against the app, and that of the container against the node. They differ if the
// ask has changed since the container was reserved.
func (s *capacityScheduler) place(a *app, c *clusterstate.Container) {
	o := &s.offer
	asked := *o.requests.Any
	s.state.Allocate(c, o.requests, o.locality)
	if asked.Count == 1 {
		s.stopAskingIfSatisfied(a)
		s.asksChanged(a)
	}
	s.addPending(a, s.labelOf(asked.Label), asked.Size.Times(-1))
	s.countAllocated(a, c, o.label, o.size)
}

func (s *capacityScheduler) countAllocated(a *app, c *clusterstate.Container, label labelID, asked resource) {
	p := a.usage.at(label)
	p.used = p.used.Add(asked)
	s.passes.containers++
	a.leaf.addAllocated(c.Size)
	s.nodeChanged(c.Node)
	if c.Master {
		s.newAMs = append(s.newAMs, a)
	}
}

func (q *queue) addAllocated(change resource) {
	for ; q != nil; q = q.parent {
		q.allocated = q.allocated.Add(change)
	}
}

// addUsage changes what a leaf, its ancestors and an app's user hold or have reserved.
func (s *capacityScheduler) addUsage(leaf *queue, a *app, label labelID, change resource) {
	s.beforeLeafChanges(leaf)
	for q := leaf; q != nil; q = q.parent {
		l := q.usage.at(label)
		l.used = l.used.Add(change)
		s.refreshGauge(q, label)
		s.usageChanged(q, label)
		if q == leaf {
			s.addUserUsage(a.userEntryIn(leaf), label, change)
		} else if change.MB > 0 && len(l.killable.containers) > 0 {
			s.killDownToMaximum(q, label)
		}
	}
}

// endContainer ends a live container, and asks for it again if its AM never heard of it.
func (s *capacityScheduler) endContainer(c *clusterstate.Container, cause scheduler.Cause) {
	a := ownerOf(c.Attempt)
	s.release(a, c, cause)
	s.recoverAsk(a, c)
}

func (s *capacityScheduler) release(a *app, c *clusterstate.Container, cause scheduler.Cause) {
	s.probe.Begin()
	label := s.nodes[c.Node.ID].label
	s.state.End(c, cause)
	s.roomFreed(c.Node)
	p := a.usage.at(label)
	a.warned = clusterstate.Without(a.warned, c)
	p.used = p.used.Sub(c.Size)
	a.leaf.addAllocated(c.Size.Times(-1))
	a.leaf.markRankStale(a)
	s.addUsage(a.leaf, a, label, c.Size.Times(-1))
	s.forgetKillable(a.leaf, c)
	s.probe.End(scheduler.CompletedContainer, scheduler.Work{})
}

func (s *capacityScheduler) vacate(c *clusterstate.Container) {
	s.state.Vacate(c)
	s.roomFreed(c.Node)
	if c.Granted && !s.hasPreempted {
		s.state.Recycle(c) // Only preemption keeps pointers to ended containers.
	}
}
