package engine

import (
	"math"
	"slices"
	"time"

	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/sim/internal/metrics"
	"yarnsim/sim/result"
)

// maxIntervals bounds the timeline. A run's length is not known ahead, so intervals start at one second, and are
// merged in pairs whenever there are this many.
const maxIntervals = 512

// timeline samples the gauges and the operations over the measured window.
type timeline struct {
	rm             *resourceManager
	windowOpen     bool
	intervals      []result.Interval
	intervalLength time.Duration
	sampledAt      time.Duration
	// busyBefore and areaBefore are the running totals as of the last sample. The latter is by queue.
	busyBefore int64
	areaBefore []float64
	// spareRows holds the Queues of intervals that were merged into others. With thousands of queues they are most of the memory.
	spareRows [][][]float64
}

// windowStart is the end of the warm-up.
type windowStart struct{}

func (windowStart) happen(rm *resourceManager) { rm.timeline.openWindow() }

// intervalEnd is the time for a sample.
type intervalEnd struct{}

func (intervalEnd) happen(rm *resourceManager) { rm.timeline.sample() }

func (t *timeline) openWindow() {
	rm := t.rm
	rm.apps.countSkippedHeartbeats()
	rm.registry.Restart()
	rm.queues.registry.Restart()
	rm.dispatcher.restartFigures()
	rm.nodes.restartPeaks()
	t.sampledAt = rm.now()
	t.windowOpen = true
	t.intervalLength = time.Second
	for t.intervalLength*maxIntervals <= min(rm.config.LastSubmission, rm.config.until())-rm.now() {
		t.intervalLength *= 2
	}
	rm.agenda.schedule(rm.now()+t.intervalLength, sampleDue, 0, intervalEnd{})
}

func (t *timeline) sample() {
	rm := t.rm
	t.closeInterval()
	if len(t.intervals) == maxIntervals {
		for i := range maxIntervals / 2 {
			t.spareRows = append(t.spareRows, t.intervals[2*i].Queues)
			t.intervals[i] = mergeIntervals(t.intervals[2*i], t.intervals[2*i+1])
		}
		t.intervals = t.intervals[:maxIntervals/2]
		t.intervalLength = 2 * t.intervalLength
	}
	rm.agenda.schedule(rm.now()+t.intervalLength, sampleDue, 0, intervalEnd{})
}

func (t *timeline) closeInterval() {
	rm := t.rm
	rm.apps.countSkippedHeartbeats()
	interval := result.Interval{
		StartMs: t.sampledAt.Milliseconds(), EndMs: rm.now().Milliseconds(), Nodes: rm.nodes.Registered, Cluster: amountOf(rm.nodes.Total),
		Ops: make([]result.OpInterval, len(rm.meter.rates)), BusyNs: rm.meter.busy.Value() - t.busyBefore,
		SchedulerQueue: rm.dispatcher.longestQueue.interval, DispatcherQueue: rm.dispatcher.mostAtOnce.interval,
	}
	rm.dispatcher.longestQueue.interval = rm.dispatcher.length.Value()
	rm.dispatcher.mostAtOnce.interval = 0
	rm.nodes.countPhases(&interval)
	interval.Queues = t.sampleQueues()
	ops := scheduler.Ops()
	for _, sample := range rm.registry.Snapshot(metrics.Changed) {
		if sample.Interval.Count == 0 {
			continue
		}
		calls := result.OpInterval{Count: sample.Interval.Count, TotalNs: sample.Interval.Sum, MaxNs: sample.Interval.Max}
		if i := slices.IndexFunc(ops, func(op scheduler.Op) bool { return op.String() == sample.Name }); i >= 0 {
			interval.Ops[i] = calls
		} else if sample.Name == callDelay {
			interval.Delays = calls
		}
	}
	t.intervals = append(t.intervals, interval)
	t.sampledAt = rm.now()
	t.busyBefore = rm.meter.busy.Value()
}

func (t *timeline) sampleQueues() [][]float64 {
	queues := t.rm.queues
	queues.sample()
	seconds := (t.rm.now() - t.sampledAt).Seconds()
	t.areaBefore = append(t.areaBefore, make([]float64, len(queues.all)-len(t.areaBefore))...)
	rows := t.newRows(len(queues.all))
	for i, q := range queues.all {
		if ahead := i + 8; ahead < len(rows) {
			prefetch.Between(&queues.all[ahead].lastReading, &queues.all[ahead].allocatedMB)
			prefetch.Value(queues.all[ahead-4].allocatedMB)
		}
		area := q.allocatedMB.Area()
		q.amounts[result.MeanAllocatedMB] = int64(math.Round(ratio(area-t.areaBefore[i], seconds)))
		t.areaBefore[i] = area
		queues.copyValues(rows[i], q)
	}
	return rows
}

// newRows returns room for the gauges of so many queues, which is never fewer than before.
func (t *timeline) newRows(count int) (rows [][]float64) {
	if last := len(t.spareRows) - 1; last >= 0 {
		rows = t.spareRows[last]
		t.spareRows = t.spareRows[:last]
	}
	gauges := len(result.Gauges())
	missing := count - len(rows)
	return slices.AppendSeq(slices.Grow(rows, missing), slices.Chunk(make([]float64, missing*gauges), gauges))
}

// mergeIntervals takes two of equal length.
func mergeIntervals(first, second result.Interval) result.Interval {
	second.StartMs = first.StartMs
	second.BusyNs += first.BusyNs
	for i, values := range second.Queues {
		if i < len(first.Queues) {
			values[result.MeanAllocatedMB] += first.Queues[i][result.MeanAllocatedMB]
		}
		values[result.MeanAllocatedMB] = math.RoundToEven(values[result.MeanAllocatedMB] / 2)
	}
	addCalls(&second, &first)
	return second
}

// addCalls adds one interval's operations and delays to another's, and keeps the longer queues.
func addCalls(sum, part *result.Interval) {
	add := func(to *result.OpInterval, more result.OpInterval) {
		to.Count += more.Count
		to.TotalNs += more.TotalNs
		to.MaxNs = max(to.MaxNs, more.MaxNs)
	}
	for i, op := range part.Ops {
		add(&sum.Ops[i], op)
	}
	add(&sum.Delays, part.Delays)
	sum.SchedulerQueue = max(sum.SchedulerQueue, part.SchedulerQueue)
	sum.DispatcherQueue = max(sum.DispatcherQueue, part.DispatcherQueue)
}
