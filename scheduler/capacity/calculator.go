package capacity

import (
	"cmp"
	"math"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/java"
)

// calculator is the arithmetic of yarn.scheduler.capacity.resource-calculator. The default one looks only at memory,
// and whatever it works out has one vcore, or none if it has no memory (Resources.createResource).
type calculator struct {
	dominant bool
	types    scheduler.ResourceTypes
}

func memoryOnly(mb int64) resource { return resource{MB: mb, VCores: min(max(mb, 0), 1)} }

// compare orders two amounts by their shares of a whole.
func (c *calculator) compare(whole, a, b resource) int {
	// Below this bound float64 keeps different amounts apart. So if one resource is at least the other in both types,
	// the order is known without dividing.
	const exactBelow = 1 << 50
	switch {
	case !c.dominant:
		return cmp.Compare(a.MB, b.MB)
	case len(c.types) != 2 || whole.MB <= 0 || whole.VCores <= 0 || uint64(a.MB|a.VCores) >= exactBelow:
	case a.MB == b.MB && a.VCores == b.VCores:
		return 0
	case a.MB <= b.MB && a.VCores <= b.VCores:
		return -1
	case a.MB >= b.MB && a.VCores >= b.VCores:
		return 1
	}
	return c.compareShares(whole, a, b)
}

func shareOf(amount, whole int64) float64 {
	if whole == 0 {
		return math.Inf(1)
	}
	return float64(amount) / float64(whole)
}

func (c *calculator) compareShares(whole, a, b resource) int {
	switch {
	case a == b:
		return 0
	case whole.IsZero():
		return compareTypeByType(a, b)
	case len(c.types) == 2:
		aMB := shareOf(a.MB, whole.MB)
		aVCores := shareOf(a.VCores, whole.VCores)
		bMB := shareOf(b.MB, whole.MB)
		bVCores := shareOf(b.VCores, whole.VCores)
		if order := cmp.Compare(max(aMB, aVCores), max(bMB, bVCores)); order != 0 {
			return order
		}
		return cmp.Compare(min(aMB, aVCores), min(bMB, bVCores))
	}
	descending := func(r resource, shares []float64) []float64 {
		for index := range c.types {
			if total := whole.Get(index); total != 0 {
				shares = append(shares, -shareOf(r.Get(index), total))
			}
		}
		slices.Sort(shares)
		return shares
	}
	return slices.Compare(descending(b, make([]float64, 0, 8)), descending(a, make([]float64, 0, 8)))
}

// compareTypeByType treats two amounts as equal unless one fits in the other.
func compareTypeByType(a, b resource) int {
	switch {
	case a.FitsIn(b):
		return -1
	case b.FitsIn(a):
		return 1
	}
	return 0
}

// lesser and greater return one of their arguments unchanged, not a minimum for each type. On a tie it is the first.
func (c *calculator) lesser(whole, a, b resource) resource {
	if c.compare(whole, a, b) <= 0 {
		return a
	}
	return b
}

func (c *calculator) greater(whole, a, b resource) resource {
	if c.compare(whole, a, b) >= 0 {
		return a
	}
	return b
}

func (c *calculator) isPositive(whole, r resource) bool { return c.compare(whole, r, resource{}) > 0 }

func (c *calculator) fits(size, room resource) bool {
	if !c.dominant {
		return size.MB <= room.MB
	}
	return size.FitsIn(room)
}

// anyAboveZero looks only at the types that count.
func (c *calculator) anyAboveZero(r resource) bool { return !c.fits(r, resource{}) }

// countFitting returns how many containers of a size fit. It is negative if the room is overdrawn by a whole container
// or more.
func (c *calculator) countFitting(size, room resource) int64 {
	count := int64(math.MaxInt32)
	for index := range c.countedTypes() {
		if each := size.Get(index); each != 0 {
			count = min(count, room.Get(index)/each)
		}
	}
	return count
}

func (c *calculator) countedTypes() int {
	if !c.dominant {
		return 1
	}
	return len(c.types)
}

func quotient(a, b int64) float32 {
	if a == 0 && b == 0 {
		return 0
	}
	return float32(a) / float32(b)
}

// ratio is the greatest quotient of any type that counts.
func (c *calculator) ratio(a, b resource) float32 {
	ratio := quotient(a.MB, b.MB)
	if c.dominant {
		ratio = max(ratio, 0)
		for index := 1; index < len(c.types); index++ {
			ratio = max(ratio, quotient(a.Get(index), b.Get(index)))
		}
	}
	return ratio
}

