package sim_test

import (
	"context"
	"fmt"
	"time"

	"yarnsim/scheduler"
	"yarnsim/scheduler/fair"
	"yarnsim/sim"
	"yarnsim/workloads"
)

func ExampleRun() {
	size := workloads.Size{MB: 1024, VCores: 1}
	out, err := sim.Run(context.Background(), sim.Config{
		Scheduler:       fair.New,
		SchedulerConfig: scheduler.Config{File: &scheduler.File{Name: fair.FileName, Text: []byte("<allocations/>")}},
		Nodes:           []sim.Node{{Name: "n1", Rack: "/r1", Size: workloads.Size{MB: 8192, VCores: 8}}},
		Jobs: workloads.List(&workloads.Job{
			ID: "nightly", User: "ann", Queue: "etl", Master: size,
			Stages: []workloads.Stage{{Tasks: []workloads.Task{{Count: 4, Size: size, Duration: time.Minute}}}},
		}),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(out.Apps[0].ID, out.Apps[0].Queue, out.Apps[0].State, "after about", out.MakespanMs/60_000, "minute")
	// Output: nightly root.etl finished after about 1 minute
}

// steppingClock moves on by 5 µs whenever it is read.
type steppingClock struct{ now time.Duration }

func (c *steppingClock) Now() time.Duration {
	c.now += 5 * time.Microsecond
	return c.now
}

// Jobs are drawn one at a time, so they need never be in memory together. The stopwatch times the scheduler's
// operations; simulated time stays the run's own. To move that too, drive a scheduler yourself, as its example does.
func ExampleRun_ownClockAndJobs() {
	size := workloads.Size{MB: 2048, VCores: 1}
	jobs := func(yield func(*workloads.Job, error) bool) {
		for i := range 3 {
			job := &workloads.Job{
				ID: fmt.Sprint("job", i), User: "ann", Queue: "etl", Submit: time.Duration(i) * 10 * time.Second, Master: size,
				Stages: []workloads.Stage{{Tasks: []workloads.Task{{Count: 3, Size: size, Duration: time.Minute}}}},
			}
			if !yield(job, nil) {
				return
			}
		}
	}
	out, err := sim.Run(context.Background(), sim.Config{
		Scheduler:       fair.New,
		SchedulerConfig: scheduler.Config{File: &scheduler.File{Name: fair.FileName, Text: []byte("<allocations/>")}},
		Nodes:           []sim.Node{{Name: "n1", Rack: "/r1", Size: workloads.Size{MB: 8192, VCores: 8}}},
		Jobs:            jobs,
		Stopwatch:       &steppingClock{},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, app := range out.Apps {
		fmt.Printf("%s waited %d s for its master\n", app.ID, (app.StartMs-app.SubmitMs)/1000)
	}
	update := out.Ops[scheduler.UpdateCall]
	fmt.Printf("%s took %g µs\n", update.Name, update.Duration.Mean)
	// Output:
	// job0 waited 0 s for its master
	// job1 waited 52 s for its master
	// job2 waited 45 s for its master
	// update_call took 5 µs
}
