package capacity

import (
	"time"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/shortcut"
)

// headroomSource is the leaf and user from which an app's headroom is computed. They are set when a node is offered to
// the app, so after a move they are still those of its old queue.
type headroomSource struct {
	leaf  *queue
	user  *user
	since shortcut.Moment
}

func (s *capacityScheduler) provideHeadroom(a *app, leaf *queue, u *user) {
	if a.headroomFrom.leaf != leaf {
		s.withdrawHeadroom(a)
		a.headroomFrom = headroomSource{leaf: leaf, since: s.moment()}
		leaf.users.headroomApps = append(leaf.users.headroomApps, a)
		a.leaf.active.noteWants(a)
	}
	if former := a.headroomFrom.user; former != u {
		a.headroomFrom.user = u
		u.headroomApps++
		if former != nil {
			former.headroomApps--
		}
	}
}

func (s *capacityScheduler) withdrawHeadroom(a *app) {
	if leaf := a.headroomFrom.leaf; leaf != nil {
		s.replaySkippedAllocates(leaf)
		a.headroomFrom.user.headroomApps--
		leaf.users.headroomApps = clusterstate.Without(leaf.users.headroomApps, a)
		a.headroomFrom = headroomSource{}
	}
}

// headroom is how much more the AM is told that it may get. It is zero until a node has been offered to the app.
// Computing it refreshes the leaf's cached user limit, so some callers ignore the result.
func (s *capacityScheduler) headroom(a *app) (room resource) {
	if a.headroomFrom.leaf == nil {
		return room
	}
	s.followSiblings(a.headroomFrom.leaf)
	if len(a.askedLabels) == 0 {
		room = s.headroomUnder(a, noLabel)
	}
	for _, label := range a.askedLabels {
		room = room.Add(s.headroomUnder(a, label))
	}
	room.MB = max(room.MB, 0)
	return room
}

func (s *capacityScheduler) headroomUnder(a *app, label labelID) resource {
	leaf := a.headroomFrom.leaf
	total := s.totalOf(label)
	left := func(limit, used resource) resource {
		limit = limit.Sub(used)
		limit.MB = max(limit.MB, 0)
		limit.VCores = max(limit.VCores, 0)
		return limit
	}
	queueLimit := leaf.currentLimit
	if label != noLabel {
		queueLimit = leaf.shares.at(label).effectiveMax
	}
	room := left(s.userLimit(leaf, a.userEntryIn(leaf).user, label, respectExclusivity), a.headroomFrom.user.usage.at(label).used)
	room = s.roundDown(room.Min(left(queueLimit, leaf.usage.at(label).used)), s.resources.Minimum)
	return s.lesser(total, total.Sub(s.root.usage.at(label).used), room)
}

func (s *capacityScheduler) ListenForSkippedAllocates(now func() (time.Duration, uint64), since func(scheduler.AppID, time.Duration, uint64) bool) {
	s.noProgress.skippedAllocates = &shortcut.SkippedAllocates{Now: now, Since: since}
}

func (s *capacityScheduler) moment() shortcut.Moment {
	if s.noProgress.skippedAllocates == nil {
		return shortcut.Moment{}
	}
	at, rank := s.noProgress.skippedAllocates.Now()
	return shortcut.Moment{At: at, Rank: rank}
}

// replaySkippedAllocates applies the one effect of the AM heartbeats that the simulation left out.
//
// Each would have computed headroom, and so cached the user limit. The moment matters, because Hadoop keeps that cache
// through some changes that alter the limit (UsersManager). Call this before any such change.
func (s *capacityScheduler) replaySkippedAllocates(leaf *queue) {
	all := &leaf.users
	s.beforeLeafChanges(leaf)
	// No heartbeat can lie between a change and the same moment.
	if s.noProgress.skippedAllocates == nil || all.changedAt == s.moment() {
		return
	}
	for _, a := range all.headroomApps {
		if len(s.partitions) == 1 && all.totals.unlabelled.activeLimits[respectExclusivity].version == all.version {
			return
		}
		if s.noProgress.skippedAllocates.Since(a.App, all.changedAt.At, all.changedAt.Rank) &&
			s.noProgress.skippedAllocates.Since(a.App, a.headroomFrom.since.At, a.headroomFrom.since.Rank) {
			s.headroom(a)
		}
	}
}
