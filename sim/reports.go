package sim

import (
	"slices"

	"yarnsim/scheduler"
)

// mailbox is what a node has for its next heartbeat, as lists through the containers, newest first.
type mailbox struct{ launched, done *container }

// report is what heartbeats have carried, and the scheduler has yet to read.
type report struct{ launched, done []*container }

func (r *ring) isUp(place int32) bool { return r.flags[place]&nodeUp != 0 }

func (r *ring) reportLaunch(c *container) {
	box := &r.mail[c.place]
	c.launchedBefore, box.launched = box.launched, c
	r.flags[c.place] |= nodeHasNews
}

func (r *ring) reportDone(c *container) {
	box := &r.mail[c.place]
	c.doneBefore, box.done = box.done, c
	r.flags[c.place] |= nodeHasNews
}

// reportLater is for a kill that the node has yet to be told of.
func (r *ring) reportLater(c *container) {
	n := &r.nodes[c.place]
	n.stopping = append(n.stopping, c)
	r.flags[c.place] |= nodeHasLeftovers
}

// collect empties a mailbox into a report.
func (box *mailbox) collect(into *report) {
	launched, done := len(into.launched), len(into.done)
	for c := box.launched; c != nil; c = c.launchedBefore {
		into.launched = append(into.launched, c)
	}
	for c := box.done; c != nil; c = c.doneBefore {
		into.done = append(into.done, c)
	}
	slices.Reverse(into.launched[launched:])
	slices.Reverse(into.done[done:])
	*box = mailbox{}
}

// send is the node's side of a heartbeat that the scheduler may read later.
func (r *ring) send(n *node) {
	r.mail[n.place].collect(&n.sent)
	r.flags[n.place] = r.flags[n.place]&^nodeHasNews | nodeHasLeftovers
	for _, c := range n.stopping {
		r.reportDone(c)
	}
	n.stopping = nil
}

// receive returns what the node has sent, until the next call.
func (r *ring) receive(n *node) *report {
	if len(n.stopping) == 0 {
		r.flags[n.place] &^= nodeHasLeftovers
	}
	r.reading, n.sent = n.sent, report{r.reading.launched[:0], r.reading.done[:0]}
	return &r.reading
}

// beat sends and delivers at once. It reads a node's own record only if something is left over there.
func (r *run) beat(place int) {
	switch flags := r.flags[place]; {
	case flags&nodeHasLeftovers != 0:
		r.send(&r.nodes[place])
		r.deliver(r.ids[place], r.receive(&r.nodes[place]))
	case flags&nodeHasNews != 0:
		r.flags[place] &^= nodeHasNews
		r.reading.launched, r.reading.done = r.reading.launched[:0], r.reading.done[:0]
		r.mail[place].collect(&r.reading)
		r.deliver(r.ids[place], &r.reading)
	default:
		r.scheduler.Heartbeat(r.ids[place], nil, nil)
		r.applyDecisions()
	}
}

// deliver is the scheduler's side.
func (r *run) deliver(id scheduler.NodeID, read *report) {
	r.launchedIDs, r.doneIDs = r.launchedIDs[:0], r.doneIDs[:0]
	for _, c := range read.launched {
		if !c.ended {
			c.reportedLaunch = true
			r.launchedIDs = append(r.launchedIDs, c.id)
		}
	}
	for _, c := range read.done {
		r.doneIDs = append(r.doneIDs, c.id)
	}
	r.scheduler.Heartbeat(id, r.launchedIDs, r.doneIDs)
	r.applyDecisions()
}
