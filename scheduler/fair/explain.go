package fair

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"yarnsim/internal/units"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/waits"
)

// explanation is a Wait in the making.
type explanation struct {
	*fairScheduler
	app  *app
	wait scheduler.Wait
}

func (s *fairScheduler) Explain(id scheduler.AppID) (scheduler.Wait, bool) {
	wait, waiting := s.waiting.book.Explain(id, s.types())
	if !waiting {
		return wait, false
	}
	e := &explanation{s, s.apps[id], wait}
	switch wait.Reason {
	case scheduler.MaxRunningApps:
		e.explainAppLimit()
	case scheduler.MasterLimit:
		e.explainMasterLimit()
	case scheduler.QueueMax:
		e.explainMaximum()
	case scheduler.NodesReserved:
		e.cite(s.properties.Setting(keyPrefix+"reservable-nodes", "0.05"))
		e.suggest(keyPrefix + "reservable-nodes=0")
	case scheduler.LocalityDelay:
		e.explainDelay()
	case scheduler.HeartbeatRate, scheduler.SchedulerBusy:
		e.explainHeartbeats()
	}
	switches := e.explainPreemption()
	// Room that others hold can be won from them, even below a maximum.
	heldByOthers := slices.ContainsFunc(e.wait.Holders, func(holder scheduler.Holder) bool { return holder.App != id })
	if heldByOthers && wait.Reason >= scheduler.QueueMax {
		if e.suggest(switches...); wait.Reason != scheduler.QueueMax || e.wait.Queue != e.app.leaf.path {
			e.suggestWeight()
		}
	}
	e.explainRounding()
	return e.wait, true
}

func (e *explanation) cite(settings ...scheduler.Setting) {
	e.wait.Settings = append(e.wait.Settings, settings...)
}

func (e *explanation) suggest(change ...string) {
	if len(change) > 0 {
		e.wait.Changes = append(e.wait.Changes, change)
	}
}

// level names a queue as the one that binds.
func (e *explanation) level(q *queue) string {
	if e.wait.Queue = q.path; q == e.app.leaf {
		return q.path
	}
	return fmt.Sprintf("%s (a parent, not its own queue %s)", q.path, e.app.leaf.path)
}

// binding returns the first type of which there is too little, and says which types those are.
func (e *explanation) binding(need, limit resource) (first int, words string) {
	var short []string
	for index := range slices.Backward(e.types()) {
		if need.Get(index) > limit.Get(index) {
			first, short = index, slices.Insert(short, 0, e.types().Word(index))
		}
	}
	if e.wait.Resource, words = e.types().Word(first), strings.Join(short, " and "); first != scheduler.Memory {
		words += ", not memory"
	}
	return first, words
}

// nameHolders names the runnable apps below a queue that hold most of one type, or whose masters do.
func (e *explanation) nameHolders(q *queue, index int, masters bool) {
	type holdersIn struct {
		queue   *queue
		index   int
		masters bool
	}
	waits.Remember(e.waiting.book, holdersIn{q, index, masters}, func() waits.Holders {
		var all []scheduler.Holder
		for below := range q.subtree() {
			for a := range below.apps() {
				held := a.Used
				if masters {
					held = a.masterSize
				}
				if !held.IsZero() {
					all = append(all, scheduler.Holder{App: a.App, Size: held})
				}
			}
		}
		return waits.Rank(all, index)
	}).NameIn(&e.wait)
}

