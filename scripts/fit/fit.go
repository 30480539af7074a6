package main

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"yarnsim/scheduler"
	"yarnsim/sim"
)

// fittedVerbs are the calls that consist of operations.
var fittedVerbs = []string{"heartbeat", "update", "preempt", "continuous", "allocate"}

// continuousWeight keeps continuous rounds, whose work is the roughest, from bending the prices of heartbeats.
const continuousWeight = 0.25

// The prices of an operation, in the order of sim.Cost.
const (
	perCall = iota
	perCompared
	perVisited
	perSearched
	pricesPerOp
)

// column returns the unknown that a price is. Whatever offers a node runs the same code, and so pays the same for it.
func column(op scheduler.Op, price int) int {
	offers := op == scheduler.AssignContainer || op == scheduler.ContinuousSchedulingRun
	if offers && price != perCall {
		op = scheduler.NodeUpdate
	}
	return int(op)*pricesPerOp + price
}

func (t tally) row() []float64 {
	row := make([]float64, len(scheduler.Ops())*pricesPerOp)
	for op, calls := range t.calls {
		work := t.work[op]
		for price, amount := range []int64{calls, work.Compared, work.Visited, work.Searched} {
			row[column(op, price)] += float64(amount)
		}
	}
	return row
}

func (t tally) modelledNs(costs sim.Costs) (total float64) {
	for op, calls := range t.calls {
		total += float64(costs[op].Of(t.work[op])) + float64(calls-1)*costs[op].Call
	}
	return total
}

func (s shape) total(verb string, of func(*sample) float64) (sum float64) {
	for _, each := range s.samples {
		if verbOf(each.kind) == verb {
			sum += of(each)
		}
	}
	return sum
}

func measuredNs(s *sample) float64 { return s.cpuNs }

// fitCosts minimises relative errors. Each verb of each shape has the same say, which its samples share by their time.
func fitCosts(shapes []shape) (sim.Costs, error) {
	var rows, times []float64
	seen := map[scheduler.Op]int64{}
	for _, s := range shapes {
		for _, each := range s.samples {
			if verb := verbOf(each.kind); slices.Contains(fittedVerbs, verb) && each.cpuNs > 0 {
				weight := 1 / math.Sqrt(each.cpuNs*s.total(verb, measuredNs))
				if verb == "continuous" {
					weight *= continuousWeight
				}
				for _, amount := range each.done.row() {
					rows = append(rows, weight*amount)
				}
				times = append(times, weight*each.cpuNs)
				maps.Copy(seen, each.done.calls)
			}
		}
	}
	x, err := nonNegativeLeastSquares(mat.NewDense(len(times), len(rows)/len(times), rows), mat.NewVecDense(len(times), times))
	if err != nil {
		return nil, err
	}
	costs := sim.Costs{}
	for op := range seen {
		price := func(which int) float64 { return threeFigures(x[column(op, which)]) }
		costs[op] = sim.Cost{Call: price(perCall), Compared: price(perCompared), Visited: price(perVisited), Searched: price(perSearched)}
	}
	return costs, nil
}
