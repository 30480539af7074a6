package fair

import (
	"cmp"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/fair/internal/allocfile"
)

func (l *linter) checkTree() {
	l.checkDeclared()
	l.checkMinimums(l.root)
	for q := range l.root.subtree() {
		l.checkSettings(q)
		l.checkAccess(q)
	}
}

// checkDeclared finds the topmost queues that Hadoop fails to make.
func (l *linter) checkDeclared() {
	for _, path := range slices.Concat(l.allocations.Parents, l.allocations.Leaves) {
		if l.queues[allocfile.UnderRoot(path)] != nil || l.queues[parentPath(path)] == nil {
			continue
		}
		config := l.allocations.Of(path)
		if _, err := l.ensureQueue(path, config.Leaf); err != nil {
			l.find(queueLeftOut, config.Place, "give fifo only to leaves, and drf to every queue above one that has drf", "%v", err)
		}
	}
}

func (l *linter) checkSettings(q *queue) {
	if q.weight < 0 {
		l.find(scheduler.BadValue.So("the queue gets no fair share beyond its minimum"), l.placeOf(q, "weight"),
			"write a weight above 0", "%s has a weight of %g", q.path, q.weight)
	}
	if q.leaf && q.config.ChildMaximum != nil {
		l.find(scheduler.Ignored, l.placeOf(q, "maxChildResources"), `give the queue type="parent", or write <maxResources>`,
			"<maxChildResources> has no effect, since %s is a leaf", q.path)
	}
	if own := q.config.LargestContainer; own != nil && l.survey.HasSite && own.MB != scheduler.Unlimited && own.MB > l.resources.Maximum.MB {
		l.find(scheduler.Ignored.So("larger containers are rejected all the same"), l.placeOf(q, "maxContainerAllocation"),
			"lower it, or raise yarn.scheduler.maximum-allocation-mb", "maxContainerAllocation of %s is %d MB, and the cluster allows only %d MB",
			q.path, own.MB, l.resources.Maximum.MB)
	}
}

// checkMinimums returns what a queue guarantees: its own minimum, or the sum of those below it if that is more.
func (l *linter) checkMinimums(q *queue) resource {
	if limit := q.limit.Of(l.types(), l.cluster); !q.minimum.FitsIn(limit.Max(resource{})) {
		name, _ := l.source(q, "maxResources")
		l.find(scheduler.MinimumAboveMaximum.So("Hadoop raises the maximum to "+l.spellMaximum(q)), l.placeOf(q, "minResources"),
			"lower the minimum, or raise the maximum", "minResources of %s is %s, above its %s of %s", q.path, l.spell(q.minimum), name, l.spell(limit))
	}
	var sum, most resource
	largestChild := q
	for _, member := range q.members {
		promised := l.checkMinimums(member.asQueue)
		sum = sum.Add(promised)
		if largestChild == q || promised.MB > most.MB {
			most = promised
			largestChild = member.asQueue
		}
	}
	const mend = "lower the minimums, or use weights, which follow the size of the cluster"
	if !sum.FitsIn(q.maximum) {
		l.find(scheduler.MinimumsTooLarge, l.placeOf(q, "maxResources"), mend, "the minimums below %s sum to %s, above its maximum of %s",
			q.path, l.spell(sum), l.spellMaximum(q))
	}
	sum = sum.Max(q.minimum)
	if q == l.root && l.survey.CountsNodes() && !sum.FitsIn(l.cluster) {
		l.find(scheduler.MinimumsTooLarge, l.placeOf(largestChild, "minResources"), mend, "the minimums sum to %s, and the cluster has %s",
			l.spell(sum), l.spell(l.cluster))
	}
	return sum
}

// checkAccess finds a list of submitters that keeps nobody out. The root's lists admit everybody unless they are set.
func (l *linter) checkAccess(q *queue) {
	const stranger = ""
	written := l.allocations.Written[q.path+".aclSubmitApps"]
	if written == nil || q.config.ACLs.Submit.Admits(stranger, nil) {
		return
	}
	for above := q; above != nil; above = above.parent {
		name := "aclAdministerApps"
		if acls := l.acls[above.path]; acls.Submit.Admits(stranger, nil) {
			name = "aclSubmitApps"
		} else if !acls.Administer.Admits(stranger, nil) {
			continue
		}
		l.find(scheduler.OpenAncestor, written.Place, "give "+above.path+" an <aclSubmitApps> and an <aclAdministerApps> of one space, which is nobody, or of its administrators",
			"%s limits who may submit, but %s of %s admits everybody", q.path, name, above.path)
		return
	}
}

func (l *linter) createsQueues() bool {
	return slices.ContainsFunc(l.rules, func(r allocfile.Rule) bool { return r.Create && r.Kind != allocfile.ByRejecting })
}

func (l *linter) checkPlacement() {
	policy := l.allocations.Written["queuePlacementPolicy"]
	if policy == nil {
		return
	}
	for _, key := range []string{keyPrefix + "allow-undeclared-pools", keyPrefix + "user-as-default-queue"} {
		if l.site.Has(key) {
			l.site.Warn(key, scheduler.Ignored, "take it out, and say it in the placement rules", "has no effect, since the allocation file has a <queuePlacementPolicy>")
		}
	}
	for _, r := range l.rules {
		place := cmp.Or(r.Place, policy.Place)
		switch target := l.nearestQueue(r.Queue); {
		case r.Parent != nil && r.Parent.Kind == allocfile.ByDefault && l.nearestQueue(r.Parent.Queue).leaf:
			l.find(scheduler.PlacementDeadEnd.So("the rule never places an app"), r.Parent.Place, `give that queue type="parent"`,
				"the rule makes queues below %s, which is a leaf", l.nearestQueue(r.Parent.Queue).path)
		case r.Kind != allocfile.ByDefault:
		case target.path == r.Queue && !target.leaf:
			l.find(scheduler.PlacementDeadEnd.So("every app that reaches the rule is rejected"), place, "name a leaf queue",
				"the rule sends apps to %s, which is a parent", r.Queue)
		case target.path != r.Queue && target.leaf:
			l.find(scheduler.PlacementDeadEnd.So("no app can run there"), place, "name a leaf queue",
				"the rule sends apps to %s, which lies below the leaf %s", r.Queue, target.path)
		case target.path != r.Queue && !r.Create:
			l.find(scheduler.PlacementDeadEnd.So("the rule never places an app"), place, "declare the queue, or name another",
				"the rule sends apps to %s, which is not declared and may not be created", r.Queue)
		}
	}
}
