package sim_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/scheduler/capacity"
	"yarnsim/scheduler/fair"
	"yarnsim/scheduler/script"
	"yarnsim/sim"
	"yarnsim/sim/scenario"
	"yarnsim/workloads"
)

var (
	randomSeeds = flag.Int("seeds", 120, "how many random scenarios to run")
	callsFolder = flag.String("calls", "", "a folder for the random scenarios' transcripts, for Hadoop to confirm")
)

// dice draws a scenario.
type dice struct {
	*rand.Rand
	gpus bool
}

func newDice(seed int, subject string) dice {
	return dice{Rand: clock.Stream(uint64(seed), "test", subject)}
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) maybe(percent int, text string) string {
	if d.IntN(100) < percent {
		return text
	}
	return ""
}

func (d dice) seconds(most int) time.Duration {
	return time.Duration(d.IntN(most*10)) * 100 * time.Millisecond
}

func (d dice) size(mb, vcores int64) workloads.Size {
	size := workloads.Size{MB: mb, VCores: vcores}
	if d.gpus && d.IntN(3) == 0 {
		size.Further = map[string]int64{"gpu": 1 + mb/8192}
	}
	return size
}

func (d dice) allocations(policy string) string {
	element := func(percent int, name string, values ...string) string {
		return d.maybe(percent, "<"+name+">"+pick(d, values...)+"</"+name+">")
	}
	queue := func(name, inside string) string {
		if inside == "" {
			inside = element(20, "schedulingPolicy", "fifo", "fair") + element(30, "maxAMShare", "0.2", "1", "-1")
		}
		return `<queue name="` + name + `">` + element(50, "weight", "0", "0.5", "3") + element(25, "minResources", "6144 mb, 4 vcores") +
			element(25, "maxResources", "40%", "70%") + element(20, "maxRunningApps", "1", "3") + inside + "</queue>"
	}
	return "<defaultQueueSchedulingPolicy>" + policy + "</defaultQueueSchedulingPolicy>" + element(20, "userMaxAppsDefault", "2") +
		element(70, "defaultFairSharePreemptionTimeout", "0", "4", "30") + element(50, "defaultMinSharePreemptionTimeout", "2", "20") +
		element(50, "defaultFairSharePreemptionThreshold", "1") + queue("a", "") + queue("two words", "") + queue("p", queue("b", "")+queue("c", ""))
}

func (d dice) settings() []string {
	var settings []string
	for _, group := range []string{
		d.maybe(60, "assignmultiple=true"), d.maybe(30, "dynamic.max.assign=false"), d.maybe(20, "sizebasedweight=true"),
		d.maybe(40, "reservable-nodes=0.5"), d.maybe(25, "locality.threshold.node=0.5 locality.threshold.rack=1"),
		d.maybe(15, "continuous-scheduling-enabled=true continuous-scheduling-sleep-ms=300"),
		d.maybe(50, "locality-delay-node-ms=2000 locality-delay-rack-ms=3000"),
		d.maybe(60, "preemption=true preemption.cluster-utilization-threshold=0.3 waitTimeBeforeKill="+pick(d, "0", "500", "15000")),
	} {
		for _, setting := range strings.Fields(group) {
			settings = append(settings, "yarn.scheduler.fair."+setting)
		}
	}
	if d.gpus {
		settings = append(settings, "yarn.resource-types=gpu")
	}
	return settings
}

// configs draws a scheduler's configuration, and others that it may be told to reload.
type configs struct {
	factory scheduler.Factory
	next    func() scheduler.Config
	// withoutMaximums is for a cluster that may lose all its nodes.
	withoutMaximums scheduler.Config
}

func (d dice) fairConfigs() configs {
	policy := pick(d, "fair", "drf")
	settings := d.settings()
	return configs{fair.New, func() scheduler.Config { return fairConfig(d.allocations(policy), settings...) }, fairConfig("", settings...)}
}

var randomQueues = []string{"a", "two words", "root.p.b", "root.p.c", "root.p.dynamic", "default"}

func (d dice) job(number int, submit time.Duration, nodes []sim.Node) *workloads.Job {
	made := &workloads.Job{
		ID: fmt.Sprint("j", number), Name: fmt.Sprint("j", number), User: pick(d, "ann", "bob", "cy"), Priority: pick[int32](d, 0, 0, 2), Queue: pick(d, randomQueues...), Submit: submit,
		Master: workloads.Size{MB: pick[int64](d, 1024, 2048), VCores: 1}, Unmanaged: d.IntN(6) == 0,
		Pacing: pick(d, workloads.Prompt, workloads.SLS, workloads.WholeLife), Startup: pick(d, 0, d.seconds(5)), Teardown: pick(d, 0, d.seconds(20)),
	}
	if number > 0 && d.IntN(8) == 0 {
		made.After = []string{fmt.Sprint("j", d.IntN(number))}
	}
	for index := range d.IntN(4) {
		stage := workloads.Stage{Priority: pick[int32](d, 0, 10, 20), Gang: d.IntN(12) == 0, SlowStart: pick(d, 0, 0, 0.3)}
		if index > 0 && d.IntN(4) > 0 {
			stage.After = []int{d.IntN(index)}
		}
		for range 1 + d.IntN(3) {
			task := workloads.Task{
				Count: 1 + d.Int32N(6), Size: d.size(pick[int64](d, 700, 2048, 4096), pick[int64](d, 1, 1, 3)),
				Duration: d.seconds(pick(d, 5, 30, 120)), Delay: pick(d, 0, 0, d.seconds(20)), Group: pick[int64](d, 0, 0, 2),
			}
			if d.IntN(3) == 0 {
				task.Hosts = []string{pick(d, nodes...).Name}
				task.Strict = d.IntN(10) == 0
			}
			if d.IntN(8) == 0 {
				task.Failures = []time.Duration{d.seconds(10)}
			}
			stage.Tasks = append(stage.Tasks, task)
		}
		made.Stages = append(made.Stages, stage)
	}
	if d.IntN(2) == 0 {
		d.giveFramework(made)
	}
	return made
}

