package swim

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"yarnsim/internal/sharedtest"
	"yarnsim/workloads"
	"yarnsim/workloads/trace/internal/format"
	"yarnsim/workloads/trace/internal/formattest"
)

var reading = formattest.Reading{Format: Format}

// The first job reads 256 MB, shuffles 64 MB and writes 32 MB. The second only writes 16 MB.
const two = "tri\t7\t7\t268435456\t67108864\t33554432\nécrit\t9\t2\t0\t0\t16777216\tpath\t\t\n"

func tasks(count int32, duration time.Duration) []workloads.Task {
	return []workloads.Task{{Count: count, Size: workloads.Size{MB: 1024, VCores: 1}, Duration: duration}}
}

func TestBytesBecomeTasks(t *testing.T) {
	jobs := reading.Must(t, two).Jobs
	if want := []workloads.Stage{
		{Name: "map", Priority: 20, Tasks: tasks(2, 15*time.Second)},
		{Name: "reduce", Priority: 10, After: []int{0}, SlowStart: 1, Tasks: tasks(1, 11*time.Second)},
	}; !reflect.DeepEqual(jobs[0].Stages, want) {
		t.Errorf("got %+v", jobs[0])
	}
	if job := jobs[1]; job.ID != "écrit" || job.Submit != 9*time.Second || len(job.Stages) != 1 ||
		!reflect.DeepEqual(job.Stages[0].Tasks, tasks(1, 6*time.Second)) {
		t.Errorf("got %+v", job)
	}
	for _, text := range []string{
		"Our workload\r\n\r\n" + strings.ReplaceAll(two, "\n", "\r\n\r\n"), strings.ReplaceAll(two, "\t", "  "),
		"name\tsubmit\tgap\tinput\tshuffle\toutput\n" + two,
	} {
		if !reflect.DeepEqual(reading.Must(t, text).Jobs, jobs) {
			t.Errorf("%q gives other jobs", text)
		}
	}
}

func TestACapKeepsTheWork(t *testing.T) {
	capped := formattest.Reading{Format: Format, Settings: map[string]string{"yarnsim.swim.many-maps": "1", "yarnsim.swim.task-overhead": "0"}}
	if got := capped.Must(t, two).Jobs[0].Stages[0].Tasks; !reflect.DeepEqual(got, tasks(1, 20*time.Second)) {
		t.Errorf("got %+v", got)
	}
}

func TestLongTasksAreSplit(t *testing.T) {
	brief := formattest.Reading{Format: Format, Settings: map[string]string{"yarnsim.swim.longest-task": "4s"}}
	if got := brief.Must(t, two).Jobs[0].Stages[0].Tasks; !reflect.DeepEqual(got, tasks(5, 9*time.Second)) {
		t.Errorf("got %+v", got)
	}
}

func TestBadInput(t *testing.T) {
	reading.Refuses(t, two+"c\t1\t1\t-5\t0\t0\n", `:3: the input size is "-5"`)
	reading.Refuses(t, "job0\t1\t1\tn/a\t0\t0\n", `:1: the input size is "n/a"`)
	reading.Refuses(t, "job0\t1\t1\t0\t0\t0\rjob1\t1\t1\t0\t0\t0\r", "carriage return alone")
	reading.Refuses(t, two+"c\t1\t1\n", ":3: a job in SWIM has 6 fields, and this line has 3")
	reading.Refuses(t, two+strings.Repeat("x", 17<<20), ":3: the line is longer")
	formattest.Reading{Format: Format, Settings: map[string]string{"yarnsim.swim.split-size": "0"}}.Refuses(t, two, `yarnsim.swim.split-size is "0"`)
	if found := reading.Must(t, two+"Total\t1\t1\t1\t1\t1\nc\t1\t1"); len(found.Jobs) != 2 || found.Skipped[format.Truncated] != 1 {
		t.Errorf("got %+v", found)
	}
	if _, err := reading.Texts("job\tsubmit\ttasks\tmemory\tvcores\tduration\na\t0\t4\t1024\t1\t60\n"); !errors.Is(err, formattest.ErrUnrecognized) {
		t.Errorf("another table gave %v", err)
	}
}

func TestSharedSamples(t *testing.T) {
	jobs := reading.CountJobs(t, sharedtest.Path(t, "data", "traces"))
	if want := map[string]int{
		"fb-2009-24h-0.tsv": 5894, "fb-2009-first-50-jobs.tsv": 50, "fb-2010-24h.tsv": 24442, "fb-2010-24h-with-input-paths.tsv": 25428,
	}; !reflect.DeepEqual(jobs, want) {
		t.Errorf("got %v", jobs)
	}
}

func FuzzRead(f *testing.F) { reading.Fuzz(f, two, "title\na 1.5 0 1e18 1 1\nb 2") }
