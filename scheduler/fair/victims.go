package fair

import (
	"math"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// victimSearch looks for containers to preempt, and counts those that Hadoop would examine.
type victimSearch struct {
	*fairScheduler
	searchCost
	marked int64
	// chosen is scratch space.
	chosen []*clusterstate.Container
}

// searchCost is the work that a search costs Hadoop. examined counts nodes and containers, and weighed the comparisons
// of an owner's usage with its fair share, one for each resource type.
type searchCost struct{ examined, weighed int64 }

// victimSet is the containers on one node that must go to make room for one container.
type victimSet struct {
	containers []*clusterstate.Container
	amCount    int
}

// markFor marks victims for each container of a request, and returns them.
func (v *victimSearch) markFor(starved *app, request clusterstate.Request) []*clusterstate.Container {
	var marked []*clusterstate.Container
	for left := int64(request.Count); left > 0; left-- {
		examined := v.examined
		weighed := v.weighed
		best := v.bestFor(request)
		examined = v.examined - examined
		weighed = v.weighed - weighed
		if left == int64(request.Count) {
			v.examined += (firstSearchWeight - 1) * examined
			v.weighed += (firstSearchWeight - 1) * weighed
		}
		if best == nil || len(best.containers) == 0 {
			// Hadoop searches again for each further container, and finds the same.
			v.examined += (left - 1) * examined
			v.weighed += (left - 1) * weighed
			break
		}
		var freed resource
		for _, c := range best.containers {
			owner := v.presentAttemptOf(c)
			c.Marked = true
			c.WasMarked = true
			owner.marked = owner.marked.Add(c.Size)
			owner.warned = append(owner.warned, c)
			freed = freed.Add(c.Size)
		}
		v.addPreempted(best.containers[0].Node.ID, starved, freed)
		v.victimCaches.forget(best.containers[0].Node)
		marked = append(marked, best.containers...)
	}
	v.marked += int64(len(marked))
	return marked
}

// bestFor finds victims for one container. It looks beyond the requested nodes only if that kills fewer AMs.
func (v *victimSearch) bestFor(request clusterstate.Request) *victimSet {
	nodes := v.state.NodesAt(request.Place)
	best := v.fewestAMs(nodes, request.Size, request.Place == scheduler.Anywhere)
	if best == nil || best.amCount == 0 || request.Strict || request.Place == scheduler.Anywhere {
		return best
	}
	others := slices.DeleteFunc(slices.Clone(v.state.Nodes), func(n *clusterstate.Node) bool { return slices.Contains(nodes, n) })
	if other := v.fewestAMs(others, request.Size, false); other != nil && other.amCount < best.amCount {
		return other
	}
	return best
}

// fewestAMs returns the first node's set that kills no AM, or else the one that kills fewest.
func (v *victimSearch) fewestAMs(nodes []*clusterstate.Node, size resource, areAll bool) *victimSet {
	var best *victimSet
	toBeat := math.MaxInt
	for i, node := range nodes {
		if areAll && v.passesOver(i, size, toBeat) {
			continue
		}
		if amCount, enough := v.chooseOn(node, size, toBeat); enough {
			best = &victimSet{slices.Clone(v.chosen), amCount}
			toBeat = amCount
			if amCount == 0 {
				break
			}
		}
	}
	return best
}

// chooseOn fills chosen with the node's newest tasks, then its oldest AMs, until size fits.
// It looks at one container before it first tests the fit, so it can take one from a node that has room already.
func (v *victimSearch) chooseOn(node *clusterstate.Node, size resource, amCountToBeat int) (amCount int, enough bool) {
	cache := v.cacheOf(node)
	v.chosen = v.chosen[:0]
	room := cache.room
	if cache.isTooSmall(size, amCountToBeat) {
		v.addCost(cache.cost)
		return 0, false
	}
	for i := cache.first; i < cache.end; i++ {
		next := &v.victimCaches.candidates[i]
		switch {
		case next.ruledOut:
		case v.canSpare(next.owner, next.container):
			if next.container.Master {
				amCount++
				if amCount >= amCountToBeat {
					v.addCost(next.cost)
					return amCount, false
				}
			}
			v.chosen = append(v.chosen, next.container)
			room = room.Add(next.container.Size)
		case len(v.chosen) == 0:
			next.ruledOut = true
			cache.mostRoom = cache.mostRoom.Sub(next.container.Size)
		}
		if size.FitsIn(room) {
			v.addCost(next.cost)
			return amCount, true
		}
	}
	v.addCost(cache.cost)
	return amCount, false
}

func (v *victimSearch) addCost(e searchCost) {
	v.examined += e.examined
	v.weighed += e.weighed
}

func (a *app) mayLose(c *clusterstate.Container) bool {
	return c.Live && a.leaf.preemptable && (!c.Master || a.amPreemptable)
}

// canSpare reports whether the owner would still have its fair share without this container.
func (v *victimSearch) canSpare(owner *app, c *clusterstate.Container) bool {
	kept := owner.Used.Sub(owner.marked).Sub(c.Size)
	for _, other := range v.chosen {
		if other.Attempt == c.Attempt {
			kept = kept.Sub(other.Size)
		}
	}
	return !v.isBelow(owner.leaf.policy, kept, owner.fairShare)
}
