// Package prefetch asks the processor to load memory that will be read soon. It changes no result.
//
// A large cluster does not fit the cache, and a heartbeat follows one pointer after another. But the simulation knows
// which heartbeats come next, so their loads can be started together, and early.
package prefetch

import "unsafe"

// Value fetches what p points to. It may be nil.
func Value[T any](p *T) {
	if p != nil {
		lines(unsafe.Pointer(p), unsafe.Sizeof(*p))
	}
}

// Between fetches from one field of a struct to the end of a later one.
func Between[First, Last any](first *First, last *Last) {
	lines(unsafe.Pointer(first), uintptr(unsafe.Pointer(last))+unsafe.Sizeof(*last)-uintptr(unsafe.Pointer(first)))
}

// Slice fetches the first few elements of a slice.
func Slice[T any](items []T) {
	const mostBytes = 256
	lines(unsafe.Pointer(unsafe.SliceData(items)), min(uintptr(len(items))*unsafe.Sizeof(items[0]), mostBytes))
}
