package waits

import (
	"slices"

	"yarnsim/internal/paged"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/ledger"
)

// nodeView is a node as it is counted.
type nodeView struct {
	// pool is nil unless the node is registered.
	pool        *pool
	free, total scheduler.Resource
	// holder has reserved it.
	holder *Waiter
	// queued is set while its heartbeat waits for the scheduler, and changed while it is to be counted again.
	queued, countedQueued, changed bool
}

// pool is the nodes of one label.
type pool struct {
	label       string
	nodes       int
	free, total scheduler.Resource
	sizes       []*sizeClass
	// least is no larger than any of those sizes.
	least   scheduler.Resource
	changed bool
}

// sizeClass counts the nodes on which one size fits. Its stopwatch runs for the reason that those give.
type sizeClass struct {
	size scheduler.Resource
	// open counts the nodes that are not reserved, and queued those of them whose heartbeat is.
	open, queued, reserved int
	// idleFor counts the changes to nodes since it last had a group.
	groups, idleFor int
	pool            *pool
	stopwatch
	// squeezed is for masters of which Line.Squeezed holds.
	squeezed stopwatch
}

func ifSqueezed(reason scheduler.WaitReason) scheduler.WaitReason {
	if reason > scheduler.NoNodeFits {
		return scheduler.MasterLimit
	}
	return reason
}

// NodeChanged notes that a node joined or left, or that its room or reservation changed.
func (b *Book) NodeChanged(node *ledger.Node) {
	if b == nil {
		return
	}
	if view := paged.At(&b.nodes, int(node.ID)); !view.changed {
		view.changed, b.changedNodes = true, append(b.changedNodes, node)
	}
}

// HandOver counts a node as reserved by next, which may be nil, in place of its holder. If that could change why any app
// waits, it does nothing and returns false. The book must be settled.
func (b *Book) HandOver(node scheduler.NodeID, next *Waiter) bool {
	if b == nil {
		return true
	}
	view := &b.nodes[node]
	if view.queued || view.holder != nil && view.holder.judgedSize.FitsIn(view.free) || next != nil && next.judgedSize.FitsIn(view.free) {
		return false
	}
	// Who holds a node matters only to a holder whose ask fits it.
	if (view.holder == nil) != (next == nil) && view.pool.least.FitsIn(view.free) {
		for _, class := range view.pool.sizes {
			if class.groups > 0 && class.size.FitsIn(view.free) && (class.open < 2 || len(b.choosy) > 0) {
				return false
			}
		}
		opened := 1
		if next != nil {
			opened = -1
		}
		for _, class := range view.pool.sizes {
			if class.size.FitsIn(view.free) {
				class.open, class.reserved = class.open+opened, class.reserved-opened
			}
		}
	}
	view.holder = next
	return true
}

// SetQueued says whether a node's heartbeat waits for the scheduler.
func (b *Book) SetQueued(node *ledger.Node, queued bool) {
	if b != nil {
		b.NodeChanged(node)
		b.nodes[node.ID].queued = queued
	}
}

// counted leaves of a size what can keep it off a node.
func (b *Book) counted(size scheduler.Resource) scheduler.Resource {
	if b.memoryOnly {
		return scheduler.Resource{MB: size.MB}
	}
	return size
}

func (b *Book) viewOf(node *ledger.Node) nodeView {
	queued := b.nodes[node.ID].queued
	view := nodeView{free: node.Free.Max(scheduler.Resource{}), total: node.Total, queued: queued, countedQueued: queued}
	if node.Claim != nil {
		if view.holder = b.nodes[node.ID].holder; view.holder == nil || view.holder.attempt != node.Claim.Attempt {
			view.holder = b.waiters[node.Claim.Attempt.App]
		}
	}
	return view
}

func (b *Book) poolOf(label string) *pool {
	for _, p := range b.pools {
		if p.label == label {
			return p
		}
	}
	b.pools = append(b.pools, &pool{label: label})
	return b.pools[len(b.pools)-1]
}

func (b *Book) recount(node *ledger.Node) {
	before, now := &b.nodes[node.ID], b.viewOf(node)
	if !node.Left {
		now.pool = b.poolOf(node.Label)
	}
	if before.changed = false; *before == now {
		return
	}
	if before.holder != nil && before.holder.countOwn(before, -1) {
		b.Touch(before.holder)
	}
	if now.holder != nil && now.holder.countOwn(&now, 1) {
		b.Touch(now.holder)
	}
	if before.pool != nil {
		before.pool.include(before, -1)
	}
	if now.pool != nil {
		now.pool.include(&now, 1)
	}
	if before.pool != now.pool && (before.pool != nil && before.pool.nodes == 0 || now.pool != nil && now.pool.nodes == 1) {
		b.TouchLines(func(*Key) bool { return true })
	}
	*before = now
}

func (p *pool) include(view *nodeView, sign int) {
	p.nodes, p.changed = p.nodes+sign, true
	p.free, p.total = p.free.Add(view.free.Times(int64(sign))), p.total.Add(view.total.Times(int64(sign)))
	for _, class := range p.sizes {
		class.include(view, sign)
	}
}

func (c *sizeClass) include(view *nodeView, sign int) {
	switch {
	case !c.size.FitsIn(view.free):
	case view.holder != nil:
		c.reserved += sign
	case view.countedQueued:
		c.open, c.queued = c.open+sign, c.queued+sign
	default:
		c.open += sign
	}
}

func (b *Book) sizeClassFor(key Key) *sizeClass {
	p, size := b.poolOf(key.Label), b.counted(key.Size)
	p.changed = true
	for _, class := range p.sizes {
		if class.size == size {
			return class
		}
	}
	class := &sizeClass{size: size, pool: p}
	for _, node := range b.ledger.Nodes {
		if view := &b.nodes[node.ID]; view.pool == p {
			class.include(view, 1)
		}
	}
	if p.least = p.least.Min(size); len(p.sizes) == 0 {
		p.least = size
	}
	p.sizes = append(p.sizes, class)
	return class
}

// judgeSizes drops a class for which nobody waits once keeping it has cost as much as counting it anew would.
func (b *Book) judgeSizes(p *pool) {
	if !p.changed {
		return
	}
	p.changed = false
	someExpired := false
	for _, class := range p.sizes {
		if class.groups == 0 {
			class.idleFor++
			someExpired = someExpired || class.idleFor > p.nodes
		} else if class.idleFor = 0; class.verdict() != class.reason {
			class.turnTo(class.verdict(), b.nowMs)
			class.squeezed.turnTo(ifSqueezed(class.reason), b.nowMs)
		}
	}
	if someExpired {
		p.sizes = slices.DeleteFunc(p.sizes, func(class *sizeClass) bool { return class.idleFor > p.nodes })
	}
}

func (c *sizeClass) verdict() scheduler.WaitReason {
	switch {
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
		if need, free := size.Get(index), p.free.Get(index); need > 0 && (need > free || free <= p.total.Get(index)/10) {
			return true
		}
	}
	return false
}
