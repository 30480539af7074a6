package waits

import (
	"slices"

	"yarnsim/internal/paged"
	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// nodeView is a node as it was last counted, so that a change can be taken out of the counts before the new state goes in.
type nodeView struct {
	// pool is nil unless the node is registered.
	pool        *pool
	free, total scheduler.Resource
	// queued is set while its heartbeat waits for the scheduler, and countedQueued is what the counts hold of that.
	// changed is set while the node is to be counted again.
	queued, countedQueued, changed bool
}

// nodeChange is a node that is to be counted again, and what it was reserved for when it was last counted.
type nodeChange struct {
	node              *clusterstate.Node
	reservationBefore *clusterstate.Reservation
}

// pool is the nodes of one label.
type pool struct {
	label       string
	nodes       int
	free, total scheduler.Resource
	sizes       []*sizeClass
	failed      failedOffers
	changed     bool
}

// sizeClass counts the nodes of a pool on which one container size fits. Its stopwatch runs for the reason that follows
// from the counts; see verdict.
type sizeClass struct {
	size scheduler.Resource
	// open counts the nodes that are not reserved, and queued those of them whose heartbeat is queued.
	open, queued, reserved int
	// idleFor counts the changes to nodes since it last had a group.
	groups, idleFor int
	pool            *pool
	stopwatch
	// amLimited is the stopwatch for AMs of which Queue.AMLimitedByFreeRoom holds.
	amLimited stopwatch
	fitting   fittingNodes
	// fittingChangedIn is the last Settle that found a change to a node on which the size fits, or did.
	fittingChangedIn int64
}

func ifAMLimited(reason scheduler.WaitReason) scheduler.WaitReason {
	if reason > scheduler.NoNodeFits {
		return scheduler.MasterLimit
	}
	return reason
}

// NodeChanged notes that a node joined or left, or that its room changed. Call it before changing the
// node's reservation, since it keeps the old one.
func (t *Tracker) NodeChanged(node *clusterstate.Node) {
	if t == nil {
		return
	}
	if view := paged.At(&t.nodes, int(node.ID)); !view.changed {
		t.changedNodes = append(t.changedNodes, nodeChange{node, t.state.ReservationOn(node.ID)})
		view.changed = true
	}
}

// Prefetch starts loading the records of nodes that may change.
func (t *Tracker) Prefetch(nodes []scheduler.NodeID) {
	for i := 0; t != nil && i < len(nodes); i++ {
		prefetch.Value(&t.nodes[nodes[i]])
	}
}

// SetQueued says whether a node's heartbeat waits for the scheduler.
func (t *Tracker) SetQueued(node *clusterstate.Node, queued bool) {
	if t != nil {
		t.NodeChanged(node)
		t.nodes[node.ID].queued = queued
	}
}

// counted drops from a size the resource types that the scheduler ignores when it places containers.
func (t *Tracker) counted(size scheduler.Resource) scheduler.Resource {
	if t.memoryOnly {
		return scheduler.Resource{MB: size.MB}
	}
	return size
}

func (t *Tracker) viewOf(node *clusterstate.Node) nodeView {
	queued := t.nodes[node.ID].queued && !node.Left
	return nodeView{free: t.usableRoom(node), total: node.Total, queued: queued, countedQueued: queued}
}

// usableRoom is nothing on a node that has shrunk below its use of a resource that counts, since no container fits there.
func (t *Tracker) usableRoom(node *clusterstate.Node) scheduler.Resource {
	room := node.Room()
	if t.counted(room) != t.counted(node.Free) {
		t.sawOverdrawnNode = true
		return scheduler.Resource{}
	}
	return room
}

func (t *Tracker) isReserved(node *clusterstate.Node) bool {
	return t.state.ReservationOn(node.ID) != nil
}

func (t *Tracker) poolOf(label string) *pool {
	for _, p := range t.pools {
		if p.label == label {
			return p
		}
	}
	t.pools = append(t.pools, &pool{label: label})
	return t.pools[len(t.pools)-1]
}

func (t *Tracker) recount(change nodeChange) {
	reservation := t.state.ReservationOn(change.node.ID)
	node := change.node
	before := &t.nodes[node.ID]
	now := t.viewOf(node)
	now.pool = before.pool
	if node.Left {
		now.pool = nil
	} else if now.pool == nil || len(t.pools) > 1 {
		now.pool = t.poolOf(node.Label)
	}
	before.changed = false
	if *before == now && reservation == change.reservationBefore {
		return
	}
	t.countOwn(change.reservationBefore, before, -1)
	t.countOwn(reservation, &now, 1)
	if p := now.pool; p != nil && p == before.pool && before.total == now.total {
		p.changed = true
		p.free = p.free.Add(now.free).Sub(before.free)
		staysOpen := reservation == nil && change.reservationBefore == nil && before.countedQueued == now.countedQueued
		for _, class := range p.sizes {
			fitted := class.size.FitsIn(before.free)
			fits := class.size.FitsIn(now.free)
			if fits == fitted && (staysOpen || !fits) {
				continue
			}
			class.fittingChangedIn = t.settles
			t.fittingChangedIn = t.settles
			if fitted {
				class.include(before, change.reservationBefore != nil, -1)
			}
			if fits {
				class.include(&now, reservation != nil, 1)
			}
		}
		*before = now
		return
	}
	t.nodesCameOrWent = true
	if before.pool != nil {
		before.pool.include(before, change.reservationBefore != nil, -1)
	}
	if now.pool != nil {
		now.pool.include(&now, reservation != nil, 1)
	}
	if before.pool != now.pool && (before.pool != nil && before.pool.nodes == 0 || now.pool != nil && now.pool.nodes == 1) {
		t.TouchQueues(func(*Key) bool { return true })
	}
	*before = now
}

func (t *Tracker) countOwn(reservation *clusterstate.Reservation, view *nodeView, sign int) {
	if reservation != nil {
		if holder, _ := reservation.Attempt.Waiter.(*Waiter); holder.countOwn(view, sign) {
			t.Touch(holder)
		}
	}
}

func (p *pool) include(view *nodeView, reserved bool, sign int) {
	p.nodes += sign
	p.changed = true
	p.free = p.free.Add(view.free.Times(int64(sign)))
	p.total = p.total.Add(view.total.Times(int64(sign)))
	for _, class := range p.sizes {
		if class.size.FitsIn(view.free) {
			class.include(view, reserved, sign)
		}
	}
}

// include adds a node on which the size fits to the counts, or with sign -1 takes it out.
func (c *sizeClass) include(view *nodeView, reserved bool, sign int) {
	switch {
	case reserved:
		c.reserved += sign
	case view.countedQueued:
		c.open += sign
		c.queued += sign
	default:
		c.open += sign
	}
}

func (t *Tracker) sizeClassFor(key Key) *sizeClass {
	p := t.poolOf(key.Label)
	size := t.counted(key.Size)
	p.changed = true
	for _, class := range p.sizes {
		if class.size == size {
			return class
		}
	}
	class := &sizeClass{size: size, pool: p}
	for _, node := range t.state.Nodes {
		if view := &t.nodes[node.ID]; view.pool == p && size.FitsIn(view.free) {
			class.include(view, t.isReserved(node), 1)
		}
	}
	p.sizes = append(p.sizes, class)
	return class
}

// judgeSizes updates the reason of each size. It keeps a size for which nobody waits, as it may be asked for again,
// until updating it has cost as much as counting all nodes anew would.
func (t *Tracker) judgeSizes(p *pool) {
	if !p.changed {
		return
	}
	p.changed = false
	someExpired := false
	for _, class := range p.sizes {
		if class.groups == 0 {
			class.idleFor++
			someExpired = someExpired || class.idleFor > p.nodes
			continue
		}
		class.idleFor = 0
		if class.verdict() != class.reason {
			class.turnTo(class.verdict(), t.nowMs)
			class.amLimited.turnTo(ifAMLimited(class.reason), t.nowMs)
		}
	}
	if someExpired {
		p.sizes = slices.DeleteFunc(p.sizes, func(class *sizeClass) bool { return class.idleFor > p.nodes })
	}
}

func (c *sizeClass) verdict() scheduler.WaitReason {
	switch {
	case c.open > 0 && c.pool.failed.passedOver(c.size):
		return scheduler.NodesReserved
	case c.queued > 0:
		return scheduler.SchedulerBusy
	case c.open > 0:
		return scheduler.HeartbeatRate
	case c.reserved > 0:
		return scheduler.NodesReserved
	case c.pool.isFull(c.size):
		return scheduler.ClusterFull
	}
	return scheduler.NoNodeFits
}

// isFull reports whether all free room together is too small, or a type that the size needs is 90% allocated.
func (p *pool) isFull(size scheduler.Resource) bool {
	for index := range size.Types() {
		need := size.Get(index)
		free := p.free.Get(index)
		if need > 0 && (need > free || free <= p.total.Get(index)/10) {
			return true
		}
	}
	return false
}
