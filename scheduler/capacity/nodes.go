package capacity

import (
	"slices"

	"yarnsim/internal/paged"
	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// nodeInfo is what this scheduler knows of a node beyond clusterstate.Node.
type nodeInfo struct {
	label    labelID
	killable killableSet
	// skipped is set while the node drains, or has missed its heartbeats.
	skipped bool
}

// nodeChanged must be called when a node's room changes, and before its reservation does.
func (s *capacityScheduler) nodeChanged(node *clusterstate.Node) {
	s.waiting.tracker.NodeChanged(node)
	s.renewals[node.ID] = nil
	s.journal.unsettled = true
	s.nodeOrders.nodeChanged(node.ID)
}

// SkipNode keeps a node from the scheduling threads and from multi-node placement, or ends that.
func (s *capacityScheduler) SkipNode(id scheduler.NodeID, skipped bool) {
	if info := &s.nodes[id]; info.skipped != skipped {
		info.skipped = skipped
		s.nodeOrders.membersChanged()
		s.nodeChanged(s.state.Node(id))
	}
}

// The methods below call resizeQueues several times on purpose. In Hadoop a change to a node also makes the label
// manager raise events, and each of them recomputes the queues. Capacities in resources take more than one pass to
// settle, so the number of passes changes the result.

func (s *capacityScheduler) AddNode(spec scheduler.Node) {
	node := s.state.AddNode(spec)
	label := s.labelOf(spec.Label)
	node.Label = spec.Label
	*paged.At(&s.nodes, int(spec.ID)) = nodeInfo{label: label}
	*paged.At(&s.renewals, int(spec.ID)) = nil
	s.changeTotal(node, node.Total)
	s.resizeQueues()
	if s.labelOfHost[node.Name] != label {
		s.labelOfHost[node.Name] = label
		s.resizeQueues()
	}
	s.resizeQueues()
}

func (s *capacityScheduler) changeTotal(node *clusterstate.Node, change resource) {
	p := &s.partitions[s.nodes[node.ID].label]
	s.cluster = s.state.Total()
	p.total = p.total.Add(change)
	s.nodeOrders.membersChanged()
	s.nodeChanged(node)
}

func (s *capacityScheduler) RemoveNode(id scheduler.NodeID) {
	node := s.state.Node(id)
	s.changeTotal(node, node.Total.Times(-1))
	for _, c := range slices.Clone(node.Containers) {
		if c.Live {
			s.endContainer(c, scheduler.Killed)
		}
		s.vacate(c)
	}
	if node.Reserved != nil {
		s.dropReservation(node.Reserved)
	}
	s.state.RemoveNode(node)
	s.changeTotal(node, resource{})
	s.resizeQueues()
	s.resizeQueues()
}

// ResizeNode drops the node's reservation, since Hadoop takes it for a node whose label has changed
// (CapacityScheduler.updateLabelsOnNode).
func (s *capacityScheduler) ResizeNode(id scheduler.NodeID, size resource) {
	node := s.state.Node(id)
	change := size.Sub(node.Total)
	s.state.ResizeNode(node, size)
	s.changeTotal(node, change)
	s.resizeQueues()
	if change.IsZero() {
		return
	}
	s.resizeQueues()
	for _, c := range node.Containers {
		if a := s.apps[c.ID.App]; a != nil {
			s.addUserUsage(a.userEntryIn(a.leaf), s.nodes[id].label, c.Size.Times(-1))
			s.addUserUsage(a.userEntryIn(a.leaf), s.nodes[id].label, c.Size)
		}
	}
	if node.Reserved != nil {
		s.dropReservation(node.Reserved)
	}
	s.resizeQueues()
}

func (s *capacityScheduler) Prefetch(nodes []scheduler.NodeID, launched, done []scheduler.ContainerID) {
	s.waiting.tracker.Prefetch(nodes)
	for _, id := range nodes {
		prefetch.Value(&s.nodes[id])
	}
	s.hooks.Prefetch(s.state, nodes, launched, done, func(attempt *clusterstate.Attempt) { prefetch.Value(ownerOf(attempt)) })
}

func (s *capacityScheduler) Heartbeat(id scheduler.NodeID, launched, done []scheduler.ContainerID) {
	s.probe.Begin()
	node := s.state.Node(id)
	s.hooks.ReadReport(node, launched, done)
	var work scheduler.Work
	switch {
	case s.Async:
	case s.MultiNode:
		work = s.offerPartitionOf(node)
	default:
		work = s.offerNode(node)
	}
	s.adoptMasters()
	s.probe.End(scheduler.NodeUpdate, work)
}

func (s *capacityScheduler) adoptMasters() {
	s.state.AdoptMasters()
	for _, a := range s.newAMs {
		s.headroom(a)
		a.warned = nil
	}
	s.newAMs = s.newAMs[:0]
}
