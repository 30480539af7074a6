package fair

import (
	"cmp"
	"slices"

	"yarnsim/internal/paged"
	"yarnsim/internal/prefetch"
	"yarnsim/internal/span"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

func (s *fairScheduler) AddNode(spec scheduler.Node) {
	*paged.At(&s.preempted, int(spec.ID)) = preemptedRoom{}
	*paged.At(&s.hasPreempted, int(spec.ID)) = false
	s.noteFree(s.state.AddNode(spec))
	s.clusterChanged()
}

func (s *fairScheduler) RemoveNode(id scheduler.NodeID) {
	node := s.state.Node(id)
	for _, c := range slices.Clone(node.Containers) {
		s.endContainer(c, scheduler.Killed)
		s.state.Vacate(c)
	}
	if s.isReserved(node) {
		s.unreserve(node)
	}
	s.preempted[id] = preemptedRoom{}
	s.notePreempted(id)
	s.state.RemoveNode(node)
	s.levels.forget(id)
	s.waiting.tracker.NodeChanged(node)
	s.clusterChanged()
}

func (s *fairScheduler) ResizeNode(id scheduler.NodeID, size resource) {
	s.state.ResizeNode(s.state.Node(id), size)
	s.noteFree(s.state.Node(id))
	s.clusterChanged()
}

func (s *fairScheduler) clusterChanged() {
	s.cluster = s.state.Total()
	s.maxReservedNodes = s.reservableOf(len(s.state.Nodes))
	s.refreshAvailable()
	s.root.steadyShare = s.cluster
	s.steadyStale = true
	for q := range s.root.subtree() {
		s.invalidate(q)
	}
}

func (s *fairScheduler) Heartbeat(id scheduler.NodeID, launched, done []scheduler.ContainerID) {
	s.probe.Begin()
	node := s.state.Node(id)
	s.hooks.ReadReport(node, launched, done)
	work := s.offerNode(node)
	s.state.AdoptMasters()
	s.probe.End(scheduler.NodeUpdate, work)
}

func (s *fairScheduler) Prefetch(nodes []scheduler.NodeID, launched, done []scheduler.ContainerID) {
	s.waiting.tracker.Prefetch(nodes)
	s.hooks.Prefetch(s.state, nodes, launched, done, func(attempt *clusterstate.Attempt) {
		a := ownerOf(attempt)
		prefetch.Between(&a.schedulable, &a.Asks)
	})
}

// offerAllNodes is a round of continuous scheduling: the nodes with most free memory first.
//
// Hadoop sorts them into a set by that alone, so of nodes with equal free memory only the first is offered
// (FairScheduler.continuousSchedulingAttempt).
func (s *fairScheduler) offerAllNodes() {
	s.probe.Begin()
	s.refreshMinPendingAsk(s.root)
	hasPending := s.root.minPendingAsk.fitting.any || s.root.minPendingAsk.evenIfFull.any
	matters := func(n *clusterstate.Node) bool {
		return s.fitsMinimum(n) && s.countIdleHeartbeats(span.One(n.ID)).Total() == 0
	}
	if (hasPending || s.state.ReservedNodes+s.nodesWithPreempted > 0) && slices.ContainsFunc(s.state.Nodes, matters) {
		var distinct []*clusterstate.Node
		for _, node := range s.state.Nodes {
			i, found := slices.BinarySearchFunc(distinct, node, func(a, b *clusterstate.Node) int { return cmp.Compare(b.Free.MB, a.Free.MB) })
			if !found {
				distinct = slices.Insert(distinct, i, node)
			}
		}
		for _, node := range distinct {
			if s.fitsMinimum(node) {
				s.offerNode(node)
			}
		}
		s.state.AdoptMasters()
	}
	s.probe.End(scheduler.ContinuousSchedulingRun, s.IdleChore(scheduler.Continuous))
}

func (s *fairScheduler) fitsMinimum(node *clusterstate.Node) bool {
	return s.resources.Minimum.FitsIn(node.Free)
}
