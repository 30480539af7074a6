// Command yarnsim is a deterministic simulator of Hadoop YARN's schedulers.
package main

import (
	"embed"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"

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
	ctx := cli.UntilInterrupted()
	examples, _ := fs.Sub(embedded, "examples") // Only a malformed name can fail.
	code := cli.Main(ctx, os.Args, cli.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Examples: examples})
	runtime.KeepAlive(heapFloor)
	os.Exit(code)
}
