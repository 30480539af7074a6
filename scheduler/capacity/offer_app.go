package capacity

import (
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
)

// offerApp tries the app's keys in order. The first that is for this label and does not forbid the node settles the offer.
func (s *capacityScheduler) offerApp(a *app, limits *resourceLimits) offerResult {
	o := &s.offer
	nodes := s.nodesFor(a)
	for _, requests := range a.Asks.ByKey {
		if !requests.Any.Wanted() {
			continue
		}
		if o.mode == ignoreExclusivity && a.AwaitsMaster && !s.amsMayBorrow {
			return skipped
		}
		// Hadoop 3.5 looks at the label only after the queue's limits, so an ask for other nodes can block the offer.
		if !s.isRelease35 && (len(nodes) == 0 || s.labelOf(requests.Any.Label) != o.askedLabel) {
			continue
		}
		if outcome := s.offerKey(a, requests, nodes, limits); outcome != keySkipped {
			return outcome
		}
	}
	return skipped
}

func (s *capacityScheduler) offerKey(a *app, requests *clusterstate.KeyRequests, nodes []*clusterstate.Node, limits *resourceLimits) offerResult {
	o := &s.offer
	counters := a.countersOf(requests.Key)
	if len(requests.Places) > 0 || requests.Any.Strict || a.HasBlacklist() || !s.fits(requests.Any.Size, o.node.Total) {
		s.failedOffer.isRepeatable = false
	}
	room := limits.headroom
	if a.leaf.looksOnWhileReserved {
		room = room.Add(a.usage.at(o.label).reserved)
	} else if !s.wantsMore(a, requests, counters, requests.Any.Size) {
		return keySkipped
	}
	if !s.fits(requests.Any.Size, room) {
		o.blockers = append(o.blockers, blocker{app: a.App, leaf: a.leaf, size: requests.Any.Size, headroom: room})
		return queueBlocked
	}
	o.nodeDependent = true
	s.journal.note(counters)
	if s.isRelease35 && !s.countUnlabelledOffer(requests, counters) {
		return skipped
	}
	if s.isRelease35 && s.labelOf(requests.Any.Label) != o.askedLabel {
		return keySkipped
	}
	outcome := s.tryNodes(a, requests, counters, nodes, limits)
	if outcome != proposed {
		return outcome
	}
	if o.locality == clusterstate.NodeLocal || o.locality == clusterstate.RackLocal && a.leaf.rackResetsDelay {
		counters.offers = 0
		counters.offersWereReset = true
	}
	if o.label == noLabel {
		counters.unlabelledOffers = 0
		counters.unlabelledWereReset = true
	}
	return proposed
}

// countUnlabelledOffer reports whether the offer may go on. An ask borrows a labelled node only once it has missed as many
// offers as there are nodes.
func (s *capacityScheduler) countUnlabelledOffer(requests *clusterstate.KeyRequests, counters *keyCounters) bool {
	if requests.Any.Label != "" {
		return s.offer.mode == respectExclusivity
	}
	counters.unlabelledOffers++
	return s.offer.mode == respectExclusivity || counters.unlabelledOffers >= int64(len(s.state.Nodes))
}

// tryNodes stops at the first node on which a container fits. Otherwise the last has the say, so only that can be reserved.
func (s *capacityScheduler) tryNodes(a *app, requests *clusterstate.KeyRequests, counters *keyCounters, nodes []*clusterstate.Node, limits *resourceLimits) offerResult {
	o := &s.offer
	outcome := keySkipped
	for i := s.passOverFull(a, requests, counters, nodes); i < len(nodes); i++ {
		if s.SkipsReservedNodes && nodes[i].Reserved != nil && i < len(nodes)-1 {
			continue
		}
		if !s.isRelease35 && !s.countUnlabelledOffer(requests, counters) {
			outcome = skipped
			continue
		}
		o.node = nodes[i]
		s.waiting.tracker.OfferReached(a.waiter, o.node)
		outcome = s.tryNode(a, requests, counters, limits)
		if outcome == keySkipped {
			counters.offers--
		} else if outcome == proposed && !o.reserves {
			break
		}
	}
	return outcome
}

// tryNode counts the offer, and tries the node-local request, then the rack-local one, then the ANY request. Limits is
// nil if the node is reserved for this key.
func (s *capacityScheduler) tryNode(a *app, requests *clusterstate.KeyRequests, counters *keyCounters, limits *resourceLimits) offerResult {
	node := s.offer.node
	if a.Blacklists(node) {
		return skipped
	}
	counters.offers++
	if len(requests.Places) > 0 {
		s.waiting.tracker.Touch(a.waiter)
	}
	host := requests.At(node.Name)
	rack := requests.At(node.Rack)
	switch {
	case host.Wanted() && rack.Wanted() && s.tryRequest(a, requests, counters, host, clusterstate.NodeLocal, limits):
	case rack.Wanted() && rack.Strict:
		return keySkipped
	case rack.Wanted() && s.acceptsRack(a, counters.offers) && s.tryRequest(a, requests, counters, rack, clusterstate.RackLocal, limits):
	case requests.Any.Strict:
		return keySkipped
	case (limits == nil || s.acceptsAnyNode(a, requests, counters.offers)) && s.tryRequest(a, requests, counters, requests.Any, clusterstate.OffSwitch, limits):
	default:
		return skipped
	}
	return proposed
}

