package fair

import (
	"math"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
)

func (s *fairScheduler) isReserved(node *clusterstate.Node) bool {
	return s.state.ReservationOn(node.ID) != nil
}

func (a *app) reservationFor(key scheduler.AskKey, size resource) *clusterstate.Reservation {
	if a.lastReservation == nil || a.lastReservation.Key != key || a.lastReservation.Size != size {
		a.lastReservation = &clusterstate.Reservation{Attempt: &a.Attempt, Size: size, Key: key}
	}
	return a.lastReservation
}

func (s *fairScheduler) reserve(node *clusterstate.Node, a *app, reservation *clusterstate.Reservation) {
	if s.isReserved(node) {
		s.unreserve(node)
	}
	s.waiting.tracker.NodeChanged(node)
	s.state.ReserveFor(node, reservation, a.NextNumbers(1))
	s.reservationsChanged(a, node)
}

func (s *fairScheduler) unreserve(node *clusterstate.Node) {
	holder := ownerOf(s.state.ReservationOn(node.ID).Attempt)
	s.waiting.tracker.NodeChanged(node)
	s.state.Unreserve(node)
	s.reservationsChanged(holder, node)
}

func (s *fairScheduler) reservationsChanged(a *app, node *clusterstate.Node) {
	s.noteLevel(node)
	s.markOutstandingStale(a)
	if a.ReservedNodes+1 >= s.maxReservedNodes {
		a.markAskClassesStale()
	}
}

// serveReservation meets the node's reservation if it now fits. It drops one that has lapsed, and returns false.
func (s *fairScheduler) serveReservation(node *clusterstate.Node) bool {
	a, requests := s.reservationHolder(node)
	if a == nil {
		s.unreserve(node)
		return false
	}
	if s.state.ReservationOn(node.ID).Size.FitsIn(node.Free) {
		if request, locality := s.requestFor(a, requests, node); request != nil {
			s.probe.Begin()
			if s.serve(a, requests, request, locality, node, true).allocated() {
				s.probe.End(scheduler.AssignContainer, scheduler.Work{})
			} else {
				s.probe.Abandon()
			}
		}
	}
	return true
}

// reservationHolder returns nil if the app could no longer use the node that it reserved.
func (s *fairScheduler) reservationHolder(node *clusterstate.Node) (*app, *clusterstate.KeyRequests) {
	reservation := s.state.ReservationOn(node.ID)
	a := ownerOf(reservation.Attempt)
	if requests := a.Asks.Under(reservation.Key); a.suits(requests, node) && !s.exceedsAMShare(a) {
		return a, requests
	}
	return nil, nil
}

func (s *fairScheduler) mayReserve(a *app, size resource, locality clusterstate.Locality, node *clusterstate.Node) bool {
	if reservation := s.state.ReservationOn(node.ID); !s.worthReserving(a, size) || s.isPreemptedFor(node.ID, a) || reservation != nil && reservation.Attempt != &a.Attempt {
		return false
	}
	switch locality {
	case clusterstate.NodeLocal:
		return true
	case clusterstate.RackLocal:
		inRack := 0
		for reserved := range s.state.ReservedBy(&a.Attempt) {
			if reserved.Rack == node.Rack {
				inRack++
			}
		}
		return inRack < s.reservableOf(len(s.state.NodesAt(node.Rack)))
	default:
		return a.ReservedNodes < s.maxReservedNodes
	}
}

func (s *fairScheduler) worthReserving(a *app, size resource) bool {
	return s.isStarved(a) && s.compareSizes(a.leaf.policy, size, s.reservationThreshold) >= 0
}

// reservableOf returns how many of so many nodes one app may reserve.
func (s *fairScheduler) reservableOf(nodes int) int {
	return int(java.Int(math.Ceil(float64(float32(nodes) * s.reservableNodes))))
}
