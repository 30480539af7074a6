package fair

import (
	"cmp"
	"slices"
	"strings"

	"yarnsim/scheduler/internal/java"
	"yarnsim/scheduler/internal/ledger"
)

// claimant is what a policy sees of a queue or an app.
type claimant struct {
	// class, ratios, startMs and sortName are its rank, in that order, as of the last time its order was settled.
	class    uint8
	ratios   []float64
	startMs  int64
	sortName string
	// erratic marks a rank with a NaN, such as 0/0 from a weight of zero under DRF.
	erratic bool
	// competes says whether it belongs in the order, and listed whether it is there.
	competes, listed, moved bool

	used              *resource
	demand, fairShare resource
	minimum           resource
	weight            float32

	// One of these is set.
	asQueue *queue
	asApp   *app
}

func compareRanks(a, b *claimant) int {
	if a.class != b.class {
		return cmp.Compare(a.class, b.class)
	}
	for i, ratio := range a.ratios {
		if order := compareRatios(ratio, b.ratios[i]); order != 0 {
			return order
		}
	}
	if a.startMs != b.startMs {
		return cmp.Compare(a.startMs, b.startMs)
	}
	return strings.Compare(a.sortName, b.sortName)
}

// order keeps a queue's children or apps sorted by moving only those that changed.
type order struct {
	sorted []*claimant
	moved  []*claimant
	// erratic counts the members that are kept out of sorted, since they have no one place in it.
	erratic int
	// stale is set when every rank must be worked out again.
	stale bool
}

// touch notes that a claimant's rank or membership may have changed.
func (o *order) touch(c *claimant) {
	if !c.moved {
		c.moved = true
		o.moved = append(o.moved, c)
	}
}

func (o *order) remove(c *claimant) {
	if c.moved {
		c.moved = false
		o.moved = ledger.Without(o.moved, c)
	}
	o.unlist(c)
}

func (o *order) unlist(c *claimant) {
	switch {
	case !c.listed:
	case c.erratic:
		o.erratic--
	default:
		i, _ := slices.BinarySearchFunc(o.sorted, c, compareRanks)
		o.sorted = slices.Delete(o.sorted, i, i+1)
	}
	c.listed = false
}

func (s *fairScheduler) settle(q *queue) {
	o := &q.order
	if o.stale {
		o.stale, o.sorted, o.erratic = false, o.sorted[:0], 0
		for _, c := range q.members {
			c.listed = false
			o.touch(c)
		}
	}
	// Moving one member shifts the rest, so many moves at once would take quadratic time.
	const manyMoves = 256
	sortAfresh := len(o.moved) > manyMoves && len(o.moved) > len(o.sorted)/16
	if sortAfresh {
		o.sorted = slices.DeleteFunc(o.sorted, func(c *claimant) bool {
			c.listed = !c.moved
			return c.moved
		})
	}
	for _, c := range o.moved {
		c.moved = false
		o.unlist(c)
		if !c.competes {
			continue
		}
		s.rank(q.policy, c)
		c.listed = true
		switch {
		case c.erratic:
			o.erratic++
		case sortAfresh:
			o.sorted = append(o.sorted, c)
		default:
			i, _ := slices.BinarySearchFunc(o.sorted, c, compareRanks)
			o.sorted = slices.Insert(o.sorted, i, c)
		}
	}
	if sortAfresh {
		slices.SortFunc(o.sorted, compareRanks)
	}
	o.moved = o.moved[:0]
}

// inOrder returns the competing members of a queue in the order of its policy. Where only some will be looked at,
// keep must say which: an order with erratic ranks depends on who takes part.
func (s *fairScheduler) inOrder(q *queue, keep func(*claimant) bool) []*claimant {
	s.settle(q)
	if q.order.erratic == 0 && keep == nil {
		return q.order.sorted
	}
	source := q.order.sorted
	if q.order.erratic > 0 {
		source = q.members
	}
	kept := slices.DeleteFunc(slices.Clone(source), func(c *claimant) bool { return !c.competes || keep != nil && !keep(c) })
	if q.order.erratic == 0 {
		return kept
	}
	return java.TreeOrder(kept, compareRanks)
}
