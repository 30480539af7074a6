package fair

import (
	"fmt"
	"time"

	"yarnsim/internal/units"
	"yarnsim/scheduler"
	"yarnsim/scheduler/fair/internal/allocfile"
	"yarnsim/scheduler/internal/java"
	"yarnsim/scheduler/internal/waits"
)

const (
	preemptionKey           = keyPrefix + "preemption"
	utilizationThresholdKey = preemptionKey + ".cluster-utilization-threshold"
	timeoutName             = "fairSharePreemptionTimeout"
	defaultTimeoutName      = "defaultFairSharePreemptionTimeout"
	// triedTimeoutMs is the timeout that is suggested where there is none, or a longer one.
	triedTimeoutMs = 10_000
)

func spellMs(ms int64) string {
	const longestMs = 100 * 365 * 24 * 3600 * 1000
	return units.Duration(time.Duration(min(ms, longestMs)) * time.Millisecond)
}

func (e *explanation) setVerdict(verdict scheduler.PreemptionVerdict, detail string, settings ...scheduler.Setting) {
	e.wait.Preemption = scheduler.Preemption{Verdict: verdict, Detail: detail, Settings: settings}
}

// explainPreemption says why preemption has not helped the app yet, and returns the --set changes that would let it.
func (e *explanation) explainPreemption() (switches []string) {
	leaf := e.app.leaf
	used := e.state.Used
	var utilization float32
	if e.cluster.MB > 0 && e.cluster.VCores > 0 {
		utilization = max(float32(used.MB)/float32(e.cluster.MB), float32(used.VCores)/float32(e.cluster.VCores))
	}
	timeout := e.inheritedSetting(leaf, timeoutName, "never", defaultTimeoutName)
	switch {
	case !e.preemption:
		e.setVerdict(scheduler.PreemptionOff, "preemption is switched off", e.properties.Setting(preemptionKey, "false"))
		switches = append(switches, preemptionKey+"=true")
	case e.hasVictimsMarked():
		e.setUnderWay()
	case !e.looksForStarvation():
		e.setVerdict(scheduler.BelowUtilizationThreshold, fmt.Sprintf("the cluster is %s allocated, and preemption starts above %s",
			waits.Percent(utilization), waits.Percent(e.preemptionUtilization)), e.properties.Setting(utilizationThresholdKey, "0.8"))
	case leaf.fairShareTimeoutMs == scheduler.Unlimited && (leaf.minShareTimeoutMs == scheduler.Unlimited || leaf.minimum.IsZero()):
		e.setVerdict(scheduler.TimeoutUnset, "preemption is on, but no timeout applies to "+leaf.path+", so its apps never count as starved", timeout)
	default:
		switches = e.explainStarvation(timeout)
	}
	if e.preemption && !e.looksForStarvation() || !e.preemption && utilization <= 0.8 {
		switches = append(switches, utilizationThresholdKey+"=0")
	}
	if leaf.fairShareTimeoutMs > triedTimeoutMs {
		switches = append(switches, fmt.Sprintf("%s=%d", e.inheritedKey(timeoutName), triedTimeoutMs/1000))
	}
	return switches
}

// inheritedKey returns the key on the nearest queue, from the app's up, that the file declares.
func (e *explanation) inheritedKey(name string) string {
	q := e.app.leaf
	for !e.isInFile(q) {
		q = q.parent
	}
	return q.path + "." + name
}

func (e *explanation) setUnderWay() {
	e.setVerdict(scheduler.PreemptionUnderWay, "other apps' containers are marked for it, and are killed "+spellMs(e.waitBeforeKillMs)+" after that",
		e.properties.Setting(keyPrefix+"waitTimeBeforeKill", "15000"))
}

func (e *explanation) hasVictimsMarked() bool {
	type markedFor struct{}
	return waits.Remember(e.waiting.tracker, markedFor{}, func() map[*app]bool {
		apps := map[*app]bool{}
		for _, preempted := range e.preempted {
			for _, p := range preempted.forApps {
				apps[p.app] = true
			}
		}
		return apps
	})[e.app]
}

