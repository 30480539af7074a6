package engine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"yarnsim/scheduler"
	"yarnsim/sim/result"
)

func amountOf(resource scheduler.Resource) result.Amount {
	return result.Amount{MB: resource.MB, VCores: resource.VCores}
}

// ratio is 0 of nothing.
func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// fraction keeps six decimals, which is all that a reader or a gate needs.
func fraction(part, whole float64) float64 { return math.Round(ratio(part, whole)*1e6) / 1e6 }

func (rm *resourceManager) summarize(out *result.Result) {
	start := min(rm.config.Warmup, rm.now())
	window := rm.now() - start
	out.Summary = result.Summary{
		Version: result.Version, SubCluster: rm.Name, Down: rm.down, Scheduler: rm.traits.Name, Timing: "model", Seed: rm.config.Seed,
		Nodes: rm.nodes.initialCount, Cluster: amountOf(rm.nodes.initialTotal),
		MinimumAllocation: amountOf(rm.traits.MinimumAllocation), MaximumAllocation: amountOf(rm.traits.MaximumAllocation),
		StartMs: start.Milliseconds(), EndMs: rm.now().Milliseconds(),
		SchedulerBusy: fraction(float64(rm.meter.busy.Value()), float64(window)), Backpressure: rm.dispatcher.figures(window),
	}
	if rm.config.Stopwatch != nil {
		out.Timing = "host"
	}
	setUtilization(&out.Summary, rm)
	rm.nodes.summarizeBill(out)
	for _, op := range scheduler.Ops() {
		out.Ops = append(out.Ops, result.Op{Name: op.String(), Duration: distributionOfRate(rm.meter.rates[op], 1000)})
	}
	rm.queues.summarizeQueues(out, rm.sim, func(q *queueGauges) (used, absolute float64) {
		return fraction(q.usedCapacity.Area(), window.Seconds()), fraction(q.absoluteUsedCapacity.Area(), window.Seconds())
	})
	rm.queues.summarizeLabels(&out.Summary, window)
}

func setUtilization(s *result.Summary, subClusters ...*resourceManager) {
	var mb, vcores, allocatedMB, allocatedVCores, taskMB float64
	for _, rm := range subClusters {
		root := rm.queues.root()
		mb += rm.nodes.totalMB.Area()
		vcores += rm.nodes.totalVCores.Area()
		taskMB += rm.apps.taskMB.Area()
		allocatedMB += root.allocatedMB.Area()
		allocatedVCores += root.allocatedVCores.Area()
	}
	s.Utilization = fraction(allocatedMB, mb)
	s.VCoreUtilization = fraction(allocatedVCores, vcores)
	s.TaskUtilization = fraction(taskMB, mb)
}

// summarizeQueues reads a result's apps, timeline and end.
func (t *queueTree) summarizeQueues(out *result.Result, sim *Simulation, capacities func(*queueGauges) (used, absolute float64)) {
	tallies := t.tallyApps(out.Apps, sim.config.Warmup.Milliseconds(), runEnd{out.EndMs, sim.watchdog.stalled})
	root := t.root()
	out.MakespanMs = max(tallies[root].lastEndMs-tallies[root].firstSubmitMs, 0)
	fairnesses := fairness(out.Timeline.Intervals, len(t.all))
	for i, q := range t.all {
		queue := tallies[q].queue()
		queue.Fairness = fairnesses[i]
		if queue.Stuck > 0 {
			// A queue can hold all that it is due and still be of no use, since a limit that strands apps also caps its share.
			queue.Fairness = fraction(queue.Fairness*float64(queue.Apps-queue.Stuck), float64(queue.Apps))
		}
		queue.Path = q.path
		queue.Leaf = q.leaf
		queue.UsedCapacity, queue.AbsoluteUsedCapacity = capacities(q)
		queue.ContainerWait = distributionOfRate(q.containerWaitMs, 1)
		out.Queues = append(out.Queues, queue)
	}
	// Comparing part by part keeps each parent just above its children, whatever characters names have.
	slices.SortFunc(out.Queues, func(a, b result.Queue) int {
		return slices.CompareFunc(strings.Split(a.Path, "."), strings.Split(b.Path, "."), cmp.Compare)
	})
}

// fairness is read from the timeline's samples, for each queue. It is 1 for a queue that was never due anything.
func fairness(intervals []result.Interval, queues int) []float64 {
	held := make([]float64, queues)
	due := make([]float64, queues)
	for _, interval := range intervals {
		for queue, gauges := range interval.Queues {
			owed := min(gauges[result.FairShareMB], gauges[result.AllocatedMB]+gauges[result.PendingMB])
			held[queue] += min(gauges[result.AllocatedMB], owed)
			due[queue] += owed
		}
	}
	fairnesses := slices.Repeat([]float64{1}, queues)
	for queue := range fairnesses {
		if due[queue] != 0 {
			fairnesses[queue] = fraction(held[queue], due[queue])
		}
	}
	return fairnesses
}
