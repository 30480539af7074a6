package fair

import (
	"math"

	"yarnsim/scheduler"
	"yarnsim/scheduler/fair/internal/allocfile"
)

// update works out demands, fair shares and starvation. Between updates they stay as they were, however stale,
// as in Hadoop. It touches only what changed since the last one.
func (s *fairScheduler) update() {
	s.probe.Begin()
	for _, a := range s.staleDemand {
		s.updateAppDemand(a)
	}
	clear(s.staleDemand)
	s.staleDemand = s.staleDemand[:0]
	if len(s.staleOutstanding) > 2*len(s.apps) {
		s.refreshOutstanding() // Otherwise the list would keep ended apps in memory.
	}
	s.root.fairShare = s.cluster
	s.nextReserver.known = false
	s.updateQueue(s.root)

	s.changed = false
	s.deadlineMs = scheduler.Unlimited
	if s.looksForStarvation() {
		s.findStarved()
	}
	s.probe.End(scheduler.UpdateCall, s.IdleChore(scheduler.Update))
}

func (s *fairScheduler) updateAppDemand(a *app) {
	a.demandStale = false
	pending, _ := a.Asks.Pending()
	demand := a.Used.Add(pending)
	if a.stopped || demand == a.demand {
		return
	}
	a.leaf.membersDemand = a.leaf.membersDemand.Add(demand).Sub(a.demand)
	a.demand = demand
	if s.sizeBasedWeight {
		a.weight = s.weightOf(a)
		a.leaf.sharesStale = true
	}
	s.markUpdateDue(a.leaf)
	s.reconsider(a)
}

// weightOf rounds to 32 bits at once, which hides how processors differ in the last bit of a logarithm.
func (s *fairScheduler) weightOf(a *app) float32 {
	if !s.sizeBasedWeight {
		return 1
	}
	return float32(math.Log1p(float64(a.demand.MB)) / math.Ln2)
}

// updateQueue hands shares down and sums demands up. Neither depends on the other.
func (s *fairScheduler) updateQueue(q *queue) {
	if !q.updateDue {
		return
	}
	if q.sharesStale {
		q.sharesStale = false
		s.shareOut(q)
	}
	if !q.leaf {
		for _, child := range q.members {
			s.updateQueue(child.asQueue)
		}
	}
	q.updateDue = false
	demand := q.membersDemand.Min(q.maximum)
	if !q.leaf {
		// A parent reports only these two types (FSParentQueue.getDemand).
		demand = resource{MB: demand.MB, VCores: demand.VCores}
	}
	if q.parent != nil && demand != q.demand {
		q.parent.membersDemand = q.parent.membersDemand.Add(demand).Sub(q.demand)
		q.parent.order.touch(&q.schedulable)
	}
	q.demand = demand
}

func (s *fairScheduler) setFairShare(p allocfile.Policy, c *schedulable, share resource) {
	if share == c.fairShare {
		return
	}
	before := c.fairShare
	c.fairShare = share
	if c.asQueue != nil {
		q := c.asQueue
		q.sharesStale = true
		q.updateDue = true
		q.markMinPendingAskStale()
		q.amShareChanged()
	} else if (c.competes || c.starvationSlot != noSlot) && s.isBelow(p, *c.used, before) != s.isBelow(p, *c.used, share) {
		c.asApp.markAskClassesStale()
		s.invalidateStarvationCache(c.asApp)
	}
}
