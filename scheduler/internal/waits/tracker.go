// Package waits accounts each millisecond for which an app has an unmet ask to one reason, such as a full cluster.
//
// Thousands of apps may wait, so none has a stopwatch of its own. Apps of one queue with equal asks form a group, which
// has one. Groups that no limit holds back share that of their container size, whose reason depends only on the nodes.
// An app reads its group's stopwatch when it joins and when it leaves, and keeps the difference.
//
// A scheduler reports what has changed with the Touch methods and NodeChanged, and calls Settle at the end of each call.
// It also says which of its own limits hold an ask back; this package knows only nodes.
package waits

import (
	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// Tracker is the waits of one scheduler. A nil Tracker accounts for nothing.
type Tracker struct {
	clock clock.Clock
	state *clusterstate.State
	// memoryOnly is set if other types never keep a container off a node.
	memoryOnly bool
	// nowMs is the time of the last Settle that had anything to do, and settles counts those.
	nowMs, settles int64
	// Largest is at least as large as any ask that waits.
	Largest scheduler.Resource

	pools        []*pool
	nodes        []nodeView
	changedNodes []nodeChange

	waiters      map[scheduler.AppID]*Waiter
	staleWaiters []*Waiter
	// queues holds those that have ever had a group.
	queues, staleQueues []*Queue
	staleUsers          []*User
	// nodeSelective holds the groups whose app may turn down a node that fits. Counts of nodes cannot give their reason.
	// SearchesDue holds those of them that have changed themselves.
	nodeSelective, searchesDue []*group
	// fittingChangedIn is the last Settle that found a change to a node on which some size fits, or did.
	fittingChangedIn int64

	// offersChanged is set if a pool's failedOffers has changed since the last Settle.
	offersChanged bool
	// nodesCameOrWent is set if one has since then. The count of nodes bears on how long an app holds out for its own.
	nodesCameOrWent bool
	// sawOverdrawnNode is set once a node has held more of some type than it has.
	sawOverdrawnNode bool
	// decliners holds the NodeSelective apps that an offer has reached since ForgetFailedOffers.
	decliners []*Waiter

	// remembered holds what explanations have worked out since the scheduler's last call.
	remembered map[any]any
}

// New returns a Tracker for a cluster that has no node yet.
func New(now clock.Clock, state *clusterstate.State, memoryOnly bool) *Tracker {
	return &Tracker{clock: now, state: state, memoryOnly: memoryOnly, waiters: map[scheduler.AppID]*Waiter{}}
}

// Key is all that matters about an app's first unmet ask. Apps of one Queue with equal keys wait for the same reason.
type Key struct {
	Size  scheduler.Resource
	Label string
	// User is nil unless the scheduler limits users.
	User *User
	// Master is set while the limit on ApplicationMasters (AMs) applies, and Held while one on running apps holds the app back.
	Master, Held bool
	// Nowhere is set if the ask is strictly for places of which none is registered.
	Nowhere bool
	// NodeSelective is set if the app may pass over a node that fits.
	NodeSelective bool
}

// App is a scheduler's view of an app's present attempt.
type App interface {
	// FirstAsk returns a nil Queue if the app has no unmet ask.
	FirstAsk() (*Queue, Key)
	// PassesOver reports whether a NodeSelective app would turn a node down for locality.
	PassesOver(node *clusterstate.Node) bool
}

// Waiter is one app's account, over all its attempts.
type Waiter struct {
	app     App
	attempt *clusterstate.Attempt
	stale   bool
	group   *group
	// judgedSize is the size of its latest first ask, and fitsOwn counts the nodes that it has reserved on which that fits.
	fitsOwn    int
	judgedSize scheduler.Resource
	// declined is set if it turned down the last node that it was offered, and listed while it is in Tracker.decliners.
	declined, listed bool
	// times is what it has waited, less what its group's stopwatch showed when it joined.
	times scheduler.WaitTimes
}

// Attach makes an attempt its app's present one.
func (t *Tracker) Attach(app App, attempt *clusterstate.Attempt) *Waiter {
	if t == nil {
		return nil
	}
	if t.waiters[attempt.App] == nil {
		t.waiters[attempt.App] = &Waiter{}
	}
	w := t.waiters[attempt.App]
	w.app = app
	attempt.Waiter = w
	w.attempt = attempt
	t.Touch(w)
	return w
}

// Forget drops an app that has ended. It must have no ask left.
func (t *Tracker) Forget(app scheduler.AppID) {
	if t != nil {
		t.Touch(t.waiters[app])
		delete(t.waiters, app)
	}
}

// Touch notes that an app's first ask, or how it judges nodes, may have changed.
func (t *Tracker) Touch(w *Waiter) {
	if w != nil && !w.stale {
		w.stale = true
		t.staleWaiters = append(t.staleWaiters, w)
	}
}

// Settle brings every reason up to date. It follows each call of the scheduler.
func (t *Tracker) Settle() {
	if t == nil {
		return
	}
	t.remembered = nil
	if len(t.changedNodes)+len(t.staleWaiters)+len(t.staleQueues)+len(t.staleUsers) == 0 && !t.offersChanged {
		return
	}
	t.nowMs = t.clock.Now().Milliseconds()
	t.settles++
	for _, change := range t.changedNodes {
		t.recount(change)
	}
	for _, w := range t.staleWaiters {
		t.regroup(w)
	}
	for _, p := range t.pools {
		t.judgeSizes(p)
	}
	for _, queue := range t.staleQueues {
		queue.stale = false
		for _, g := range queue.groups {
			t.judgeLimits(g)
		}
	}
	for _, user := range t.staleUsers {
		user.stale = false
		for _, g := range user.groups {
			t.judgeLimits(g)
		}
	}
	t.staleUsers = t.staleUsers[:0]
	t.judgeNodeSelective()
	t.offersChanged = false
	t.nodesCameOrWent = false
	t.changedNodes = t.changedNodes[:0]
	t.staleWaiters = t.staleWaiters[:0]
	t.staleQueues = t.staleQueues[:0]
}

// Waited returns an app's times up to now.
func (t *Tracker) Waited(app scheduler.AppID) (times scheduler.WaitTimes) {
	if t == nil {
		return times
	}
	w := t.waiters[app]
	times = w.times
	if w.group != nil {
		w.group.addTo(&times, t.clock.Now().Milliseconds(), 1)
	}
	return times
}

// Reason returns why an app waits now, and false if it does not.
func (t *Tracker) Reason(app scheduler.AppID) (scheduler.WaitReason, bool) {
	if t == nil || t.waiters[app].group == nil {
		return 0, false
	}
	return t.waiters[app].group.current(), true
}

// keyOf returns an app's queue and key. It sets NodeSelective while the ask fits a node that the app has reserved, or
// the app has just turned a node down. It then cannot share a reason with others.
func (t *Tracker) keyOf(w *Waiter) (*Queue, Key) {
	queue, key := w.app.FirstAsk()
	if size := t.counted(key.Size); queue != nil && size != w.judgedSize {
		w.judgedSize = size
		w.fitsOwn = 0
		for node := range t.state.ReservedBy(w.attempt) {
			w.countOwn(&t.nodes[node.ID], 1)
		}
	}
	key.NodeSelective = key.NodeSelective || queue != nil && (w.fitsOwn > 0 || w.declined)
	return queue, key
}

// countOwn adds sign to fitsOwn if the app's ask fits a node that it has reserved, and reports whether it does.
func (w *Waiter) countOwn(view *nodeView, sign int) bool {
	fits := w.judgedSize.FitsIn(view.free)
	if fits {
		w.fitsOwn += sign
	}
	return fits
}
