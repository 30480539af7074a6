package scenario

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yarnsim/scheduler/capacity"
	"yarnsim/sim"
)

// A value that a reader lets through does its harm later, so these targets also check and run what was read.

const fuzzTrace = `job,submit,queue,user,containers,memory,duration
1,0,a,ann,9,2g,40s
2,5,root.b.c,bob,4,1g,10s
3,9,default,ann,2,4g,5s
`

const fuzzAllocations = `<?xml version="1.0"?><allocations>
<queue name="a"><weight>2</weight><minResources>1024 mb, 1 vcores</minResources><maxResources>75%</maxResources>
<maxRunningApps>3</maxRunningApps><maxAMShare>0.5</maxAMShare><schedulingPolicy>fifo</schedulingPolicy><aclSubmitApps>ann eng</aclSubmitApps></queue>
<queue name="b" type="parent"><maxChildResources>vcores=4, memory-mb=4096</maxChildResources><maxContainerAllocation>4096 mb, 2 vcores</maxContainerAllocation>
<minSharePreemptionTimeout>1</minSharePreemptionTimeout><allowPreemptionFrom>false</allowPreemptionFrom><pool name="c"><reservation/></pool></queue>
<user name="bob"><maxRunningApps>1</maxRunningApps></user><userMaxAppsDefault>5</userMaxAppsDefault>
<defaultFairSharePreemptionTimeout>2</defaultFairSharePreemptionTimeout><defaultFairSharePreemptionThreshold>0.9</defaultFairSharePreemptionThreshold>
<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy><queueMaxResourcesDefault>50% memory, 90% cpu</queueMaxResourcesDefault>
<queuePlacementPolicy><rule name="specified" create="false"/><rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>
<rule name="default" queue="b.d"/></queuePlacementPolicy></allocations>`

var fuzzCapacityTree = strings.ReplaceAll(`~root.queues=a,b,default
~root.a.capacity=2w
~root.a.user-limit-factor=2
~root.a.maximum-capacity=90
~root.b.capacity=1w
~root.b.auto-queue-creation-v2.enabled=true
~root.b.auto-queue-creation-v2.leaf-template.ordering-policy=fair
~root.default.capacity=1w
`, "~", capacityPrefix)

// fuzzBench is a folder with a trace, and a scenario that runs it for a minute with preemption on.
type fuzzBench struct {
	*Library
	folder string
	spec   Spec
}

func newFuzzBench(f *testing.F) *fuzzBench {
	b := &fuzzBench{Library: NewLibrary(nil), folder: f.TempDir()}
	f.Cleanup(func() { b.Close() })
	b.spec = Spec{}.With("trace", b.write(f, "jobs.csv", fuzzTrace)).With("nodes", "2x8g/8").With("until", "1m").
		With("set", "yarn.scheduler.fair.preemption=true", "yarn.resourcemanager.scheduler.monitor.enable=true")
	return b
}

