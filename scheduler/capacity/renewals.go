package capacity

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// On a busy cluster most offers of a reserved node find that its container still does not fit, and only count that. Once
// one has, the node keeps the counters, and needs no further offer until it or the app's asks change.

// serveReservation meets a node's reservation if it now fits, and drops one that is no longer asked for.
func (s *capacityScheduler) serveReservation(node *clusterstate.Node) {
	if s.renew(node.ID) {
		return
	}
	reserved := node.Reserved
	o := &s.offer
	a := ownerOf(reserved.Attempt)
	s.noteOfferedLimit(a.leaf, s.totalOf(noLabel))
	if s.noProgress.hasStaleCopies {
		s.dropCaches()
	}
	requests := a.Asks.Under(reserved.Key)
	if requests == nil || !requests.Any.Wanted() {
		s.dropReservation(reserved)
		return
	}
	counters := a.countersOf(requests.Key)
	s.journal.note(counters)
	o.label = s.nodes[node.ID].label
	o.node = node
	o.mode = respectExclusivity
	switch {
	case s.tryNode(a, requests, counters, nil) != proposed:
	case !o.reserves:
		s.probe.Begin()
		s.finishProposal(scheduler.Work{}, true)
	case !a.leaf.looksOnWhileReserved:
		counters.reReservations++
		s.dropCaches()
	default:
		counters.reReservations++
		if len(requests.Places) == 0 && !s.noProgress.hasStaleCopies && s.killableCount == 0 && !s.nodes[node.ID].skipped {
			s.renewals[node.ID] = counters
		}
	}
}

// renew does what an offer of the node would, if that is known to be only a re-reservation.
func (s *capacityScheduler) renew(id scheduler.NodeID) bool {
	counters := s.renewals[id]
	if counters == nil || s.killableCount > 0 {
		return false
	}
	s.journal.note(counters)
	counters.offers++
	counters.reReservations++
	counters.app.leaf.renewedLast = true
	return true
}

// asksChanged must be called when an app's asks or its blacklist change, other than by a count that stays above zero.
func (s *capacityScheduler) asksChanged(a *app) {
	s.journal.unsettled = true
	s.failedOffer.isRepeatable = false
	for _, c := range a.Reservations {
		s.renewals[c.Node.ID] = nil
	}
}