// hasThreads holds for every other scenario of the Capacity Scheduler.
func hasThreads(seed int) bool { return seed%8 == 5 || seed%8 == 7 }

func randomScenario(seed int) sim.Config {
	d := newDice(seed, "scenario")
	d.gpus = d.IntN(6) == 0
	drawn := d.fairConfigs()
	if seed%2 == 1 {
		var site scheduler.Properties
		if hasThreads(seed) {
			site = newDice(seed, "threads").threads()
		}
		drawn = d.capacityConfigs(site)
	}
	config := sim.Config{
		Scheduler: drawn.factory, SchedulerConfig: drawn.next(), Seed: uint64(seed), NodeExpiry: 30 * second,
		MasterInterval: pick(d, second, 700*time.Millisecond), Warmup: pick(d, 0, 0, d.seconds(60)), Until: pick(d, 0, 0, 0, 300*second),
	}
	for i := range 2 + d.IntN(5) {
		config.Nodes = append(config.Nodes, sim.Node{Name: fmt.Sprint("n:", i), Rack: pick(d, "/r1", "/r2"), Size: d.size(pick[int64](d, 8192, 12288), 8), Speed: pick(d, 0, 0, 0.7, 2)})
	}
	var jobs []*workloads.Job
	if d.IntN(8) == 0 {
		config.Crashes = sim.Crashes{MeanUptime: 400 * second, Repair: d.seconds(60)}
		config.SchedulerConfig = drawn.withoutMaximums
	}
	var submit time.Duration
	for number := range 3 + d.IntN(12) {
		submit += d.seconds(pick(d, 1, 10, 100))
		jobs = append(jobs, d.job(number, submit, config.Nodes))
	}
	if seed%5 == 4 {
		newDice(seed, "workflows").link(jobs)
	}
	if seed%3 == 2 {
		newDice(seed, "resumed").resume(jobs, config.Nodes)
	}
	config.Jobs = workloads.List(jobs...)
	for range d.IntN(8) {
		// The first node stays, since Hadoop crashes on a new attempt in a queue whose maximum has come to nothing.
		node := pick(d, config.Nodes[1:]...)
		node.Size = d.size(pick[int64](d, 6144, 16384), 8)
		config.Events = append(config.Events, sim.Event{
			At: d.seconds(200), Action: sim.Action(d.IntN(int(sim.FailMaster) + 1)), Nodes: []sim.Node{node},
			Job: pick(d, jobs...).ID, Queue: pick(d, randomQueues...), Config: drawn.next(),
		})
		if config.Crashes.MeanUptime > 0 {
			config.Events[len(config.Events)-1].Config = config.SchedulerConfig
		}
	}
	if seed%4 >= 2 {
		newDice(seed, "pools").addPools(&config)
	}
	return config
}

func TestRandomScenarios(t *testing.T) {
	// Few scenarios have a node that holds more of a further type than it has, as these do.
	seeds := []int{213, 866}
	for seed := range *randomSeeds {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			config := randomScenario(seed)
			config.Audit = true
			quick := mustRun(t, config)
			for _, app := range quick.Apps {
				if app.State == "" {
					t.Errorf("%s has no state", app.ID)
				}
			}

			checkBill(t, quick)

			var calls bytes.Buffer
			recorder := script.NewRecorder(&calls, []script.Exporter{fair.Export, capacity.Export}[seed%2])
			config.Scheduler = recorder.Wrap(config.Scheduler)
			config.Audit = false
			full := mustRun(t, config)
			if !reflect.DeepEqual(quick, full) {
				t.Errorf("shortcuts changed the result:\nwith:    %+v\nwithout: %+v", quick.Summary, full.Summary)
			}
			if err := recorder.Flush(); err != nil {
				t.Fatal(err)
			}
			checkTranscript(t, seed, calls.Bytes())
		})
	}
}

func checkTranscript(t *testing.T, seed int, calls []byte) {
	player := script.Player{Choose: scenario.ScriptScheduler}
	var replayed bytes.Buffer
	if err := player.Play("calls", bytes.NewReader(calls), &replayed); err != nil || !bytes.Equal(replayed.Bytes(), calls) {
		t.Errorf("the run's transcript does not replay as itself: %v", err)
	}
	if *callsFolder != "" {
		if err := os.WriteFile(filepath.Join(*callsFolder, fmt.Sprintf("seed-%d.txt", seed)), calls, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
