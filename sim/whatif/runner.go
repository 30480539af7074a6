// Package whatif answers questions that take many runs: compare, sweep, size and gate. It is the only place that
// runs simulations in parallel, and no answer depends on how many run at once. It knows nothing of schedulers' insides.
package whatif

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"yarnsim/internal/parallel"
	"yarnsim/sim"
	"yarnsim/sim/result"
	"yarnsim/sim/scenario"
)

// maxRuns bounds one question.
const maxRuns = 100_000

// Runner runs scenarios on every core.
type Runner struct {
	Library *scenario.Library
	// Seeds is how many seeds, from the scenario's own up, each variant runs with; 1 if zero.
	Seeds int
	// Workers, if set, is a shell command that does what `yarnsim worker` does. Sweep, Size and Summarize hand it their runs.
	Workers string
	// Progress and Warn may be nil. They are called one at a time, and Warn once for each message.
	Progress func(done, total int)
	Warn     func(message string)

	mutex       sync.Mutex
	warned      map[string]bool
	done, total int
}

func (r *Runner) seeds() int { return cmp.Or(r.Seeds, 1) }

func withSeed(spec scenario.Spec, seed uint64) scenario.Spec {
	return spec.With("seed", strconv.FormatUint(seed, 10))
}

// seedsOf returns a scenario with its own seed, and with those that follow.
func seedsOf(spec scenario.Spec, count int) (specs []scenario.Spec, err error) {
	first, err := spec.Seed()
	for seed := range uint64(count) {
		specs = append(specs, withSeed(spec, first+seed))
	}
	return specs, err
}

func (r *Runner) warn(messages []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, message := range messages {
		if r.Warn != nil && !r.warned[message] {
			if r.warned == nil {
				r.warned = map[string]bool{}
			}
			r.warned[message] = true
			r.Warn(message)
		}
	}
}

func (r *Runner) count(done, planned int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done += done
	r.total += planned
	if r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

func (r *Runner) build(spec scenario.Spec) (*scenario.Scenario, error) {
	ready, err := r.Library.Build(spec)
	if err == nil {
		r.warn(ready.Warnings)
		for _, assumption := range ready.Assumptions {
			r.warn([]string{"assumed: " + assumption})
		}
	}
	return ready, err
}

func (r *Runner) runBuilt(ctx context.Context, ready *scenario.Scenario) (*result.Result, error) {
	out, err := ready.Run(ctx, nil)
	if err == nil {
		r.warn(out.Warnings[len(ready.Warnings):])
	}
	return out, err
}

func (r *Runner) run(ctx context.Context, spec scenario.Spec) (*result.Result, error) {
	ready, err := r.build(spec)
	if err != nil {
		return nil, err
	}
	return r.runBuilt(ctx, ready)
}

// each is parallel.Each with reports of progress.
func (r *Runner) each(ctx context.Context, count int, work func(index int) error) error {
	r.count(0, count)
	return parallel.Each(ctx, count, sim.ErrBug, func(index int) error {
		defer r.count(1, 0)
		return work(index)
	})
}
