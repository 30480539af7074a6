// Package sharedtest finds other people's sample files, which lie beside the repository and not in it.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns a path below the folder "shared" beside the repository, and skips the test if that is absent.
func Path(tb testing.TB, parts ...string) string {
	tb.Helper()
	_, self, _, _ := runtime.Caller(0)
	shared := filepath.Join(filepath.Dir(self), "..", "..", "..", "shared")
	if _, err := os.Stat(shared); err != nil {
		tb.Skip("the public samples in ../shared are absent")
	}
	return filepath.Join(append([]string{shared}, parts...)...)
}
