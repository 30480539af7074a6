package engine

import (
	"time"

	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/sim/internal/cluster"
	"yarnsim/sim/internal/shortcut"
)

// nodeHeartbeats delivers the nodes' heartbeats to the scheduler. Nearly all of them decide nothing, so with shortcuts
// it asks the scheduler which ones it may skip, and only counts their cost.
type nodeHeartbeats struct {
	rm    *resourceManager
	turns *cluster.Heartbeats
	// batcher and prefetcher are nil if the scheduler is none.
	batcher    shortcut.Batcher
	prefetcher shortcut.Prefetcher
	// spend accounts for heartbeats that were not made one by one.
	spend shortcut.Spend
	// roundWork is the work of the idle heartbeats of one round, which addToRound collects.
	roundWork  []repeatedWork
	addToRound shortcut.Spend
}

type repeatedWork struct {
	each  scheduler.Work
	times int64
}

func newNodeHeartbeats(rm *resourceManager) *nodeHeartbeats {
	h := &nodeHeartbeats{rm: rm, turns: rm.nodes.Heartbeats}
	h.batcher, _ = rm.skipper.(shortcut.Batcher)
	h.prefetcher, _ = rm.scheduler.(shortcut.Prefetcher)
	h.spend = func(each scheduler.Work, times int64) { rm.meter.skipped(scheduler.NodeUpdate, each, 0, times) }
	h.addToRound = func(each scheduler.Work, times int64) { h.roundWork = append(h.roundWork, repeatedWork{each, times}) }
	return h
}

// makeOneBefore passes over heartbeats until one needs a call of its own, makes it, and returns true. It returns false
// if none before limit does.
func (h *nodeHeartbeats) makeOneBefore(limit time.Duration) bool {
	rm := h.rm
	for id, at := h.next(limit); at < limit; id, at = h.next(limit) {
		if h.turns.NeedsPrefetch() {
			h.prefetch()
		}
		if rm.skipper != nil {
			// Without timers, nothing else would look for a quiet stretch.
			if id == 0 && rm.timers.next() == nil && limit-at > 2*rm.NodeInterval {
				h.skipRounds(limit - rm.NodeInterval)
			}
			if h.skipSilent(limit) {
				continue
			}
			id, at = h.turns.Next()
		}
		h.turns.Pass(1)
		if h.turns.IsUp(id) {
			rm.advanceToCall(at)
			launched, done := h.turns.SendAndReceive(id)
			rm.nodes.deliverHeartbeat(id, launched, done)
			return true
		}
	}
	return false
}

// next returns whose turn it is, and when. While the sub-cluster is down, it first passes over the whole rounds before limit.
func (h *nodeHeartbeats) next(limit time.Duration) (scheduler.NodeID, time.Duration) {
	if h.rm.down {
		h.turns.PassRounds(limit)
	}
	return h.turns.Next()
}

// skipSilent deals in one step with the next few heartbeats before limit that report no container's end. It returns
// false if the next heartbeat is then known to need a call of its own.
func (h *nodeHeartbeats) skipSilent(limit time.Duration) bool {
	// A launch bears on no offer. But an app that is watched is looked at after each call that changes anything.
	watched := h.rm.watches.any()
	silent := h.turns.SilentBefore(limit, !watched)
	var passed int
	switch {
	case silent.Len() == 0:
		return false
	case h.batcher == nil || watched:
		passed = h.rm.skipper.IdleHeartbeats(silent, h.spend)
	default:
		passed = h.batcher.BatchHeartbeats(silent, h.spend)
	}
	if launched := h.turns.ReceiveLaunches(silent.Head(passed)); len(launched) > 0 {
		h.rm.skipper.Launched(launched)
	}
	if h.rm.config.Audit && h.batcher != nil {
		h.rm.audit()
	}
	h.turns.Pass(passed)
	return passed == silent.Len()
}

// skipRounds passes over the whole rounds of heartbeats that lie before until. If any node's heartbeat matters,
// it does nothing and returns false.
func (h *nodeHeartbeats) skipRounds(until time.Duration) bool {
	h.roundWork = h.roundWork[:0]
	for id := scheduler.NodeID(0); int(id) < h.turns.Len(); {
		silent := h.turns.SilentFrom(id)
		if h.rm.skipper.IdleHeartbeats(silent, h.addToRound) < silent.Len() || silent.Len() == 0 && h.turns.IsUp(id) {
			return false
		}
		id += scheduler.NodeID(max(silent.Len(), 1))
	}
	rounds := h.turns.PassRounds(until)
	for _, work := range h.roundWork {
		h.spend(work.each, work.times*rounds)
	}
	return true
}

// prefetch starts loading the records that the coming heartbeats will touch. It changes no result.
func (h *nodeHeartbeats) prefetch() {
	coming := h.turns.Prefetch()
	apps := &h.rm.apps.byID
	for i, id := range coming.Done {
		if i == 0 || id.App != coming.Done[i-1].App {
			prefetch.Value(apps.Get(id.App))
		}
	}
	if h.prefetcher != nil {
		h.prefetcher.Prefetch(coming.Nodes, coming.Launched, coming.Done)
	}
	for _, id := range coming.Done {
		if a := apps.Get(id.App); a != nil {
			a.containers.Prefetch(id.Number)
		}
	}
}
