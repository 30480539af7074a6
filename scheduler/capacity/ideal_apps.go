package capacity

import (
	"cmp"
	"slices"

	"yarnsim/scheduler/internal/java"
)

// userSnapshot is a user of a leaf under one label, as a round of preemption sees it. AMs are left out of tasks, limit
// and ideal.
type userSnapshot struct {
	user                        *user
	tasks, amUsed, limit, ideal resource
	// selected sums the victims of earlier selectors. Kept is what the user holds, less the victims of this selector.
	selected, kept resource
	// trimmed is set once the user's excess over the limit has been charged to one of their apps.
	trimmed bool
}

// appSnapshot is an app under one label, as a round of preemption sees it.
type appSnapshot struct {
	app                             *app
	owner                           *userSnapshot
	used, amUsed, pending, selected resource
	// The app is below its ideal share by shortfall, or above it by surplus. ToPreempt is the part of the surplus that
	// other apps need.
	ideal, shortfall, surplus, toPreempt resource
}

// shareAmongApps computes how much each app of a leaf is to give up for the others. It leaves the apps in c.apps, in
// the order in which they are preempted.
func (r *round) shareAmongApps(c *queueSnapshot) {
	leaf := c.queue
	if len(leaf.pending.apps)+len(leaf.active.apps) == 1 {
		return
	}
	order := r.appOrder(leaf)
	waiting := java.Heap[*appSnapshot]{Compare: order}
	free := c.used.Sub(c.toPreempt).Sub(r.snapshotApps(c, &waiting))
	for len(waiting.Items) > 0 {
		candidate := waiting.Take()
		c.apps = append(c.apps, candidate)
		if r.isPositive(r.cluster, free) && (!r.IntraQueueConservative || !r.lacksAType(free)) {
			free = r.grantIdeal(candidate, c.label, free)
		}
	}
	c.apps = java.TreeOrder(c.apps, func(a, b *appSnapshot) int { return order(b, a) })
	r.findSurplus(c)
	for _, receiver := range slices.Backward(c.apps) {
		if r.isPositive(r.cluster, receiver.shortfall) {
			for _, donor := range c.apps {
				r.transfer(receiver, donor)
			}
		}
	}
}

// appOrder puts the app that is served first in front. As in Hadoop, the order for fair queues is not transitive.
func (r *round) appOrder(leaf *queue) func(a, b *appSnapshot) int {
	if !leaf.fairOrdering || !r.UserLimitFirst {
		return func(a, b *appSnapshot) int {
			return cmp.Or(cmp.Compare(b.app.priority, a.app.priority), cmp.Compare(a.app.App, b.app.App))
		}
	}
	return func(a, b *appSnapshot) int {
		switch {
		case a.owner == b.owner:
			return leaf.active.compare(a.app, b.app)
		case a.owner.tasks == b.owner.tasks:
			return cmp.Compare(a.app.App, b.app.App)
		}
		return cmp.Or(r.compare(r.cluster, a.owner.tasks, b.owner.tasks), 1)
	}
}

// snapshotApps takes the snapshots of a leaf's users and apps, and returns what its active apps' AMs use.
func (r *round) snapshotApps(c *queueSnapshot, waiting *java.Heap[*appSnapshot]) (ams resource) {
	leaf := c.queue
	label := c.label
	amUsedBy := map[*user]resource{}
	for _, a := range leaf.active.apps {
		u := r.userAt(a.userEntryIn(leaf))
		am := r.amSizeUnder(a, label)
		ams = ams.Add(am)
		amUsedBy[u] = amUsedBy[u].Add(am)
	}
	c.users = map[*user]*userSnapshot{}
	apps := slices.Clone(leaf.pending.apps)
	for _, a := range leaf.active.apps {
		// Under fair ordering an app can be in both lists; see appsInOrder.
		if _, listed := leaf.pending.search(a); !listed {
			apps = append(apps, a)
		}
	}
	snapshots := make([]appSnapshot, len(apps))
	for i, a := range apps {
		u := r.userAt(a.userEntryIn(leaf))
		if c.users[u] == nil {
			used := u.usage.at(label).used
			own := amUsedBy[u]
			c.users[u] = &userSnapshot{user: u, tasks: used.Sub(own), amUsed: own, limit: r.allUsersLimit(leaf, u, label).Sub(own), kept: used}
		}
		snapshots[i] = appSnapshot{app: a, owner: c.users[u], used: a.usage.at(label).used, pending: a.usage.at(label).pending}
		if !a.AwaitsMaster {
			snapshots[i].amUsed = r.amSizeUnder(a, label)
		}
		waiting.Add(&snapshots[i])
	}
	r.examined += int64(len(apps))
	return ams
}

