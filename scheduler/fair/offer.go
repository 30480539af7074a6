package fair

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/shortcut"
)

// outcome is what came of offering a node. With no app, nothing did; with an app and no size, it reserved the node.
type outcome struct {
	app  *app
	size resource
}

func (o outcome) allocated() bool { return !o.size.IsZero() }

// offerNode gives a node's room to the apps it was preempted for, then to its reservation, then to the queues.
// It returns the work that came to nothing; each allocation reports its own.
func (s *fairScheduler) offerNode(node *clusterstate.Node) scheduler.Work {
	defer s.refreshAvailable()
	s.assignPreempted(node)
	if s.isReserved(node) && s.serveReservation(node) {
		return s.idleHeartbeatWork(shortcut.ReservedBeat)
	}
	half := resource{}
	if s.assignMultiple && s.assignHalfOfFree {
		half = scale(s.types(), node.Free, 0.5)
	}
	var assigned resource
	for count := int64(1); ; count++ {
		s.probe.Begin()
		failedOffer := s.totals.failedOffer()
		result := s.offerRoot(node)
		if !result.allocated() {
			s.probe.Abandon()
			if result.app != nil {
				return s.assignmentWork(result.app.leaf)
			}
			return failedOffer
		}
		s.probe.End(scheduler.AssignContainer, s.assignmentWork(result.app.leaf))
		assigned = assigned.Add(result.size)
		if !s.assignMultiple || s.assignHalfOfFree && !assigned.FitsIn(half) ||
			!s.assignHalfOfFree && s.maxAssign > 0 && count >= s.maxAssign {
			return scheduler.Work{}
		}
	}
}

func (s *fairScheduler) offerRoot(node *clusterstate.Node) outcome {
	s.refreshMinPendingAsk(s.root)
	pending := &s.root.minPendingAsk
	if !pending.mayTake(node) {
		return outcome{}
	}
	// A node without room goes straight to the next reserver, which is cached from one full node to the next.
	if pending.evenIfFull.any && !pending.evenIfFull.size.FitsIn(node.Free) {
		next := s.findNextReserver()
		if next.app != nil && !next.ahead.size.FitsIn(node.Free) && next.reservation.Size.FitsIn(node.Total) && !s.isPreemptedFor(node.ID, next.app) && !s.isReserved(node) {
			s.reserve(node, next.app, next.reservation)
			return outcome{app: next.app}
		}
	}
	return s.offerQueue(s.root, node)
}

func (s *fairScheduler) offerQueue(q *queue, node *clusterstate.Node) outcome {
	members := s.inOrder(q, nil)
	if q.leaf && q.order.nanRanks == 0 {
		if rest, class := q.order.afterPrefix(); class == nil || !class.mayTake(node) {
			members = rest
		}
	}
	for _, c := range members {
		var result outcome
		child := c.asQueue
		a := c.asApp
		if child != nil && child.minPendingAsk.mayTake(node) {
			result = s.offerQueue(child, node)
		} else if a != nil && a.mayTake(node) && !a.Blacklists(node) {
			result = s.offerApp(a, node)
		}
		if result.app != nil {
			return result
		}
	}
	return outcome{}
}

// offerApp tries the app's scheduler keys in order. The first that accepts the node's locality settles the offer, even
// if its container does not fit.
func (s *fairScheduler) offerApp(a *app, node *clusterstate.Node) outcome {
	if s.exceedsAMShare(a) {
		return outcome{}
	}
	for _, requests := range a.Asks.ByKey {
		if !a.suits(requests, node) {
			continue
		}
		if request, locality := s.requestFor(a, requests, node); request != nil {
			return s.serve(a, requests, request, locality, node, false)
		}
	}
	return outcome{}
}

// suits reports whether a key's requests could use the node, going by strict locality, the node's total size and the
// queues' maximums.
func (a *app) suits(requests *clusterstate.KeyRequests, node *clusterstate.Node) bool {
	if requests == nil || !requests.Any.Wanted() {
		return false
	}
	rack := requests.At(node.Rack)
	if !rack.Wanted() && requests.Any.Strict || rack.Wanted() && rack.Strict && !requests.At(node.Name).Wanted() {
		return false
	}
	return requests.Any.Size.FitsIn(node.Total) && a.leaf.withinMaximums(requests.Any.Size)
}

// serve allocates a request if it fits, and otherwise reserves the node if it may. With fromReservation, the container
// is the node's reservation: it keeps its number, and its size even if the ask's has changed.
func (s *fairScheduler) serve(a *app, requests *clusterstate.KeyRequests, request *clusterstate.Request, locality clusterstate.Locality,
	node *clusterstate.Node, fromReservation bool,
) outcome {
	size := request.Size
	if !size.FitsIn(node.Free) {
		if fromReservation || !s.mayReserve(a, size, locality, node) {
			return outcome{}
		}
		s.reserve(node, a, a.reservationFor(requests.Key, size))
		return outcome{app: a}
	}
	var c *clusterstate.Container
	if fromReservation {
		c = s.state.ReservedContainer(node)
		s.unreserve(node)
	} else {
		c = s.state.NewContainer(node, clusterstate.Reservation{Attempt: &a.Attempt, Size: size, Key: requests.Key}, a.NextNumbers(1))
	}
	a.tightenLocality(requests.Key, locality)
	s.state.Allocate(c, requests, locality)
	s.countAllocated(a, node, c.Size, size)
	if size.IsZero() {
		return outcome{} // Hadoop cannot tell an empty container from none.
	}
	return outcome{app: a, size: size}
}

// countAllocated takes the size of a new container, and that of its ask. They differ if the ask has changed since the
// container was reserved.
func (s *fairScheduler) countAllocated(a *app, node *clusterstate.Node, size, asked resource) {
	s.noteFree(node)
	a.leaf.addUsage(size)
	s.deductPreempted(node.ID, a, size)
	if a.needsAM {
		a.needsAM = false
		a.amSize = asked
		a.leaf.addAMUsage(asked)
	}
	s.changedApp(a)
}
