package fair

import (
	"cmp"
	"slices"
	"strings"

	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
)

// schedulable is what a policy sees of a queue or an app (Hadoop's Schedulable).
type schedulable struct {
	// tier, ratios, moreRatios, startMs and sortName are its rank, compared in that order, as of the last sort.
	tier uint8
	// hasNaNRank is set if a ratio is NaN, such as 0/0 from a weight of zero under DRF. NaN ties with everything, so
	// the order then depends on how Hadoop's TreeSet is filled.
	hasNaNRank bool
	// competes is set if it takes part in offers: a queue always, an app while its demand differs from its usage.
	// listed is set while it is in its parent's order, and moved while its place there is out of date.
	competes, listed, moved bool
	// checkable is set while an app is in its leaf's toCheck.
	checkable bool
	// starvationSlot is an app's index in the scheduler's starvationCaches.
	starvationSlot int32
	ratios         [3]float64
	startMs        int64
	// nextCheckMs is when an app may next be found starved.
	nextCheckMs int64

	// One of these is set.
	asQueue *queue
	asApp   *app
	used    *resource

	fairShare, demand resource
	weight            float32
	minimum           resource
	moreRatios        []float64
	sortName          string
}

func compareRanks(a, b *schedulable) int {
	if a.tier != b.tier {
		return cmp.Compare(a.tier, b.tier)
	}
	for i := range a.ratios {
		if order := compareRatios(a.ratios[i], b.ratios[i]); order != 0 {
			return order
		}
	}
	for i, ratio := range a.moreRatios {
		if order := compareRatios(ratio, b.moreRatios[i]); order != 0 {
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
	sorted []*schedulable
	moved  []*schedulable
	// nanRanks counts the members with a NaN rank. They are kept out of sorted, since they have no one place in it.
	nanRanks int
	// stale is set when every rank must be worked out again.
	stale bool
	// prefixLen counts the first apps in sorted whose asks are all of prefixClass. Apps whose AMs the AM share blocks
	// use nothing and so sort first; an offer skips thousands of them in one step.
	prefixLen   int
	prefixClass *askClass
}

// touch notes that a schedulable's rank or membership may have changed.
func (o *order) touch(c *schedulable) {
	if !c.moved {
		c.moved = true
		o.moved = append(o.moved, c)
	}
}

func (o *order) remove(c *schedulable) {
	if c.moved {
		c.moved = false
		o.moved = clusterstate.Without(o.moved, c)
	}
	o.unlist(c)
}

func (o *order) unlist(c *schedulable) {
	switch {
	case !c.listed:
	case c.hasNaNRank:
		o.nanRanks--
	default:
		o.deleteAt(o.indexOf(c))
	}
	c.listed = false
}

// indexOf compares ranks only in a long list, since that reads each member.
func (o *order) indexOf(c *schedulable) int {
	const short = 256
	if len(o.sorted) <= short {
		return slices.Index(o.sorted, c)
	}
	i, _ := slices.BinarySearchFunc(o.sorted, c, compareRanks)
	return i
}

func (o *order) deleteAt(i int) {
	o.sorted = slices.Delete(o.sorted, i, i+1)
	if i < o.prefixLen {
		o.prefixLen--
	}
}

func (o *order) insert(c *schedulable) {
	i, _ := slices.BinarySearchFunc(o.sorted, c, compareRanks)
	o.sorted = slices.Insert(o.sorted, i, c)
	switch {
	case i >= o.prefixLen:
	case c.asApp.hasOnlyClass(o.prefixClass):
		o.prefixLen++
	default:
		o.prefixLen = i
	}
}

// shift moves the member at i, whose rank has changed, to its place. That is mostly where it is, or next to it.
func (o *order) shift(i int) {
	const steps = 3
	c := o.sorted[i]
	sorted := o.sorted
	for step := 0; step < steps && i >= o.prefixLen; step++ {
		switch {
		case i+1 < len(sorted) && compareRanks(c, sorted[i+1]) > 0:
			sorted[i], sorted[i+1] = sorted[i+1], sorted[i]
			i++
		case i == 0 || compareRanks(sorted[i-1], c) < 0:
			return
		case i > o.prefixLen:
			sorted[i], sorted[i-1] = sorted[i-1], sorted[i]
			i--
		}
	}
	o.deleteAt(i)
	o.insert(c)
}

// afterPrefix extends the prefix as far as it goes. It returns the apps after it, and its class, which may be nil.
func (o *order) afterPrefix() ([]*schedulable, *askClass) {
	for ; o.prefixLen < len(o.sorted); o.prefixLen++ {
		a := o.sorted[o.prefixLen].asApp
		if len(a.askClasses) == 1 && (o.prefixLen == 0 || o.prefixClass == nil || o.prefixClass.asks == 0) {
			o.prefixClass = a.askClasses[0]
		}
		if !a.hasOnlyClass(o.prefixClass) {
			break
		}
	}
	return o.sorted[o.prefixLen:], o.prefixClass
}

// askClassesChanged ends the prefix before an app that no longer belongs in it. An app that has moved is checked when
// it is put back.
func (o *order) askClassesChanged(a *app) {
	if o.prefixLen > 0 && a.listed && !a.moved && !a.hasNaNRank && !a.hasOnlyClass(o.prefixClass) {
		o.prefixLen = min(o.prefixLen, o.indexOf(&a.schedulable))
	}
}

func (s *fairScheduler) ensureSorted(q *queue) {
	if q.order.stale || len(q.order.moved) > 0 {
		s.rearrange(q)
	}
}

func (s *fairScheduler) rearrange(q *queue) {
	o := &q.order
	if o.stale {
		*o = order{sorted: o.sorted[:0], moved: o.moved, prefixClass: o.prefixClass}
		for _, c := range q.members {
			c.listed = false
			o.touch(c)
		}
	}
	// Moving one member shifts the rest, so many moves at once would take quadratic time.
	const manyMoves = 256
	sortAfresh := len(o.moved) > manyMoves && len(o.moved) > len(o.sorted)/16
	if sortAfresh {
		o.prefixLen = 0
		o.sorted = slices.DeleteFunc(o.sorted, func(c *schedulable) bool {
			c.listed = !c.moved
			return c.moved
		})
	}
	for _, c := range o.moved {
		c.moved = false
		if c.competes && c.listed && !c.hasNaNRank {
			i := o.indexOf(c)
			s.rank(q.policy, c)
			if !c.hasNaNRank {
				o.shift(i)
				continue
			}
			o.deleteAt(i)
			c.listed = false
		}
		o.unlist(c)
		if !c.competes {
			continue
		}
		s.rank(q.policy, c)
		c.listed = true
		switch {
		case c.hasNaNRank:
			o.nanRanks++
		case sortAfresh:
			o.sorted = append(o.sorted, c)
		default:
			o.insert(c)
		}
	}
	if sortAfresh {
		slices.SortFunc(o.sorted, compareRanks)
	}
	o.moved = o.moved[:0]
}

// inOrder returns the competing members of a queue in the order of its policy. A caller that wants only some must pass
// keep, not filter afterwards: with NaN ranks, the order depends on who takes part.
func (s *fairScheduler) inOrder(q *queue, keep func(*schedulable) bool) []*schedulable {
	s.ensureSorted(q)
	if q.order.nanRanks == 0 && keep == nil {
		return q.order.sorted
	}
	source := q.order.sorted
	if q.order.nanRanks > 0 {
		source = q.members
	}
	kept := slices.DeleteFunc(slices.Clone(source), func(c *schedulable) bool { return !c.competes || keep != nil && !keep(c) })
	if q.order.nanRanks == 0 {
		return kept
	}
	return java.TreeOrder(kept, compareRanks)
}
