// Package ahead lets a second core make the next items while the first deals with these. Their order stays the same.
package ahead

import (
	"iter"
	"sync"
)

// batchBytes is enough to be worth waking a core for.
const batchBytes = 64 << 10

// Producer gives each item to emit, with its size in bytes. It must stop once emit returns false.
type Producer[T any] func(emit func(item T, bytes int) bool) error

// Of yields the items of a Producer, and then its error, if any. That runs on a goroutine of its own, one batch ahead,
// and has returned by the time the loop ends.
func Of[T any](produce Producer[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		batches := make(chan []T)
		stopped := make(chan struct{})
		var err error
		var producing sync.WaitGroup
		defer producing.Wait()
		defer close(stopped)
		producing.Go(func() {
			defer close(batches)
			err = produce.sendBatches(batches, stopped)
		})
		for batch := range batches {
			for _, item := range batch {
				if !yield(item, nil) {
					return
				}
			}
		}
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

func (produce Producer[T]) sendBatches(batches chan<- []T, stopped <-chan struct{}) error {
	var batch []T
	filled := 0
	send := func() bool {
		select {
		case batches <- batch:
			batch = nil
			filled = 0
			return true
		case <-stopped:
			return false
		}
	}
	defer send()
	return produce(func(item T, bytes int) bool {
		batch = append(batch, item)
		filled += bytes
		return filled < batchBytes || send()
	})
}
