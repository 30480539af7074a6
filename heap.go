package main

import (
	"os"
	"runtime/debug"
)

// prepareHeap returns a block to keep alive.
//
// A run makes much short-lived garbage beside a small heap. Collecting less often, and never below the size that
// this untouched block gives the heap, buys time cheaply, and keeps parallel runs from stopping each other.
func prepareHeap() []byte {
	floor := make([]byte, 40<<20)
	useHugePages()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(150)
	}
	return floor
}
