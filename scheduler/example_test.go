package scheduler_test

import (
	"fmt"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/scheduler/fair"
)

// A scheduler has no time but that of the clock it is given, and does nothing between calls.
func ExampleScheduler() {
	var now clock.Fake
	config := scheduler.Config{File: &scheduler.File{Name: fair.FileName, Text: []byte("<allocations/>")}}
	yarn, err := fair.New(config, &now, scheduler.NoProbe{})
	if err != nil {
		fmt.Println(err)
		return
	}
	size := scheduler.Resource{MB: 2048, VCores: 1}
	const node scheduler.NodeID = 0
	yarn.AddNode(scheduler.Node{ID: node, Name: "n1", Rack: "/r1", Size: size.Times(4)})
	beat := func() {
		now.Advance(time.Second)
		yarn.Run(scheduler.Update)
		yarn.Heartbeat(node, nil, nil)
		for _, placed := range yarn.Decisions().Allocated {
			fmt.Printf("%v: container %d of %d MB, master: %t\n", now.Now(), placed.ID.Number, placed.Size.MB, placed.Master)
		}
	}

	if _, err := yarn.Submit(scheduler.Submission{App: 1, User: "ann", Queue: "etl", Master: size}); err != nil {
		fmt.Println(err)
		return
	}
	beat()
	tasks := scheduler.Ask{AskKey: scheduler.AskKey{Priority: 1}, Place: scheduler.Anywhere, Size: size, Count: 2}
	if _, err := yarn.Allocate(1, scheduler.Request{Asks: []scheduler.Ask{tasks}}); err != nil {
		fmt.Println(err)
		return
	}
	// By default a node gets one container for each heartbeat.
	beat()
	beat()
	// Output:
	// 1s: container 1 of 2048 MB, master: true
	// 2s: container 2 of 2048 MB, master: false
	// 3s: container 3 of 2048 MB, master: false
}
