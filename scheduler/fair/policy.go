package fair

import (
	"math"
	"slices"

	"yarnsim/scheduler/fair/internal/allocfile"
	"yarnsim/scheduler/internal/java"
)

// rank works out a schedulable's place in its parent's order, once for each change, where Hadoop's comparators
// work it out on each comparison.
func (s *fairScheduler) rank(p allocfile.Policy, c *schedulable) {
	c.tier = 0
	c.ratios = [3]float64{}
	c.moreRatios = c.moreRatios[:0]
	switch {
	case p == allocfile.Fair:
		c.rankByMemory()
	case p == allocfile.DRF && len(s.types()) == 2:
		c.rankByTwoShares(s.cluster)
	case p == allocfile.DRF:
		c.rankByAllShares(s.cluster, len(s.types()))
	}
	c.hasNaNRank = math.IsNaN(c.ratios[0]) || math.IsNaN(c.ratios[1]) || math.IsNaN(c.ratios[2]) || slices.ContainsFunc(c.moreRatios, math.IsNaN)
}

// The tiers of a rank, which are compared before any ratio. Needy means below the minimum share.
const (
	tierNeedy uint8 = iota
	tierSatisfied
	tierNoDemand
)

func (c *schedulable) rankByMemory() {
	used := float64(c.used.MB)
	floor := min(c.minimum.MB, c.demand.MB)
	towardsMinimum := 0.0
	switch {
	case c.demand.MB == 0:
		c.tier = tierNoDemand
	case c.used.MB < floor:
		towardsMinimum = used / float64(floor)
	default:
		c.tier = tierSatisfied
	}
	if weight := float64(c.weight); weight > 0 {
		c.ratios = [3]float64{towardsMinimum, -1, used / weight}
	} else {
		c.ratios = [3]float64{towardsMinimum, -weight, used}
	}
}

func (c *schedulable) rankByTwoShares(cluster resource) {
	used := [2]float64{float64(c.used.MB), float64(c.used.VCores)}
	shares := [2]float64{used[0] / float64(cluster.MB), used[1] / float64(cluster.VCores)}
	first := 0
	second := 1
	if shares[1] > shares[0] {
		first = 1
		second = 0
	}
	if c.used.Get(first) < c.minimum.Get(first) {
		c.ratios = [3]float64{used[first] / float64(c.minimum.Get(first)), used[second] / float64(c.minimum.Get(second))}
		return
	}
	c.tier = tierSatisfied
	c.ratios = [3]float64{shares[first] / float64(c.weight), shares[second] / float64(c.weight)}
}

// rankByAllShares is in 32 bits, as Hadoop's comparator for more than two types is.
func (c *schedulable) rankByAllShares(cluster resource, types int) {
	type share struct {
		index     int
		ofCluster float32
	}
	shares := make([]share, 0, 8)
	dominant := 0
	for index := range types {
		shares = append(shares, share{index, float32(c.used.Get(index)) / float32(cluster.Get(index))})
		if shares[index].ofCluster > shares[dominant].ofCluster {
			dominant = index
		}
	}
	if c.used.Get(dominant) >= c.minimum.Get(dominant) {
		c.tier = tierSatisfied
	}
	java.SortShort(shares, func(a, b share) int { return compareRatios(float64(b.ofCluster), float64(a.ofCluster)) })
	for _, each := range shares {
		ratio := each.ofCluster / c.weight
		if c.tier == tierNeedy {
			ratio = float32(c.used.Get(each.index)) / float32(c.minimum.Get(each.index))
		}
		c.moreRatios = append(c.moreRatios, float64(ratio))
	}
}

// compareRatios takes NaN to equal everything, as Hadoop's (int) Math.signum(a - b) does.
func compareRatios(a, b float64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}

// exactBelow is a size under which different amounts give different float64 shares, so isBelow need not divide.
const exactBelow = 1 << 50

// isBelow reports whether used is short of share: in memory, or under DRF in the dominant type of each.
func (s *fairScheduler) isBelow(p allocfile.Policy, used, share resource) bool {
	switch {
	case p != allocfile.DRF:
		return used.MB < share.MB
	case s.cluster.IsZero():
		return used != share && used.FitsIn(share)
	case len(s.types()) == 2 && used.MB < share.MB && used.VCores < share.VCores && used.MB|used.VCores >= 0 && share.MB < exactBelow:
		return true
	case len(s.types()) == 2 && used.MB >= share.MB && used.VCores >= share.VCores:
		return false
	}
	var usedPeak, sharePeak float64
	for index := range s.types() {
		if total := float64(s.cluster.Get(index)); total != 0 {
			usedPeak = max(usedPeak, float64(used.Get(index))/total)
			sharePeak = max(sharePeak, float64(share.Get(index))/total)
		}
	}
	return usedPeak < sharePeak
}

// compareSizes orders by memory, or under DRF by shares of the cluster, the largest share first.
func (s *fairScheduler) compareSizes(p allocfile.Policy, a, b resource) int {
	switch {
	case a == b:
		return 0
	case p != allocfile.DRF:
		return compareRatios(float64(a.MB), float64(b.MB))
	case s.cluster.IsZero() && a.FitsIn(b):
		return -1
	case s.cluster.IsZero() && b.FitsIn(a):
		return 1
	}
	var roomA, roomB [8]float64
	return slices.Compare(s.sharesDescending(a, roomA[:0]), s.sharesDescending(b, roomB[:0]))
}

func (s *fairScheduler) sharesDescending(r resource, shares []float64) []float64 {
	for index := range s.types() {
		if total := s.cluster.Get(index); total != 0 {
			shares = append(shares, float64(r.Get(index))/float64(total))
		}
	}
	slices.Sort(shares)
	slices.Reverse(shares)
	return shares
}

// minusDownToZero subtracts. Hadoop stops only memory and vcores at zero (Resources.subtractFromNonNegative).
func minusDownToZero(a, b resource) resource {
	a = a.Sub(b)
	a.MB = max(a.MB, 0)
	a.VCores = max(a.VCores, 0)
	return a
}
