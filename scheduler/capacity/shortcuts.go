package capacity

import (
	"time"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/shortcut"
)

// noProgress caches that offering a node is useless, so that a backlog held by limits does not cost a walk of the tree
// on every heartbeat.
//
// Say that the only app with requests is over its user limit. The offer fails before the node itself is looked at, so
// it would fail on every node with that label, and change nothing. That holds until invalidate is called.
type noProgress struct {
	valid bool
	label labelID
	// hasStaleCopies is set once a moved app has stayed listed in its old leaf, which in Hadoop happens to one that was
	// both active and pending. Offers to that copy read its new leaf's offeredLimit. The heartbeat of a reserved node
	// changes that limit, and so must then invalidate the cache.
	hasStaleCopies bool
	// skippedAllocates is nil unless the simulation leaves out idle AM heartbeats.
	skippedAllocates *shortcut.SkippedAllocates
}

// invalidate must be called after any change that could alter an offer or a round of preemption.
func (s *capacityScheduler) invalidate() {
	s.dropCaches()
	s.journal.unsettled = true
	s.waiting.tracker.ForgetFailedOffers()
}

// dropCaches is enough after a change to counters alone, which leaves apps waiting for what they waited for.
func (s *capacityScheduler) dropCaches() {
	s.noProgress.valid = false
	s.failedOffer.isRepeatable = false
	s.roundsIdle = false
}

func (s *capacityScheduler) Launched(ids []scheduler.ContainerID) { s.hooks.Launched(ids) }

func (s *capacityScheduler) IdleHeartbeats(nodes shortcut.NodeSpan, spent func(scheduler.Work, int64)) int {
	return s.idleBeats(nodes, false).Report(s.idleHeartbeatWork, spent)
}

// BatchHeartbeats goes on over the nodes whose heartbeats only renew a reservation.
func (s *capacityScheduler) BatchHeartbeats(nodes shortcut.NodeSpan, spent func(scheduler.Work, int64)) int {
	return s.idleBeats(nodes, true).Report(s.idleHeartbeatWork, spent)
}

// leastOffered returns the room below which a node is not offered, even if apps ask.
func (s *capacityScheduler) leastOffered() resource {
	least := resource{MB: s.resources.Minimum.MB, VCores: -scheduler.Unlimited}
	switch {
	case s.killableCount > 0:
		least.MB = -scheduler.Unlimited
	case s.dominant:
		least.VCores = s.resources.Minimum.VCores
	}
	return least
}

// idleBeats counts the nodes, from the first on, whose heartbeats would change nothing. A reserved node's counts as a
// re-reservation, so it stops there unless it may renew that.
func (s *capacityScheduler) idleBeats(nodes shortcut.NodeSpan, renews bool) (counts shortcut.IdleBeats) {
	if s.Async || s.MultiNode {
		if s.Async || s.totals.hasPending == 0 && s.state.ReservedNodes == 0 {
			counts[shortcut.PlainBeat] = nodes.Len()
		}
		return counts
	}
	least := s.leastOffered()
	if s.totals.hasPending == 0 {
		least.MB = scheduler.Unlimited
	}
	for ; nodes.Len() > 0; nodes.First++ {
		full := s.state.CountFull(nodes, nil, least)
		counts[shortcut.PlainBeat] += full
		nodes.First += scheduler.NodeID(full)
		switch {
		case nodes.Len() == 0:
			return counts
		case s.state.ReservationOn(nodes.First) != nil:
			if !renews || !s.renew(nodes.First) {
				return counts
			}
			counts[shortcut.ReservedBeat]++
		case !s.isWanted(s.state.Node(nodes.First)):
			counts[shortcut.PlainBeat]++
		case s.noProgress.valid && s.noProgress.label == s.nodes[nodes.First].label:
			counts[shortcut.RoomyBeat]++
		default:
			return counts
		}
	}
	return counts
}

func (s *capacityScheduler) SettledUntil() time.Duration {
	if !s.preemptionSettled() || s.hasSortingThread() && s.nodeOrders.sortIsStale {
		return 0
	}
	return s.treeSettledUntil()
}