func (e *explanation) explainStarvation(timeout scheduler.Setting) (switches []string) {
	const thresholdName = "fairSharePreemptionThreshold"
	a := e.app
	leaf := e.app.leaf
	spell := func(r resource) string {
		if leaf.policy == allocfile.DRF {
			return e.types().Spell(r)
		}
		return e.types().SpellOne(r, scheduler.Memory)
	}
	due := scale(e.types(), a.fairShare, leaf.fairShareThreshold)
	share := fmt.Sprintf("%s = %s of its fair share of %s", spell(due), waits.Percent(leaf.fairShareThreshold), spell(a.fairShare))
	belowFair := e.isBelow(leaf.policy, a.Used, due.Min(a.demand))
	belowMinimum := !minusDownToZero(leaf.minimum.Min(leaf.demand), leaf.usage).IsZero()
	fairAtMs := int64(scheduler.Unlimited)
	minimumAtMs := int64(scheduler.Unlimited)
	if belowFair {
		fairAtMs = java.SaturatingAdd(a.lastAtFairShareMs, leaf.fairShareTimeoutMs)
	}
	if belowMinimum {
		minimumAtMs = java.SaturatingAdd(leaf.lastAtMinShareMs, leaf.minShareTimeoutMs)
	}
	switch starvedAtMs := min(fairAtMs, minimumAtMs); {
	case !a.runnable:
		e.setVerdict(scheduler.NotStarved, "an app that may not run yet has no fair share")
	case starvedAtMs == scheduler.Unlimited && belowFair:
		e.setVerdict(scheduler.TimeoutUnset, fmt.Sprintf("it holds %s < %s, but %s has a timeout only for its minimum", spell(a.Used), share, leaf.path), timeout)
	case !belowFair && e.isBelow(leaf.policy, a.Used, due) && starvedAtMs == scheduler.Unlimited:
		e.setVerdict(scheduler.NotStarved, "no update has seen its demand yet")
	case starvedAtMs == scheduler.Unlimited:
		e.setVerdict(scheduler.NotStarved, fmt.Sprintf("it holds %s, no less than %s", spell(a.Used), share),
			e.inheritedSetting(leaf, thresholdName, "0.5", "defaultFairSharePreemptionThreshold"))
		if leaf.fairShareThreshold < 1 {
			switches = append(switches, e.inheritedKey(thresholdName)+"=1")
		}
	case starvedAtMs > e.nowMs() && fairAtMs <= minimumAtMs:
		e.setVerdict(scheduler.TimeoutRunning, fmt.Sprintf("it holds %s < %s, and must have done so for %s", spell(a.Used), share, spellMs(leaf.fairShareTimeoutMs)), timeout)
	case starvedAtMs > e.nowMs():
		e.setVerdict(scheduler.TimeoutRunning, fmt.Sprintf("%s holds %s, below its minimum of %s, and must have done so for %s",
			leaf.path, e.types().Spell(leaf.usage), e.types().Spell(leaf.minimum), spellMs(leaf.minShareTimeoutMs)),
			e.inheritedSetting(leaf, "minSharePreemptionTimeout", "never", "defaultMinSharePreemptionTimeout"))
	case a.starvation().IsZero():
		e.setVerdict(scheduler.NotStarved, "its timeout has passed, but no update has found it starved; Hadoop stops at the first app of a queue that is not")
	case a.starvation().MB < e.wait.Size.MB:
		e.setVerdict(scheduler.NoVictim, fmt.Sprintf("it is starved of %d MB, less than its container of %d MB, so Hadoop looks for no victim", a.starvation().MB, e.wait.Size.MB),
			e.inheritedSetting(leaf, thresholdName, "0.5", "defaultFairSharePreemptionThreshold"))
		if leaf.fairShareThreshold < 1 {
			switches = append(switches, e.inheritedKey(thresholdName)+"=1")
		}
	case e.hasVictims():
		e.setVerdict(scheduler.PreemptionUnderWay, "it is starved, and victims are marked at its next check, which comes every "+spellMs(e.starvationPauseMs))
	default:
		protections := e.protections()
		e.setVerdict(scheduler.NoVictim, "it is starved, but no node has enough containers whose apps may be preempted and would keep their fair share", protections...)
		for _, setting := range protections {
			switches = append(switches, setting.Key+"=true")
		}
	}
	return switches
}

func (e *explanation) hasVictims() bool {
	type victimsFor struct{ size resource }
	return waits.Remember(e.waiting.tracker, victimsFor{e.wait.Size}, func() bool {
		search := e.startSearch()
		found := search.fewestAMs(e.state.Nodes, e.wait.Size, false)
		return found != nil && len(found.containers) > 0
	})
}

// protections returns the first few settings that shield a queue which holds more than its fair share.
func (e *explanation) protections() []scheduler.Setting {
	const most = 3
	type protected struct{}
	return waits.Remember(e.waiting.tracker, protected{}, func() (settings []scheduler.Setting) {
		for q := range e.root.subtree() {
			if !q.config.Preemptable && len(settings) < most && (q == e.root || e.isBelow(q.policy, q.fairShare, q.usage)) {
				settings = append(settings, e.fileSetting(q.path+".allowPreemptionFrom", "true"))
			}
		}
		return settings
	})
}
