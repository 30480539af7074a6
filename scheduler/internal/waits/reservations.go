package waits

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/shortcut"
)

// SizeThatMatters lets a scheduler change the reservations of many nodes in one step, without a Settle for each node.
// The reservations of so many nodes are to pass from one app to another, where nil stands for no reservation. If none of
// those nodes has room for the size returned, no app's reason changes, and MoveReservations is all that is needed.
//
// The tracker must be settled, and the cluster must have no labels.
func (t *Tracker) SizeThatMatters(from, to *Waiter, nodes int) scheduler.Resource {
	size := scheduler.Resource{MB: scheduler.Unlimited, VCores: scheduler.Unlimited}
	if t == nil {
		return size
	}
	// Who holds a node matters only to a holder whose ask fits it.
	for _, holder := range [...]*Waiter{from, to} {
		if holder != nil {
			size = size.Min(holder.judgedSize)
		}
	}
	// Others notice only if their size gains its first unreserved node or may lose its last, or if they pick their nodes.
	if from == nil || to == nil {
		for _, class := range t.pools[0].sizes {
			if class.groups > 0 && (class.open == 0 || from == nil && class.open <= nodes || len(t.nodeSelective) > 0) {
				size = size.Min(class.size)
			}
		}
	}
	return size
}

// MoveReservations updates the counts of reserved and unreserved nodes after a step that SizeThatMatters allowed.
// None of the nodes may have a queued heartbeat.
func (t *Tracker) MoveReservations(nodes shortcut.NodeSpan, from, to *Waiter) {
	if t == nil || from != nil && to != nil {
		return
	}
	for _, class := range t.pools[0].sizes {
		opened := t.countFitting(nodes, class)
		if to != nil {
			opened = -opened
		}
		class.open += opened
		class.reserved -= opened
	}
}

func (t *Tracker) countFitting(nodes shortcut.NodeSpan, class *sizeClass) (count int) {
	if !t.sawOverdrawnNode {
		return t.state.CountWithRoom(nodes, class.size)
	}
	for _, view := range t.nodes[nodes.First:nodes.End] {
		if class.size.FitsIn(view.free) {
			count++
		}
	}
	return count
}