func (s *capacityScheduler) acceptsRack(a *app, offers int64) bool {
	return offers > min(int64(len(s.state.Nodes)), a.leaf.nodeDelay)
}

func (s *capacityScheduler) acceptsAnyNode(a *app, requests *clusterstate.KeyRequests, offers int64) bool {
	nodes := len(s.state.Nodes)
	switch {
	case len(requests.Places) == 0:
		return true
	case a.leaf.rackExtraDelay > -1:
		return offers > min(int64(nodes), a.leaf.nodeDelay+a.leaf.rackExtraDelay)
	}
	spread := min(float32(len(requests.Places))/float32(nodes), 1)
	return min(float32(nodes), float32(requests.Any.Count)*spread) < float32(offers)
}

// wantsMore reports whether a key has more requests than reservations. A key whose reservations go unmet for long may
// reserve more nodes than it needs, and the smaller its containers the sooner.
func (s *capacityScheduler) wantsMore(a *app, requests *clusterstate.KeyRequests, counters *keyCounters, size resource) bool {
	if int64(requests.Any.Count) > counters.reservations() {
		return true
	}
	largest := a.leaf.largest
	bulk := min(s.ratio(size, largest), s.ratio(largest.Sub(s.resources.Minimum), largest))
	extra := java.Int(float64(float32(counters.reReservations) / float32(counters.reservations()) * (1 - bulk)))
	return extra+int64(requests.Any.Count) > counters.reservations()
}

// tryRequest makes the offer's proposal, or returns false.
func (s *capacityScheduler) tryRequest(a *app, requests *clusterstate.KeyRequests, counters *keyCounters, request *clusterstate.Request, locality clusterstate.Locality, limits *resourceLimits) bool {
	o := &s.offer
	size := request.Size
	if !s.fits(size, o.node.Total) {
		return false
	}
	o.proposal = proposal{app: a, requests: requests, size: size, locality: locality, releases: o.releases[:0]}
	fitting := s.countFitting(size, o.node.Free)
	o.reserves = fitting <= 0 && (fitting < 0 || !s.findsRoomInKillable(a.leaf, size))
	if limits == nil {
		return true
	}
	wantsMore := s.wantsMore(a, requests, counters, size)
	if s.failedOffer.isRepeatable {
		s.failedOffer.asks = append(s.failedOffer.asks, missedAsk{requests, counters, !o.reserves, wantsMore, counters.reReservations})
	}
	if !a.leaf.looksOnWhileReserved {
		return !o.reserves || wantsMore
	}
	overLimit := s.greater(s.cluster, size.Sub(limits.headroom), limits.excess)
	isOver := s.anyAboveZero(overLimit)
	if o.reserves || wantsMore && !isOver {
		return wantsMore && !isOver
	}
	if !isOver {
		overLimit = size
	}
	return s.givesUpReservation(counters, overLimit)
}

// findsRoomInKillable adds to the proposal enough of the node's killable containers to make room, or returns false.
// Only a leaf below its guarantee may kill them.
func (s *capacityScheduler) findsRoomInKillable(leaf *queue, size resource) bool {
	o := &s.offer
	killable := s.nodes[o.node.ID].killable.containers
	if len(killable) == 0 || !s.isBelowGuarantee(leaf, o.label) {
		return false
	}
	room := o.node.Free
	for i, c := range killable {
		room = room.Add(c.Size)
		if s.fits(size, room) {
			o.releases = append(o.releases, killable[:i+1]...)
			return true
		}
	}
	return false
}

func (s *capacityScheduler) isBelowGuarantee(leaf *queue, label labelID) bool {
	own := leaf.shares.at(label)
	l := leaf.usage.at(label)
	if own.effectiveMin.IsZero() {
		return l.absoluteUsed < own.absolute
	}
	return s.compare(s.cluster, l.used, own.effectiveMin) < 0
}

// givesUpReservation adds to the proposal a reservation of the key that is large enough, or returns false.
func (s *capacityScheduler) givesUpReservation(counters *keyCounters, least resource) bool {
	for _, each := range counters.reserved {
		if s.fits(least, each.container.Size) {
			s.headroom(counters.app)
			s.offer.releases = append(s.offer.releases, each.container)
			return true
		}
	}
	return false
}
