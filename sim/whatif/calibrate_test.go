package whatif

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yarnsim/internal/sharedtest"
	"yarnsim/scheduler"
	"yarnsim/sim"
	"yarnsim/sim/result"
)

// rateOf spells a rate's attributes, with extremes that are unset.
func rateOf(name string, ever, calls int, meanMs float64) string {
	return fmt.Sprintf(`,"%[1]sNumOps":%[2]d,"%[1]sINumOps":%[3]d,"%[1]sAvgTime":%[4]v,"%[1]sIMaxTime":3.4028234663852886e38`, name, ever, calls, meanMs)
}

// scaleTo calibrates a run whose heartbeats take 100 us and whose updates take 1 ms. Each argument is one reply.
func scaleTo(t *testing.T, attributes ...string) (*Calibration, error) {
	t.Helper()
	return scaleToBean(t, "FSOpDurations", attributes...)
}

func scaleToBean(t *testing.T, bean string, attributes ...string) (*Calibration, error) {
	t.Helper()
	var paths []string
	for i, text := range attributes {
		paths = append(paths, filepath.Join(t.TempDir(), "jmx.json"))
		if err := os.WriteFile(paths[i], []byte(`{"beans":[{"name":"Hadoop:name=`+bean+`"`+text+`}]}`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	readings, err := ReadJMX(paths...)
	if err != nil {
		return nil, err
	}
	costs := sim.Costs{}
	for _, op := range scheduler.Ops() {
		costs[op] = sim.Cost{Call: 1}
	}
	return readings.scale(costs, &result.Summary{Ops: []result.Op{
		{Name: "node_update", Duration: result.Distribution{Count: 9, Mean: 100}},
		{Name: "update_call", Duration: result.Distribution{Count: 9, Mean: 1000}},
	}})
}

func TestCalibrationFactors(t *testing.T) {
	beats := rateOf("NodeUpdateCall", 9000, 1000, 0.2)
	for name, test := range map[string]struct {
		replies                 []string
		assign, update, another float64
		warning                 string
	}{
		"Hadoop 3":                           {[]string{beats + rateOf("UpdateThreadRun", 900, 100, 4)}, 2, 4, 3, ""},
		"Hadoop 2":                           {[]string{beats + rateOf("UpdateThreadRun", 900, 100, 9) + rateOf("UpdateCall", 900, 100, 4)}, 2, 4, 3, ""},
		"intervals count by their own calls": {[]string{beats, rateOf("NodeUpdateCall", 12_000, 3000, 0.6)}, 5, 5, 5, ""},
		"an interval counts once":            {[]string{beats, beats, rateOf("NodeUpdateCall", 12_000, 3000, 0.6)}, 5, 5, 5, "counts once"},
		"0 ms is not free":                   {[]string{beats + rateOf("UpdateCall", 900, 6, 0)}, 2, 0.5, 2, "update_call read 0 ms in 6 calls"},
		"few ticks":                          {[]string{rateOf("NodeUpdateCall", 9000, 20, 0.1)}, 1, 1, 1, "only 2 ms in 20 calls"},
		"since the start":                    {[]string{rateOf("NodeUpdateCall", 1000, 1000, 0.2)}, 2, 2, 2, "ResourceManager's start"},
		"one pause":                          {[]string{beats + `,"NodeUpdateCallIMaxTime":150`}, 2, 2, 2, "one call took 150 of the 200 ms"},
		"not in the scenario":                {[]string{beats + rateOf("ContinuousSchedulingRun", 900, 100, 7)}, 2, 2, 2, "takes no time in the scenario"},
	} {
		c, err := scaleTo(t, test.replies...)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for op, want := range map[scheduler.Op]float64{scheduler.AssignContainer: test.assign, scheduler.UpdateCall: test.update, scheduler.Allocate: test.another} {
			if got := c.Costs[op].Call; math.Abs(got-want) > 1e-9 {
				t.Errorf("%s: %s was scaled by %v, want %v", name, op, got, want)
			}
		}
		if got := strings.Join(c.Warnings, "\n"); !strings.Contains(got, test.warning) || test.warning == "" && got != "" {
			t.Errorf("%s: warned %q, want %q", name, got, test.warning)
		}
	}
}

func TestBeansWithTooLittle(t *testing.T) {
	for attributes, want := range map[string]string{
		"":                                      "has timed no call",
		rateOf("NodeUpdateCall", 0, 0, 0):       "has timed no call",
		rateOf("NodeUpdateCall", 90, 9, 0):      "whole milliseconds, and the last interval had only 9 short calls",
		rateOf("NodeUpdateCall", 90, 9, 3.4e38): "NodeUpdateCallAvgTime is missing, or not a time",
		rateOf("NodeUpdateCall", 90, -9, 1):     "is not a count",
		rateOf("PreemptCall", 90, 9, 1):         "nothing to scale",
		",\n,":                                  "jmx.json:2: this is not the JSON",
	} {
		if _, err := scaleTo(t, attributes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", attributes, err, want)
		}
	}
}

func TestRealJMXReplies(t *testing.T) {
	r, err := ReadJMX(sharedtest.Path(t, "data", "config", "jmx", "jmx-fair-fsopdurations.json"))
	if err != nil {
		t.Fatal(err)
	}
	if beats := r.byOp[scheduler.NodeUpdate]; beats.calls != 45 || math.Round(beats.totalMs) != 4 || r.byOp[scheduler.PreemptCall] != nil {
		t.Errorf("read %+v of heartbeats, and %+v of preemption", beats, r.byOp[scheduler.PreemptCall])
	}
	capacity := sharedtest.Path(t, "data", "config", "jmx", "jmx-capacity-hadoop3.json")
	if r, err = ReadJMX(capacity); err != nil || math.Round(1000*r.byOp[scheduler.NodeUpdate].totalMs) != 41 {
		t.Errorf("a Capacity Scheduler's reply gave %+v, %v", r, err)
	}
	_, err = ReadJMX(capacity, sharedtest.Path(t, "data", "config", "jmx", "jmx-fair-fsopdurations.json"))
	if err == nil || !strings.Contains(err.Error(), "replies of one ResourceManager") {
		t.Errorf("replies of both schedulers gave %v", err)
	}
}

func TestCalibrationToCapacity(t *testing.T) {
	beats := func(ever int, meanNs float64) string {
		return fmt.Sprintf(`,"NodeUpdateNumOps":%d,"NodeUpdateAvgTime":%v`, ever, meanNs)
	}
	for name, test := range map[string]struct {
		replies []string
		// factor is 0 where the message is an error's.
		factor  float64
		message string
	}{
		"intervals count alike":   {[]string{beats(50_000, 200e3), beats(900_000, 400e3)}, 3, ""},
		"an interval counts once": {[]string{beats(50_000, 200e3), beats(50_000, 200e3), beats(60_000, 400e3)}, 3, "counts once"},
		"an empty interval":       {[]string{beats(50_000, 200e3), beats(60_000, 0)}, 2, "no heartbeat"},
		"a cold JVM":              {[]string{beats(900, 200e3)}, 2, "only 900 heartbeats"},
		"no heartbeat":            {[]string{beats(0, 0)}, 0, "has timed no call"},
		"no count":                {[]string{""}, 0, "NodeUpdateNumOps is missing"},
		"no time":                 {[]string{beats(900, -1)}, 0, "not a time in nanoseconds"},
	} {
		c, err := scaleToBean(t, "CapacitySchedulerMetrics", test.replies...)
		if err != nil {
			if test.factor != 0 || !strings.Contains(err.Error(), test.message) {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		if got := c.Costs[scheduler.PreemptCall].Call; math.Abs(got-test.factor) > 1e-9 {
			t.Errorf("%s: scaled by %v, want %v", name, got, test.factor)
		}
		if got := strings.Join(c.Warnings, "\n"); !strings.Contains(got, test.message) || test.message == "" && got != "" {
			t.Errorf("%s: warned %q, want %q", name, got, test.message)
		}
	}
}
