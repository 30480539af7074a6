package scheduler

import (
	"testing"

	"yarnsim/clock"
)

// The packed form must behave as a plain array would.
func TestResourceAgreesWithArrays(t *testing.T) {
	types := ResourceTypes{"memory-mb", "vcores", "gpu", "disk", "fpga"}
	random := clock.Stream(1, "test", "resources")
	draw := func() (plain [5]int64, packed Resource) {
		for index := range plain {
			plain[index] = random.Int64N(4) - 1
			packed = packed.With(index, plain[index])
		}
		return plain, packed
	}
	for range 2000 {
		a, packedA := draw()
		b, packedB := draw()
		fits := true
		for i := range a {
			fits = fits && a[i] <= b[i]
		}
		for name, check := range map[string]bool{
			"Add":    packedA.Add(packedB) == types.Each(func(i int) int64 { return a[i] + b[i] }),
			"Sub":    packedA.Sub(packedB) == types.Each(func(i int) int64 { return a[i] - b[i] }),
			"Min":    packedA.Min(packedB) == types.Each(func(i int) int64 { return min(a[i], b[i]) }),
			"Max":    packedA.Max(packedB) == types.Each(func(i int) int64 { return max(a[i], b[i]) }),
			"Times":  packedA.Times(3) == types.Each(func(i int) int64 { return 3 * a[i] }),
			"FitsIn": packedA.FitsIn(packedB) == fits,
			"IsZero": packedA.Sub(packedA).IsZero() && packedA.IsZero() == (a == [5]int64{}),
		} {
			if !check {
				t.Fatalf("%s is wrong for %v and %v", name, a, b)
			}
		}
		if parsed, err := types.Parse(types.Format(packedA)); err != nil || parsed != packedA {
			t.Fatalf("%v came back from %q as %v, %v", a, types.Format(packedA), parsed, err)
		}
	}
}
