// Package metrics is an in-memory registry of counters, gauges and rates. Each run has its own, used from one
// goroutine. It knows nothing of YARN.
package metrics

import (
	"fmt"

	"yarnsim/clock"
)

// Registry holds metrics by name.
type Registry struct {
	clock   clock.Clock
	names   map[string]bool
	entries []entry
	samples []Sample
}

type entry struct {
	name   string
	metric metric
}

type metric interface {
	// sample fills in the metric's values, and reports whether it changed since it was last sampled.
	sample(into *Sample) bool
	restart()
}

// NewRegistry returns an empty registry. Gauges weigh their means by its clock.
func NewRegistry(now clock.Clock) *Registry {
	return &Registry{clock: now, names: map[string]bool{}}
}

func register[M metric](r *Registry, name string, m M) (M, error) {
	if r.names[name] {
		var none M
		return none, fmt.Errorf("a metric named %q exists already", name)
	}
	r.names[name] = true
	r.entries = append(r.entries, entry{name, m})
	return m, nil
}

// Counter adds a counter. A name that is taken, by any kind of metric, is an error.
func (r *Registry) Counter(name string) (*Counter, error) {
	return register(r, name, &Counter{changed: true})
}

// IntGauge adds an integer gauge.
func (r *Registry) IntGauge(name string) (*Gauge[int64], error) {
	return register(r, name, &Gauge[int64]{clock: r.clock, since: r.clock.Now(), changed: true})
}

// FloatGauge adds a float gauge.
func (r *Registry) FloatGauge(name string) (*Gauge[float64], error) {
	return register(r, name, &Gauge[float64]{clock: r.clock, since: r.clock.Now(), changed: true})
}

// Rate adds a rate.
func (r *Registry) Rate(name string) (*Rate, error) {
	return register(r, name, &Rate{isNew: true})
}

// Sample is one metric in a snapshot.
type Sample struct {
	Name string
	// Value is that of a counter or gauge, or the count of a rate.
	Value float64
	// Interval is a rate's values since the last snapshot, and Whole all of them.
	Interval, Whole Moments
}

// Scope says which metrics a snapshot takes.
type Scope bool

// The scopes. A new metric counts as changed.
const (
	All     Scope = true
	Changed Scope = false
)

// Snapshot returns metrics in the order in which they were added, and starts the next interval.
// They are valid until the next snapshot.
func (r *Registry) Snapshot(scope Scope) []Sample {
	samples := r.samples[:0]
	for _, e := range r.entries {
		sample := Sample{Name: e.name}
		if changed := e.metric.sample(&sample); changed || scope == All {
			samples = append(samples, sample)
		}
	}
	r.samples = samples
	return samples
}

// Restart forgets the past, as at the end of a warm-up. Gauges keep their values.
func (r *Registry) Restart() {
	for _, e := range r.entries {
		e.metric.restart()
	}
}
