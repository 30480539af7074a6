package ledger

import (
	"iter"

	"yarnsim/scheduler"
)

// Claim is who wants what. Any number of nodes may be reserved for one: a large cluster makes several
// reservations for each container, and most lapse without ever needing a Container of their own.
type Claim struct {
	Attempt *Attempt
	Size    Resource
	Key     scheduler.AskKey
}

// claimed is the nodes that an attempt has reserved, as a list through the nodes, newest first.
type claimed struct {
	// ClaimedNodes counts them, and Reserved sums what they are reserved for.
	ClaimedNodes int
	Reserved     Resource
	newest       *Node
}

// Claimed yields the nodes that the attempt has reserved. The one yielded may be given up meanwhile.
func (c *claimed) Claimed() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for node := c.newest; node != nil; {
			older := node.older
			if !yield(node) {
				return
			}
			node = older
		}
	}
}

// Stake reserves a node that is not reserved, under a container's number, and records no decision.
func (l *Ledger) Stake(node *Node, claim *Claim, number int32) {
	own := &claim.Attempt.claimed
	node.Claim, node.ClaimNumber, node.older = claim, number, own.newest
	if own.newest != nil {
		own.newest.newer = node
	}
	own.newest, own.Reserved = node, own.Reserved.Add(claim.Size)
	own.ClaimedNodes++
	l.ReservedNodes++
}

// Unstake undoes Stake.
func (l *Ledger) Unstake(node *Node) {
	own := &node.Claim.Attempt.claimed
	if node.older != nil {
		node.older.newer = node.newer
	}
	if node.newer != nil {
		node.newer.older = node.older
	} else {
		own.newest = node.older
	}
	own.Reserved = own.Reserved.Sub(node.Claim.Size)
	node.Claim, node.older, node.newer = nil, nil, nil
	own.ClaimedNodes--
	l.ReservedNodes--
}

// ReserveFor is Stake as a decision.
func (l *Ledger) ReserveFor(node *Node, claim *Claim, number int32) {
	l.Stake(node, claim, number)
	now := scheduler.Placement{ID: claim.Attempt.idOf(number), Node: node.ID, Size: claim.Size, Key: claim.Key}
	decisions := l.Record()
	decisions.Reservations = append(decisions.Reservations, scheduler.Reservation{Node: node.ID, Now: now})
}

// Reserve is ReserveFor with a container that exists already.
func (l *Ledger) Reserve(c *Container) {
	c.Node.Reserved, c.Attempt.Reservations = c, append(c.Attempt.Reservations, c)
	l.ReserveFor(c.Node, &c.Claim, c.ID.Number)
}

// Unreserve drops a node's reservation.
func (l *Ledger) Unreserve(node *Node) {
	attempt, decisions := node.Claim.Attempt, l.Record()
	decisions.Reservations = append(decisions.Reservations, scheduler.Reservation{Node: node.ID, Before: attempt.idOf(node.ClaimNumber)})
	if node.Reserved != nil {
		node.Reserved, attempt.Reservations = nil, Without(attempt.Reservations, node.Reserved)
	}
	l.Unstake(node)
}
