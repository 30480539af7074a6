package capacity

import (
	"slices"

	"yarnsim/scheduler/internal/clusterstate"
)

// userAppCount counts one user's apps, over all queues, against the user's max-parallel-apps.
type userAppCount struct {
	runnable    int64
	nonRunnable []*app
}

func (s *capacityScheduler) appCountOf(a *app) *userAppCount {
	name := a.submission.User
	if s.appCounts[name] == nil {
		s.appCounts[name] = &userAppCount{}
	}
	return s.appCounts[name]
}

// atParallelAppLimit returns the lowest queue from q up that runs as many apps as it may, or nil.
func (q *queue) atParallelAppLimit() *queue {
	for q != nil && q.runnable < q.maxParallelApps {
		q = q.parent
	}
	return q
}

// checkRunnable decides whether max-parallel-apps lets an app run. If so it counts the app for its user and for its
// leaf's ancestors; addToLeaf counts it for the leaf itself.
func (s *capacityScheduler) checkRunnable(a *app) bool {
	a.runnable = s.appCountOf(a).runnable < s.maxParallelAppsOf(a.submission.User) && a.leaf.atParallelAppLimit() == nil
	if a.runnable {
		s.countRunnable(a, 1)
	}
	s.waiting.tracker.Touch(a.waiter)
	return a.runnable
}

func (s *capacityScheduler) countRunnable(a *app, change int64) {
	s.appCountOf(a).runnable += change
	for q := a.leaf.parent; q != nil; q = q.parent {
		q.runnable += change
	}
}

// addToLeaf puts an attempt into a leaf.
func (s *capacityScheduler) addToLeaf(a *app, leaf *queue) {
	s.replaySkippedAllocates(leaf)
	s.invalidate()
	u := s.userAt(a.userEntryIn(leaf))
	if !a.runnable {
		leaf.nonRunnableApps = append(leaf.nonRunnableApps, a)
		return
	}
	leaf.runnable++
	a.timesRunnable++
	leaf.users.countApps(u, 1, 0)
	leaf.pending.add(a)
	s.notePendingAM(leaf, a)
	if s.isPositive(leaf.lastCluster, leaf.lastCluster) {
		s.activate(leaf)
	}
}

// removeFromLeaf takes an attempt out of its leaf.
func (s *capacityScheduler) removeFromLeaf(a *app) {
	leaf := a.leaf
	s.replaySkippedAllocates(leaf)
	s.invalidate()
	entry := a.userEntryIn(leaf)
	u := s.userAt(entry)
	if a.timesRunnable > 0 {
		leaf.runnable--
		a.timesRunnable--
	} else {
		leaf.nonRunnableApps = clusterstate.Without(leaf.nonRunnableApps, a)
	}
	leaf.forgetRank(a)
	if leaf.active.remove(a) {
		s.addAMUsed(leaf, u, a, -1)
		leaf.users.countApps(u, 0, -1)
	} else {
		leaf.pending.remove(a)
		leaf.users.countApps(u, -1, 0)
	}
	a.activated = false
	if u.apps() == 0 {
		leaf.users.remove(entry)
	}
	s.waiting.tracker.Touch(a.waiter)
	s.activate(leaf)
}

func (s *capacityScheduler) addAMUsed(leaf *queue, u *user, a *app, times int64) {
	change := s.amSize(a).Times(times)
	l := leaf.usage.at(a.amPartition)
	own := u.usage.at(a.amPartition)
	l.amUsed = l.amUsed.Add(change)
	own.amUsed = own.amUsed.Add(change)
}

// activate makes pending apps active while their AMs fit the AM limits of the leaf and of their user. One app may
// always be active, whatever the limits.
//
// Hadoop computes the per-user limit for the first user that it meets, and applies that to all the others
// (AbstractLeafQueue.activateApplications).
func (s *capacityScheduler) activate(leaf *queue) {
	s.refreshAMLimits(leaf)
	var userLimits byLabel[*resource]
	pending := leaf.pending.apps
	kept := 0
	next := 0
	for ; next < len(pending) && s.hasRoomForSomeAM(leaf); next++ {
		a := pending[next]
		if !s.tryToActivate(leaf, a, userLimits.at(a.amPartition)) {
			pending[kept] = a
			kept++
		}
	}
	leaf.pending.apps = slices.Delete(pending, kept, next)
	if len(leaf.pending.apps) == 0 {
		for _, l := range leaf.usage.all {
			l.leastPendingAM = resource{}
		}
	}
	s.recount(leaf)
}

func (s *capacityScheduler) refreshAMLimits(leaf *queue) {
	leaf.markChanged()
	for label := range labelID(len(s.partitions)) {
		if leaf.mayUse(label) {
			leaf.usage.at(label).amLimit = s.amLimit(leaf, label)
			leaf.usage.at(label).amLimitBase = s.amLimitBase(leaf, label)
		}
	}
}

// hasRoomForSomeAM spares a walk through a long backlog.
func (s *capacityScheduler) hasRoomForSomeAM(leaf *queue) bool {
	for _, l := range leaf.usage.all {
		if !l.leastPendingAM.IsZero() && (s.isExemptFromAMLimits(leaf, l) || s.fits(l.amUsed.Add(l.leastPendingAM), l.amLimit)) {
			return true
		}
	}
	return false
}

