package capacity

import "yarnsim/internal/prefetch"

// A new dynamic queue changes the share of each sibling, and Hadoop then works out all their limits again. With a queue for
// each of thousands of users, most siblings are not used between one new queue and the next. So their limits are worked out
// only when they are next read, from what the parent had left when the last sibling came.

// siblings is what a parent keeps of its children for that.
type siblings struct {
	// resizes counts the children that were added in this way, and spareRoom is what it could still hold at the last.
	resizes   int64
	spareRoom resource
	// weightSum is 0 until the children have been checked, and again after any other change to their shares.
	weightSum float32
	// inUse holds the children that hold or want anything, and perhaps others.
	inUse []*queue
}

// sibling is what a queue keeps as one of those.
type sibling struct {
	// resizesFollowed lags behind its parent's resizes while its limits are out of date.
	resizesFollowed int64
	// isUnchanged is set if no app or container has come or gone since its limits were last worked out in full.
	isUnchanged bool
	isListed    bool
}

// resizeForNewChild follows the creation of a parent's last child, which has a weight.
func (s *capacityScheduler) resizeForNewChild(child *queue) {
	parent := child.parent
	all := &parent.siblings
	own := &child.shares.unlabelled
	if !s.source.Legacy || len(s.partitions) > 1 || !child.leaf || all.weightSum == 0 || !own.weighted || s.killableCount > 0 {
		s.resizeFrom(parent)
		all.weightSum = s.weightSumOf(parent)
		return
	}
	all.weightSum += own.weight
	all.resizes++
	limit := s.lesser(s.cluster, s.cluster, parent.shares.unlabelled.effectiveMax)
	all.spareRoom = limit.Sub(parent.usage.unlabelled.used)
	child.listAsInUse()
	kept := all.inUse[:0]
	for i, q := range all.inUse {
		if ahead := i + 4; ahead < len(all.inUse) {
			prefetch.Between(&all.inUse[ahead].id, &all.inUse[ahead].pending)
		}
		s.resizeSibling(q)
		q.isListed = q.appCount() > 0 || !q.canLag()
		if q.isListed {
			kept = append(kept, q)
		}
	}
	all.inUse = kept
	s.refreshGauges(parent)
}

func (s *capacityScheduler) weightSumOf(parent *queue) (sum float32) {
	for _, q := range parent.children {
		sum += q.shares.unlabelled.weight
		q.listAsInUse()
	}
	if !s.source.Legacy || sum <= leastWeightSum {
		return 0
	}
	return sum
}

func (q *queue) resizesAmongSiblings() int64 {
	if q.parent == nil {
		return 0
	}
	return q.parent.siblings.resizes
}

func (q *queue) listAsInUse() {
	if !q.isListed && q.parent != nil {
		q.isListed = true
		q.parent.siblings.inUse = append(q.parent.siblings.inUse, q)
	}
}

// canLag is false if a new guarantee could at once activate an app, or change why one waits.
func (q *queue) canLag() bool {
	ignoresGuarantee := q.userPercent == 100 && q.userFactor == -1 && !q.users.hasWeights
	return q.leaf && q.isUnchanged && len(q.pending.apps) == 0 && (ignoresGuarantee || q.appCount() == 0)
}

func (s *capacityScheduler) resizeSibling(q *queue) {
	all := &q.parent.siblings
	own := &q.shares.unlabelled
	own.weightShare = own.weight / all.weightSum
	if q.canLag() {
		s.sizeUnderLabels(q)
		s.refreshGauge(q, noLabel)
		return
	}
	s.resizeByFractions(q, s.limitAmongSiblings(q))
}

func (s *capacityScheduler) limitAmongSiblings(q *queue) resource {
	return s.roundDown(q.parent.siblings.spareRoom.Add(q.usage.unlabelled.used), s.resources.Minimum)
}

// followSiblings must be called before a leaf's shares or limits are read.
func (s *capacityScheduler) followSiblings(leaf *queue) {
	if leaf.resizesFollowed != leaf.resizesAmongSiblings() {
		s.resizeLagging(leaf)
	}
}

func (s *capacityScheduler) resizeLagging(leaf *queue) {
	all := &leaf.parent.siblings
	leaf.resizesFollowed = all.resizes
	own := &leaf.shares.unlabelled
	own.weightShare = own.weight / all.weightSum
	s.sizeUnderLabels(leaf)
	s.limitApps(leaf, true)
	s.noteOfferedLimit(leaf, s.limitAmongSiblings(leaf))
	leaf.currentLimit = leaf.offeredLimit
	s.refreshGauge(leaf, noLabel)
	s.refreshAMLimits(leaf)
	leaf.users.version++
	if len(leaf.active.apps) > 0 {
		s.userLimit(leaf, nil, noLabel, respectExclusivity)
	}
}

// beforeLeafChanges must be called before a leaf's apps, users or usage change.
func (s *capacityScheduler) beforeLeafChanges(leaf *queue) {
	if leaf.isUnchanged {
		s.followSiblings(leaf)
		leaf.isUnchanged = false
		leaf.listAsInUse()
	}
}

// followAllSiblings must be called before the limits of many leaves are read, and before any other change to shares.
func (s *capacityScheduler) followAllSiblings() {
	for q := range s.root.subtree {
		if q.leaf {
			s.followSiblings(q)
		}
	}
}
