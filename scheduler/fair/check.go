package fair

import (
	"fmt"
	"slices"

	"yarnsim/scheduler/internal/clusterstate"
)

func (s *fairScheduler) Check() error {
	err := s.state.Check(func(yield func(*clusterstate.Attempt) bool) {
		for _, a := range s.apps {
			if !yield(&a.Attempt) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	if err := s.checkPreemption(); err != nil {
		return err
	}
	s.refreshOutstanding()
	var totals workCounters
	for q := range s.root.subtree() {
		if err := q.check(); err != nil {
			return err
		}
		totals.add(&q.counted, 1)
	}
	switch {
	case s.root.usage != s.state.Used:
		return fmt.Errorf("queues hold %v, but nodes run %v", s.root.usage, s.state.Used)
	case totals != s.totals || totals.runnable+totals.nonRunnable != int64(len(s.apps)):
		return fmt.Errorf("queues count %+v, but the scheduler counts %+v and %d apps", totals, s.totals, len(s.apps))
	}
	return s.waiting.tracker.Check()
}

// checkPreemption compares preemption's caches and totals with values worked out afresh.
func (s *fairScheduler) checkPreemption() error {
	if !s.preemption {
		return nil
	}
	for _, node := range s.state.Nodes {
		var total resource
		for _, p := range s.preempted[node.ID].forApps {
			total = total.Add(p.size)
			if cached := s.starvationCaches[p.app.starvationSlot]; cached.known && cached != s.uncachedStarvation(p.app) {
				return fmt.Errorf("app %d has the starvation %+v, but its cache has %+v", p.app.App, s.uncachedStarvation(p.app), cached)
			}
		}
		if total != s.preempted[node.ID].total {
			return fmt.Errorf("node %s counts %v as preempted for apps, and their shares of it come to %v", node.Name, s.preempted[node.ID].total, total)
		}
	}
	for _, a := range s.apps {
		if a.competes && !a.checkable && !slices.Contains(s.paused, a) {
			return fmt.Errorf("app %d competes, and would never be checked for starvation", a.App)
		}
	}
	return nil
}

// check compares what a queue keeps up to date with what its members come to.
func (q *queue) check() error {
	var used, demand resource
	var runnable, competing, askKeys int64
	for _, c := range q.members {
		used = used.Add(*c.used)
		demand = demand.Add(c.demand)
		if c.asQueue != nil {
			runnable += c.asQueue.runnable
			continue
		}
		runnable++
		if c.demand != *c.used {
			competing++
			askKeys += int64(len(c.asApp.Asks.ByKey))
		}
	}
	for _, a := range q.nonRunnable {
		used = used.Add(a.Used)
		demand = demand.Add(a.demand)
	}
	if used != q.usage || demand != q.membersDemand || runnable != q.runnable || competing != q.competing {
		return fmt.Errorf("queue %s counts usage %v, demand %v, %d runnable and %d competing; its members come to %v, %v, %d and %d",
			q.path, q.usage, q.membersDemand, q.runnable, q.competing, used, demand, runnable, competing)
	}
	var asked outstanding
	for a := range q.apps() {
		asked.add(a.outstandingNow(), 1)
	}
	for i := 0; !q.leaf && i < len(q.members); i++ {
		asked.add(q.members[i].asQueue.outstanding, 1)
	}
	if asked != q.outstanding {
		return fmt.Errorf("queue %s counts %v as outstanding, and its apps have %v", q.path, q.outstanding, asked)
	}
	if askKeys != q.askKeys {
		return fmt.Errorf("queue %s counts %d ask keys, and its competing apps have %d", q.path, q.askKeys, askKeys)
	}
	return nil
}
