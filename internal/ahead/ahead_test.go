package ahead_test

import (
	"errors"
	"testing"

	"yarnsim/internal/ahead"
)

func TestItemsKeepTheirOrderAndComeBeforeTheError(t *testing.T) {
	const count = 1000
	failure := errors.New("broken")
	next := 0
	var last error
	for item, err := range ahead.Of(func(emit func(int, int) bool) error {
		for i := range count {
			emit(i, 300)
		}
		return failure
	}) {
		last = err
		if err == nil && item != next {
			t.Fatalf("got %d where %d belongs", item, next)
		}
		next++
	}
	if next != count+1 || !errors.Is(last, failure) {
		t.Errorf("the loop ran %d times and ended with %v", next, last)
	}
}

func TestAnEndlessProducerHasReturnedWhenTheLoopEnds(t *testing.T) {
	hasReturned := false
	for range ahead.Of(func(emit func(int, int) bool) error {
		for !hasReturned {
			hasReturned = !emit(0, 300)
		}
		return nil
	}) {
		break
	}
	if !hasReturned {
		t.Error("the producer still runs")
	}
}
