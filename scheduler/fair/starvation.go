package fair

import "yarnsim/scheduler/internal/java"

// looksForStarvation reports whether preemption is on and the cluster is above its utilization threshold. It divides
// in 32 bits, as Hadoop does.
func (s *fairScheduler) looksForStarvation() bool {
	used := s.state.Used
	return s.preemption && s.preemptionUtilization <
		max(float32(used.MB)/float32(s.cluster.MB), float32(used.VCores)/float32(s.cluster.VCores))
}

func (s *fairScheduler) findStarved() {
	nowMs := s.nowMs()
	s.endPauses(nowMs)
	for leaf := range s.root.subtree() {
		if leaf.leaf {
			s.findStarvedIn(leaf, nowMs)
		}
	}
}

func (s *fairScheduler) findStarvedIn(leaf *queue, nowMs int64) {
	shortfall := s.minShareShortfall(leaf, nowMs)
	// A further type can go below zero when fair-share starvation is taken off, and Hadoop spreads that too.
	s.spreadsMinShare = s.spreadsMinShare || !shortfall.IsZero() || len(s.types()) > 2
	if leaf.competing == 0 {
		return
	}
	s.ensureSorted(leaf)
	if !s.spreadsMinShare && leaf.order.nanRanks == 0 && 2*leaf.paused < leaf.competing {
		// Passing over a few paused apps costs less than sorting all the others.
		s.findFairShareStarved(leaf.order.sorted, nowMs)
		return
	}
	apps := s.dueForCheck(leaf, nowMs)
	covered := s.findFairShareStarved(apps, nowMs)
	if s.spreadsMinShare {
		s.spreadMinShareStarvation(leaf, apps, minusDownToZero(shortfall, covered))
	}
}

// timedOut reports whether a timeout has passed, and if not, notes when it will.
func (s *fairScheduler) timedOut(sinceMs, timeoutMs, nowMs int64) bool {
	if nowMs-sinceMs >= timeoutMs {
		return true
	}
	s.deadlineMs = min(s.deadlineMs, java.SaturatingAdd(sinceMs, timeoutMs))
	return false
}

// findFairShareStarved stops at the first app that is not starved. Those behind it keep their last verdict, and
// are not stamped as being at their share (FSLeafQueue.updateStarvedAppsFairshare).
func (s *fairScheduler) findFairShareStarved(apps []*schedulable, nowMs int64) (total resource) {
	for _, c := range apps {
		if nowMs < c.nextCheckMs {
			continue
		}
		a := c.asApp
		leaf := a.leaf
		due := scale(s.types(), a.fairShare, leaf.fairShareThreshold).Min(a.demand)
		var shortfall resource
		if !s.isBelow(leaf.policy, a.Used, due) {
			a.lastAtFairShareMs = nowMs
		} else if s.timedOut(a.lastAtFairShareMs, leaf.fairShareTimeoutMs, nowMs) {
			shortfall = minusDownToZero(due, a.Used)
		}
		if shortfall != a.fairShareStarvation {
			a.fairShareStarvation = shortfall
			s.changed = true
			s.invalidateStarvationCache(a)
		}
		if shortfall.IsZero() {
			break
		}
		s.queueForPreemption(a)
		total = total.Add(shortfall)
	}
	return total
}

func (s *fairScheduler) minShareShortfall(leaf *queue, nowMs int64) resource {
	shortfall := minusDownToZero(leaf.minimum.Min(leaf.demand), leaf.usage)
	if shortfall.IsZero() {
		leaf.lastAtMinShareMs = nowMs
	} else if !s.timedOut(leaf.lastAtMinShareMs, leaf.minShareTimeoutMs, nowMs) {
		return resource{}
	}
	return shortfall
}

func (s *fairScheduler) spreadMinShareStarvation(leaf *queue, apps []*schedulable, left resource) {
	for _, c := range apps {
		a := c.asApp
		var part resource
		if !left.IsZero() {
			part = minusDownToZero(a.demand.Sub(a.Used), a.fairShareStarvation)
			if s.compareSizes(leaf.policy, part, left) > 0 {
				// The last app gets what it wants beyond the shortfall, not the shortfall
				// (FSLeafQueue.updateStarvedAppsMinshare).
				part = minusDownToZero(part, left)
				left = resource{}
			} else {
				left = minusDownToZero(left, part)
			}
			s.queueForPreemption(a)
		}
		if part != a.minShareStarvation {
			a.minShareStarvation = part
			s.changed = true
			a.markAskClassesStale()
			s.invalidateStarvationCache(a)
		}
	}
}

func (s *fairScheduler) queueForPreemption(a *app) {
	if !a.awaitsPreemption {
		a.awaitsPreemption = true
		s.starved = append(s.starved, a)
	}
}

func (a *app) starvation() resource { return a.fairShareStarvation.Add(a.minShareStarvation) }
