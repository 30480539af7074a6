package fair

import "slices"

// After preempting, an app is not checked for starvation for a while (waitTimeBeforeNextStarvationCheck). In a long
// backlog most apps are paused, so each leaf lists those that are not, and an update visits only them.

func (s *fairScheduler) pause(a *app) {
	// Every pause is equally long, so they end in this order.
	a.nextCheckMs = s.nowMs() + s.starvationPauseMs
	s.paused = append(s.paused, a)
	a.leaf.paused++
}

// endPauses makes the apps whose pause is over due for a check, and notes when the next pause ends.
func (s *fairScheduler) endPauses(nowMs int64) {
	for len(s.paused) > 0 {
		a := s.paused[0]
		if nowMs < a.nextCheckMs {
			s.deadlineMs = min(s.deadlineMs, a.nextCheckMs)
			return
		}
		s.listForCheck(a)
		a.leaf.paused--
		s.paused[0] = nil
		s.paused = s.paused[1:]
	}
}

func (s *fairScheduler) listForCheck(a *app) {
	if s.preemption && a.competes && !a.checkable {
		a.checkable = true
		a.leaf.toCheck = append(a.leaf.toCheck, &a.schedulable)
	}
}

// dueForCheck returns the competing apps of a leaf in order, without those that pause. The leaf must be sorted.
func (s *fairScheduler) dueForCheck(leaf *queue, nowMs int64) []*schedulable {
	isDue := func(c *schedulable) bool { return c.competes && nowMs >= c.nextCheckMs }
	leaf.toCheck = slices.DeleteFunc(leaf.toCheck, func(c *schedulable) bool {
		c.checkable = isDue(c)
		return !c.checkable
	})
	if leaf.order.nanRanks > 0 {
		return s.inOrder(leaf, isDue)
	}
	if len(leaf.toCheck) == len(leaf.order.sorted) {
		return leaf.order.sorted
	}
	slices.SortFunc(leaf.toCheck, compareRanks)
	return leaf.toCheck
}
