package reports

import (
	"math"
	"slices"

	"yarnsim/sim/result"
)

// fairRates gives the operation behind each rate of FSOpDurations. Hadoop 3 has the first three, and its update thread
// no longer preempts. Hadoop 2 had the next two. The last two are ours.
var fairRates = []struct{ name, op string }{
	{"ContinuousSchedulingRun", "continuous_scheduling_run"}, {"NodeUpdateCall", "node_update"}, {"UpdateThreadRun", "update_call"},
	{"UpdateCall", "update_call"}, {"PreemptCall", "preempt_call"},
	{"AssignContainerCall", "assign_container"}, {"CompletedContainerCall", "completed_container"},
}

func fairDurationsBean(ops []result.Op) bean {
	b := append(newBean("FSOpDurations", "fairscheduler-op-durations"), attribute{"tag.FSOpDurations", "FSOpDurations"})
	for _, rate := range fairRates {
		if i := slices.IndexFunc(ops, func(op result.Op) bool { return op.Name == rate.op }); i >= 0 {
			b = append(b, extendedRate(rate.name, ops[i].Duration)...)
		}
	}
	return b
}

// extendedRate is in milliseconds, and takes the measured window as Hadoop's last interval.
func extendedRate(name string, us result.Distribution) bean {
	ms := func(us float64) float64 { return math.Round(us*1e3) / 1e6 }
	least, most := ms(us.Min), ms(us.Max)
	if us.Count == 0 {
		// These are the values that SampleStat.MinMax starts from.
		least, most = math.MaxFloat32, math.SmallestNonzeroFloat32
	}
	return bean{
		{name + "NumOps", us.Count}, {name + "AvgTime", javaFloat(ms(us.Mean), 64)}, {name + "StdevTime", javaFloat(ms(us.Stdev), 64)},
		{name + "IMinTime", javaFloat(least, 64)}, {name + "IMaxTime", javaFloat(most, 64)},
		{name + "MinTime", javaFloat(least, 64)}, {name + "MaxTime", javaFloat(most, 64)}, {name + "INumOps", us.Count},
	}
}

func fairQueueAttributes(q *result.FinalQueue) bean {
	masters := leafOnly(q).Masters
	return bean{
		{"FairShareMB", q.Amounts[result.FairShareMB]}, {"FairShareVCores", q.Amounts[result.FairShareVCores]},
		{"SteadyFairShareMB", q.Amounts[result.SteadyFairShareMB]}, {"SteadyFairShareVCores", q.Amounts[result.SteadyFairShareVCores]},
		{"AmResourceUsageMB", masters.MB}, {"AmResourceUsageVCores", masters.VCores},
	}
}