func (b *fuzzBench) write(tb testing.TB, name, text string) string {
	path := filepath.Join(b.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func skipIfItNamesFiles(t *testing.T, text string) {
	if strings.Contains(text, "href") || strings.Contains(text, ".file") {
		t.Skip("the text could name any file")
	}
}

func (b *fuzzBench) checkAndRun(t *testing.T, spec Spec) {
	if _, err := b.Review(spec); errors.Is(err, sim.ErrBug) {
		t.Fatal(err)
	}
	if ready, err := b.Build(spec); err == nil {
		_ = runWithoutBug(t, ready) // The scheduler may refuse the configuration.
	}
}

func runWithoutBug(t *testing.T, ready *Scenario) error {
	_, err := ready.Run(t.Context(), nil)
	if errors.Is(err, sim.ErrBug) {
		t.Fatal(err)
	}
	return err
}

func fuzzConfFile(f *testing.F, name string, seeds ...string) {
	b := newFuzzBench(f)
	for _, seed := range seeds {
		ready, err := b.Build(b.spec.With("conf", b.write(f, name, seed)))
		if err == nil {
			_, err = ready.Run(f.Context(), nil)
		}
		if err != nil {
			f.Fatalf("a seed does not run: %v", err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		skipIfItNamesFiles(t, text)
		b.checkAndRun(t, b.spec.With("conf", b.write(t, name, text)))
	})
}

// spelled writes each KEY=VALUE line by a pattern with those two words.
func spelled(lines, pattern, separator string) string {
	var entries []string
	for line := range strings.Lines(lines) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		entries = append(entries, strings.NewReplacer("KEY", key, "VALUE", value).Replace(pattern))
	}
	return strings.Join(entries, separator)
}

func asSiteFile(lines string) string {
	return "<configuration>" + spelled(lines, "<property><name>KEY</name><value>VALUE</value></property>", "\n") + "</configuration>"
}

func FuzzFairFile(f *testing.F) { fuzzConfFile(f, "fair-scheduler.xml", fuzzAllocations) }

func FuzzCapacityFile(f *testing.F) {
	fuzzConfFile(f, capacity.FileName, fuzzCapacityTree, asSiteFile(fuzzCapacityTree),
		`{"property": [`+spelled(fuzzCapacityTree, `{"name": "KEY", "value": "VALUE"}`, ",")+"]}",
		strings.ReplaceAll("~root.queues=a,b\n~root.a.capacity=40\n~root.b.capacity=60\n~root.b.auto-create-child-queue.enabled=true\n"+
			"~root.b.leaf-queue-template.capacity=50\n~root.a.acl_application_max_priority=[user=ann max_priority=3 default_priority=1]\n"+
			"~root.a.accessible-node-labels.x.capacity=100\n~root.a.maximum-allocation=memory-mb=4096,vcores=2\n", "~", capacityPrefix),
		strings.ReplaceAll("~legacy-queue-mode.enabled=false\n~root.queues=a,default\n~root.a.capacity=[memory=4096,vcores=50%]\n"+
			"~root.default.capacity=[memory=1w,vcores=2]\n~root.a.maximum-capacity=[memory=8Gi,vcores=8]\n", "~", capacityPrefix))
}

func FuzzSiteFile(f *testing.F) {
	const shared = "yarn.resource-types=gpu\nyarn.resource-types.gpu.units=k\nyarn.resource-types.gpu.maximum-allocation=4\nsize=512\n" +
		"yarn.scheduler.minimum-allocation-mb=${size}\nyarn.scheduler.maximum-allocation-vcores=${env.N:-8}\nyarn.acl.enable=true\n" +
		"yarn.admin.acl=ann ops\nhadoop.user.group.static.mapping.overrides=ann=eng,ops;bob=ops\nyarn.sls.nm.heartbeat.interval.ms=2000\n"
	fuzzConfFile(f, "yarn-site.xml", asSiteFile(shared+fuzzCapacityTree),
		asSiteFile(shared+"yarn.scheduler.fair.assignmultiple=true\nyarn.scheduler.fair.locality.threshold.node=0.5\nyarn.scheduler.increment-allocation-mb=256\n"))
}

func FuzzMappingRules(f *testing.F) {
	f.Add("u:ann:a,g:ops:b.%user,u:%user:%primary_group.%user", "app:a,%application:b.%application", "")
	f.Add("", "", `{"rules": [{"type": "user", "matches": "bob", "policy": "primaryGroupUser", "parentQueue": "root.b", "fallbackResult": "skip", "create": true},
{"type": "application", "matches": "*", "policy": "setDefaultQueue", "value": "a"}, {"type": "group", "matches": "ann", "policy": "custom", "customPlacement": "root.b.%user"}]}`)
	b := newFuzzBench(f)
	spec := b.spec.With("conf", b.write(f, capacity.FileName, fuzzCapacityTree)).With("set", capacityPrefix+"queue-mappings-override.enable=true")
	f.Fuzz(func(t *testing.T, byUser, byApp, inJSON string) {
		rules := []string{capacityPrefix + "queue-mappings=" + byUser, capacityPrefix + "queue-placement-rules.app-name=" + byApp}
		if inJSON != "" {
			rules = []string{capacityPrefix + "mapping-rule-format=json", capacity.RulesKey + "=" + inJSON}
		}
		b.checkAndRun(t, spec.With("set", rules...))
	})
}

func FuzzSetting(f *testing.F) {
	const monitor = "yarn.resourcemanager.monitor.capacity.preemption."
	for _, seed := range []string{
		"root.a.weight=3", "root.a.maxResources=4096 mb, 50%", "queueMaxAMShareDefault=0.8", "root.b.capacity=3w", "root.a.user-limit-factor=-1",
		"root.a.minimum-user-limit-percent=25", "root.a.maximum-application-lifetime=9", "yarn.scheduler.fair.update-interval-ms=100",
		"yarn.scheduler.minimum-allocation-mb=512", "yarn.resource-types.memory-mb.increment-allocation=1Gi",
		monitor + "monitoring_interval=500", monitor + "total_preemption_per_round=0.5", "yarn.sls.am.heartbeat.interval.ms=300",
	} {
		key, value, _ := strings.Cut(seed, "=")
		f.Add(key, value)
	}
	b := newFuzzBench(f)
	confs := []string{b.write(f, "fair-scheduler.xml", fuzzAllocations), b.write(f, capacity.FileName, fuzzCapacityTree)}
	f.Fuzz(func(t *testing.T, key, value string) {
		skipIfItNamesFiles(t, key)
		for _, conf := range confs {
			b.checkAndRun(t, b.spec.With("conf", conf).With("set", key+"="+value))
		}
	})
}

func FuzzOption(f *testing.F) {
	seeds := [][2]string{
		{"from", "5s"}, {"to", "2025-03-31T09:00"}, {"queue", "root.b"}, {"rename-queue", "a=b.c"}, {"load", "root.a=1.5"}, {"seed", "7"},
		{"warmup", "0.1m"}, {"lose-rack", "/rack1@20s+5s"}, {"crash-every", "30s"}, {"node-hours", "node1@08:00-20:00"}, {"shared-label", "x"},
	}
	for _, seed := range seeds {
		f.Add(seed[0], seed[1])
	}
	b := newFuzzBench(f)
	f.Fuzz(func(t *testing.T, option, text string) {
		if !slices.ContainsFunc(seeds, func(seed [2]string) bool { return seed[0] == option }) {
			t.Skip("the option is unknown, or could name any file")
		}
		b.checkAndRun(t, b.spec.With(option, text))
	})
}

func FuzzMigrate(f *testing.F) {
	f.Add(fuzzAllocations)
	b := newFuzzBench(f)
	f.Fuzz(func(t *testing.T, text string) {
		skipIfItNamesFiles(t, text)
		migration, err := b.Migrate(b.spec.With("conf", b.write(t, "fair-scheduler.xml", text)), "")
		if err == nil && runWithoutBug(t, migration.Fair) == nil {
			if err := runWithoutBug(t, migration.Capacity); err != nil {
				t.Errorf("the converted file does not run: %v", err)
			}
		}
	})
}
