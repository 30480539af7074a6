package sim

import (
	"fmt"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/sim/metrics"
)

// meter is the scheduler's Probe. It reads a stopwatch around each operation. A modelled stopwatch moves only
// by the cost of the work that operations report.
type meter struct {
	stopwatch clock.Clock
	modelled  *clock.Fake
	// costs and rates are by operation.
	costs []Cost
	rates []*metrics.Rate
	busy  *metrics.Counter
	began []time.Duration
}

func newMeter(config *Config, registry *metrics.Registry) *meter {
	m := &meter{stopwatch: config.Stopwatch, busy: must(registry.Counter("scheduler_busy_ns"))}
	if m.stopwatch == nil {
		m.modelled = &clock.Fake{}
		m.stopwatch = m.modelled
	}
	for _, op := range scheduler.Ops() {
		m.costs, m.rates = append(m.costs, config.Costs[op]), append(m.rates, must(registry.Rate(op.String())))
	}
	return m
}

// must is for registering metrics, whose names the simulation itself keeps apart.
func must[M any](metric M, err error) M {
	if err != nil {
		panic(fmt.Errorf("%w: %w", ErrBug, err))
	}
	return metric
}

func (m *meter) Begin() { m.began = append(m.began, m.stopwatch.Now()) }

func (m *meter) Abandon() { m.began = m.began[:len(m.began)-1] }

func (m *meter) End(op scheduler.Op, work scheduler.Work) {
	if m.modelled != nil {
		m.modelled.Advance(m.costs[op].Of(work))
	}
	elapsed := int64(m.stopwatch.Now() - m.began[len(m.began)-1])
	m.Abandon()
	m.rates[op].Add(elapsed, 1)
	if len(m.began) == 0 {
		m.busy.Add(elapsed)
	}
}

// skipped accounts for calls that were not made, as if each had been. Inner is the time of what they contain.
// It returns the duration of one.
func (m *meter) skipped(op scheduler.Op, work scheduler.Work, inner time.Duration, times int64) time.Duration {
	own := m.costs[op].Of(work)
	m.rates[op].Add(int64(own+inner), times)
	m.busy.Add(int64(own) * times)
	return own + inner
}
