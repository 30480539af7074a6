//go:build !linux

package heap

func useHugePages() {}

// MayGrowTo knows of no limit on these systems.
func MayGrowTo(int) bool { return true }
