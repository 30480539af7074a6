// Command yarnsim is a deterministic simulator of Hadoop YARN's schedulers.
package main

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"yarnsim/internal/cli"
)

//go:embed examples
var embedded embed.FS

func main() {
	// A run makes much short-lived garbage beside a small heap. Collecting less often, and never below the size that
	// this untouched block gives the heap, buys time cheaply, and keeps parallel runs from stopping each other.
	heapFloor := make([]byte, 24<<20)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A run notices the signal at once and cleans up. Work that does not, such as waiting for input, has written nothing.
	context.AfterFunc(ctx, func() {
		restoreSignals()
		time.AfterFunc(3*time.Second, func() { os.Exit(130) })
	})
	examples, _ := fs.Sub(embedded, "examples") // Only a malformed name can fail.
	code := cli.Main(ctx, os.Args, cli.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Examples: examples})
	runtime.KeepAlive(heapFloor)
	os.Exit(code)
}
