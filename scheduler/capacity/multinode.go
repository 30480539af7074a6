package capacity

import (
	"math"
	"slices"

	"yarnsim/internal/paged"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
)

// Under multi-node placement an offer is of all nodes of a label, and each ask tries them in the order of a sorting policy.

// nodeOrders holds lists of the nodes, which are made when they are first needed after a change.
type nodeOrders struct {
	registered []scheduler.NodeID
	// placeOf is each node's index in registered, by id. WorthAnOffer has a bit for each index, which is clear only if the
	// node has neither room nor a reservation.
	placeOf        []int32
	worthAnOffer   []uint64
	someAreSkipped bool
	// candidates holds, by label and in order of name, the nodes that are not skipped. Labels holds those that have any node.
	candidates map[labelID][]*clusterstate.Node
	labels     []labelID
	// sorted is the order of the last sort, and usable that without the nodes which have left since, or are skipped.
	sorted, usable map[labelID][]*clusterstate.Node
	sortIsStale    bool
}

func (o *nodeOrders) membersChanged() {
	o.registered = o.registered[:0]
	o.candidates = nil
	o.usable = nil
}

func (s *capacityScheduler) registrationOrder() []scheduler.NodeID {
	o := &s.nodeOrders
	if len(o.registered) == 0 {
		o.someAreSkipped = false
		for place, node := range s.state.Nodes {
			*paged.At(&o.placeOf, int(node.ID)) = int32(place)
			o.registered = append(o.registered, node.ID)
			o.someAreSkipped = o.someAreSkipped || s.nodes[node.ID].skipped
		}
		o.markAllWorthAnOffer()
	}
	return o.registered
}

func (o *nodeOrders) markAllWorthAnOffer() {
	o.worthAnOffer = slices.Repeat([]uint64{math.MaxUint64}, len(o.registered)/64+1)
}

func (o *nodeOrders) nodeChanged(id scheduler.NodeID) {
	o.sortIsStale = true
	if len(o.registered) > 0 {
		o.worthAnOffer[o.placeOf[id]/64] |= 1 << (o.placeOf[id] % 64)
	}
}

func byName(a, b *clusterstate.Node) int { return java.CompareText(a.Name, b.Name) }

func (s *capacityScheduler) candidatesByLabel() map[labelID][]*clusterstate.Node {
	o := &s.nodeOrders
	if o.candidates != nil {
		return o.candidates
	}
	o.candidates = map[labelID][]*clusterstate.Node{}
	o.labels = nil
	for _, node := range slices.SortedFunc(slices.Values(s.state.Nodes), byName) {
		info := &s.nodes[node.ID]
		if !slices.Contains(o.labels, info.label) {
			o.labels = append(o.labels, info.label)
		}
		if !info.skipped {
			o.candidates[info.label] = append(o.candidates[info.label], node)
		}
	}
	slices.SortFunc(o.labels, func(a, b labelID) int { return java.CompareText(s.partitions[a].name, s.partitions[b].name) })
	return o.candidates
}

func (s *capacityScheduler) hasSortingThread() bool { return s.HasSorter && s.SortInterval > 0 }

// sortNodes puts the nodes with least allocated first (ResourceUsageMultiNodeLookupPolicy).
func (s *capacityScheduler) sortNodes() {
	o := &s.nodeOrders
	if !s.HasSorter || !o.sortIsStale {
		return
	}
	o.sortIsStale = false
	o.sorted = map[labelID][]*clusterstate.Node{}
	o.usable = nil
	for _, node := range s.state.Nodes {
		label := s.nodes[node.ID].label
		o.sorted[label] = append(o.sorted[label], node)
	}
	for _, nodes := range o.sorted {
		slices.SortFunc(nodes, func(a, b *clusterstate.Node) int {
			if order := s.compareInOrder(a.Total.Sub(a.Free), b.Total.Sub(b.Free)); order != 0 {
				return order
			}
			return byName(a, b)
		})
	}
	s.journal.unsettled = true
}

// nodesFor returns the offer's candidates as an app tries them. Without a policy, Hadoop gives it only the first.
func (s *capacityScheduler) nodesFor(a *app) []*clusterstate.Node {
	candidates := s.offer.candidates
	if len(candidates) == 1 || !a.sortsNodes {
		return candidates[:1]
	}
	o := &s.nodeOrders
	if s.SortInterval == 0 {
		s.sortNodes()
	}
	if o.usable == nil {
		o.usable = map[labelID][]*clusterstate.Node{}
		for label, nodes := range o.sorted {
			o.usable[label] = slices.DeleteFunc(slices.Clone(nodes), func(node *clusterstate.Node) bool { return node.Left || s.nodes[node.ID].skipped })
		}
	}
	if len(o.usable[s.offer.label]) == 0 {
		s.offer.nodeDependent = true
	}
	return o.usable[s.offer.label]
}

// passOverFull counts the offers of the first few nodes that lack the memory for an ask which would take any, but not of the last.
func (s *capacityScheduler) passOverFull(a *app, requests *clusterstate.KeyRequests, counters *keyCounters, nodes []*clusterstate.Node) (full int) {
	if len(nodes) <= 1 || len(requests.Places) > 0 || requests.Any.Strict || a.HasBlacklist() ||
		s.killableCount > 0 || s.SkipsReservedNodes || s.offer.mode == ignoreExclusivity {
		return 0
	}
	for full < len(nodes)-1 && nodes[full].Free.MB < requests.Any.Size.MB {
		full++
	}
	counters.offers += int64(full)
	if !s.isRelease35 && requests.Any.Label == "" {
		counters.unlabelledOffers += int64(full)
	}
	return full
}

// assignOnPartition serves every reservation among the candidates, and then makes one offer of them all.
func (s *capacityScheduler) assignOnPartition(candidates []*clusterstate.Node) (assignment, scheduler.Work) {
	var reserved int64
	for i := 0; i < len(candidates) && s.state.ReservedNodes > 0; i++ {
		if candidates[i].Reserved != nil {
			s.serveReservation(candidates[i])
			reserved++
		}
	}
	outcome := nothingProposed
	var work scheduler.Work
	if first := candidates[0]; len(candidates) == 1 && first.Reserved == nil {
		outcome, work = s.assignOn(first)
	} else if len(candidates) > 1 && s.isAskedFor(s.nodes[first.ID].label) {
		outcome, work = s.assignAmong(candidates)
	}
	return outcome, work.Add(scheduler.Work{Visited: reserved * visitsPerReReservation})
}

func (s *capacityScheduler) offerPartitionOf(node *clusterstate.Node) scheduler.Work {
	candidates := s.candidatesByLabel()[s.nodes[node.ID].label]
	if len(candidates) == 0 {
		candidates = []*clusterstate.Node{node}
	}
	return s.assignOnHeartbeat(func() (assignment, scheduler.Work) { return s.assignOnPartition(candidates) })
}

// passOverPartitions starts and ends with the first label. Hadoop 3.4 makes one offer of each, and 3.5 one for each of its nodes.
func (s *capacityScheduler) passOverPartitions() (work scheduler.Work) {
	byLabel := s.candidatesByLabel()
	labels := s.nodeOrders.labels
	for turn := range len(labels) + 1 {
		candidates := byLabel[labels[turn%len(labels)]]
		left := int64(len(candidates))
		if !s.isRelease35 {
			left = min(left, 1)
		}
		for left > 0 {
			s.journal.markOffer()
			_, spent := s.assignOnPartition(candidates)
			made := 1 + s.repeatSince(offerStart, left-1)
			work = work.Add(times(spent, made))
			left -= made
		}
	}
	return work
}
