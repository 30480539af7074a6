package fair

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/java"
)

// kill is the victims of one starved app, and when their warning runs out.
type kill struct {
	dueMs   int64
	victims []*clusterstate.Container
}

// preempt marks containers for each app that an update found starved, the least starved first.
func (s *fairScheduler) preempt() {
	if !s.preemption {
		return
	}
	s.probe.Begin()
	slices.SortFunc(s.starved, func(a, b *app) int {
		x := a.starvation()
		y := b.starvation()
		return cmp.Or(cmp.Compare(x.MB, y.MB), cmp.Compare(x.VCores, y.VCores), cmp.Compare(a.App, b.App), cmp.Compare(a.Number, b.Number))
	})
	search := s.startSearch()
	for i, a := range s.starved {
		prefetchAsks(s.starved[i:])
		report := scheduler.Starvation{App: a.App, Amount: a.starvation()}
		var victims []*clusterstate.Container
		for _, request := range s.starvedRequests(a) {
			victims = append(victims, search.markFor(a, request)...)
		}
		for _, c := range victims {
			report.Marked = append(report.Marked, c.ID)
		}
		if len(victims) > 0 {
			s.kills = append(s.kills, kill{s.nowMs() + s.waitBeforeKillMs, victims})
		}
		decisions := s.state.Record()
		decisions.Starved = append(decisions.Starved, report)
		a.awaitsPreemption = false
		s.changed = true
		s.pause(a)
	}
	work := scheduler.Work{Compared: search.weighed, Visited: int64(len(s.starved)) + visitsPerVictim*search.marked, Searched: search.examined}
	clear(s.starved)
	s.starved = s.starved[:0]
	s.probe.End(scheduler.PreemptCall, work)
}

// prefetchAsks loads the asks of the next three apps into the CPU's cache, one level of pointers for each.
func prefetchAsks(apps []*app) {
	if len(apps) <= 3 {
		return
	}
	prefetch.Slice(apps[3].Asks.ByKey)
	for _, requests := range apps[2].Asks.ByKey {
		prefetch.Value(requests)
	}
	for _, requests := range apps[1].Asks.ByKey {
		prefetch.Value(requests.Any)
	}
}

func (s *fairScheduler) NextKill() (time.Duration, bool) {
	if len(s.kills) == 0 {
		return 0, false
	}
	return time.Duration(s.kills[0].dueMs) * time.Millisecond, true
}

func (s *fairScheduler) KillDue() {
	for len(s.kills) > 0 && s.kills[0].dueMs <= s.nowMs() {
		for _, c := range s.kills[0].victims {
			s.endContainer(c, scheduler.Preempted)
		}
		s.kills[0] = kill{}
		s.kills = s.kills[1:]
	}
}

// starvedRequests returns the asks to preempt for, cut to the app's starvation as measured in memory.
func (s *fairScheduler) starvedRequests(a *app) []clusterstate.Request {
	var chosen []clusterstate.Request
	left := a.starvation()
	hasPlaces := slices.ContainsFunc(a.Asks.ByKey, func(requests *clusterstate.KeyRequests) bool { return len(requests.Places) > 0 })
	seen := map[sameContainers]*levelsSeen{}
	for _, requests := range a.Asks.ByKey {
		for _, request := range hostsRacksAny(requests) {
			if left.IsZero() {
				return chosen
			}
			group := sameContainers{requests.Key.Priority, request.Size}
			if hasPlaces && seen[group] == nil {
				seen[group] = &levelsSeen{racks: map[string]clusterstate.Locality{}}
			}
			fit := int64(0)
			if left.MB != 0 || request.Size.MB != 0 {
				fit = java.Int(math.Floor(float64(float32(left.MB) / float32(request.Size.MB))))
			}
			if (!hasPlaces || seen[group].admit(request.Place, s.state)) && fit != 0 {
				cut := *request
				cut.Count = int32(min(int64(request.Count), fit))
				// The copy that Hadoop makes of a request to cut it forgets that it was strict.
				cut.Strict = cut.Strict && cut.Count == request.Count
				chosen = append(chosen, cut)
				left = minusDownToZero(left, cut.Size.Times(int64(cut.Count)))
			}
		}
	}
	return chosen
}

func hostsRacksAny(requests *clusterstate.KeyRequests) []*clusterstate.Request {
	if len(requests.Places) == 0 && requests.Any != nil {
		return []*clusterstate.Request{requests.Any}
	}
	sorted := slices.SortedFunc(maps.Values(requests.Places), func(a, b *clusterstate.Request) int {
		if aIsRack := strings.HasPrefix(a.Place, "/"); aIsRack != strings.HasPrefix(b.Place, "/") {
			if aIsRack {
				return 1
			}
			return -1
		}
		return java.CompareText(a.Place, b.Place)
	})
	if requests.Any != nil {
		sorted = append(sorted, requests.Any)
	}
	return sorted
}

// sameContainers is how Hadoop tells that requests at different levels describe the same containers.
type sameContainers struct {
	priority int32
	size     resource
}

// levelsSeen keeps a container that is asked for by host, by rack and anywhere from counting three times. Only the
// first level that names it counts.
type levelsSeen struct {
	racks    map[string]clusterstate.Locality
	anywhere bool
}

func (l *levelsSeen) admit(place string, cluster *clusterstate.State) bool {
	if place == scheduler.Anywhere {
		l.anywhere = len(l.racks) == 0
		return l.anywhere
	}
	nodes := cluster.NodesAt(place)
	if len(nodes) == 0 || l.anywhere {
		return false
	}
	level := clusterstate.RackLocal
	if nodes[0].Name == place {
		level = clusterstate.NodeLocal
	}
	if first, seen := l.racks[nodes[0].Rack]; seen {
		return first == level
	}
	l.racks[nodes[0].Rack] = level
	return true
}
