package capacity

import (
	"math/bits"

	"yarnsim/scheduler"
)

// census holds the counters from which Hadoop's work follows, for one queue or summed over all. An offer goes into
// only the queues that are hungry, with asks in or below them. docs/latency.md gives the formula.
type census struct {
	queues, apps int64
	// hungry counts queues, and hungryLeaves leaves.
	hungry, hungryLeaves int64
	// sorted, children and offeredApps count the comparisons, the children and the active apps of hungry queues.
	sorted, children, offeredApps int64
}

func (c *census) add(other *census, times int64) {
	c.queues += times * other.queues
	c.apps += times * other.apps
	c.hungry += times * other.hungry
	c.hungryLeaves += times * other.hungryLeaves
	c.sorted += times * other.sorted
	c.children += times * other.children
	c.offeredApps += times * other.offeredApps
}

func (q *queue) census() census {
	now := census{queues: 1, apps: int64(len(q.active.apps))}
	for _, l := range q.loads.all {
		if l.pending.MB > 0 {
			now.hungry, now.children, now.offeredApps = 1, int64(len(q.children)), now.apps
			now.sorted = now.children * int64(bits.Len64(uint64(now.children)>>1))
		}
	}
	if q.leaf {
		now.hungryLeaves = now.hungry
	}
	return now
}

func (s *capacityScheduler) recount(q *queue) {
	// A reload sets up queues that never join the tree, and can drop one that still has apps.
	if q.counted.queues > 0 {
		s.totals.add(&q.counted, -1)
		q.counted = q.census()
		s.totals.add(&q.counted, 1)
	}
}

func (s *capacityScheduler) IdleHeartbeat(beat scheduler.Beat) scheduler.Work {
	switch beat {
	case scheduler.ReservedBeat:
		return scheduler.Work{Visited: 1}
	case scheduler.RoomyBeat:
		return scheduler.Work{Compared: s.totals.sorted, Visited: s.totals.children, Searched: s.totals.offeredApps}
	}
	return scheduler.Work{}
}

// assignmentWork is the way down to the leaf.
func (s *capacityScheduler) assignmentWork(leaf *queue) (work scheduler.Work) {
	for q := leaf; q != nil; q = q.parent {
		work = work.Add(scheduler.Work{Compared: q.counted.sorted, Visited: q.counted.children, Searched: q.counted.offeredApps})
	}
	return work
}

func (s *capacityScheduler) IdleChore(chore scheduler.Chore) scheduler.Work {
	if chore == scheduler.Preempt {
		return s.preemptionWork()
	}
	return scheduler.Work{}
}
