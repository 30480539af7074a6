package result

// Unit is what a metric is measured in.
type Unit string

// The units.
const (
	Number       Unit = "count"
	Fraction     Unit = "fraction"
	Milliseconds Unit = "ms"
	Microseconds Unit = "us"
)

// QueueMetric is a metric that each queue has. Either Value or Distribution is set.
type QueueMetric struct {
	Name         string
	Unit         Unit
	Value        func(*Queue) float64
	Distribution func(*Queue) Distribution
}

// QueueMetrics declares the metrics of a queue, in the order of queues.csv.
func QueueMetrics() []QueueMetric {
	count := func(name string, of func(*Queue) int64) QueueMetric {
		return QueueMetric{Name: name, Unit: Number, Value: func(q *Queue) float64 { return float64(of(q)) }}
	}
	return []QueueMetric{
		count("apps", func(q *Queue) int64 { return q.Apps }),
		{Name: "used_capacity", Unit: Fraction, Value: func(q *Queue) float64 { return q.UsedCapacity }},
		{Name: "absolute_used_capacity", Unit: Fraction, Value: func(q *Queue) float64 { return q.AbsoluteUsedCapacity }},
		{Name: "fairness", Unit: Fraction, Value: func(q *Queue) float64 { return q.Fairness }},
		count("finished", func(q *Queue) int64 { return q.Finished }),
		count("rejected", func(q *Queue) int64 { return q.Rejected }),
		count("failed", func(q *Queue) int64 { return q.Failed }),
		count("killed", func(q *Queue) int64 { return q.Killed }),
		count("stuck", func(q *Queue) int64 { return q.Stuck }),
		count("cut_off", func(q *Queue) int64 { return q.CutOff }),
		count("containers", func(q *Queue) int64 { return q.Containers }),
		count("preempted", func(q *Queue) int64 { return q.Preempted }),
		count("mb_seconds", func(q *Queue) int64 { return q.MBSeconds }),
		count("preempted_mb_seconds", func(q *Queue) int64 { return q.PreemptedMBSeconds }),
		{Name: "app_wait", Unit: Milliseconds, Distribution: func(q *Queue) Distribution { return q.AppWait }},
		{Name: "app_runtime", Unit: Milliseconds, Distribution: func(q *Queue) Distribution { return q.AppRuntime }},
		{Name: "container_wait", Unit: Milliseconds, Distribution: func(q *Queue) Distribution { return q.ContainerWait }},
	}
}

// Stats names the statistics of a Distribution, but for its count.
func Stats() []string { return []string{"mean", "stdev", "min", "p50", "p95", "p99", "max"} }

// Stat returns a statistic by name, and false for a name that is none.
func (d Distribution) Stat(name string) (float64, bool) {
	value, known := map[string]float64{
		"count": float64(d.Count), "mean": d.Mean, "stdev": d.Stdev, "min": d.Min, "p50": d.P50, "p95": d.P95, "p99": d.P99, "max": d.Max,
	}[name]
	return value, known
}
