package fair

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/ledger"
	"yarnsim/scheduler/internal/waits"
)

// An app below its share reserves each full node that beats while it has an ask, and nearly all of those reservations
// lapse a heartbeat later. On a large cluster they outnumber all other decisions together, and come in long runs that
// differ only in the node. This file walks the queues once for such a run.

// front is what an offer comes to on any node that has no room for the asks which come first.
// It holds until the order or an appetite changes.
type front struct {
	known bool
	// tangled is set if the outcome depends on more of a node than its size and room.
	tangled bool
	// ahead covers the asks that are tried up to and including the claim.
	ahead least
	// app is the first that would reserve, or nil.
	app   *app
	claim *ledger.Claim
}

func (s *fairScheduler) currentFront() *front {
	if s.refreshAppetite(s.root); !s.front.known {
		s.front = front{known: true}
		s.advanceFront(s.root)
	}
	return &s.front
}

// advanceFront goes through a queue in order, and returns true once no offer would go further.
func (s *fairScheduler) advanceFront(q *queue) bool {
	f := &s.front
	if !q.appetite.anywhere.any {
		if q.appetite.fitting.any {
			f.ahead.include(q.appetite.fitting.size)
		}
		return false
	}
	if s.settle(q); q.order.erratic > 0 {
		f.tangled = true
		return true
	}
	members := q.order.sorted
	if q.leaf {
		if rest, w := q.order.pastAlike(); w == nil || !w.open {
			members = rest
		} else if !w.anywhere {
			members = rest
			f.ahead.include(w.size)
		}
	}
	for _, c := range members {
		if c.asQueue != nil && s.advanceFront(c.asQueue) || c.asApp != nil && s.advanceFrontTo(c.asApp) {
			return true
		}
	}
	return false
}

func (s *fairScheduler) advanceFrontTo(a *app) (ends bool) {
	f := &s.front
	for _, w := range a.wants {
		if w.open {
			f.ahead.include(w.size)
			ends = ends || w.anywhere
		}
	}
	if !ends {
		return false
	}
	lane := a.Asks.First()
	size := lane.Any.Size
	f.tangled = s.delay != noDelay || a.HasBlacklist() || len(lane.Places) > 0 || !s.mayServeAnywhere(a, lane) ||
		!s.worthReserving(a, size) || a.ClaimedNodes >= s.mostClaimed
	if !f.tangled {
		f.app, f.claim = a, a.claimFor(lane.Key, size)
		f.ahead.include(size)
	}
	return true
}

// mayServeAnywhere is for a lane without places: it then holds for every node that is large enough.
func (s *fairScheduler) mayServeAnywhere(a *app, lane *ledger.Lane) bool {
	return lane.Any.Wanted() && !lane.Any.Strict && a.leaf.withinMaximums(lane.Any.Size) && !s.exceedsMasterShare(a)
}

// covers reports whether the front says what an offer of the node comes to.
func (f *front) covers(node *ledger.Node) bool {
	return !f.tangled && (!f.ahead.any || !f.ahead.size.FitsIn(node.Free)) && (f.app == nil || f.claim.Size.FitsIn(node.Total))
}

// verdict remembers whether the last claim that was looked at still stands, since neighbours mostly share theirs.
type verdict struct {
	claim  *ledger.Claim
	holder *app
	// size is that of the ask, which may have changed since the claim was made.
	size           resource
	stands, byNode bool
}

func (s *fairScheduler) judge(v *verdict, claim *ledger.Claim) {
	*v = verdict{claim: claim, holder: ownerOf(claim.Attempt)}
	if lane := v.holder.Asks.Lane(claim.Key); lane != nil && lane.Any.Wanted() {
		v.size, v.byNode, v.stands = lane.Any.Size, len(lane.Places) > 0, s.mayServeAnywhere(v.holder, lane)
	}
}

func (s *fairScheduler) stands(v *verdict, node *ledger.Node) bool {
	if v.claim != node.Claim {
		s.judge(v, node.Claim)
	}
	if v.byNode {
		holder, _ := s.reservationHolder(node)
		return holder != nil
	}
	return v.stands && v.size.FitsIn(node.Total)
}

func (s *fairScheduler) IdleBeats(ids []scheduler.NodeID) (counts scheduler.IdleBeats) {
	s.refreshAppetite(s.root)
	var last verdict
	for _, id := range ids {
		switch node := s.ledger.Node(id); {
		case s.hasPromises(id):
			return counts
		case node.Claim == nil && !s.root.appetite.mayTake(node):
			counts[scheduler.PlainBeat]++
		case node.Claim != nil && s.stands(&last, node) && !node.Claim.Size.FitsIn(node.Free):
			counts[scheduler.ReservedBeat]++
		default:
			return counts
		}
	}
	return counts
}

func (s *fairScheduler) Coast(ids []scheduler.NodeID, spent func(scheduler.Work, int64)) int {
	var standing, fruitless, reserving int64
	var last verdict
	var f *front
	for _, id := range ids {
		node := s.ledger.Node(id)
		if s.hasPromises(id) {
			break
		}
		if node.Claim != nil && s.stands(&last, node) {
			if node.Claim.Size.FitsIn(node.Free) {
				break
			}
			standing++
			continue
		}
		if f == nil {
			f = s.currentFront()
		}
		if !f.covers(node) || (node.Claim != nil || f.app != nil) && !s.handOver(node, last.holder, f) {
			break
		}
		if f.app == nil {
			fruitless++
		} else {
			reserving++
		}
	}
	if standing > 0 {
		spent(s.IdleHeartbeat(scheduler.ReservedBeat), standing)
	}
	if fruitless > 0 {
		spent(s.IdleHeartbeat(scheduler.PlainBeat), fruitless)
	}
	if reserving > 0 {
		spent(s.assignmentWork(f.app.leaf), reserving)
	}
	return int(standing + fruitless + reserving)
}

// handOver drops the holder's lapsed reservation, if the node has one, and reserves it for the front's app, if that has one.
// It does nothing, and returns false, if that would change an appetite or a reason for waiting.
func (s *fairScheduler) handOver(node *ledger.Node, holder *app, f *front) bool {
	var next *waits.Waiter
	if f.app != nil {
		next = f.app.waiter
	}
	if s.continuous || node.Claim != nil && holder.ClaimedNodes >= s.mostClaimed ||
		f.app != nil && f.app.ClaimedNodes+1 >= s.mostClaimed || !s.waiting.book.HandOver(node.ID, next) {
		return false
	}
	if node.Claim != nil {
		s.ledger.Unstake(node)
		s.markOutstandingStale(holder)
	}
	if f.app != nil {
		s.ledger.Stake(node, f.claim, f.app.NextNumber())
		s.markOutstandingStale(f.app)
	}
	return true
}
