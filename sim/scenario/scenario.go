package scenario

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"yarnsim/scheduler/script"
	"yarnsim/sim"
	"yarnsim/sim/result"
	"yarnsim/workloads/trace"
)

// Scenario is a run that is ready to start. Config may be changed first, as to give a clock or jobs of one's own.
type Scenario struct {
	Config sim.Config
	// Jobs is about how many jobs the run has, for showing progress.
	Jobs int
	// Assumptions says what was chosen because no input gave it, and Warnings what in the input deserves a look.
	Assumptions, Warnings []string

	kind    kind
	view    *trace.View
	shape   trace.Shape
	digest  string
	folders []string
}

// Profile returns what the scenario's trace holds, as shaped.
func (s *Scenario) Profile() (*trace.Profile, error) { return s.view.Profile() }

// Run runs the scenario. If calls is not nil, it gets a transcript that real Hadoop can confirm.
func (s *Scenario) Run(ctx context.Context, calls io.Writer) (*result.Result, error) {
	config := s.Config
	var recorder *script.Recorder
	if calls != nil {
		recorder = script.NewRecorder(calls, s.kind.export)
		config.Scheduler = recorder.Wrap(config.Scheduler)
	}
	out, err := sim.Run(ctx, config)
	if recorder != nil {
		err = errors.Join(err, recorder.Flush())
	}
	if err != nil {
		return nil, err
	}
	out.Trace, out.Assumptions = s.digest, s.Assumptions
	out.Warnings = s.withoutFolders(slices.Concat(s.Warnings, out.Warnings))
	return out, nil
}

// withoutFolders leaves only the names of files, so that a result is the same wherever its inputs lie.
func (s *Scenario) withoutFolders(messages []string) []string {
	folders := slices.SortedFunc(slices.Values(s.folders), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for i, message := range messages {
		if index := slices.IndexFunc(folders, func(folder string) bool { return strings.HasPrefix(message, folder) }); index >= 0 {
			messages[i] = message[len(folders[index]):]
		}
	}
	return messages
}
