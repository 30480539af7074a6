package waits

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// An app that may turn a node down has a group of its own, whose reason is that of the best node for it.

func (t *Tracker) markSearchDue(g *group) {
	if g.key.NodeSelective && !g.searchDue {
		g.searchDue = true
		t.searchesDue = append(t.searchesDue, g)
	}
}

func (t *Tracker) judgeNodeSelective() {
	if forAll := t.offersChanged || t.nodesCameOrWent; forAll || t.fittingChangedIn == t.settles {
		for _, g := range t.nodeSelective {
			if !g.searchDue && (forAll || g.size.fittingChangedIn == t.settles) {
				t.judgeOnNodes(g)
			}
		}
	}
	for _, g := range t.searchesDue {
		if g.members > 0 {
			t.judgeOnNodes(g)
		}
		g.searchDue = false
	}
	t.searchesDue = t.searchesDue[:0]
}

// judgeOnNodes goes through the nodes only if some fit, and the one found last time no longer serves.
func (t *Tracker) judgeOnNodes(g *group) {
	switch {
	case g.limited:
	case g.size.reason <= scheduler.NoNodeFits:
		g.isSearched = false
		g.follow(&g.size.stopwatch, t.nowMs)
	case g.isSearched && !g.searchDue && !t.offersChanged && !t.nodesCameOrWent && t.keepsSuitable(g):
		// The nodes that have not changed do no better than before.
		reason := g.own.reason
		for _, change := range t.changedNodes {
			if reason != scheduler.HeartbeatRate || t.nodes[change.node.ID].queued {
				reason = t.consider(g, change.node, reason)
			}
		}
		g.turnTo(reason, t.nowMs)
	default:
		g.isSearched = true
		g.turnTo(t.search(g), t.nowMs)
	}
}

func (t *Tracker) keepsSuitable(g *group) bool {
	for _, change := range t.changedNodes {
		if change.node == g.lastSuitable {
			return t.consider(g, change.node, scheduler.NoNodeFits) == g.own.reason
		}
	}
	return true
}

func (t *Tracker) search(g *group) scheduler.WaitReason {
	// No node can do better than this, but for one that the app has reserved.
	best := scheduler.HeartbeatRate
	if g.size.pool.failed.passedOver(g.size.size) && !g.only.declined {
		best = scheduler.NodesReserved
	} else if g.size.queued > 0 {
		best = scheduler.SchedulerBusy
	}
	reason := scheduler.NoNodeFits
	if g.lastSuitable != nil && !g.lastSuitable.Left {
		reason = t.consider(g, g.lastSuitable, reason)
	}
	if g.only.fitsOwn > 0 {
		for node := range t.state.ReservedBy(g.only.attempt) {
			reason = t.consider(g, node, reason)
		}
	}
	for i := 0; laterOf(reason, best) != reason && t.findsFitting(g.size, i+1); i++ {
		reason = t.consider(g, g.size.fitting.nodes[i], reason)
	}
	return reason
}

// fittingNodes is the first few nodes on which a size fits. The searches of one Settle share it.
type fittingNodes struct {
	settle int64
	nodes  []*clusterstate.Node
	// tried counts the cluster's nodes that have been looked at.
	tried int
}

// findsFitting extends a size's fitting nodes to so many, or returns false.
func (t *Tracker) findsFitting(class *sizeClass, count int) bool {
	found := &class.fitting
	if found.settle != t.settles {
		*found = fittingNodes{settle: t.settles, nodes: found.nodes[:0]}
	}
	for ; len(found.nodes) < count && found.tried < len(t.state.Nodes); found.tried++ {
		if node := t.state.Nodes[found.tried]; t.fits(class, node) {
			found.nodes = append(found.nodes, node)
		}
	}
	return len(found.nodes) >= count
}

func (t *Tracker) fits(class *sizeClass, node *clusterstate.Node) bool {
	view := &t.nodes[node.ID]
	return view.pool == class.pool && class.size.FitsIn(view.free)
}

// consider returns a NodeSelective group's reason once one more node is taken into account.
func (t *Tracker) consider(g *group, node *clusterstate.Node, reason scheduler.WaitReason) scheduler.WaitReason {
	if !t.fits(g.size, node) {
		return reason
	}
	later := laterOf(reason, t.whyNotOn(node, g.only, true))
	if later != reason {
		g.lastSuitable = node
	}
	return later
}

// whyNotOn returns why an app has no container on a node that has room for its ask.
func (t *Tracker) whyNotOn(node *clusterstate.Node, w *Waiter, nodeSelective bool) scheduler.WaitReason {
	switch reservation := t.state.ReservationOn(node.ID); {
	case reservation != nil && reservation.Attempt != w.attempt:
		return scheduler.NodesReserved
	// A reserved node serves only its reservation, even if the holder has a smaller ask.
	case reservation != nil && !t.counted(reservation.Size).FitsIn(t.nodes[node.ID].free):
		return scheduler.NodesReserved
	case reservation == nil && !w.declined && t.nodes[node.ID].pool.failed.passedOver(w.judgedSize):
		return scheduler.NodesReserved
	case w.attempt.Blacklists(node):
		return scheduler.Blacklisted
	case nodeSelective && w.app.PassesOver(node):
		return scheduler.LocalityDelay
	case t.nodes[node.ID].queued:
		return scheduler.SchedulerBusy
	}
	return scheduler.HeartbeatRate
}

// laterOf returns, of the reasons that two nodes give, that of the node which is nearer to serving the app. Reasons are
// declared in that order, but SchedulerBusy wins: a node whose heartbeat is queued would have served by now.
func laterOf(a, b scheduler.WaitReason) scheduler.WaitReason {
	if a == scheduler.SchedulerBusy || b == scheduler.SchedulerBusy {
		return scheduler.SchedulerBusy
	}
	return max(a, b)
}
