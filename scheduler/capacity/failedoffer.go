package capacity

import "yarnsim/scheduler/internal/clusterstate"

// failedOffer is the last offer that reached some asks and came to nothing. On a busy cluster hundreds of nodes have a
// little room, and each would fail in the same way, with only a missed offer counted for each of those asks.
type failedOffer struct {
	// isRepeatable is set while an offer of another node would fail alike, unless one of the asks fits there or now wants
	// a further reservation.
	isRepeatable bool
	asks         []missedAsk
}

type missedAsk struct {
	requests *clusterstate.KeyRequests
	counters *keyCounters
	// fitted is set if the node had room, so that a limit was in the way, and would be on any node.
	fitted bool
	// wantedMore is what wantsMore said at so many reReservations.
	wantedMore     bool
	reReservations int64
}

func (s *capacityScheduler) startRecordingOffer() {
	clear(s.failedOffer.asks)
	s.failedOffer.asks = s.failedOffer.asks[:0]
	s.failedOffer.isRepeatable = len(s.offer.candidates) == 1 && len(s.partitions) == 1 && s.killableCount == 0
}

// repeatFailedOffer does what an offer of the node would, if that is known to be the same as the last.
func (s *capacityScheduler) repeatFailedOffer(node *clusterstate.Node) bool {
	if !s.failedOffer.isRepeatable || s.killableCount > 0 {
		return false
	}
	room := node.Room()
	for i := range s.failedOffer.asks {
		missed := &s.failedOffer.asks[i]
		if !missed.fitted && s.fits(missed.requests.Any.Size, room) || !s.wantsAsBefore(missed) {
			return false
		}
	}
	for _, missed := range s.failedOffer.asks {
		s.journal.note(missed.counters)
		missed.counters.offers++
		missed.counters.unlabelledOffers++
	}
	s.waiting.tracker.OfferFailed(node, false)
	return true
}

func (s *capacityScheduler) wantsAsBefore(missed *missedAsk) bool {
	counters := missed.counters
	if missed.wantedMore || counters.reReservations == missed.reReservations {
		return true // More re-reservations never make it want fewer.
	}
	missed.reReservations = counters.reReservations
	s.failedOffer.isRepeatable = !s.wantsMore(counters.app, missed.requests, counters, missed.requests.Any.Size)
	return s.failedOffer.isRepeatable
}
