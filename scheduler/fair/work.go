package fair

import (
	"math/bits"

	"yarnsim/scheduler"
)

// census holds the counters from which Hadoop's work follows, for one queue or summed over all.
// docs/latency.md gives the formula.
type census struct {
	queues, runnable, held, competing int64
	// queueSorting and appSorting count the comparisons of sorting children and competing apps.
	queueSorting, appSorting int64
	// claimants counts those that take part in a fair-share search, once for each type.
	claimants    int64
	hungryLeaves int64
}

func (c *census) add(other census, times int64) {
	c.queues += times * other.queues
	c.runnable += times * other.runnable
	c.held += times * other.held
	c.competing += times * other.competing
	c.queueSorting += times * other.queueSorting
	c.appSorting += times * other.appSorting
	c.claimants += times * other.claimants
	c.hungryLeaves += times * other.hungryLeaves
}

func (c *census) subtract(other census) { c.add(other, -1) }

// sorting returns n times the whole part of log2(n).
func sorting(n int64) int64 { return n * int64(bits.Len64(uint64(n)>>1)) }

func (s *fairScheduler) recount(q *queue) {
	now, members, types := census{queues: 1}, int64(len(q.members)), int64(s.sharedTypes(q.policy))
	if q.leaf {
		now.runnable, now.held, now.competing = members, int64(len(q.held)), q.competing
		now.appSorting, now.hungryLeaves = sorting(q.competing), min(q.competing, 1)
		if q.policy != fifoPolicy {
			now.claimants = members * types
		}
	} else {
		now.queueSorting, now.claimants = sorting(members), q.active*types
	}
	s.totals.subtract(q.counted)
	s.totals.add(now, 1)
	q.counted = now
}

// sweep is the work of offering a node to these queues in vain: sort each one's members, filter its runnable apps,
// and try those that compete.
func (c *census) sweep() scheduler.Work {
	return scheduler.Work{Compared: c.queueSorting + c.appSorting, Visited: c.queues + c.runnable + c.competing}
}

func (s *fairScheduler) IdleHeartbeat(reserved bool) scheduler.Work {
	if reserved {
		return scheduler.Work{Visited: 1}
	}
	return s.totals.sweep()
}

// assignmentWork is the way down to the leaf, and the part of the tree that is swept before a hungry leaf turns up.
func (s *fairScheduler) assignmentWork(leaf *queue) scheduler.Work {
	work, parts := s.totals.sweep(), s.totals.hungryLeaves+2
	work.Compared, work.Visited = work.Compared/parts, work.Visited/parts
	for q := leaf; q != nil; q = q.parent {
		work.Compared += q.counted.queueSorting + q.counted.appSorting
		work.Visited += 1 + q.counted.runnable
	}
	return work
}

func (s *fairScheduler) IdleChore(chore scheduler.Chore) scheduler.Work {
	switch chore {
	case scheduler.Update:
		work := scheduler.Work{Visited: s.totals.queues + s.totals.runnable + s.totals.held, Searched: s.totals.claimants}
		if s.looksForStarvation() {
			work.Compared, work.Visited = s.totals.appSorting, work.Visited+s.totals.runnable+s.totals.competing
		}
		return work
	case scheduler.Continuous:
		return s.totals.sweep().Add(scheduler.Work{Compared: sorting(int64(len(s.ledger.Nodes)))})
	default:
		return scheduler.Work{}
	}
}
