package sim

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"yarnsim/scheduler"
	"yarnsim/sim/result"
	"yarnsim/workloads"
)

func (r *run) conclude() *result.Result {
	if !r.windowOpen {
		r.warn("the run ended at %v, within its warm-up, so nothing was measured", r.now().Round(1e6))
		r.openWindow()
	}
	if r.closeInterval(); len(r.intervals) > 1 {
		r.intervals = slices.DeleteFunc(r.intervals, func(i result.Interval) bool { return i.StartMs == i.EndMs && i.BusyNs == 0 })
	}
	r.closeUnfinished()
	if !r.exhausted {
		r.warn("the run ended at %v, so the jobs submitted from then on were left out", r.now())
	}
	if r.foreignHosts > 0 {
		r.warn("%d wishes of tasks for a host were dropped, since the cluster has no such host", r.foreignHosts)
	}
	out := &result.Result{Apps: make([]result.App, len(r.rows)), Timeline: result.Timeline{Intervals: r.intervals}}
	for i, row := range r.rows {
		out.Apps[i] = *row
	}
	for _, a := range r.accounts {
		out.Timeline.Queues = append(out.Timeline.Queues, a.path)
	}
	out.Summary, out.Final = r.summarize(out), r.final()
	return out
}

// closeUnfinished gives a state to the jobs that the run leaves behind.
func (r *run) closeUnfinished() {
	const cutOff = "still in the cluster when the run ended"
	for _, id := range slices.Sorted(maps.Keys(r.apps)) {
		a := r.apps[id]
		r.tally(a)
		if r.stalled && (!a.onlyServes() || a.hasEndingTask()) {
			a.row.State = result.Stuck
			a.row.WaitReason, a.row.Detail = r.whyStuck(a)
		} else {
			a.row.State, a.row.CutOff, a.row.Detail = result.Killed, true, cutOff
		}
	}
	for _, row := range r.rows {
		switch {
		case row.State != "":
		case r.stalled:
			row.State = result.Stuck
		default:
			row.State, row.CutOff, row.Detail = result.Killed, true, cutOff
		}
	}
}

func (a *app) hasEndingTask() bool {
	for c := range a.liveContainers {
		if c.batch != nil && c.running && c.batch.duration() != workloads.Forever {
			return true
		}
	}
	return false
}

// onlyServes reports whether an app has all that it asked for.
func (a *app) onlyServes() bool {
	return a.beating && !slices.ContainsFunc(a.stages, func(s *stage) bool { return s.waiting > 0 })
}

func (r *run) whyStuck(a *app) (reason, detail string) {
	if a.lostAt > r.changedAt && a.lostAt+r.longestAhead+2*r.patience() > r.now() && r.activeUntil+r.patience() > r.now() {
		return "", "it loses its containers again and again, to preemption or with their nodes"
	}
	if explainer, able := r.scheduler.(scheduler.Explainer); able {
		if wait, waits := explainer.Explain(a.id); waits {
			return wait.Reason.String(), wait.Detail
		}
	}
	return "", "it can never get the containers that it needs"
}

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

func (r *run) summarize(out *result.Result) result.Summary {
	root, start := r.accounts[0], min(r.Warmup, r.now())
	summary := result.Summary{
		Version: result.Version, Scheduler: r.traits.Name, Timing: "model", Seed: r.Seed,
		Nodes: r.initialNodes, Cluster: amountOf(r.initialSize),
		MinimumAllocation: amountOf(r.traits.MinimumAllocation), MaximumAllocation: amountOf(r.traits.MaximumAllocation),
		StartMs: start.Milliseconds(), EndMs: r.now().Milliseconds(),
		Utilization:      fraction(root.amounts[result.AllocatedMB].Area(), r.clusterMB.Area()),
		VCoreUtilization: fraction(root.amounts[result.AllocatedVCores].Area(), r.clusterVCores.Area()),
		TaskUtilization:  fraction(r.taskMB.Area(), r.clusterMB.Area()),
		SchedulerBusy:    fraction(float64(r.meter.busy.Value()), float64(r.now()-start)),
		Warnings:         r.warnings,
	}
	if r.Stopwatch != nil {
		summary.Timing = "host"
	}
	for _, op := range scheduler.Ops() {
		summary.Ops = append(summary.Ops, result.Op{Name: op.String(), Duration: distributionOfRate(r.meter.rates[op], 1000)})
	}
	tallies := r.tallyApps(out.Apps)
	summary.MakespanMs = max(tallies[root].lastEndMs-tallies[root].firstSubmitMs, 0)
	for i, a := range r.accounts {
		queue, seconds := tallies[a].queue(), (r.now() - start).Seconds()
		queue.Path, queue.Leaf, queue.Fairness = a.path, a.leaf, fairness(out.Timeline.Intervals, i)
		queue.UsedCapacity = fraction(a.usedCapacity.Area(), seconds)
		queue.AbsoluteUsedCapacity = fraction(a.absoluteUsedCapacity.Area(), seconds)
		queue.ContainerWait = distributionOfRate(a.containerWaitMs, 1)
		summary.Queues = append(summary.Queues, queue)
	}
	// Comparing part by part keeps each parent just above its children, whatever characters names have.
	slices.SortFunc(summary.Queues, func(a, b result.Queue) int {
		return slices.CompareFunc(strings.Split(a.Path, "."), strings.Split(b.Path, "."), cmp.Compare)
	})
	return summary
}

// fairness is read from the timeline's samples. It is 1 for a queue that was never due anything.
func fairness(intervals []result.Interval, queue int) float64 {
	var held, due float64
	for _, interval := range intervals {
		if queue < len(interval.Queues) {
			gauges := interval.Queues[queue]
			owed := min(gauges[result.FairShareMB], gauges[result.AllocatedMB]+gauges[result.PendingMB])
			held, due = held+min(gauges[result.AllocatedMB], owed), due+owed
		}
	}
	if due == 0 {
		return 1
	}
	return fraction(held, due)
}
