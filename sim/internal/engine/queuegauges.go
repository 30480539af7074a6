package engine

import (
	"time"

	"yarnsim/scheduler"
	"yarnsim/sim/internal/metrics"
	"yarnsim/sim/result"
)

// queueTree is the gauges of every queue that there has been.
type queueTree struct {
	// all is in order of first appearance.
	all    []*queueGauges
	byPath map[string]*queueGauges
}

func (t *queueTree) root() *queueGauges { return t.all[0] }

func (t *queueTree) add(q *queueGauges) {
	if t.byPath == nil {
		t.byPath = map[string]*queueGauges{}
	}
	t.all = append(t.all, q)
	t.byPath[q.path] = q
}

// queueGauges is one queue's metrics. Usage and apps are kept current; the other gauges are read at each sample.
type queueGauges struct {
	// readAfter is the call after which its usage was last read.
	readAfter uint64
	// lastReading is the last reading of all queues that found it in the tree.
	lastReading int
	id          scheduler.QueueID
	path        string
	parent      *queueGauges
	leaf        bool

	// ownRoom is what is available to it, unless its parent has less.
	ownRoom result.Amount
	// amounts is by result.Gauge. Those of which a mean over time is reported have a gauge too.
	amounts                            [result.UsedCapacity]int64
	allocatedMB, allocatedVCores       *metrics.Gauge[int64]
	usedCapacity, absoluteUsedCapacity *metrics.Gauge[float64]
	containerWaitMs                    *metrics.Rate
	// labelled is by queueMetrics.labels.
	labelled    []labelGauges
	entitlement scheduler.Entitlement
}

// removedQueue is the gauges of a queue that is no longer in the tree.
var removedQueue scheduler.QueueState

// capacityGauges are the fractions among the gauges. All others are amounts, which add up.
var capacityGauges = []result.Gauge{result.UsedCapacity, result.AbsoluteUsedCapacity}

func (q *queueGauges) setAmounts(mb, vcores result.Gauge, amount scheduler.Resource) {
	q.amounts[mb] = amount.MB
	q.amounts[vcores] = amount.VCores
}

func (q *queueGauges) setSampled(state *scheduler.QueueState) {
	q.ownRoom = amountOf(state.Available)
	q.setAmounts(result.PendingMB, result.PendingVCores, state.Pending)
	q.setAmounts(result.ReservedMB, result.ReservedVCores, state.Reserved)
	q.setAmounts(result.FairShareMB, result.FairShareVCores, state.FairShare)
	q.setAmounts(result.SteadyFairShareMB, result.SteadyFairShareVCores, state.SteadyFairShare)
	q.setAmounts(result.MaxMB, result.MaxVCores, state.Maximum)
}

// count changes a gauge of the queue and its parents.
func (q *queueGauges) count(gauge result.Gauge, change int64) {
	for ; q != nil; q = q.parent {
		q.amounts[gauge] += change
	}
}

func (q *queueGauges) recordContainerWait(wait time.Duration, containers int64) {
	for ; q != nil; q = q.parent {
		q.containerWaitMs.Add(wait.Milliseconds(), containers)
	}
}
