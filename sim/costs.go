package sim

import (
	"time"

	"yarnsim/scheduler"
)

// Cost is the nanoseconds that one operation takes: for the call, and for each unit of its work.
type Cost struct {
	Call, Compared, Visited, Searched float64
}

// Costs prices each operation. One that is missing costs nothing.
type Costs map[scheduler.Op]Cost

// DefaultCosts returns coefficients taken from real Hadoop; docs/latency.md says how.
func DefaultCosts() Costs {
	return Costs{
		scheduler.NodeUpdate:              {Call: 10_000, Compared: 100, Visited: 2_250},
		scheduler.AssignContainer:         {Call: 20_000, Compared: 100, Visited: 2_250},
		scheduler.ContinuousSchedulingRun: {Call: 10_000, Compared: 100, Visited: 2_250},
		scheduler.CompletedContainer:      {Call: 10_000},
		scheduler.Allocate:                {Call: 20_000, Visited: 15_000},
		scheduler.UpdateCall:              {Call: 100_000, Compared: 100, Visited: 1_000, Searched: 3_300},
		scheduler.PreemptCall:             {Call: 1_000, Visited: 20_000, Searched: 1_500},
	}
}

// Of returns the modelled duration of some work. Each product is converted, so that no processor fuses it with the sum.
func (c Cost) Of(work scheduler.Work) time.Duration {
	return time.Duration(c.Call + float64(c.Compared*float64(work.Compared)) +
		float64(c.Visited*float64(work.Visited)) + float64(c.Searched*float64(work.Searched)))
}
