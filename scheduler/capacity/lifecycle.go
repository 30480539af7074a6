package capacity

import (
	"cmp"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/yarnsite"
)

func (s *capacityScheduler) Submit(submission scheduler.Submission) (string, error) {
	taken, err := s.accept(submission)
	if err != nil {
		return "", err
	}
	if name := yarnsite.ShortName(submission.User); name != "" {
		submission.User = name
	}
	taken.submittedMs = s.nowMs() - submission.Age.Milliseconds()
	s.startAttempt(&app{Attempt: clusterstate.NewAttempt(submission.App, 1, submission.Unmanaged), submission: submission, accepted: taken})
	return taken.leaf.path, nil
}

func (s *capacityScheduler) startAttempt(a *app) {
	a.startMs = s.nowMs()
	if a.Number == 1 {
		a.startMs = a.submittedMs
	}
	if !a.submission.Unmanaged {
		a.amPartition = s.labelOf(a.amLabel)
	}
	a.waiter = s.waiting.tracker.Attach(waitingApp{s, a}, &a.Attempt)
	s.apps[a.App] = a
	a.Owner = a
	a.sortsNodes = a.leaf.sortsNodes
	s.hooks.Remember(&a.Attempt)
	if p := s.appCountOf(a); !s.checkRunnable(a) {
		p.nonRunnable = append(p.nonRunnable, a)
	}
	s.addToLeaf(a, a.leaf)
	if a.submission.Unmanaged {
		return
	}
	if !a.amLabelSet {
		a.amLabel = a.leaf.defaultLabel
		a.amLabelSet = a.leaf.hasDefaultLabel
	}
	ask := clusterstate.MasterAsk(a.amResource, 1)
	ask.Label = a.amLabel
	s.replaceAsks(a, []scheduler.Ask{ask})
	s.headroom(a)
}

func (s *capacityScheduler) endAttempt(a *app) {
	for _, c := range a.LiveByNumber() {
		s.endContainer(c, scheduler.Killed)
	}
	for _, c := range a.reservationsInOrder() {
		s.dropReservation(c)
	}
	s.movePending(a, a.leaf, -1)
	a.Asks = clusterstate.Asks{}
	a.hasEnded = true
	s.hooks.Forget(&a.Attempt)
	s.withdrawHeadroom(a)
	s.removeFromLeaf(a)
	if a.runnable {
		s.countRunnable(a, -1)
		s.makeRunnableAfter(a)
	} else {
		p := s.appCountOf(a)
		p.nonRunnable = clusterstate.Without(p.nonRunnable, a)
	}
}

// movePending adds an app's asks to a leaf's, or takes them off.
func (s *capacityScheduler) movePending(a *app, leaf *queue, sign int64) {
	for label, p := range a.usage.all {
		s.addQueuePending(leaf, label, p.pending.Times(sign))
	}
}

func (s *capacityScheduler) Retry(id scheduler.AppID) error {
	a := s.apps[id]
	s.endAttempt(a)
	s.startAttempt(&app{
		Attempt: clusterstate.NewAttempt(id, a.Number+1, a.submission.Unmanaged), submission: a.submission, accepted: a.accepted, asking: a.asking,
	})
	return nil
}

func (s *capacityScheduler) Finish(id scheduler.AppID) {
	a := s.apps[id]
	s.endAttempt(a)
	s.stopAsking(a)
	a.leaf.loseApp()
	s.waiting.tracker.Forget(id)
	delete(s.apps, id)
}

// loseApp takes an app off the ancestors' counts, and stops the draining queues that are now empty.
func (q *queue) loseApp() {
	q.appFinished()
	for above := q.parent; above != nil; above = above.parent {
		above.acceptedApps--
		above.appFinished()
	}
}

// Move leaves what the app has reserved in the old queues' count of reservations, as Hadoop does
// (CapacityScheduler.moveApplication).
func (s *capacityScheduler) Move(id scheduler.AppID, name string) (string, error) {
	a := s.apps[id]
	source := a.leaf
	if named := s.queueNamed(name); s.labelsEnabled && named != nil && named.leaf {
		// Checking a move makes the app forget that it asked without a label (CapacityScheduler.checkQueuePartition).
		s.replaySkippedAllocates(cmp.Or(a.headroomFrom.leaf, source))
		a.askedLabels = clusterstate.Without(a.askedLabels, noLabel)
	}
	target, err := s.moveTarget(a, name)
	if err == nil {
		err = s.submitToLeaf(target, a.submission.User, name)
	}
	if err != nil {
		return "", err
	}
	for _, c := range slices.Concat(a.LiveByNumber(), a.reservationsInOrder()) {
		label := s.nodes[c.Node.ID].label
		c.Queue = target.path
		c.WasReserved = false
		s.addUsage(source, a, label, c.Size.Times(-1))
		s.addUsage(target, a, label, c.Size)
		if c.Live {
			source.addAllocated(c.Size.Times(-1))
			target.addAllocated(c.Size)
			continue
		}
		for leaf, sign := range map[*queue]int64{source: -1, target: 1} {
			if source != target {
				leaf.addReservedGauge(label == noLabel || c.Borrowed, c.Size.Times(sign))
				s.addUserReserved(a.userEntryIn(leaf), label, c.Size.Times(sign))
			}
		}
	}
	s.removeFromLeaf(a)
	if slices.Contains(slices.Collect(source.apps), a) {
		source.active.hasStaleCopies = true
		s.noProgress.hasStaleCopies = true
	}
	clear(s.renewals)
	s.addToLeaf(a, target)
	s.movePending(a, source, -1)
	s.movePending(a, target, 1)
	s.stopAsking(a)
	a.leaf = target
	if a.Asks.First() != nil {
		s.startAsking(a)
	}
	source.loseApp()
	return target.path, nil
}
