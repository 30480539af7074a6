package heap

import (
	"runtime"
	"runtime/metrics"
	"syscall"
)

// useHugePages marks the addresses that the heap will grow into, by taking them once and giving them back untouched.
// Go's runtime does not ask for huge pages, and a large cluster's run spends a tenth of its time on the small ones.
func useHugePages() {
	_ = syscall.Madvise(make([]byte, 512<<20), syscall.MADV_HUGEPAGE) // A kernel without them is merely slower.
	runtime.GC()
}

// MayGrowTo is false if a limit on the process's addresses, as of ulimit -v, would stop the heap short of a size.
// Go's runtime cannot recover from that.
func MayGrowTo(bytes int) bool {
	taken := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(taken)
	missing := bytes + len(ballast) - int(taken[0].Value.Uint64())
	if missing <= 0 {
		return true
	}
	trial, err := syscall.Mmap(-1, 0, missing, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return err == nil && syscall.Munmap(trial) == nil
}