func (s *capacityScheduler) notePendingAM(leaf *queue, a *app) {
	l := leaf.usage.at(a.amPartition)
	if l.leastPendingAM.IsZero() {
		l.leastPendingAM = s.amSize(a)
	}
	l.leastPendingAM = l.leastPendingAM.Min(s.amSize(a))
}

func (s *capacityScheduler) isExemptFromAMLimits(leaf *queue, l *queueUsage) bool {
	return len(leaf.active.apps) == 0 || !s.isPositive(leaf.lastCluster, l.amUsed)
}

// tryToActivate sets the limit for users if it is nil.
func (s *capacityScheduler) tryToActivate(leaf *queue, a *app, userLimit **resource) bool {
	label := a.amPartition
	size := s.amSize(a)
	l := leaf.usage.at(label)
	exempt := s.isExemptFromAMLimits(leaf, l)
	if !exempt && !s.fits(l.amUsed.Add(size), l.amLimit) {
		return false
	}
	u := s.userAt(a.userEntryIn(leaf))
	if *userLimit == nil {
		first := s.userAMLimit(leaf, u, label)
		*userLimit = &first
	}
	if !exempt && !s.fits(u.usage.at(label).amUsed.Add(size), **userLimit) {
		return false
	}
	leaf.users.countApps(u, -1, 1)
	leaf.active.add(a)
	s.addAMUsed(leaf, u, a, 1)
	a.activated = true
	s.waiting.tracker.Touch(a.waiter)
	return true
}

// amLimit is what a leaf's AMs may use together: a fraction of its guarantee, or of its currentLimit if that is more.
func (s *capacityScheduler) amLimit(leaf *queue, label labelID) resource {
	own := leaf.shares.at(label)
	return s.scaleUp(s.amLimitBase(leaf, label), own.amFraction, s.resources.Minimum)
}

func (s *capacityScheduler) amLimitBase(leaf *queue, label labelID) resource {
	guarantee := leaf.shares.at(label).effectiveMin
	couldHold := resource{}
	if label == noLabel {
		couldHold = leaf.currentLimit
	}
	if s.fits(guarantee, couldHold) {
		return couldHold
	}
	return guarantee
}

func (s *capacityScheduler) userAMLimit(leaf *queue, u *user, label labelID) resource {
	own := leaf.shares.at(label)
	fraction := own.amFraction
	if leaf.userFactor != -1 {
		fraction = fraction * leaf.partOfUser(u) * leaf.userFactor
	}
	return s.lesser(leaf.lastCluster, s.scaleUp(own.effectiveMin, fraction, s.resources.Minimum), leaf.usage.at(label).amLimit)
}

// partOfUser is an even share among the users who ask, or minimum-user-limit-percent if that is more, times the user's weight.
func (q *queue) partOfUser(u *user) float32 {
	even := max(q.userPercent/100, 1/float32(max(q.users.asking+q.users.onlyPendingAtLastLimit, 1)))
	return min(even*u.weight, 1)
}

// makeRunnableAfter lets non-runnable apps run after an app has left. Hadoop looks only under the limits that are now
// exactly one short of full, and admits no more apps than it has lists to look at.
func (s *capacityScheduler) makeRunnableAfter(gone *app) {
	var highest *queue
	for q := gone.leaf; q != nil; q = q.parent {
		if q.runnable == q.maxParallelApps-1 {
			highest = q
		}
	}
	var lists [][]*app
	if highest != nil {
		lists = highest.nonRunnableLists(nil)
	}
	if p := s.appCountOf(gone); p.runnable == s.maxParallelAppsOf(gone.submission.User)-1 {
		lists = append(lists, p.nonRunnable)
	}
	s.makeRunnable(lists, len(lists))
}

func (s *capacityScheduler) makeRunnableAfterReload() {
	s.noteKillableQueues()
	s.makeRunnable(s.root.nonRunnableLists(nil), len(s.apps))
}

func (q *queue) nonRunnableLists(lists [][]*app) [][]*app {
	if q.runnable >= q.maxParallelApps {
		return lists
	}
	if q.leaf {
		return append(lists, q.nonRunnableApps)
	}
	for _, child := range q.children {
		lists = child.nonRunnableLists(lists)
	}
	return lists
}

// makeRunnable admits apps from the lists, oldest first. An app can be in both its leaf's list and its user's. Hadoop
// notices that only if it comes up twice in a row, and otherwise admits it twice
// (CSMaxRunningAppsEnforcer.updateAppsRunnability).
func (s *capacityScheduler) makeRunnable(lists [][]*app, limit int) {
	var admitted []*app
	var last *app
	for a := range clusterstate.OldestFirst(lists, func(a *app) int64 { return a.startMs }) {
		if a != last && s.checkRunnable(a) {
			s.addToLeaf(a, a.leaf)
			admitted = append(admitted, a)
			if len(admitted) >= limit {
				break
			}
		}
		last = a
	}
	for _, a := range admitted {
		p := s.appCountOf(a)
		a.leaf.nonRunnableApps = clusterstate.Without(a.leaf.nonRunnableApps, a)
		p.nonRunnable = clusterstate.Without(p.nonRunnable, a)
	}
}
