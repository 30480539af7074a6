package fair

import (
	"fmt"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/waits"
)

// app is the current attempt of an app. A retry makes a new one.
type app struct {
	schedulable
	leaf   *queue
	waiter *waits.Waiter
	// askClasses holds the class of each pending ask, as of the last refreshAskClasses.
	askClasses []*askClass
	// countedAskKeys is what the app adds to its leaf's askKeys.
	countedAskKeys int64

	runnable, stopped            bool
	demandStale, askClassesStale bool
	outstandingStale             bool
	// needsAM is set until a managed attempt's first allocation, which is its ApplicationMaster (AM), of size amSize.
	needsAM, amPreemptable bool
	// marked sums the containers that are to be preempted, which warned lists.
	marked resource
	warned []*clusterstate.Container
	clusterstate.Attempt

	// The fields above are those read when a container ends. They come first, to share cache lines.
	lastReservation *clusterstate.Reservation
	submission      scheduler.Submission
	user            *user
	// outstanding is what the app adds to its leaf's outstanding.
	outstanding outstanding
	amSize      resource

	// delays is by key. LastDelay spares the lookup, since one key is asked for again and again.
	delays    map[scheduler.AskKey]*delayState
	lastDelay *delayState

	fairShareStarvation, minShareStarvation resource
	lastAtFairShareMs                       int64
	awaitsPreemption                        bool
}

func (s *fairScheduler) newAttempt(submission scheduler.Submission, number int32, leaf *queue) *app {
	startMs := s.nowMs()
	if number == 1 {
		startMs -= submission.Age.Milliseconds()
	}
	a := &app{
		Attempt:    clusterstate.NewAttempt(submission.App, number, submission.Unmanaged),
		submission: submission, leaf: leaf, user: s.userNamed(submission.User),
		needsAM: !submission.Unmanaged, amPreemptable: s.amPreemptable,
		lastAtFairShareMs: startMs,
	}
	if own, set := s.amPreemptableIn[leaf.path]; set {
		a.amPreemptable = own
	}
	// Ties go by the id as text, so app 10000 comes before app 9999.
	a.schedulable = schedulable{startMs: startMs, sortName: fmt.Sprintf("%04d", submission.App), used: &a.Used, asApp: a}
	a.weight = s.weightOf(a)
	a.Owner = a
	a.waiter = s.waiting.tracker.Attach(waitingApp{s, a}, &a.Attempt)
	s.apps[submission.App] = a
	s.hooks.Remember(&a.Attempt)
	return a
}

func ownerOf(attempt *clusterstate.Attempt) *app {
	a, _ := attempt.Owner.(*app)
	return a
}

func (s *fairScheduler) appOf(id scheduler.AppID) *app {
	if attempt := s.hooks.Recent(id); attempt != nil {
		return ownerOf(attempt)
	}
	return s.apps[id]
}

// presentAttemptOf returns nil if the container's app has ended.
func (s *fairScheduler) presentAttemptOf(c *clusterstate.Container) *app {
	if a := ownerOf(c.Attempt); !a.stopped {
		return a
	}
	return s.apps[c.ID.App]
}

// changedApp notes that an app's asks changed, and perhaps its usage.
func (s *fairScheduler) changedApp(a *app) {
	s.waiting.tracker.Touch(a.waiter)
	s.markOutstandingStale(a)
	s.changedUsage(a)
}

func (s *fairScheduler) changedUsage(a *app) {
	s.changed = true
	s.invalidateStarvationCache(a)
	if !a.demandStale {
		a.demandStale = true
		s.staleDemand = append(s.staleDemand, a)
	}
	s.reconsider(a)
}

// reconsider works out again whether an app competes, that is, takes part in its leaf's offers.
//
// An app competes while its demand, as of the last update, differs from its usage now. So one that asks anew waits for
// an update, and one that lost a container competes even with nothing to ask (FSLeafQueue.fetchAppsWithDemand).
func (s *fairScheduler) reconsider(a *app) {
	if !a.runnable {
		return
	}
	s.setCompeting(a, a.demand != a.Used)
	if a.competes || a.listed {
		a.leaf.order.touch(&a.schedulable)
	}
	a.markAskClassesStale()
}

