package capacity

import (
	"slices"

	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
)

// reservedNode has a copy of the node's name, so that a search need load neither containers nor nodes.
type reservedNode struct {
	name      string
	container *clusterstate.Container
}

func (counters *keyCounters) reservations() int64 { return int64(len(counters.reserved)) }

// listReservation adds one to those of its key, or with sign -1 takes it out.
func (counters *keyCounters) listReservation(c *clusterstate.Container, sign int64) {
	i, _ := slices.BinarySearchFunc(counters.reserved, c.Node.Name, func(each reservedNode, name string) int { return java.CompareText(each.name, name) })
	if sign > 0 {
		counters.reserved = slices.Insert(counters.reserved, i, reservedNode{c.Node.Name, c})
	} else {
		counters.reserved = slices.Delete(counters.reserved, i, i+1)
	}
}

// reservationsInOrder goes by key, then by the node's name.
func (a *app) reservationsInOrder() (all []*clusterstate.Container) {
	for _, counters := range a.counters {
		for _, each := range counters.reserved {
			all = append(all, each.container)
		}
	}
	return all
}

func (s *capacityScheduler) reserve(a *app, c *clusterstate.Container) {
	s.nodeChanged(c.Node)
	s.state.Reserve(c)
	s.countReservation(a, c, 1)
}

func (s *capacityScheduler) unreserve(a *app, c *clusterstate.Container) {
	s.nodeChanged(c.Node)
	s.state.Unreserve(c.Node)
	s.countReservation(a, c, -1)
}

func (s *capacityScheduler) countReservation(a *app, c *clusterstate.Container, sign int64) {
	label := s.nodes[c.Node.ID].label
	change := c.Size.Times(sign)
	counters := a.countersOf(c.Key)
	counters.listReservation(c, sign)
	counters.reReservations = 0
	p := a.usage.at(label)
	p.reserved = p.reserved.Add(change)
	a.leaf.addReservedGauge(label == noLabel, change)
	a.leaf.markChanged()
	for q := a.leaf; q != nil; q = q.parent {
		l := q.usage.at(label)
		l.reserved = l.reserved.Add(change)
		s.usageChanged(q, label)
	}
	s.addUserReserved(a.userEntryIn(a.leaf), label, change)
}

func (s *capacityScheduler) addUserReserved(entry *userEntry, label labelID, change resource) {
	s.waiting.tracker.TouchUser(&entry.waitUser)
	if entry.user != nil {
		l := entry.user.usage.at(label)
		l.reserved = l.reserved.Add(change)
		entry.leaf.users.noteAllocated(l)
	}
}

func (q *queue) addReservedGauge(counts bool, change resource) {
	for ; counts && q != nil; q = q.parent {
		q.reservedGauge.MB += change.MB
		q.reservedGauge.VCores += change.VCores
	}
}

func (s *capacityScheduler) dropReservation(c *clusterstate.Container) {
	if c.Node.Reserved != c {
		return
	}
	a := s.appOf(c.ID.App)
	s.unreserve(a, c)
	a.leaf.markRankStale(a)
	s.addUsage(a.leaf, a, s.nodes[c.Node.ID].label, c.Size.Times(-1))
}

// moveReservation is false unless the node is free of reservations, and has the same label.
func (s *capacityScheduler) moveReservation(c *clusterstate.Container, to *clusterstate.Node) bool {
	from := c.Node
	if from.Reserved != c || to.Reserved != nil || from.Label != to.Label {
		return false
	}
	s.nodeChanged(from)
	s.nodeChanged(to)
	s.state.Unreserve(from)
	counters := ownerOf(c.Attempt).countersOf(c.Key)
	counters.listReservation(c, -1)
	c.Node = to
	counters.listReservation(c, 1)
	s.state.Reserve(c)
	return true
}
