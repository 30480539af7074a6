package fair

import (
	"math"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/java"
	"yarnsim/scheduler/internal/ledger"
)

// outcome is what came of offering a node. With no app, nothing did; with an app and no size, it reserved the node.
type outcome struct {
	app  *app
	size resource
}

// hold repeats a node's reservation, which is looked at on each of its heartbeats, beside the app that made it.
type hold struct {
	app  *app
	key  scheduler.AskKey
	size resource
}

func (o outcome) allocated() bool { return !o.size.IsZero() }

// offerNode gives a node's room to the apps it was preempted for, then to its reservation, then to the queues.
// It returns the work that came to nothing; each allocation reports its own.
func (s *fairScheduler) offerNode(node *ledger.Node) scheduler.Work {
	defer s.refreshAvailable()
	s.keepPromises(node)
	if node.Reserved != nil && s.serveReservation(node) {
		return s.IdleHeartbeat(scheduler.ReservedBeat)
	}
	half := resource{}
	if s.assignMultiple && s.assignHalfOfFree {
		half = scale(s.types(), node.Free, 0.5)
	}
	var assigned resource
	for count := int64(1); ; count++ {
		s.probe.Begin()
		sweep := s.IdleHeartbeat(scheduler.PlainBeat)
		var result outcome
		if s.refreshAppetite(s.root); s.root.appetite.mayTake(node) {
			result = s.offerQueue(s.root, node)
		}
		if !result.allocated() {
			if s.probe.Abandon(); result.app != nil {
				return s.assignmentWork(result.app.leaf)
			}
			return sweep
		}
		s.probe.End(scheduler.AssignContainer, s.assignmentWork(result.app.leaf))
		assigned = assigned.Add(result.size)
		if !s.assignMultiple || s.assignHalfOfFree && !assigned.FitsIn(half) ||
			!s.assignHalfOfFree && s.maxAssign > 0 && count >= s.maxAssign {
			return scheduler.Work{}
		}
	}
}

func (s *fairScheduler) offerQueue(q *queue, node *ledger.Node) outcome {
	for _, c := range s.inOrder(q, nil) {
		var result outcome
		if child, a := c.asQueue, c.asApp; child != nil && child.appetite.mayTake(node) {
			result = s.offerQueue(child, node)
		} else if a != nil && a.mayTake(node) && !a.Shuns(node) {
			result = s.offerApp(a, node)
		}
		if result.app != nil {
			return result
		}
	}
	return outcome{}
}

// offerApp tries the app's lanes in order. The first that accepts the node's locality settles the offer,
// even if its container does not fit.
func (s *fairScheduler) offerApp(a *app, node *ledger.Node) outcome {
	if s.exceedsMasterShare(a) {
		return outcome{}
	}
	for _, lane := range a.Asks.Lanes {
		if !a.suits(lane, node) {
			continue
		}
		if request, locality := s.requestFor(a, lane, node); request != nil {
			return s.serve(a, lane, request, locality, node, nil)
		}
	}
	return outcome{}
}

// suits reports whether a lane could ever use the node, as far as strictness, its size and the maximums go.
func (a *app) suits(lane *ledger.Lane, node *ledger.Node) bool {
	if lane == nil || !lane.Any.Wanted() {
		return false
	}
	rack := lane.At(node.Rack)
	if !rack.Wanted() && lane.Any.Strict || rack.Wanted() && rack.Strict && !lane.At(node.Name).Wanted() {
		return false
	}
	return lane.Any.Size.FitsIn(node.Total) && a.leaf.withinMaximums(lane.Any.Size)
}

// serve allocates a request if it fits, and otherwise reserves the node if it may. Reserved is the node's
// reservation if that is being met: it keeps its number, and its size even if the ask's has changed.
func (s *fairScheduler) serve(a *app, lane *ledger.Lane, request *ledger.Request, locality ledger.Locality,
	node *ledger.Node, reserved *ledger.Container,
) outcome {
	size := request.Size
	if !size.FitsIn(node.Free) {
		if reserved != nil || !s.mayReserve(a, size, locality, node) {
			return outcome{}
		}
		if node.Reserved != nil {
			s.unreserve(node)
		}
		s.ledger.Reserve(a.NewContainer(node, lane.Key, size))
		s.noteFree(node)
		s.holds[node.ID] = hold{app: a, key: lane.Key, size: size}
		a.markWantsStale()
		s.markOutstandingStale(a)
		return outcome{app: a}
	}
	c := reserved
	if c == nil {
		c = a.NewContainer(node, lane.Key, size)
	} else {
		s.unreserve(node)
	}
	a.tightenLocality(lane.Key, locality)
	s.ledger.Allocate(c, lane, locality)
	s.noteFree(node)
	a.leaf.addUsage(c.Size)
	s.redeemPromise(node, a, c.Size)
	if a.needsMaster {
		a.needsMaster, a.masterSize = false, size
		a.leaf.mastersUsage = a.leaf.mastersUsage.Add(size)
	}
	s.changedApp(a)
	if size.IsZero() {
		return outcome{} // Hadoop cannot tell an empty container from none.
	}
	return outcome{app: a, size: size}
}

// serveReservation meets the node's reservation if it now fits. It drops one that has lapsed, and returns false.
func (s *fairScheduler) serveReservation(node *ledger.Node) bool {
	reserved := node.Reserved
	a, lane := s.reservationHolder(node)
	if a == nil {
		s.unreserve(node)
		reserved.Recycle()
		return false
	}
	if reserved.Size.FitsIn(node.Free) {
		if request, locality := s.requestFor(a, lane, node); request != nil {
			s.probe.Begin()
			if s.serve(a, lane, request, locality, node, reserved).allocated() {
				s.probe.End(scheduler.AssignContainer, scheduler.Work{})
			} else {
				s.probe.Abandon()
			}
		}
	}
	return true
}

// reservationHolder returns nil if the app could no longer use the node that it reserved.
func (s *fairScheduler) reservationHolder(node *ledger.Node) (*app, *ledger.Lane) {
	a := s.holds[node.ID].app
	if lane := a.Asks.Lane(s.holds[node.ID].key); a.suits(lane, node) && !s.exceedsMasterShare(a) {
		return a, lane
	}
	return nil, nil
}

func (s *fairScheduler) mayReserve(a *app, size resource, locality ledger.Locality, node *ledger.Node) bool {
	if !s.worthReserving(a, size) || s.isPromised(node, a) || node.Reserved != nil && node.Reserved.Attempt != &a.Attempt {
		return false
	}
	switch locality {
	case ledger.NodeLocal:
		return true
	case ledger.RackLocal:
		inRack := 0
		for _, c := range a.Reservations {
			if c.Node.Rack == node.Rack {
				inRack++
			}
		}
		return s.belowReservationLimit(inRack, len(s.ledger.NodesAt(node.Rack)))
	default:
		return s.belowReservationLimit(len(a.Reservations), len(s.ledger.Nodes))
	}
}

func (s *fairScheduler) worthReserving(a *app, size resource) bool {
	return s.isStarved(a) && s.compareSizes(a.leaf.policy, size, s.reservationThreshold) >= 0
}

func (s *fairScheduler) belowReservationLimit(reserved, nodes int) bool {
	return int64(reserved) < java.Int(math.Ceil(float64(float32(nodes)*s.reservableNodes)))
}
