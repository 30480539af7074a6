package fair

import (
	"math"

	"yarnsim/scheduler/internal/java"
)

// limitsAMs reports whether the queue caps its ApplicationMasters (AMs). A maxAMShare of -1 means no cap.
func (q *queue) limitsAMs() bool { return math.Abs(float64(q.config.AMShare+1)) >= 0.0001 }

func (q *queue) addAMUsage(change resource) {
	q.amUsage = q.amUsage.Add(change)
	q.amShareChanged()
}

// amShareChanged must be called when the AMs' usage or their limit changes, other than with the cluster's free room.
func (q *queue) amShareChanged() {
	q.waitQueue.Touch()
	for _, check := range q.amShareChecks {
		check.lastGeneration = 0
	}
}

// amLimit returns what a leaf's AMs may use together: a fraction of its fair share.
//
// For a type of which that share is zero, which vcores always are outside DRF, Hadoop takes the cluster's free room
// instead, so the limit shrinks as the cluster fills (FSLeafQueue.computeMaxAMResource).
func (s *fairScheduler) amLimit(leaf *queue) resource {
	return s.amLimitGiven(s.available, leaf)
}

func (s *fairScheduler) amLimitGiven(free resource, leaf *queue) resource {
	return s.types().Each(func(index int) int64 {
		base := leaf.fairShare.Get(index)
		if base == 0 {
			base = min(free.Get(index), leaf.maximum.Get(index))
		}
		return java.Long(math.Ceil(float64(base) * float64(leaf.config.AMShare)))
	})
}

func (s *fairScheduler) admitsAM(leaf *queue, size resource) bool {
	return s.admitsAMGiven(s.available, leaf, size)
}

func (s *fairScheduler) admitsAMGiven(free resource, leaf *queue, size resource) bool {
	return !leaf.limitsAMs() || leaf.amUsage.Add(size).FitsIn(s.amLimitGiven(free, leaf))
}

func (s *fairScheduler) exceedsAMShare(a *app) bool {
	if !a.needsAM {
		return false
	}
	requests := a.Asks.First()
	return requests != nil && !s.admitsAM(a.leaf, requests.Any.Size)
}

// freeRange is a range of the cluster's free memory and vcores. It says how long a cached check of the AM share holds.
type freeRange struct {
	// bounded is false if the range is known to be everything.
	bounded   bool
	low, high [2]int64
}

var (
	anyFree = freeRange{low: [2]int64{math.MinInt64, math.MinInt64}, high: [2]int64{math.MaxInt64, math.MaxInt64}}
	noFree  = freeRange{low: anyFree.high, high: anyFree.low}
)

func (b *freeRange) holds(mb, vcores int64) bool {
	return b.low[0] <= mb && mb <= b.high[0] && b.low[1] <= vcores && vcores <= b.high[1]
}

func (b *freeRange) narrowTo(other *freeRange) {
	b.bounded = true
	for i := range b.low {
		b.low[i] = max(b.low[i], other.low[i])
		b.high[i] = min(b.high[i], other.high[i])
	}
}

// amShareRange returns a range of free room over which admitsAM keeps its present answer for this size.
func (s *fairScheduler) amShareRange(leaf *queue, size resource) freeRange {
	valid := anyFree
	share := float64(leaf.config.AMShare)
	switch {
	case !leaf.limitsAMs():
		return valid
	case share < 0 || len(s.types()) > 2:
		return noFree
	}
	need := leaf.amUsage.Add(size)
	for index := range valid.low {
		if leaf.fairShare.Get(index) != 0 || share == 0 {
			continue
		}
		// The answer turns near edge. A margin of one on each side covers rounding.
		edge := java.Long(float64(need.Get(index)-1) / share)
		free := s.available.Get(index)
		switch {
		case free-2 > edge:
			valid.low[index] = edge + 3
		case free+2 < edge:
			valid.high[index] = edge - 3
		default:
			valid.low[index] = free
			valid.high[index] = free
		}
	}
	return valid
}
