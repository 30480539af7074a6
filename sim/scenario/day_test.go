package scenario_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"yarnsim/sim/scenario"
)

var dayNodes = flag.String("nodes", "1000", "the number of nodes in BenchmarkDay")

// BenchmarkDay runs the day of scripts/make-day, from reading its trace on.
func BenchmarkDay(b *testing.B) {
	folder := b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "../../scripts/make-day", folder, *dayNodes, "24").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	spec := scenario.Spec{}.With("conf", folder).With("trace", filepath.Join(folder, "jobs.json")).With("nodes", *dayNodes+"x65536/16")
	for b.Loop() {
		b.ReportMetric(float64(run(b, spec).Queues[0].Containers), "containers")
	}
}
