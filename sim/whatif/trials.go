package whatif

import (
	"context"
	"errors"

	"yarnsim/sim"
	"yarnsim/sim/result"
	"yarnsim/sim/scenario"
)

// Watch runs a scenario once, and keeps the waits of some jobs in detail.
func (r *Runner) Watch(ctx context.Context, spec scenario.Spec, jobs ...string) (out *result.Result, err error) {
	err = r.each(ctx, 1, func(int) error {
		ready, err := r.build(spec)
		if err == nil {
			ready.Config.Watch = jobs
			out, err = r.runBuilt(ctx, ready)
		}
		return err
	})
	return out, err
}

// Try runs variants that nobody asked for by name, so their warnings are not passed on, and one that is refused
// stops no other. Judge gets each one's result or error, perhaps on several goroutines at once.
func (r *Runner) Try(ctx context.Context, variants []scenario.Spec, watch []string, judge func(index int, out *result.Result, err error)) error {
	return r.each(ctx, len(variants), func(index int) error {
		var out *result.Result
		ready, err := r.Library.Build(variants[index])
		if err == nil {
			ready.Config.Watch = watch
			out, err = ready.Run(ctx, nil)
		}
		if errors.Is(err, sim.ErrBug) {
			return err
		}
		judge(index, out, err)
		return nil
	})
}
