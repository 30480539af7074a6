package sim

import (
	"slices"
	"time"

	"yarnsim/scheduler"
)

// The flags of a slot.
const (
	nodeUp uint8 = 1 << iota
	nodeHasNews
)

// slot is what the cursor reads of a node, kept small and side by side.
type slot struct {
	phase time.Duration
	flags uint8
	node  *node
}

// ring holds the nodes in the order of their heartbeats. A cursor goes round it, so that a heartbeat needs no event.
type ring struct {
	slots []slot
	// ids is by slot. A node first registers under the number of its slot, so that the scheduler too reads its
	// records in the order in which they lie.
	ids []scheduler.NodeID
	// The next heartbeat is that of slots[cursor], at roundStart plus its phase.
	roundStart time.Duration
	cursor     int

	launchedIDs, doneIDs []scheduler.ContainerID
}

// beatBefore passes over heartbeats until one needs a call of its own, makes it, and returns true. It returns false if
// none before limit does.
func (r *run) beatBefore(limit time.Duration) bool {
	for at := r.nextBeatBefore(limit); at < limit; at = r.nextBeatBefore(limit) {
		if r.shortcuts != nil {
			// Without timers, nothing else would look for a quiet stretch.
			if r.cursor == 0 && len(r.timers) == 0 && limit-at > 2*r.NodeInterval {
				r.skipBeatRounds(limit - r.NodeInterval)
			}
			if silent := r.silentFrom(r.cursor, limit-r.roundStart); len(silent) > 0 {
				passed := r.coast(silent)
				if r.moveCursor(passed); passed == len(silent) {
					continue
				}
			}
		}
		next, id := &r.slots[r.cursor], r.ids[r.cursor]
		at = r.roundStart + next.phase
		if r.moveCursor(1); next.flags&nodeUp != 0 {
			r.advance(at, rankOf(afterEvents, 0))
			r.beat(next, id)
			return true
		}
	}
	return false
}

// nextBeatBefore returns the time of the cursor's slot. While the sub-cluster is down, it first passes over the whole
// rounds before limit.
func (r *run) nextBeatBefore(limit time.Duration) time.Duration {
	if len(r.slots) == 0 {
		return never
	}
	phase := r.slots[r.cursor].phase
	if r.down {
		r.roundStart += max(limit-r.roundStart-phase, 0) / r.NodeInterval * r.NodeInterval
	}
	return r.roundStart + phase
}

func (r *run) moveCursor(slots int) {
	if r.cursor += slots; r.cursor == len(r.slots) {
		r.cursor, r.roundStart = 0, r.roundStart+r.NodeInterval
	}
}

// silentFrom returns some nodes in a row that are up, have nothing to report, and have their phase before limit.
func (r *ring) silentFrom(first int, limit time.Duration) []scheduler.NodeID {
	// The scheduler may stop at the very first, so looking far ahead does not pay.
	const most = 64
	slots := r.slots[first:min(first+most, len(r.slots))]
	for i := range slots {
		if slots[i].flags != nodeUp || slots[i].phase >= limit {
			return r.ids[first : first+i]
		}
	}
	return r.ids[first : first+len(slots)]
}

// coast deals in bulk with the heartbeats of the first few silent nodes, and returns how many.
func (r *run) coast(silent []scheduler.NodeID) int {
	// An app that is watched is looked at after each call that decides.
	if r.coaster == nil || len(r.watching) > 0 {
		counts := r.shortcuts.IdleBeats(silent)
		r.accountSkippedBeats(counts, 1)
		return counts.Total()
	}
	passed := r.coaster.Coast(silent, r.meter.coasted)
	if r.Audit {
		r.audit()
	}
	return passed
}

func (r *run) accountSkippedBeats(counts scheduler.IdleBeats, rounds int64) {
	for beat, count := range counts {
		if count > 0 {
			r.meter.skipped(scheduler.NodeUpdate, r.shortcuts.IdleHeartbeat(scheduler.Beat(beat)), 0, int64(count)*rounds)
		}
	}
}

// skipBeatRounds passes over the whole rounds of heartbeats that lie before until. If any node's heartbeat matters,
// it does nothing and returns false.
func (r *run) skipBeatRounds(until time.Duration) bool {
	var round scheduler.IdleBeats
	for i := 0; i < len(r.slots); {
		silent := r.silentFrom(i, never)
		counts := r.shortcuts.IdleBeats(silent)
		if counts.Total() < len(silent) || len(silent) == 0 && r.slots[i].flags&nodeUp != 0 {
			return false
		}
		for beat, count := range counts {
			round[beat] += count
		}
		i += max(len(silent), 1)
	}
	if len(r.slots) > 0 {
		rounds := max(int64((until-r.roundStart-r.slots[r.cursor].phase)/r.NodeInterval), 0)
		r.accountSkippedBeats(round, rounds)
		r.roundStart += time.Duration(rounds) * r.NodeInterval
	}
	return true
}

// beat reads no more than the slot of a node that has nothing to report.
func (r *run) beat(s *slot, id scheduler.NodeID) {
	if s.flags&nodeHasNews == 0 {
		r.scheduler.Heartbeat(id, nil, nil)
		r.applyDecisions()
		return
	}
	s.node.send()
	r.deliver(s.node)
}

// send is the node's side of a heartbeat.
func (n *node) send() {
	n.sentLaunched, n.sentDone = len(n.launched), len(n.done)
	n.done, n.stopping = append(n.done, n.stopping...), nil
}

// deliver is the scheduler's side.
func (r *run) deliver(n *node) {
	r.launchedIDs, r.doneIDs = r.launchedIDs[:0], r.doneIDs[:0]
	for _, c := range n.launched[:n.sentLaunched] {
		if !c.ended {
			c.reportedLaunch = true
			r.launchedIDs = append(r.launchedIDs, c.id)
		}
	}
	for _, c := range n.done[:n.sentDone] {
		r.doneIDs = append(r.doneIDs, c.id)
	}
	n.launched, n.done = slices.Delete(n.launched, 0, n.sentLaunched), slices.Delete(n.done, 0, n.sentDone)
	if n.sentLaunched, n.sentDone = 0, 0; len(n.launched)+len(n.done)+len(n.stopping) == 0 {
		n.slot.flags &^= nodeHasNews
	}
	r.scheduler.Heartbeat(n.id, r.launchedIDs, r.doneIDs)
	r.applyDecisions()
}

// report puts a container into one of its node's lists for the next heartbeat.
func (r *run) report(list *[]*container, c *container) {
	*list = append(*list, c)
	c.node.slot.flags |= nodeHasNews
}
