package fair

import "math"

// starvationCache holds the few facts about an app that each heartbeat reads, of each node with room preempted for it.
//
// It exists for speed. An app stays starved while maxAMShare blocks its AM, so room is preempted for it on node after
// node. With thousands of such apps, these small records fit in the CPU's cache, where the apps would not.
type starvationCache struct {
	known, starved bool
	// An offer is sure to change nothing on a node that has less room than leastMB or leastVCores.
	leastVCores uint8
	leastMB     uint32
	// amCheck is set if the app's first ask is for its AM.
	amCheck *amShareCheck
}

func (c *starvationCache) mayFit(mb, vcores int32) bool {
	return c.leastMB <= uint32(mb) && int32(c.leastVCores) <= vcores
}

// noSlot is the starvationSlot of an app for which room was never preempted. Its cache is not used.
const noSlot = 0

func (s *fairScheduler) ensureStarvationSlot(a *app) int32 {
	if a.starvationSlot == noSlot {
		a.starvationSlot = int32(len(s.starvationCaches))
		s.starvationCaches = append(s.starvationCaches, starvationCache{})
	}
	return a.starvationSlot
}

func (s *fairScheduler) invalidateStarvationCache(a *app) {
	s.starvationCaches[a.starvationSlot] = starvationCache{}
}

func (s *fairScheduler) uncachedStarvation(a *app) starvationCache {
	now := starvationCache{known: true}
	now.starved = !a.stopped && s.isStarved(a) && (!a.fairShareStarvation.IsZero() || !a.minShareStarvation.IsZero())
	requests := a.Asks.First()
	switch {
	case requests == nil || !now.starved:
		now.leastMB = math.MaxUint32
		return now
	case len(a.Asks.ByKey) == 1 && !requests.MixedSizes && s.delay == noDelay:
		now.leastMB = uint32(min(requests.Any.Size.MB, math.MaxInt32))
		now.leastVCores = uint8(min(requests.Any.Size.VCores, math.MaxUint8))
	}
	if a.needsAM {
		now.amCheck = a.leaf.amShareCheckFor(requests.Any.Size)
	}
	return now
}

// amShareCheck caches whether a leaf's AM share admits an AM of one size. One answer serves all such apps.
type amShareCheck struct {
	// admitted is valid until the scheduler's generation exceeds lastGeneration.
	admitted       bool
	lastGeneration int64
	leaf           *queue
	size           resource
}

func (q *queue) amShareCheckFor(size resource) *amShareCheck {
	for _, check := range q.amShareChecks {
		if check.size == size {
			return check
		}
	}
	q.amShareChecks = append(q.amShareChecks, &amShareCheck{leaf: q, size: size})
	return q.amShareChecks[len(q.amShareChecks)-1]
}

func (s *fairScheduler) admitsAMCached(check *amShareCheck) bool {
	if s.generation > check.lastGeneration {
		s.refreshAMShareCheck(check)
	}
	return check.admitted
}

func (s *fairScheduler) refreshAMShareCheck(check *amShareCheck) {
	check.admitted = s.admitsAM(check.leaf, check.size)
	check.lastGeneration = s.generation
	if s.amShareRange(check.leaf, check.size) == anyFree {
		check.lastGeneration = math.MaxInt64
	}
}
