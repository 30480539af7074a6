// Package parallel spreads numbered pieces of work over the cores. Its answer does not depend on how many there are.
package parallel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to count-1 on every core. After an error it starts no more, and returns that of the lowest index.
// A panic becomes an error that wraps bug, since the caller cannot recover from one on another goroutine.
func Each(ctx context.Context, count int, bug error, work func(index int) error) error {
	errs := make([]error, count)
	var next atomic.Int64
	var failed atomic.Bool
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				index := int(next.Add(1)) - 1
				if index >= count {
					return
				}
				errs[index] = guarded(work, index, bug)
				if errs[index] != nil {
					failed.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(append(errs, ctx.Err())...)
}

func guarded(work func(int) error, index int, bug error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = errors.Join(bug, fmt.Errorf("%v\n%s", fault, debug.Stack()))
		}
	}()
	return work(index)
}
