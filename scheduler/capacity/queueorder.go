package capacity

import (
	"cmp"
	"slices"
	"sort"
)

// childRank is what a parent's order knows of a child, so that it can sort thousands, or pass them over, without loading them.
type childRank struct {
	// place is the child's index among its parent's children.
	place    int32
	priority int32
	// used is the child's UsedCapacity, or its AbsoluteUsedCapacity if it has no guarantee.
	used, absolute           float32
	mayUse, hasConfiguredMin bool
	// needsRoom is set only if an offer to the child is sure to have no effect when there is no room.
	needsRoom bool
}

func (q *queue) rankUnder(label labelID) childRank {
	own := q.shares.at(label)
	l := q.usage.at(label)
	rank := childRank{
		place: int32(q.place), used: l.usedCapacity, absolute: own.absolute,
		mayUse: label == noLabel || q.mayUse(label), hasConfiguredMin: !own.configuredMin.IsZero(), needsRoom: q.needsRoom(),
	}
	if own.absolute == 0 {
		rank.used = l.absoluteUsed
	}
	if q.parent.respectsPriority {
		rank.priority = q.priority
	}
	return rank
}

func (q *queue) needsRoom() bool { return q.leaf && q.reservedGauge.IsZero() && len(q.toReorder) == 0 }

// markMoved must be called when a queue's rank changes, or when it gains its first request or loses its last.
func (q *queue) markMoved(label labelID) {
	q.markChanged()
	if l := q.usage.at(label); q.parent != nil && !l.isMoved {
		l.isMoved = true
		above := q.parent.usage.at(label)
		above.moved = append(above.moved, q)
	}
}

// childrenInOrder returns a parent's children that have requests, in the order in which they are offered a node.
func (s *capacityScheduler) childrenInOrder(parent *queue, label labelID) []childRank {
	const manyMoves = 64
	l := parent.usage.at(label)
	if len(l.moved) == 0 && l.hasOrder {
		return l.order
	}
	switch {
	case !l.hasOrder:
		l.order = l.order[:0]
		for place := range parent.children {
			l.order = append(l.order, childRank{place: int32(place)})
		}
		s.sortChildren(parent, label)
	case len(l.moved) > manyMoves:
		s.sortChildren(parent, label)
	default:
		for _, q := range l.moved {
			q.leaveOrder(label)
		}
	}
	for _, q := range l.moved {
		own := q.usage.at(label)
		own.isMoved = false
		if !own.isInOrder && q.counted.hasPending > 0 {
			s.enterOrder(q, label)
		}
	}
	l.hasOrder = true
	l.moved = l.moved[:0]
	return l.order
}

// sortChildren ranks all those in the order anew. It starts from the last order, which a new sibling mostly leaves as it was.
func (s *capacityScheduler) sortChildren(parent *queue, label labelID) {
	l := parent.usage.at(label)
	kept := l.order[:0]
	for _, former := range l.order {
		q := parent.children[former.place]
		q.usage.at(label).isInOrder = q.counted.hasPending > 0
		if q.counted.hasPending > 0 {
			kept = append(kept, q.rankUnder(label))
		}
	}
	slices.SortFunc(kept, func(a, b childRank) int { return s.compareChildren(parent, &a, &b, label) })
	l.order = kept
}

func (q *queue) leaveOrder(label labelID) {
	if own := q.usage.at(label); own.isInOrder {
		own.isInOrder = false
		l := q.parent.usage.at(label)
		i := slices.IndexFunc(l.order, func(each childRank) bool { return int(each.place) == q.place })
		l.order = slices.Delete(l.order, i, i+1)
	}
}

func (s *capacityScheduler) enterOrder(q *queue, label labelID) {
	q.usage.at(label).isInOrder = true
	l := q.parent.usage.at(label)
	rank := q.rankUnder(label)
	i := sort.Search(len(l.order), func(i int) bool { return s.compareChildren(q.parent, &l.order[i], &rank, label) > 0 })
	l.order = slices.Insert(l.order, i, rank)
}

// compareChildren puts those with a guarantee first, then goes by how much of it they use. Priority counts only among
// queues that are all below their guarantee, or all at or above it.
func (s *capacityScheduler) compareChildren(parent *queue, a, b *childRank, label labelID) int {
	switch {
	case a.mayUse != b.mayUse:
		return firstIf(a.mayUse)
	case (a.absolute > 0) != (b.absolute > 0):
		return firstIf(a.absolute > 0)
	case a.priority != b.priority && (a.used < 1) == (b.used < 1):
		return firstIf(a.priority > b.priority)
	case a.used != b.used:
		return firstIf(a.used < b.used)
	case a.hasConfiguredMin || b.hasConfiguredMin:
		aMin := parent.children[a.place].shares.at(label).configuredMin
		bMin := parent.children[b.place].shares.at(label).configuredMin
		return cmp.Or(s.compareInOrder(bMin, aMin), int(a.place-b.place))
	}
	return cmp.Or(cmp.Compare(b.absolute, a.absolute), int(a.place-b.place))
}

func firstIf(first bool) int {
	if first {
		return -1
	}
	return 1
}