func (e *explanation) explainAppLimit() {
	u, full := e.app.user, e.app.leaf.fullOfApps()
	limit := e.allocations.maxAppsOf(u.name)
	usersKey := userLimitKey(u.name)
	raise := func(key string, limit int64, factor int64) string {
		return fmt.Sprintf("%s=%d", key, min(max(limit, 1)*factor, math.MaxInt32))
	}
	var keys []string
	var limits []int64
	switch {
	case full != nil:
		e.wait.Detail = fmt.Sprintf("%s allows %s, and has %d", e.level(full), units.Count(full.config.maxApps, "running app"), full.runnable)
		e.cite(e.queueSetting(full, "maxRunningApps", "unlimited", "queueMaxAppsDefault"))
		e.nameRunning(full, nil)
	case u.runnable >= limit:
		e.wait.Detail = fmt.Sprintf("user %s may have %s, and has %d", u.name, units.Count(limit, "running app"), u.runnable)
		e.cite(e.fileSetting(usersKey, "unlimited", "userMaxAppsDefault"))
		e.nameRunning(e.root, u)
	default:
		e.wait.Detail = "a limit on running apps held it back and has room now, but Hadoop looks again only when an app leaves a limit that was exactly full"
	}
	for q := full; q != nil; q = q.parent.fullOfApps() {
		keys, limits = append(keys, e.keyFor(q, "maxRunningApps", "queueMaxAppsDefault")), append(limits, q.config.maxApps)
	}
	if u.runnable >= limit {
		keys, limits = append(keys, usersKey), append(limits, limit)
	}
	for _, factor := range []int64{2, 10} {
		var change []string
		for i, key := range keys {
			change = append(change, raise(key, limits[i], factor))
		}
		e.suggest(slices.Compact(change)...)
	}
}

// nameRunning names the apps that count against a queue's limit, or a user's.
func (e *explanation) nameRunning(q *queue, u *user) {
	type runningIn struct {
		queue  *queue
		byUser bool
	}
	waits.Remember(e.waiting.book, runningIn{q, u != nil}, func() map[*user]waits.Holders {
		lists, ranked := map[*user][]scheduler.Holder{}, map[*user]waits.Holders{}
		for below := range q.subtree() {
			for a := range below.apps() {
				owner := a.user
				if u == nil {
					owner = nil
				}
				if a.runnable {
					lists[owner] = append(lists[owner], scheduler.Holder{App: a.App, Size: a.Used})
				}
			}
		}
		for owner, list := range lists {
			ranked[owner] = waits.Rank(list, scheduler.Memory)
		}
		return ranked
	})[u].NameIn(&e.wait)
}

func (e *explanation) explainMasterLimit() {
	leaf, size := e.app.leaf, e.wait.Size
	limit, share := e.mastersLimit(leaf), leaf.config.masterShare
	index, short := e.binding(leaf.mastersUsage.Add(size), limit)
	spell := func(r resource) string { return e.types().SpellOne(r, index) }
	base := fmt.Sprintf("%s's fair share of %s", leaf.path, spell(leaf.fairShare))
	if leaf.fairShare.Get(index) == 0 {
		if base = "the " + spell(e.available) + " free in the cluster"; leaf.maximum.Get(index) < e.available.Get(index) {
			base = "its maximum of " + spell(leaf.maximum)
		}
		base += fmt.Sprintf(", which Hadoop takes since %s has no fair share of %s", leaf.path, e.wait.Resource)
	}
	e.wait.Queue = leaf.path
	e.wait.Detail = fmt.Sprintf("masters use %s + %s > %s = %s of %s; what binds is %s",
		spell(leaf.mastersUsage), spell(size), spell(limit), percent(share), base, short)
	e.cite(e.queueSetting(leaf, "maxAMShare", "0.5", "queueMaxAMShareDefault"))
	e.nameHolders(leaf, index, true)

	key := e.keyFor(leaf, "maxAMShare", "queueMaxAMShareDefault")
	if share < 0.8 {
		e.suggest(fmt.Sprintf("%s=%g", key, min(max(2*share, 0.2), 0.8)))
	}
	if e.suggest(key + "=-1"); index != scheduler.Memory && leaf.policy != drfPolicy {
		e.suggest("defaultQueueSchedulingPolicy=drf")
	} else {
		e.suggestWeight()
	}
}

func percent(fraction float32) string {
	return strconv.FormatFloat(math.Round(float64(fraction)*1000)/10, 'f', -1, 64) + "%"
}

