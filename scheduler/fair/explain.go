package fair

import (
	"fmt"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/ledger"
)

func waitFor(reason scheduler.WaitReason, format string, args ...any) (scheduler.Wait, bool) {
	return scheduler.Wait{Reason: reason, Detail: fmt.Sprintf(format, args...)}, true
}

func (s *fairScheduler) Explain(id scheduler.AppID) (scheduler.Wait, bool) {
	a, spell := s.apps[id], s.types().Format
	lane, leaf := a.Asks.First(), a.leaf
	if lane == nil {
		return scheduler.Wait{}, false
	}
	size := lane.Any.Size
	switch full := leaf.fullOfApps(); {
	case len(s.ledger.Nodes) == 0:
		return waitFor(scheduler.NoNodes, "the cluster has no node")
	case !a.runnable && full != nil:
		return waitFor(scheduler.MaxRunningApps, "%s allows %d running apps", full.path, full.config.maxApps)
	case !a.runnable:
		return waitFor(scheduler.MaxRunningApps, "user %s may run %d apps", a.user.name, s.allocations.maxAppsOf(a.user.name))
	case s.exceedsMasterShare(a):
		return waitFor(scheduler.MasterLimit, "masters in %s use %s, and %s more would exceed their limit of %s",
			leaf.path, spell(leaf.mastersUsage), spell(size), spell(s.mastersLimit(leaf)))
	}
	for q := leaf; q != nil; q = q.parent {
		if !q.hasRoomFor(size) {
			return waitFor(scheduler.QueueMax, "%s holds %s, and %s more would exceed its maximum of %s",
				q.path, spell(q.usage), spell(size), spell(q.maximum))
		}
	}
	return s.explainByNodes(a, lane)
}

func (s *fairScheduler) explainByNodes(a *app, lane *ledger.Lane) (scheduler.Wait, bool) {
	size, spell := lane.Any.Size, s.types().Format
	var free resource
	reason := scheduler.NoNodeFits
	for _, node := range s.ledger.Nodes {
		free = free.Add(node.Free.Max(resource{}))
		if size.FitsIn(node.Free) {
			reason = max(reason, whyNotOn(node, a, lane))
		}
	}
	switch {
	case reason != scheduler.NoNodeFits:
		return waitFor(reason, "a node has room for %s, but is not given to it", spell(size))
	case !size.FitsIn(free) || s.needsScarceType(size):
		return waitFor(scheduler.ClusterFull, "it needs %s, and the cluster has %s free", spell(size), spell(free))
	}
	return waitFor(reason, "no node has %s free", spell(size))
}

func whyNotOn(node *ledger.Node, a *app, lane *ledger.Lane) scheduler.WaitReason {
	switch {
	case node.Reserved != nil && node.Reserved.Attempt != &a.Attempt:
		return scheduler.NodesReserved
	case a.Shuns(node):
		return scheduler.Blacklisted
	case !a.suits(lane, node):
		return scheduler.LocalityDelay
	}
	return scheduler.HeartbeatRate
}

func (s *fairScheduler) needsScarceType(size resource) bool {
	for index := range s.types() {
		if size.Get(index) > 0 && 10*s.ledger.Used.Get(index) >= 9*s.cluster.Get(index) {
			return true
		}
	}
	return false
}
