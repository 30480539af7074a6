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
