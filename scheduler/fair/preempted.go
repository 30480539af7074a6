package fair

import (
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/shortcut"
)

// preemptedRoom is the room on a node that is being preempted for apps, which are offered the node first
// (FSSchedulerNode.resourcesPreemptedForApp).
type preemptedRoom struct {
	// slots has the starvationSlot of each of forApps. It is all that most heartbeats read.
	slots   []int32
	forApps []preemptedForApp
	total   resource
}

type preemptedForApp struct {
	app  *app
	size resource
}

// notePreempted must follow each change to the number of a node's apps.
func (s *fairScheduler) notePreempted(id scheduler.NodeID) {
	had := s.hasPreempted[id]
	s.hasPreempted[id] = len(s.preempted[id].slots) > 0
	if had && !s.hasPreempted[id] {
		s.nodesWithPreempted--
	} else if !had && s.hasPreempted[id] {
		s.nodesWithPreempted++
	}
}

func (s *fairScheduler) preemptedIndex(id scheduler.NodeID, a *app) int {
	if a.starvationSlot == noSlot || !s.hasPreempted[id] {
		return -1
	}
	return slices.Index(s.preempted[id].slots, a.starvationSlot)
}

func (s *fairScheduler) isPreemptedFor(id scheduler.NodeID, a *app) bool {
	return s.preemptedIndex(id, a) >= 0
}

func (s *fairScheduler) addPreempted(id scheduler.NodeID, a *app, size resource) {
	room := &s.preempted[id]
	room.total = room.total.Add(size)
	if i := s.preemptedIndex(id, a); i >= 0 {
		room.forApps[i].size = room.forApps[i].size.Add(size)
	} else if !size.IsZero() {
		room.slots = append(room.slots, s.ensureStarvationSlot(a))
		room.forApps = append(room.forApps, preemptedForApp{a, size})
		s.notePreempted(id)
	}
}

// deductPreempted counts an allocation against the room preempted for the app on that node.
func (s *fairScheduler) deductPreempted(id scheduler.NodeID, a *app, size resource) {
	if i := s.preemptedIndex(id, a); i >= 0 {
		room := &s.preempted[id]
		deducted := room.forApps[i].size.Min(size)
		room.total = room.total.Sub(deducted)
		room.forApps[i].size = room.forApps[i].size.Sub(deducted)
		if room.forApps[i].size.IsZero() {
			s.dropPreempted(id, i)
		}
	}
}

func (s *fairScheduler) dropPreempted(id scheduler.NodeID, index int) {
	room := &s.preempted[id]
	room.total = room.total.Sub(room.forApps[index].size)
	room.slots = slices.Delete(room.slots, index, index+1)
	room.forApps = slices.Delete(room.forApps, index, index+1)
	s.notePreempted(id)
}

// reservedOrPreempted returns the room on a node that is already set aside for some app.
func (s *fairScheduler) reservedOrPreempted(id scheduler.NodeID) (room resource) {
	if s.hasPreempted[id] {
		room = s.preempted[id].total
	}
	if reservation := s.state.ReservationOn(id); reservation != nil {
		return room.Add(reservation.Size)
	}
	return room
}

// nextToServe returns the index of the first of a node's apps, from one on, that is no longer starved or may get a
// container there. It returns -1 if there is none.
func (s *fairScheduler) nextToServe(id scheduler.NodeID, from int) int {
	room := &s.preempted[id]
	mb, vcores := s.state.RoomOn(id)
	for i := from; i < len(room.slots); i++ {
		cached := &s.starvationCaches[room.slots[i]]
		if !cached.known {
			*cached = s.uncachedStarvation(room.forApps[i].app)
		}
		if !cached.starved || cached.mayFit(mb, vcores) && (cached.amCheck == nil || s.admitsAMCached(cached.amCheck)) {
			return i
		}
	}
	return -1
}

// beforePreemptedToServe ends a span before the first node on which assignPreempted would do anything.
func (s *fairScheduler) beforePreemptedToServe(nodes shortcut.NodeSpan) shortcut.NodeSpan {
	s.generation++
	for id := nodes.First; s.nodesWithPreempted > 0 && id < nodes.End; id++ {
		if s.hasPreempted[id] && s.nextToServe(id, 0) >= 0 {
			nodes.End = id
		}
	}
	return nodes
}

// beforePreemptedFor ends a span before the first node that the app cannot reserve, since room is preempted for it there.
func (s *fairScheduler) beforePreemptedFor(nodes shortcut.NodeSpan, a *app) shortcut.NodeSpan {
	for id := nodes.First; a.starvationSlot != noSlot && id < nodes.End; id++ {
		if s.isPreemptedFor(id, a) {
			nodes.End = id
		}
	}
	return nodes
}

// assignPreempted offers a node to the apps that its room was preempted for, and forgets those that are no longer
// starved. Hadoop minds neither blacklists nor another app's reservation here
// (FairScheduler.assignPreemptedContainers).
func (s *fairScheduler) assignPreempted(node *clusterstate.Node) {
	if !s.hasPreempted[node.ID] {
		return
	}
	// Choose the apps first, since an allocation changes the list. One that lacks room now, or that the AM share
	// blocks, can be left out: allocations only tighten both.
	s.toAssign = s.toAssign[:0]
	s.generation++
	room := &s.preempted[node.ID]
	for i := s.nextToServe(node.ID, 0); i >= 0; i = s.nextToServe(node.ID, i) {
		if s.starvationCaches[room.slots[i]].starved {
			s.toAssign = append(s.toAssign, room.forApps[i])
			i++
		} else {
			s.dropPreempted(node.ID, i)
		}
	}
	for _, p := range s.toAssign {
		for left := p.size; !left.IsZero(); {
			s.probe.Begin()
			result := s.offerApp(p.app, node)
			if !result.allocated() {
				s.probe.Abandon()
				break
			}
			s.probe.End(scheduler.AssignContainer, scheduler.Work{})
			left = minusDownToZero(left, result.size)
		}
	}
}