// divide is the quotient of two dominant shares of a whole.
func (c *calculator) divide(whole, a, b resource) float32 {
	if !c.dominant {
		return quotient(a.MB, b.MB)
	}
	return float32(c.dominantShare(whole, a) / c.dominantShare(whole, b))
}

// divideAndShare is divide, and then the same by the whole, which must be positive.
func (c *calculator) divideAndShare(whole, a, b resource) (ofB, ofWhole float32) {
	if !c.dominant {
		return quotient(a.MB, b.MB), quotient(a.MB, whole.MB)
	}
	share := c.dominantShare(whole, a)
	return float32(share / c.dominantShare(whole, b)), float32(share)
}

func (c *calculator) dominantShare(whole, r resource) (share float64) {
	if len(c.types) == 2 && whole.MB > 0 && whole.VCores > 0 {
		return max(0, float64(r.MB)/float64(whole.MB), float64(r.VCores)/float64(whole.VCores))
	}
	for index := range c.types {
		if total := whole.Get(index); total != 0 {
			share = max(share, shareOf(r.Get(index), total))
		}
	}
	return share
}

// each applies compute to the amounts in r and step of every type that the calculator counts.
func (c *calculator) each(r, step resource, compute func(amount, step int64) int64) resource {
	if !c.dominant {
		return memoryOnly(compute(r.MB, step.MB))
	}
	if len(c.types) == 2 {
		return resource{MB: compute(r.MB, step.MB), VCores: compute(r.VCores, step.VCores)}
	}
	return c.types.Each(func(index int) int64 { return compute(r.Get(index), step.Get(index)) })
}

func stepUp(amount, step int64) int64 {
	if step == 0 {
		return amount
	}
	return stepDown(amount+step-1, step)
}

func stepDown(amount, step int64) int64 {
	switch {
	case step == 0:
		return amount
	case amount >= 0 && step > 0 && step&(step-1) == 0: // Most steps are powers of two, and dividing is slow.
		return amount &^ (step - 1)
	}
	return amount / step * step
}

func (c *calculator) roundUp(r, step resource) resource { return c.each(r, step, stepUp) }

func (c *calculator) roundDown(r, step resource) resource {
	if c.dominant && len(c.types) == 2 { // An offer rounds once for each queue that it enters.
		return resource{MB: stepDown(r.MB, step.MB), VCores: stepDown(r.VCores, step.VCores)}
	}
	return c.each(r, step, stepDown)
}

// scaleUp multiplies, and rounds up to a step. The two calculators first make a whole number in different ways.
func (c *calculator) scaleUp(r resource, by float32, step resource) resource {
	return c.each(r, step, func(amount, step int64) int64 {
		product := float64(float64(amount) * float64(by))
		if c.dominant {
			return stepUp(java.Long(math.Ceil(float64(float32(product)))), step)
		}
		return stepUp(java.Long(product+0.5), step)
	})
}

func (c *calculator) scaleDown(r resource, by float32, step resource) resource {
	return c.each(r, step, func(amount, step int64) int64 { return stepDown(java.Long(float64(amount)*float64(by)), step) })
}

// times multiplies every type, whichever the calculator, and cuts off the fractions.
func (c *calculator) times(r resource, by float64) resource {
	if len(c.types) == 2 {
		return resource{MB: java.Long(float64(r.MB) * by), VCores: java.Long(float64(r.VCores) * by)}
	}
	return c.types.Each(func(index int) int64 { return java.Long(float64(r.Get(index)) * by) })
}

// shareAmong divides in float32, as Hadoop does, and rounds up. Dividing by zero gives zero.
func (c *calculator) shareAmong(r resource, parts float32) resource {
	return c.each(r, resource{}, func(amount, _ int64) int64 {
		if parts == 0 {
			return 0
		}
		return java.Long(math.Ceil(float64(float32(amount) / parts)))
	})
}

// normalize rounds a requested size up to a multiple of smallest, and caps it at largest.
func (c *calculator) normalize(size, smallest, largest resource) resource {
	return c.each(c.roundUp(size.Max(smallest), smallest), largest, func(amount, most int64) int64 { return min(amount, most) })
}

// compareInOrder is Resource.compareTo: by memory, then vcores, then each further type.
func (c *calculator) compareInOrder(a, b resource) int {
	for index := range c.types {
		if order := cmp.Compare(a.Get(index), b.Get(index)); order != 0 {
			return order
		}
	}
	return 0
}