func (s *fairScheduler) setCompeting(a *app, competes bool) {
	var askKeys int64
	if competes {
		askKeys = int64(len(a.Asks.ByKey))
	}
	switch {
	case competes && !a.competes:
		a.leaf.competing++
	case !competes && a.competes:
		a.leaf.competing--
	case askKeys == a.countedAskKeys:
		return
	}
	a.leaf.askKeys += askKeys - a.countedAskKeys
	a.competes = competes
	a.countedAskKeys = askKeys
	s.listForCheck(a)
	s.recount(a.leaf)
}

// join puts an app into a leaf, as runnable or not.
func (s *fairScheduler) join(a *app, leaf *queue, runnable bool) {
	a.leaf = leaf
	s.waiting.tracker.Touch(a.waiter)
	leaf.addUsage(a.Used)
	leaf.addOutstanding(a.outstanding, 1)
	leaf.membersDemand = leaf.membersDemand.Add(a.demand)
	s.markUpdateDue(leaf)
	if runnable {
		s.startRunning(a)
	} else {
		leaf.nonRunnable = append(leaf.nonRunnable, a)
		s.recount(leaf)
	}
}

// leave takes an app out of its leaf.
func (s *fairScheduler) leave(a *app) {
	leaf := a.leaf
	s.invalidateStarvationCache(a)
	if a.runnable {
		s.setCompeting(a, false)
		leaf.order.remove(&a.schedulable)
		a.dropAskClasses()
		if a.checkable {
			leaf.toCheck = clusterstate.Without(leaf.toCheck, &a.schedulable)
			a.checkable = false
		}
		leaf.members = clusterstate.Without(leaf.members, &a.schedulable)
		leaf.addAMUsage(a.amSize.Times(-1))
		a.runnable = false
		s.countRunnable(a, -1)
	} else {
		leaf.nonRunnable = clusterstate.Without(leaf.nonRunnable, a)
		s.recount(leaf)
	}
	leaf.addUsage(resource{}.Sub(a.Used))
	leaf.addOutstanding(a.outstanding, -1)
	leaf.membersDemand = leaf.membersDemand.Sub(a.demand)
	s.markUpdateDue(leaf)
	s.cleanupDue = s.cleanupDue || leaf.dynamic || len(s.pendingKindChanges) > 0
}

// endContainer ends a container if it is live, and in any case asks for it again if its AM never heard of it.
func (s *fairScheduler) endContainer(c *clusterstate.Container, cause scheduler.Cause) {
	a := s.presentAttemptOf(c)
	if a == nil {
		return
	}
	if c.Live {
		s.probe.Begin()
		if c.Marked {
			a.warned = clusterstate.Without(a.warned, c)
			a.marked = a.marked.Sub(c.Size)
		}
		s.state.End(c, cause)
		s.noteFree(c.Node)
		a.leaf.addUsage(resource{}.Sub(c.Size))
		s.refreshAvailable()
		s.probe.End(scheduler.CompletedContainer, scheduler.Work{})
	}
	if c.Granted {
		s.changedUsage(a)
		return
	}
	a.Asks.Refund(c)
	s.changedApp(a)
}

func (s *fairScheduler) vacate(c *clusterstate.Container) {
	s.state.Vacate(c)
	s.noteFree(c.Node)
	// Reuse the container only if nothing points to it: a pending kill holds a marked one, and an attempt holds those
	// that its AM has yet to fetch.
	if c.Granted && !c.WasMarked {
		s.state.Recycle(c)
	}
}

func (s *fairScheduler) liveContainer(id scheduler.ContainerID) *clusterstate.Container {
	if a := s.apps[id.App]; a != nil {
		return a.Live(id)
	}
	return nil
}

// isStarved reports whether an app is below its fair share now, or starved of its queue's minimum. That lets it
// reserve nodes. Unlike preemption, it does not wait for the fair-share timeout.
func (s *fairScheduler) isStarved(a *app) bool {
	return s.isBelow(a.leaf.policy, a.Used, a.fairShare) || !a.minShareStarvation.IsZero()
}
