package fair

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/shortcut"
	"yarnsim/scheduler/internal/waits"
)

// An app below its fair share reserves each full node that sends a heartbeat while it has an ask, and nearly all of
// those reservations lapse a heartbeat later. On a large cluster they outnumber all other decisions together, and come
// in long runs that differ only in the node. This file handles such a run of heartbeats as one batch.

// beyondAnyNode is a size that fits nowhere.
var beyondAnyNode = resource{MB: scheduler.Unlimited, VCores: scheduler.Unlimited}

// checkReservation reports whether the first node's reservation is still valid, and the nodes that the answer covers:
// the whole span if it is the same for any node with this reservation, or else only the first.
func (s *fairScheduler) checkReservation(reservation *clusterstate.Reservation, nodes shortcut.NodeSpan) (bool, shortcut.NodeSpan) {
	holder := ownerOf(reservation.Attempt)
	switch requests := holder.Asks.Under(reservation.Key); {
	case requests == nil || !requests.Any.Wanted():
		return false, nodes
	case len(requests.Places) == 0 && s.state.SuitsEveryNode(requests.Any.Size):
		if usual := s.state.BeforeShrunk(nodes); usual.Len() > 0 {
			return s.mayServeAnywhere(holder, requests), usual
		}
	}
	holder, _ = s.reservationHolder(s.state.Node(nodes.First))
	return holder != nil, nodes.Head(1)
}

func (s *fairScheduler) Launched(ids []scheduler.ContainerID) { s.hooks.Launched(ids) }

func (s *fairScheduler) IdleHeartbeats(nodes shortcut.NodeSpan, spent func(scheduler.Work, int64)) int {
	return s.countIdleHeartbeats(nodes).Report(s.idleHeartbeatWork, spent)
}

func (s *fairScheduler) countIdleHeartbeats(nodes shortcut.NodeSpan) (counts shortcut.IdleBeats) {
	s.refreshMinPendingAsk(s.root)
	pending := &s.root.minPendingAsk
	nodes = s.beforePreemptedToServe(nodes)
	for nodes.Len() > 0 {
		idle := 0
		kind := shortcut.PlainBeat
		if reservation := s.state.ReservationOn(nodes.First); reservation != nil {
			if valid, covered := s.checkReservation(reservation, nodes); valid {
				idle = s.state.CountFull(covered, reservation, reservation.Size)
				kind = shortcut.ReservedBeat
			}
		} else if !pending.evenIfFull.any {
			idle = s.state.CountFull(nodes, nil, pending.fitting.bound())
		}
		if idle == 0 {
			break
		}
		counts[kind] += idle
		nodes.First += scheduler.NodeID(idle)
	}
	return counts
}

func (s *fairScheduler) BatchHeartbeats(nodes shortcut.NodeSpan, spent func(scheduler.Work, int64)) int {
	var kept, offered int
	nodes = s.beforePreemptedToServe(nodes)
	for nodes.Len() > 0 {
		reservation := s.state.ReservationOn(nodes.First)
		valid := false
		covered := nodes
		passed := 0
		if reservation != nil {
			valid, covered = s.checkReservation(reservation, nodes)
		}
		if valid {
			passed = s.state.CountFull(covered, reservation, reservation.Size)
			kept += passed
		} else {
			passed = s.batchOffers(covered, reservation)
			offered += passed
		}
		if passed == 0 {
			break
		}
		nodes.First += scheduler.NodeID(passed)
	}
	if kept > 0 {
		spent(s.idleHeartbeatWork(shortcut.ReservedBeat), int64(kept))
	}
	switch {
	case offered == 0:
	case s.nextReserver.app == nil:
		spent(s.idleHeartbeatWork(shortcut.PlainBeat), int64(offered))
	default:
		spent(s.assignmentWork(s.nextReserver.app.leaf), int64(offered))
	}
	return kept + offered
}

// batchOffers does what heartbeats would do on a run of full nodes: it drops the lapsed reservation, if any, and lets
// the next reserver take them. It returns how many nodes it handled, and stops before one that would change a queue's
// minPendingAsk or an app's reason for waiting.
func (s *fairScheduler) batchOffers(nodes shortcut.NodeSpan, lapsed *clusterstate.Reservation) int {
	next := s.findNextReserver()
	switch {
	case next.nodeDependent:
		return 0
	case lapsed == nil && next.app == nil:
		return s.state.CountFull(nodes, nil, next.ahead.bound())
	case s.continuous || lapsed != nil && lapsed.Attempt.ReservedNodes >= s.maxReservedNodes:
		return 0
	}
	var from, to *waits.Waiter
	if lapsed != nil {
		holder := ownerOf(lapsed.Attempt)
		from = holder.waiter
		s.markOutstandingStale(holder)
	}
	if next.app != nil {
		to = next.app.waiter
		nodes = s.state.BeforeShrunk(nodes.Head(s.maxReservedNodes - 1 - next.app.ReservedNodes))
		s.markOutstandingStale(next.app)
	}
	nodes = nodes.Head(s.state.CountFull(nodes, lapsed, next.ahead.bound().Min(s.waiting.tracker.SizeThatMatters(from, to, nodes.Len()))))
	if next.app != nil {
		nodes = s.beforePreemptedFor(nodes, next.app)
	}
	if nodes.Len() == 0 {
		return 0
	}
	number := int32(0)
	if next.app != nil {
		number = next.app.NextNumbers(nodes.Len())
	}
	s.state.SetReservation(nodes, next.reservation, number)
	s.waiting.tracker.MoveReservations(nodes, from, to)
	return nodes.Len()
}
