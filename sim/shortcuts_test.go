package sim_test

import (
	"fmt"
	"testing"
	"time"

	"yarnsim/clock"
	"yarnsim/scheduler"
	"yarnsim/scheduler/capacity"
	"yarnsim/scheduler/fair"
	"yarnsim/sim"
	"yarnsim/sim/internal/shortcut"
	"yarnsim/workloads"
)

func oneQueueCapacityConfig() scheduler.Config {
	return scheduler.Config{File: &scheduler.File{Name: capacity.FileName, Text: []byte(`<configuration>
		<property><name>yarn.scheduler.capacity.root.queues</name><value>q</value></property>
		<property><name>yarn.scheduler.capacity.root.q.capacity</name><value>100</value></property>
	</configuration>`)}}
}

func has[Capability any](t *testing.T, s scheduler.Scheduler) {
	t.Helper()
	if _, able := s.(Capability); !able {
		t.Errorf("the %s scheduler does not implement %T, so runs would lose that shortcut", s.Traits().Name, new(Capability))
	}
}

// The engine finds shortcuts by type assertion, which a changed signature would make fail in silence.
func TestSchedulersHaveTheirShortcuts(t *testing.T) {
	fairScheduler, err := fair.New(fairConfig(""), &clock.Fake{}, scheduler.NoProbe{})
	if err != nil {
		t.Fatal(err)
	}
	capacityScheduler, err := capacity.New(oneQueueCapacityConfig(), &clock.Fake{}, scheduler.NoProbe{})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []scheduler.Scheduler{fairScheduler, capacityScheduler} {
		has[shortcut.Skipper](t, s)
		has[shortcut.Batcher](t, s)
		has[shortcut.QueueFinder](t, s)
		has[shortcut.Prefetcher](t, s)
		has[scheduler.Explainer](t, s)
	}
	has[shortcut.ChangedQueueFinder](t, capacityScheduler)
	has[shortcut.PassRepeater](t, capacityScheduler)
	has[threaded](t, capacityScheduler)
	has[shortcut.AllocateListener](t, capacityScheduler)
	has[scheduler.Labeller](t, capacityScheduler)
}

// callCounter counts the operations that a scheduler really carries out.
type callCounter struct {
	scheduler.Probe
	calls *int64
}

func (c callCounter) End(op scheduler.Op, work scheduler.Work) {
	*c.calls++
	c.Probe.End(op, work)
}

// Fifty nodes heartbeat 180,000 times in the hour that each wave of tasks takes.
func TestShortcutsKeepCallsWithinABudget(t *testing.T) {
	const mostCallsPerContainer = 20
	var jobs []*workloads.Job
	for number := range 5 {
		jobs = append(jobs, job(fmt.Sprint(number), time.Duration(number)*time.Minute, workloads.Stage{Tasks: tasks(60, time.Hour)}))
	}
	for name, factory := range map[string]scheduler.Factory{"fair": fair.New, "capacity": capacity.New} {
		config := cluster(50, 8, jobs...)
		config.Audit = false
		if name == "capacity" {
			config.SchedulerConfig = oneQueueCapacityConfig()
		}
		var calls int64
		config.Scheduler = func(own scheduler.Config, now clock.Clock, probe scheduler.Probe) (scheduler.Scheduler, error) {
			return factory(own, now, callCounter{probe, &calls})
		}
		containers := mustRun(t, config).Queue("root").Containers
		if containers < 300 || calls > mostCallsPerContainer*containers {
			t.Errorf("%s made %d calls for %d containers; want at most %d for each", name, calls, containers, mostCallsPerContainer)
		}
	}
}

// threaded is what a wrapper of the Capacity Scheduler must pass on, for its run to stay the same.
type threaded interface {
	SkipNode(node scheduler.NodeID, skipped bool)
	MaximumBacklog() int64
	Lifetime(app scheduler.AppID) time.Duration
}

func TestAnIdleStretchPassesOverNodesThatNeverJoined(t *testing.T) {
	config := cluster(1, 4, job("j", 0, workloads.Stage{Tasks: tasks(1, time.Hour)}))
	config.Scheduler = capacity.New
	config.SchedulerConfig = oneQueueCapacityConfig()
	config.Pools = []sim.Pool{poolOf("absent", 200, 1)}
	finishes(t, mustRun(t, config).Apps[0], time.Hour)
}