func (e *explanation) explainMaximum() {
	q, size := e.app.leaf, e.wait.Size
	for q.parent != nil && q.hasRoomFor(size) {
		q = q.parent
	}
	index, short := e.binding(q.usage.Add(size), q.maximum)
	spell := func(r resource) string { return e.types().SpellOne(r, index) }
	e.wait.Detail = fmt.Sprintf("%s holds %s + %s > %s, its maximum; what binds is %s", e.level(q), spell(q.usage), spell(size), spell(q.maximum), short)
	switch {
	case !size.FitsIn(q.maximum):
		e.wait.Detail += "; the container can never fit, even alone"
	case !size.Add(e.app.masterSize).FitsIn(q.maximum):
		e.wait.Detail += "; with its master it can never fit"
	}
	setting, key := e.queueSetting(q, "maxResources", "unlimited", "queueMaxResourcesDefault"), e.keyFor(q, "maxResources", "queueMaxResourcesDefault")
	if e.isLimitedAsChild(q) {
		key = q.parent.path + ".maxChildResources"
		setting = e.fileSetting(setting.Key, "", key)
	}
	e.cite(setting)
	e.nameHolders(q, index, false)
	need := q.usage.Add(size)
	e.suggest(key + "=" + e.spellLimit(e.types().Each(func(i int) int64 {
		if limit := q.maximum.Get(i); need.Get(i) <= limit {
			return limit
		}
		return max(2*q.maximum.Get(i), need.Get(i))
	})))
	e.suggest(key + "=100%")
}

func (e *explanation) explainDelay() {
	if e.app.Asks.First().Any.Strict {
		return
	}
	node, rack := keyPrefix+"locality.threshold.node", keyPrefix+"locality.threshold.rack"
	if e.delay == delayByTime {
		node, rack = keyPrefix+"locality-delay-node-ms", keyPrefix+"locality-delay-rack-ms"
	}
	e.cite(e.properties.Setting(node, "-1"), e.properties.Setting(rack, "-1"))
	e.suggest(node+"=-1", rack+"=-1")
}

func (e *explanation) explainHeartbeats() {
	const multiple, dynamic, most = keyPrefix + "assignmultiple", keyPrefix + "dynamic.max.assign", keyPrefix + "max.assign"
	switch {
	case e.updateInterval == 0:
		e.wait.Detail += "; no update ever runs, so the scheduler never sees its demand"
		e.cite(e.properties.Setting(keyPrefix+"update-interval-ms", "500"))
		e.suggest(keyPrefix + "update-interval-ms=500")
	case !e.assignMultiple:
		e.wait.Detail += "; assignmultiple is off, so a heartbeat places one container"
		e.cite(e.properties.Setting(multiple, "false"))
		e.suggest(multiple + "=true")
		e.suggest(multiple+"=true", dynamic+"=false")
	case e.assignHalfOfFree:
		e.wait.Detail += "; a heartbeat hands out about half of the node's free room"
		e.cite(e.properties.Setting(dynamic, "true"))
		e.suggest(dynamic + "=false")
	case e.maxAssign > 0:
		e.wait.Detail += "; a heartbeat places at most " + units.Count(e.maxAssign, "container")
		e.cite(e.properties.Setting(most, "-1"))
		e.suggest(most + "=-1")
	}
}

// suggestWeight doubles the weight of the app's queue, and of each ancestor that has siblings.
func (e *explanation) suggestWeight() {
	var change []string
	for q := e.app.leaf; q.parent != nil; q = q.parent {
		if q.parent.active > 1 {
			change = slices.Concat(e.declaration(q), []string{fmt.Sprintf("%s.weight=%g", q.path, max(2*q.weight, 1))}, change)
		}
	}
	e.suggest(change...)
}

func (e *explanation) explainRounding() {
	const finerMB = 128
	for index, suffix := range []string{"mb", "vcores"} {
		inForce := func(setting string, value resource) scheduler.Setting {
			key := "yarn.resource-types." + e.types()[index] + "." + setting
			if _, set := e.properties.Get(key); !set {
				key = "yarn.scheduler." + setting + "-" + suffix
			}
			return e.properties.Setting(key, strconv.FormatInt(value.Get(index), 10))
		}
		e.wait.Rounding[index] = []scheduler.Setting{inForce("increment-allocation", e.increment)}
		if e.wait.Size.Get(index) <= e.resources.Minimum.Get(index) {
			e.wait.Rounding[index] = append(e.wait.Rounding[index], inForce("minimum-allocation", e.resources.Minimum))
		}
	}
	if e.increment.MB > finerMB {
		for _, setting := range e.wait.Rounding[scheduler.Memory] {
			e.wait.FinerRounding = append(e.wait.FinerRounding, fmt.Sprintf("%s=%d", setting.Key, finerMB))
		}
	}
}
