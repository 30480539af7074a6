package heap_test

import (
	"math"
	"testing"

	"yarnsim/internal/heap"
)

func TestTheHeapMayNotGrowBeyondItsAddresses(t *testing.T) {
	if !heap.MayGrowTo(256 << 20) {
		t.Error("a small heap is refused")
	}
	if heap.MayGrowTo(math.MaxInt / 2) {
		t.Error("more addresses than any processor has are granted")
	}
}
