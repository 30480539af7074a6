package waits

import (
	"cmp"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// Queue is the apps that wait in one leaf queue.
type Queue struct {
	// Limit returns the first of the queue's limits that holds such an ask back, or false.
	Limit func(Key) (scheduler.WaitReason, bool)
	// AMLimitedByFreeRoom, if set, reports whether an AM exceeds the queue's limit on AMs only because that limit shrinks
	// as the cluster fills. The limit is then the reason only while the AM fits a node. Otherwise raising it would not help.
	AMLimitedByFreeRoom func(Key) bool

	tracker *Tracker
	groups  []*group
	stale   bool
	// others stands in for the User of the keys that have none.
	others User
}

// User is the apps of one user in a Queue. A queue may have hundreds of users, and a container changes the limit of only
// one, so each can be touched alone.
type User struct {
	// Owner is the scheduler's own record of the user.
	Owner  any
	groups []*group
	stale  bool
}

// TouchUser notes that Limit may now answer otherwise for one user.
func (t *Tracker) TouchUser(user *User) {
	if len(user.groups) > 0 && !user.stale {
		user.stale = true
		t.staleUsers = append(t.staleUsers, user)
	}
}

func (q *Queue) userOf(key *Key) *User { return cmp.Or(key.User, &q.others) }

// IsEmpty reports whether no app waited in the queue at the last Settle.
func (q *Queue) IsEmpty() bool { return len(q.groups) == 0 }

// Touch notes that Limit may now answer otherwise.
func (q *Queue) Touch() {
	if len(q.groups) > 0 && !q.stale {
		q.stale = true
		q.tracker.staleQueues = append(q.tracker.staleQueues, q)
	}
}

// TouchQueues touches each queue that has a waiting ask for which waits is true.
func (t *Tracker) TouchQueues(waits func(*Key) bool) {
	for _, queue := range t.queues {
		for _, g := range queue.groups {
			if waits(&g.key) {
				queue.Touch()
			}
		}
	}
}

// stopwatch adds up time by reason, and runs for one reason at a time.
type stopwatch struct {
	reason scheduler.WaitReason
	// times holds the finished spans. The running reason's entry also has its start time subtracted, so that adding
	// the present time gives its total.
	times scheduler.WaitTimes
}

func (s *stopwatch) turnTo(reason scheduler.WaitReason, nowMs int64) {
	s.times[s.reason] += nowMs
	s.times[reason] -= nowMs
	s.reason = reason
}

func (s *stopwatch) addTo(sum *scheduler.WaitTimes, nowMs, sign int64) {
	for reason, ms := range &s.times {
		sum[reason] += sign * ms
	}
	sum[s.reason] += sign * nowMs
}

// group is the apps of a queue that have equal keys, and so wait for the same reason. While no limit holds them back,
// it follows the stopwatch of their size. Only the difference between two readings of a group's times means anything.
type group struct {
	queue   *Queue
	key     Key
	members int
	size    *sizeClass
	own     stopwatch
	// follows is one of the size's stopwatches while that runs for it, and own stands still.
	follows *stopwatch
	// limited is false only for a NodeSelective group that no limit holds back, whose reason needs a search of the nodes.
	limited bool

	// only is the single app of a NodeSelective group. lastSuitable is the best node that the last search found for it,
	// and is tried first in the next.
	only         *Waiter
	lastSuitable *clusterstate.Node
	searchDue    bool
	// isSearched is set while its reason is the one that a search found.
	isSearched bool
}

func (g *group) current() scheduler.WaitReason {
	if g.follows != nil {
		return g.follows.reason
	}
	return g.own.reason
}

func (g *group) addTo(sum *scheduler.WaitTimes, nowMs, sign int64) {
	if g.follows != nil {
		g.follows.addTo(sum, nowMs, sign)
		nowMs = 0
	}
	g.own.addTo(sum, nowMs, sign)
}

func (g *group) follow(leader *stopwatch, nowMs int64) {
	if g.follows != leader {
		g.turnTo(g.own.reason, nowMs)
		g.follows = leader
		g.own.times[g.own.reason] += nowMs
		leader.addTo(&g.own.times, nowMs, -1)
	}
}

func (g *group) turnTo(reason scheduler.WaitReason, nowMs int64) {
	if g.follows != nil {
		g.follows.addTo(&g.own.times, nowMs, 1)
		g.follows = nil
		g.own.times[g.own.reason] -= nowMs
	}
	g.own.turnTo(reason, nowMs)
}

func (t *Tracker) regroup(w *Waiter) {
	w.stale = false
	queue, key := t.keyOf(w)
	if g := w.group; g != nil {
		if g.queue == queue && g.key == key {
			t.markSearchDue(g)
			return
		}
		g.addTo(&w.times, t.nowMs, 1)
		w.group = nil
		g.members--
		if g.members == 0 {
			t.drop(g)
		}
	}
	if queue != nil {
		w.group = t.groupFor(queue, key, w)
		w.group.members++
		w.group.addTo(&w.times, t.nowMs, -1)
	}
}

func (t *Tracker) groupFor(queue *Queue, key Key, w *Waiter) *group {
	user := queue.userOf(&key)
	for i := 0; i < len(user.groups) && !key.NodeSelective; i++ {
		if user.groups[i].key == key {
			return user.groups[i]
		}
	}
	if queue.tracker == nil {
		queue.tracker = t
		t.queues = append(t.queues, queue)
	}
	g := &group{queue: queue, key: key, size: t.sizeClassFor(key)}
	if key.NodeSelective {
		g.only = w
		t.markSearchDue(g)
		t.nodeSelective = append(t.nodeSelective, g)
	}
	g.size.groups++
	queue.groups = append(queue.groups, g)
	t.Largest = t.Largest.Max(key.Size)
	user.groups = append(user.groups, g)
	t.TouchUser(user)
	return g
}

func (t *Tracker) drop(g *group) {
	g.size.groups--
	user := g.queue.userOf(&g.key)
	g.queue.groups = clusterstate.Without(g.queue.groups, g)
	user.groups = clusterstate.Without(user.groups, g)
	if g.key.NodeSelective {
		t.nodeSelective = clusterstate.Without(t.nodeSelective, g)
	}
}

func limitOf(queue *Queue, key Key, p *pool) (scheduler.WaitReason, bool) {
	switch {
	case key.Nowhere || p.nodes == 0:
		return scheduler.NoNodes, true
	case key.Held:
		return scheduler.MaxRunningApps, true
	}
	return queue.Limit(key)
}

func (t *Tracker) judgeLimits(g *group) {
	reason, limited := limitOf(g.queue, g.key, g.size.pool)
	if g.limited && !limited {
		t.markSearchDue(g)
	}
	g.limited = true
	switch {
	case limited:
		g.turnTo(reason, t.nowMs)
	case g.queue.limitsAMByFreeRoom(g.key):
		g.follow(&g.size.amLimited, t.nowMs)
	case g.key.NodeSelective:
		g.limited = false
	default:
		g.follow(&g.size.stopwatch, t.nowMs)
	}
}

func (q *Queue) limitsAMByFreeRoom(key Key) bool {
	return key.Master && q.AMLimitedByFreeRoom != nil && q.AMLimitedByFreeRoom(key)
}
