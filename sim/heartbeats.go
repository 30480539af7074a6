package sim

import (
	"slices"
	"time"

	"yarnsim/scheduler"
)

// The flags of a slot.
const (
	nodeReserved uint8 = 1 << iota
	nodeUp
	nodeHasNews
)

// slot is what the cursor reads of a node, kept small and side by side.
type slot struct {
	phase time.Duration
	// freeMB and freeVCores leave out only live containers, so they are never less than the scheduler has free.
	freeMB, freeVCores int64
	flags              uint8
	id                 scheduler.NodeID
	node               *node
}

// isPlainlyIdle is the quick test, which spares asking the scheduler about most nodes.
func (s *slot) isPlainlyIdle(leastMB, leastVCores int64) bool {
	return s.flags == nodeUp && (s.freeMB < leastMB || s.freeVCores < leastVCores)
}

func (s *slot) changeFree(size scheduler.Resource, sign int64) {
	s.freeMB, s.freeVCores = s.freeMB+sign*size.MB, s.freeVCores+sign*size.VCores
}

// ring holds the nodes in the order of their heartbeats. A cursor goes round it, so that a heartbeat which
// decides nothing costs a look at one slot, and no event.
type ring struct {
	slots []slot
	// The next heartbeat is that of slots[cursor], at roundStart plus its phase.
	roundStart time.Duration
	cursor     int

	launchedIDs, doneIDs []scheduler.ContainerID
}

// beatBefore skips heartbeats until one matters, makes it, and returns true. It returns false if none before
// limit does.
func (r *run) beatBefore(limit time.Duration) bool {
	if r.nextBeatBefore(limit) >= limit {
		return false
	}
	var leastMB, leastVCores int64 = -scheduler.Unlimited, -scheduler.Unlimited
	if r.shortcuts != nil {
		leastMB, leastVCores = r.shortcuts.LeastWanted()
	}
	var skipped idleBeats
	for {
		idle := countIdle(r.slots[r.cursor:len(r.slots)-1], limit-r.roundStart, leastMB, leastVCores)
		r.cursor, skipped[0] = r.cursor+idle, skipped[0]+int64(idle)
		next := &r.slots[r.cursor]
		at := r.roundStart + next.phase
		if at >= limit {
			r.accountSkippedBeats(skipped)
			return false
		}
		// Without timers, nothing else would look for a quiet stretch.
		if len(r.timers) == 0 && r.cursor == len(r.slots)-1 && r.shortcuts != nil && limit-at > 2*r.NodeInterval && r.skipBeatRounds(limit-r.NodeInterval) {
			at = r.roundStart + next.phase
		}
		if r.moveCursor(); next.flags&nodeUp == 0 {
			continue
		}
		beat := r.beatOf(next)
		if beat == scheduler.DecidingBeat {
			r.accountSkippedBeats(skipped)
			r.advance(at, rankOf(afterEvents, 0))
			r.beat(next)
			return true
		}
		skipped[beat]++
	}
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

func (r *run) moveCursor() {
	if r.cursor++; r.cursor == len(r.slots) {
		r.cursor, r.roundStart = 0, r.roundStart+r.NodeInterval
	}
}

// countIdle returns how many slots in a row are plainly idle, and have their phase before limit.
func countIdle(slots []slot, limit time.Duration, leastMB, leastVCores int64) int {
	for i := range slots {
		if slots[i].phase >= limit || !slots[i].isPlainlyIdle(leastMB, leastVCores) {
			return i
		}
	}
	return len(slots)
}

func (r *run) beatOf(s *slot) scheduler.Beat {
	if r.shortcuts == nil || s.flags&nodeHasNews != 0 {
		return scheduler.DecidingBeat
	}
	return r.shortcuts.NextBeat(s.id)
}

// idleBeats counts heartbeats by kind.
type idleBeats [scheduler.DecidingBeat]int64

func (r *run) accountSkippedBeats(counts idleBeats) {
	for beat, count := range counts {
		if count > 0 {
			r.meter.skipped(scheduler.NodeUpdate, r.shortcuts.IdleHeartbeat(scheduler.Beat(beat)), 0, count)
		}
	}
}

// skipBeatRounds passes over the whole rounds of heartbeats that lie before until. If any node's heartbeat matters,
// it does nothing and returns false.
func (r *run) skipBeatRounds(until time.Duration) bool {
	leastMB, leastVCores := r.shortcuts.LeastWanted()
	var nodes idleBeats
	for i := 0; i < len(r.slots); i++ {
		idle := countIdle(r.slots[i:], never, leastMB, leastVCores)
		if i, nodes[0] = i+idle, nodes[0]+int64(idle); i == len(r.slots) {
			break
		}
		if r.slots[i].flags&nodeUp == 0 {
			continue
		}
		beat := r.beatOf(&r.slots[i])
		if beat == scheduler.DecidingBeat {
			return false
		}
		nodes[beat]++
	}
	if len(r.slots) > 0 {
		rounds := max(int64((until-r.roundStart-r.slots[r.cursor].phase)/r.NodeInterval), 0)
		for beat := range nodes {
			nodes[beat] *= rounds
		}
		r.accountSkippedBeats(nodes)
		r.roundStart += time.Duration(rounds) * r.NodeInterval
	}
	return true
}

// beat reads no more than the slot of a node that has nothing to report.
func (r *run) beat(s *slot) {
	if s.flags&nodeHasNews == 0 {
		r.scheduler.Heartbeat(s.id, nil, nil)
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
