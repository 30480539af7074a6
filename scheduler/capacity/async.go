package capacity

import (
	"math/bits"
	"time"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/shortcut"
)

// Under asynchronous scheduling a heartbeat only reports. A thread goes round the nodes and proposes at most one container
// on each, and another commits the proposals. Of the ways in which those can interleave, this is the one in which each
// proposal is committed before the next is made.

// passes is the state of the scheduling threads.
type passes struct {
	// containers counts all that have been allocated.
	containers uint32
	// work is that of the last pass. Repeats is how many more will be just like it, unless something changes.
	work    scheduler.Work
	repeats int64
}

func (s *capacityScheduler) threadTimers() (timers []scheduler.Timer) {
	if s.hasSortingThread() {
		timers = append(timers, scheduler.Timer{Chores: []scheduler.Chore{scheduler.SortNodes}, Interval: s.SortInterval})
	}
	if s.Async {
		timers = append(timers, scheduler.Timer{Chores: []scheduler.Chore{scheduler.Schedule}, Interval: s.PassInterval})
	}
	return timers
}

// threadPatience allows for a delay for locality, during which one node is offered in each pass.
func (s *capacityScheduler) threadPatience() time.Duration {
	patience := time.Duration(len(s.state.Nodes)+1) * s.PassInterval
	if s.hasSortingThread() {
		patience += 2 * s.SortInterval
	}
	return patience
}

// MaximumBacklog returns how many proposals may wait for their commit before the threads pause.
func (s *capacityScheduler) MaximumBacklog() int64 { return s.MaxBacklog }

func (s *capacityScheduler) schedule() {
	if !s.Async {
		return
	}
	s.probe.Begin()
	s.journal.open()
	work := scheduler.Work{Compared: int64(len(s.state.Nodes))}
	switch {
	case len(s.state.Nodes) == 0 || s.hasNothingToOffer():
	case s.MultiNode:
		work = work.Add(s.passOverPartitions())
	default:
		work = work.Add(s.passOverNodes())
	}
	s.adoptMasters()
	s.passes.work = work
	s.passes.repeats = s.repeatsSince(passStart)
	s.probe.End(scheduler.SchedulingPass, work)
}

func (s *capacityScheduler) hasNothingToOffer() bool {
	return s.totals.hasPending == 0 && s.state.ReservedNodes == 0
}

// passOverNodes starts and ends with the same node, which Hadoop draws at random. Here that follows from the count of
// containers, so that passes which allocate nothing are all alike.
func (s *capacityScheduler) passOverNodes() (work scheduler.Work) {
	const goldenRatio = 2654435761
	order := s.registrationOrder()
	start := int(s.passes.containers * goldenRatio % uint32(len(order)))
	var beats shortcut.IdleBeats
	if s.killableCount > 0 {
		s.nodeOrders.markAllWorthAnOffer()
	}
	for _, part := range [...][2]int{{start, len(order)}, {0, start + 1}} {
		for at := part[0]; at < part[1] && !s.hasNothingToOffer(); at++ {
			at = s.passOverIdle(at, part[1], &beats)
			if at == part[1] || s.nodes[order[at]].skipped {
				continue
			}
			node := s.state.Node(order[at])
			if node.Reserved != nil {
				s.serveReservation(node)
				beats[shortcut.ReservedBeat]++
				continue
			}
			_, spent := s.assignOn(node)
			work = work.Add(spent).Add(times(s.idleHeartbeatWork(shortcut.RoomyBeat), int64(beats[shortcut.RoomyBeat])))
			beats[shortcut.RoomyBeat] = 0
		}
	}
	beats.Report(s.idleHeartbeatWork, func(each scheduler.Work, count int64) { work = work.Add(times(each, count)) })
	return work
}

// passOverIdle counts the nodes, from a place in the order of registration, whose offers are known to change nothing but
// a reservation's counts. It returns the place of the first other one, or else end.
func (s *capacityScheduler) passOverIdle(from, end int, beats *shortcut.IdleBeats) int {
	o := &s.nodeOrders
	least := s.leastOffered()
	isAsked := s.totals.hasPending > 0
	// A node that is overdrawn in a further type is not offered at all, and RoomOn cannot tell.
	failsEverywhere := s.noProgress.valid && len(s.partitions) == 1 && s.killableCount == 0 && !o.someAreSkipped && s.countedTypes() <= 2
	// Left holds the bits of a word that are still to come, and left&-left is the lowest of them.
	for word := from / 64; word*64 < end; word++ {
		left := o.worthAnOffer[word]
		if word == from/64 {
			left &^= 1<<(from%64) - 1
		}
		for ; left != 0; left &= left - 1 {
			at := word*64 + bits.TrailingZeros64(left)
			if at >= end {
				return end
			}
			id := o.registered[at]
			if s.renew(id) {
				beats[shortcut.ReservedBeat]++
				continue
			}
			switch mb, vcores := s.state.RoomOn(id); {
			case s.state.ReservationOn(id) != nil:
				return at
			case int64(mb) < least.MB || int64(vcores) < least.VCores:
				o.worthAnOffer[word] &^= left & -left
			case !isAsked:
			case !failsEverywhere:
				return at
			default:
				beats[shortcut.RoomyBeat]++
			}
		}
	}
	return end
}

// SteadyPasses returns how many of the coming passes will change nothing but counts, if no other call changes anything.
func (s *capacityScheduler) SteadyPasses() int64 {
	if s.journal.unsettled {
		return 0
	}
	return s.passes.repeats
}

// RepeatPass stands for some of those, and returns the work of one.
func (s *capacityScheduler) RepeatPass(count int64) scheduler.Work {
	s.journal.repeat(passStart, count)
	s.passes.repeats -= count
	return s.passes.work
}
