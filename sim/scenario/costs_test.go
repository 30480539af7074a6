package scenario

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yarnsim/scheduler"
	"yarnsim/sim"
)

func readCostText(t *testing.T, text string) (sim.Costs, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "costs.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadCosts(path)
}

func TestCostFileWrittenByHand(t *testing.T) {
	got, err := readCostText(t, "\ufeffVersion: 1\r\noperations:\r\n  assign_container: {call: 1ms}\r\n  Node-Update: {call: 0, Visited: 2.5 ns, compared: 1.5µs}\r\n")
	want := sim.Costs{scheduler.AssignContainer: {Call: 1e6}, scheduler.NodeUpdate: {Visited: 2.5, Compared: 1500}}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestCostFileWithoutOperationsIsFreeAndNotTheDefault(t *testing.T) {
	if got, err := readCostText(t, "version: 1\noperations:\n"); err != nil || got == nil || len(got) != 0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCostFileReadsBack(t *testing.T) {
	want := sim.Costs{}
	for _, op := range scheduler.Ops() {
		want[op] = sim.Cost{Call: 2.5e6 * float64(op), Compared: 0.0125, Searched: 1500}
	}
	if got, err := readCostText(t, string(FormatCosts(want, "a comment"))); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadCostFiles(t *testing.T) {
	const start = "version: 1\noperations:\n  "
	for text, want := range map[string]string{
		"":                                     "costs.yaml: the file is empty",
		"version: [":                           "malformed YAML",
		"operations: {}":                       `:1: a cost file needs "version: 1"`,
		"version: 2":                           ":1: this is a cost file of version 2",
		"version: 1\ntrace: jobs.json":         `:2: a cost file has no key "trace"`,
		start + "assign: {call: 1ms}":          `:3: there is no operation "assign"`,
		start + "allocate: 1ms":                ":3: allocate, such as {call: 1ms}, must be",
		start + "allocate: {each: 1ms}":        `:3: allocate has no cost "each"`,
		start + "allocate: {call: 1}":          `:3: call of allocate is "1"`,
		start + "allocate: {call: -1ms}":       `:3: call of allocate is "-1ms"`,
		start + "allocate: {call: 2h}":         `:3: call of allocate is "2h"`,
		start + "allocate: {}\n  Allocate: {}": ":4: allocate is given twice",
		start + "allocate: {}\n---\na: 1":      "one YAML document",
	} {
		if _, err := readCostText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