func (s *capacityScheduler) amSizeUnder(a *app, label labelID) resource {
	if a.amPartition != label {
		return resource{}
	}
	return s.amSize(a)
}

// grantIdeal gives an app what it holds and wants, as far as its user's limit and the leaf allow, and returns the rest.
func (r *round) grantIdeal(candidate *appSnapshot, label labelID, free resource) resource {
	owner := candidate.owner
	for _, c := range r.victims.ofAttempt[&candidate.app.Attempt] {
		if r.askedLabelOf(c) == label {
			candidate.selected = candidate.selected.Add(c.Size)
			owner.selected = owner.selected.Add(c.Size)
		}
	}
	if r.compare(r.cluster, owner.ideal, owner.limit) >= 0 {
		return free
	}
	holds := candidate.used.Sub(candidate.amUsed).Sub(candidate.selected)
	candidate.ideal = r.lesser(r.cluster, free, r.lesser(r.cluster, holds.Add(candidate.pending), owner.limit.Sub(owner.ideal)))
	owner.ideal = owner.ideal.Add(candidate.ideal)
	if r.compare(r.cluster, candidate.ideal, holds) > 0 {
		candidate.shortfall = candidate.ideal.Sub(holds)
	}
	return deduct(free, candidate.ideal)
}

// deduct stops at zero, but only for memory and vcores (Resources.subtractFromNonNegative).
func deduct(from, amount resource) resource {
	rest := from.Sub(amount)
	rest.MB = max(rest.MB, 0)
	rest.VCores = max(rest.VCores, 0)
	return rest
}

// findSurplus works out what apps hold above their ideal shares, until the leaf's limit for one round is reached.
func (r *round) findSurplus(c *queueSnapshot) {
	var limit resource
	if most := r.times(c.guaranteed, float64(r.IntraQueueLimit)); r.compare(r.cluster, most, c.toPreempt) > 0 {
		limit = most.Sub(c.toPreempt)
	}
	limit = r.lesser(r.cluster, limit, r.budget)
	for _, candidate := range c.apps {
		if !r.isPositive(r.cluster, limit) || !r.isPositive(r.cluster, candidate.used) {
			continue
		}
		surplus := deduct(deduct(candidate.used.Sub(candidate.ideal), candidate.selected), candidate.amUsed)
		if r.UserLimitFirst {
			surplus = deduct(surplus, r.resources.Minimum)
		}
		candidate.surplus = r.lesser(r.cluster, r.greater(r.cluster, surplus, resource{}), limit)
		limit = deduct(limit, candidate.surplus)
	}
}

// transfer covers one app's shortfall from another's surplus, if the receiver has a higher priority or the donor's user
// is over the limit.
func (r *round) transfer(receiver, donor *appSnapshot) {
	if !r.isPositive(r.cluster, donor.surplus) || r.compare(r.cluster, donor.surplus, donor.toPreempt) <= 0 || receiver.shortfall.IsZero() {
		return
	}
	owner := donor.owner
	available := donor.surplus.Sub(donor.toPreempt)
	sameUser := owner == receiver.owner
	overLimit := r.compare(r.cluster, owner.tasks, owner.limit) > 0
	switch {
	case sameUser && donor.app.priority >= receiver.app.priority, !sameUser && !overLimit && r.UserLimitFirst:
		return
	case !sameUser && overLimit && donor.app.priority == receiver.app.priority:
		var excess resource
		if !owner.trimmed {
			excess = owner.tasks.Sub(owner.selected).Sub(owner.limit)
		}
		if r.compare(r.cluster, excess, available) < 0 {
			owner.trimmed = true
			available = excess
		}
	}
	if r.isPositive(r.cluster, available) {
		given := r.lesser(r.cluster, receiver.shortfall, available)
		receiver.shortfall = receiver.shortfall.Sub(given)
		donor.toPreempt = donor.toPreempt.Add(given)
	}
}
