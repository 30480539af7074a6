package clusterstate

import (
	"iter"
	"math"
	"math/bits"

	"yarnsim/internal/paged"
	"yarnsim/internal/span"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/shortcut"
)

// Reservation says for which attempt and ask a node saves its room. Many nodes may share one value: a large cluster
// reserves several nodes for each container that it allocates, and most of those never need a Container of their own.
type Reservation struct {
	Attempt *Attempt
	Size    Resource
	Key     scheduler.AskKey
}

// nodeSummary is all that most heartbeats need of their node. The summaries of a large cluster fit the processor's cache,
// and its Nodes do not.
type nodeSummary struct {
	// reservation is what the node is saving room for, or nil. number goes into the id of the reserved container.
	reservation *Reservation
	number      int32
	// mb and vcores copy the node's Room, capped at the largest int32.
	mb, vcores int32
	isShrunk   bool
}

func narrow(amount int64) int32 { return int32(max(min(amount, math.MaxInt32), 0)) }

// Room is Free, with 0 for each type that a resize has made negative.
func (n *Node) Room() Resource { return n.Free.Max(Resource{}) }

func (s *State) setFree(node *Node, free Resource) {
	summary := &s.summaries[node.ID]
	node.Free = free
	summary.mb = narrow(free.MB)
	summary.vcores = narrow(free.VCores)
}

// reservedNodes is the nodes that an attempt has reserved.
type reservedNodes struct {
	// ReservedNodes counts them, and Reserved sums what they are reserved for.
	ReservedNodes int
	Reserved      Resource
	// stretches has a bit for each stretchLength node ids, set if the attempt may have reserved one of them, so that
	// ReservedBy need not scan the cluster. Only ReservedBy clears a bit, when it finds none there.
	stretches []uint64
}

const stretchLength = 32

// ReservationOn returns what a node is reserved for, or nil.
func (s *State) ReservationOn(id scheduler.NodeID) *Reservation { return s.summaries[id].reservation }

// RoomOn returns the memory and vcores of a node's Room, each capped at the largest int32.
func (s *State) RoomOn(id scheduler.NodeID) (mb, vcores int32) {
	return s.summaries[id].mb, s.summaries[id].vcores
}

// ReservedContainer returns a container for what a node is reserved for.
func (s *State) ReservedContainer(node *Node) *Container {
	summary := &s.summaries[node.ID]
	return s.NewContainer(node, *summary.reservation, summary.number)
}

// ReservedBy yields the nodes that an attempt has reserved. The caller may unreserve the node that it was given.
func (s *State) ReservedBy(a *Attempt) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for word := 0; word < len(a.stretches) && a.ReservedNodes > 0; word++ {
			for left := a.stretches[word]; left != 0; left &= left - 1 {
				bit := bits.TrailingZeros64(left)
				found := false
				first := (word*64 + bit) * stretchLength
				for id := first; id < min(first+stretchLength, len(s.summaries)); id++ {
					if reservation := s.summaries[id].reservation; reservation != nil && reservation.Attempt == a {
						found = true
						if !yield(s.byID[id]) {
							return
						}
					}
				}
				if !found {
					a.stretches[word] &^= 1 << bit
				}
			}
		}
	}
}

// fitsSummaries reports whether a nodeSummary can tell if size fits: it has only memory and vcores, each within an int32.
func fitsSummaries(size Resource) bool {
	return size == Resource{MB: min(size.MB, math.MaxInt32), VCores: min(size.VCores, math.MaxInt32)}
}

// CountFull counts nodes from the start of a span for as long as they have the given reservation (nil for none) and
// no Room for size.
func (s *State) CountFull(nodes shortcut.NodeSpan, reservation *Reservation, size Resource) int {
	exact := fitsSummaries(size)
	mb := narrow(size.MB)
	vcores := narrow(size.VCores)
	summaries := s.summaries[nodes.First:nodes.End]
	for i := range summaries {
		summary := &summaries[i]
		// The OR of two differences is negative if either is, so one comparison tests both types.
		if summary.reservation != reservation || (summary.mb-mb)|(summary.vcores-vcores) >= 0 && (exact || size.FitsIn(s.byID[int(nodes.First)+i].Room())) {
			return i
		}
	}
	return len(summaries)
}

// CountWithRoom returns how many nodes of a span have Room for size.
func (s *State) CountWithRoom(nodes shortcut.NodeSpan, size Resource) (count int) {
	mb := narrow(size.MB)
	vcores := narrow(size.VCores)
	summaries := s.summaries[nodes.First:nodes.End]
	if !fitsSummaries(size) {
		for _, node := range s.byID[nodes.First:nodes.End] {
			if size.FitsIn(node.Room()) {
				count++
			}
		}
		return count
	}
	for i := range summaries {
		// This adds 1 if neither difference is negative. An if here would often be mispredicted.
		count += int(^uint32((summaries[i].mb-mb)|(summaries[i].vcores-vcores)) >> 31)
	}
	return count
}

// SetReservation gives a span of nodes a new reservation, or none if that is nil. They must all have the same one now,
// or none. Their container numbers count up from number. It records no decision.
func (s *State) SetReservation(nodes shortcut.NodeSpan, reservation *Reservation, number int32) {
	summaries := s.summaries[nodes.First:nodes.End]
	if former := summaries[0].reservation; former != nil {
		s.countReservations(former, -len(summaries))
	}
	for i := range summaries {
		summaries[i].reservation = reservation
		summaries[i].number = number + int32(i)
	}
	if reservation != nil {
		s.countReservations(reservation, len(summaries))
		for stretch := uint32(nodes.First) / stretchLength; stretch <= uint32(nodes.End-1)/stretchLength; stretch++ {
			*paged.At(&reservation.Attempt.stretches, int(stretch/64)) |= 1 << (stretch % 64)
		}
	}
}

func (s *State) countReservations(reservation *Reservation, change int) {
	own := &reservation.Attempt.reservedNodes
	own.ReservedNodes += change
	own.Reserved = own.Reserved.Add(reservation.Size.Times(int64(change)))
	s.ReservedNodes += change
}

// ReserveFor reserves a node that has no reservation, and records the decision.
func (s *State) ReserveFor(node *Node, reservation *Reservation, number int32) {
	s.SetReservation(span.One(node.ID), reservation, number)
	now := scheduler.Placement{ID: reservation.Attempt.idOf(number), Node: node.ID, Size: reservation.Size, Key: reservation.Key}
	decisions := s.Record()
	decisions.Reservations = append(decisions.Reservations, scheduler.Reservation{Node: node.ID, Now: now})
}

// Reserve is ReserveFor with a container that exists already.
func (s *State) Reserve(c *Container) {
	c.Node.Reserved = c
	c.Attempt.Reservations = append(c.Attempt.Reservations, c)
	s.ReserveFor(c.Node, &c.Reservation, c.ID.Number)
}

// Unreserve drops a node's reservation.
func (s *State) Unreserve(node *Node) {
	summary := &s.summaries[node.ID]
	decisions := s.Record()
	attempt := summary.reservation.Attempt
	decisions.Reservations = append(decisions.Reservations, scheduler.Reservation{Node: node.ID, Before: attempt.idOf(summary.number)})
	if node.Reserved != nil {
		attempt.Reservations = Without(attempt.Reservations, node.Reserved)
		node.Reserved = nil
	}
	s.SetReservation(span.One(node.ID), nil, 0)
}
