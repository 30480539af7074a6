package capacity

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"yarnsim/scheduler/internal/clusterstate"
)

// pendingApps is a leaf's apps that wait under the AM limit, sorted. As in Java, apps that compare equal are the same.
type pendingApps struct{ apps []*app }

func (set *pendingApps) search(a *app) (int, bool) {
	return slices.BinarySearchFunc(set.apps, a, func(a, b *app) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.App, b.App), cmp.Compare(a.startMs, b.startMs))
	})
}

func (set *pendingApps) add(a *app) {
	if i, found := set.search(a); !found {
		set.apps = slices.Insert(set.apps, i, a)
	}
}

func (set *pendingApps) remove(a *app) {
	if i, found := set.search(a); found {
		set.apps = slices.Delete(set.apps, i, i+1)
	}
}

// activeApps is a leaf's apps that are offered nodes, sorted by its ordering policy. Apps of equal rank are the same.
type activeApps struct {
	leaf *queue
	apps []*app
	// ranks has one for each app, so that neither a search nor an offer has to load thousands of apps.
	ranks []appRank
	// hasStaleCopies is set once it has kept an app that moved to another leaf, where its rank changes unnoticed.
	hasStaleCopies bool
}

// appRank is an app's place among the active ones. It is compared field by field, but for wantsNothing.
type appRank struct {
	first         float64
	second, third int64
	id            int32
	// wantsNothing is set if the app has no requests, and already takes its headroom from this leaf.
	wantsNothing bool
}

func (r *appRank) compare(other *appRank) int {
	switch {
	case r.first < other.first:
		return -1
	case r.first > other.first:
		return 1
	}
	return cmp.Or(cmp.Compare(r.first, other.first), cmp.Compare(r.second, other.second), cmp.Compare(r.third, other.third), cmp.Compare(r.id, other.id))
}

// rankOf goes by priority and then id. Fair ordering goes by usage and then age, and puts an app without demand last.
func (set *activeApps) rankOf(a *app) appRank {
	leaf := set.leaf
	rank := appRank{first: float64(a.rankUsedMB), second: a.startMs, third: -min(a.rankDemandMB, 1), id: int32(a.App)}
	switch {
	case !leaf.fairOrdering:
		rank = appRank{first: -float64(a.priority), second: int64(a.App), third: a.startMs}
	case leaf.sizeBasedWeight:
		rank.first = a.usageOverSize()
	}
	rank.wantsNothing = a.headroomFrom.leaf == leaf && a.total().pending.IsZero()
	return rank
}

func (a *app) usageOverSize() float64 {
	if weight := math.Log1p(float64(a.rankDemandMB)) / math.Ln2; weight != 0 {
		return float64(a.rankUsedMB) / weight
	}
	return float64(a.rankUsedMB)
}

func (set *activeApps) compare(a, b *app) int {
	first := set.rankOf(a)
	second := set.rankOf(b)
	return first.compare(&second)
}

func (set *activeApps) readRanks() {
	for i, a := range set.apps {
		set.ranks[i] = set.rankOf(a)
	}
}

func (set *activeApps) search(rank appRank) (int, bool) {
	if set.hasStaleCopies {
		set.readRanks()
	}
	i := sort.Search(len(set.ranks), func(i int) bool { return set.ranks[i].compare(&rank) >= 0 })
	return i, i < len(set.ranks) && set.ranks[i].compare(&rank) == 0
}

func (set *activeApps) add(a *app) {
	rank := set.rankOf(a)
	if i, found := set.search(rank); !found {
		set.apps = slices.Insert(set.apps, i, a)
		set.ranks = slices.Insert(set.ranks, i, rank)
	}
}

func (set *activeApps) remove(a *app) bool {
	i, found := set.search(set.rankOf(a))
	if found {
		set.deleteAt(i)
	}
	return found
}

func (set *activeApps) deleteAt(i int) {
	set.apps = slices.Delete(set.apps, i, i+1)
	set.ranks = slices.Delete(set.ranks, i, i+1)
}

// noteWants must be called when an app gains its first request or loses its last, and when its headroom gets a source.
func (set *activeApps) noteWants(a *app) {
	if i, found := set.search(set.rankOf(a)); found {
		set.ranks[i] = set.rankOf(set.apps[i])
	}
}

// reorder reads an app's rank anew, and adds the app if it is missing.
func (set *activeApps) reorder(a *app) {
	from, wasListed := set.search(set.rankOf(a))
	total := a.total()
	a.rankUsedMB = total.used.MB
	a.rankDemandMB = total.used.MB + total.pending.MB
	if wasListed && !set.hasStaleCopies {
		rank := set.rankOf(a)
		if to, isTaken := set.search(rank); !isTaken || to == from {
			moveBefore(set.apps, from, to, a)
			moveBefore(set.ranks, from, to, rank)
			return
		}
	}
	if wasListed {
		set.deleteAt(from)
	}
	set.add(a)
}

// moveBefore drops the item at one index, and puts another before the one that was at a second. It shifts only those between.
func moveBefore[T any](items []T, from, before int, item T) {
	if before > from {
		copy(items[from:], items[from+1:before])
		items[before-1] = item
	} else {
		copy(items[before+1:], items[before:from])
		items[before] = item
	}
}

// applyOrdering sorts a leaf's apps by its ordering policy. Stale ranks are kept as they are, and no longer count as
// stale.
func (q *queue) applyOrdering() {
	slices.SortFunc(q.active.apps, q.active.compare)
	q.active.readRanks()
	for _, a := range q.toReorder {
		a.rankStale = false
	}
	q.toReorder = nil
}

func (q *queue) markRankStale(a *app) {
	if q.fairOrdering && !a.rankStale {
		a.rankStale = true
		q.toReorder = append(q.toReorder, a)
		q.markMoved(noLabel)
	}
}

func (q *queue) forgetRank(a *app) {
	if a.rankStale {
		q.toReorder = clusterstate.Without(q.toReorder, a)
		a.rankStale = false
	}
}

// appsInOrder returns a leaf's active apps in the order in which they are offered a node.
//
// Refreshing an app's rank inserts it among the active apps, even if it is still pending under the AM limit
// (AbstractComparatorOrderingPolicy.reorderSchedulableEntity).
func (s *capacityScheduler) appsInOrder(q *queue) []*app {
	before := len(q.active.apps)
	for _, a := range q.toReorder {
		a.rankStale = false
		q.active.reorder(a)
		if !a.activated {
			a.activated = true
			s.waiting.tracker.Touch(a.waiter)
		}
	}
	if len(q.active.apps) != before {
		s.invalidate()
		s.offer.nodeDependent = true
		s.recount(q)
	}
	q.toReorder = q.toReorder[:0]
	return q.active.apps
}
