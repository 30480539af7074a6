package sim

import (
	"time"

	"yarnsim/scheduler"
)

// The flags of a slot.
const (
	nodeReserved uint8 = 1 << iota
	nodeUp
	nodeHasNews
)

// ring holds the nodes in the order of their heartbeats. A cursor goes round it, so that a heartbeat which
// decides nothing costs a look at one byte, and no event.
type ring struct {
	slots  []*node
	phases []time.Duration
	flags  []uint8
	// The next heartbeat is that of slots[cursor], at roundStart plus its phase.
	roundStart time.Duration
	cursor     int

	launchedIDs, doneIDs []scheduler.ContainerID
}

// beatBefore skips heartbeats until one matters, makes it, and returns true. It returns false if none before
// limit does.
func (r *run) beatBefore(limit time.Duration) bool {
	if len(r.slots) == 0 || r.roundStart+r.phases[r.cursor] >= limit {
		return false
	}
	everyBeat := r.shortcuts == nil
	hungry := everyBeat || r.shortcuts.Hungry()
	var skipped [2]int64
	for r.roundStart+r.phases[r.cursor] < limit {
		slot, at := r.cursor, r.roundStart+r.phases[r.cursor]
		if r.cursor++; r.cursor == len(r.slots) {
			r.cursor, r.roundStart = 0, r.roundStart+r.NodeInterval
		}
		switch flags := r.flags[slot]; {
		case flags&nodeUp == 0:
		case flags == nodeUp && !hungry:
			skipped[0]++
		case everyBeat || flags&nodeHasNews != 0 || r.shortcuts.Offerable(r.slots[slot].id):
			r.accountSkippedBeats(skipped)
			r.advance(at, rankOf(afterEvents, 0))
			r.beat(r.slots[slot])
			return true
		default:
			skipped[flags&nodeReserved]++
		}
	}
	r.accountSkippedBeats(skipped)
	return false
}

// accountSkippedBeats takes the counts for nodes that are not reserved, and for those that are.
func (r *run) accountSkippedBeats(counts [2]int64) {
	for reserved, count := range counts {
		if count > 0 {
			r.meter.skipped(scheduler.NodeUpdate, r.shortcuts.IdleHeartbeat(reserved == 1), 0, count)
		}
	}
}

func (r *run) nodesAreQuiet() bool {
	hungry := r.shortcuts.Hungry()
	for slot, flags := range r.flags {
		if flags&nodeUp != 0 && (flags&nodeHasNews != 0 || (hungry || flags != nodeUp) && r.shortcuts.Offerable(r.slots[slot].id)) {
			return false
		}
	}
	return true
}

// skipBeatRounds passes over the whole rounds of heartbeats that lie before until.
func (r *run) skipBeatRounds(until time.Duration) {
	if len(r.slots) == 0 {
		return
	}
	rounds := max(int64((until-r.roundStart-r.phases[r.cursor])/r.NodeInterval), 0)
	var skipped [2]int64
	for _, flags := range r.flags {
		if flags&nodeUp != 0 {
			skipped[flags&nodeReserved] += rounds
		}
	}
	r.accountSkippedBeats(skipped)
	r.roundStart += time.Duration(rounds) * r.NodeInterval
}

func (r *run) beat(n *node) {
	r.launchedIDs, r.doneIDs = r.launchedIDs[:0], r.doneIDs[:0]
	for _, c := range n.launched {
		if !c.ended {
			c.reportedLaunch = true
			r.launchedIDs = append(r.launchedIDs, c.id)
		}
	}
	for _, c := range n.done {
		r.doneIDs = append(r.doneIDs, c.id)
	}
	clear(n.launched)
	clear(n.done)
	n.launched, n.done, n.stopping = n.launched[:0], append(n.done[:0], n.stopping...), nil
	if len(n.done) == 0 {
		r.flags[n.slot] &^= nodeHasNews
	}
	r.scheduler.Heartbeat(n.id, r.launchedIDs, r.doneIDs)
	r.applyDecisions()
}

// report puts a container into one of its node's lists for the next heartbeat.
func (r *run) report(list *[]*container, c *container) {
	*list = append(*list, c)
	r.flags[c.node.slot] |= nodeHasNews
}
