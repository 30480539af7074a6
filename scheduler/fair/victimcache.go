package fair

import (
	"slices"

	"yarnsim/internal/paged"
	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// victimCaches lets a round of preemption go through each node's containers only once. Every search starts at the
// first node, so without it each would examine again the nodes that have no victims left.
type victimCaches struct {
	round      int64
	byNode     []nodeVictimCache
	candidates []candidate
	// reached holds the ids of the cluster's nodes, as far as this round has come. Reading a node for its id is slow.
	reached []scheduler.NodeID
}

// nodeVictimCache is what one node could give up to preemption. It is valid for one round.
type nodeVictimCache struct {
	round int64
	// room is the free room that is neither reserved nor preempted for an app.
	room resource
	// mostRoom is room plus every candidate that is not ruled out. amCandidates counts the AMs that were among those.
	mostRoom     resource
	amCandidates int
	// first and end bound the node's part of victimCaches.candidates.
	first, end int
	// cost is what Hadoop spends to go through the whole node.
	cost searchCost
}

// candidate is a container that its owner might spare. A node's first container is listed even if ruled out, since
// Hadoop tests the fit only after looking at it. An owner that cannot spare a container now cannot later in the round
// either, since it only loses more.
type candidate struct {
	container *clusterstate.Container
	owner     *app
	ruledOut  bool
	// cost is what Hadoop spends to go through the node up to here.
	cost searchCost
}

func (s *victimCaches) forget(node *clusterstate.Node) { s.byNode[node.ID].round = 0 }

// startSearch starts a round of preemption, which expires every node's cache.
func (s *fairScheduler) startSearch() *victimSearch {
	clear(s.victimCaches.candidates)
	s.victimCaches.round++
	s.victimCaches.candidates = s.victimCaches.candidates[:0]
	s.victimCaches.reached = s.victimCaches.reached[:0]
	return &victimSearch{fairScheduler: s}
}

// isTooSmall reports whether a search would go through the whole node in vain.
func (cache *nodeVictimCache) isTooSmall(size resource, amCountToBeat int) bool {
	return cache.amCandidates < amCountToBeat && !size.FitsIn(cache.mostRoom)
}

// prefetchedNodes is few, since a search may end at any of them.
const prefetchedNodes = 8

// passesOver counts the cost of the cluster's node at a position, if this round knows that it cannot make room.
func (v *victimSearch) passesOver(position int, size resource, amCountToBeat int) bool {
	all := &v.victimCaches
	if position == len(all.reached) {
		if position%prefetchedNodes == 0 {
			prefetchVictims(v.state.Nodes[position:min(position+prefetchedNodes, len(v.state.Nodes))])
		}
		all.reached = append(all.reached, v.state.Nodes[position].ID)
		return false
	}
	cache := &all.byNode[all.reached[position]]
	if cache.round != all.round || !cache.isTooSmall(size, amCountToBeat) {
		return false
	}
	v.addCost(cache.cost)
	return true
}

// prefetchVictims loads into the CPU's cache what cacheOf reads. Each pass follows one more pointer for all the nodes,
// so that their loads are under way together.
func prefetchVictims(nodes []*clusterstate.Node) {
	for _, node := range nodes {
		prefetch.Between(&node.Free, &node.Containers)
	}
	for _, node := range nodes {
		prefetch.Slice(node.Containers)
	}
	for _, node := range nodes {
		for _, c := range node.Containers {
			c.Prefetch()
		}
	}
	for _, node := range nodes {
		for _, c := range node.Containers {
			prefetch.Between(&c.Attempt.Owner, &c.Attempt.Used)
		}
	}
	for _, node := range nodes {
		for _, c := range node.Containers {
			owner := ownerOf(c.Attempt)
			prefetch.Value(&owner.fairShare)
			prefetch.Between(&owner.leaf, &owner.marked)
		}
	}
}

func (v *victimSearch) cacheOf(node *clusterstate.Node) *nodeVictimCache {
	all := &v.victimCaches
	cache := paged.At(&all.byNode, int(node.ID))
	if cache.round == all.round {
		return cache
	}
	*cache = nodeVictimCache{round: all.round, room: minusDownToZero(node.Free, v.reservedOrPreempted(node.ID)), first: len(all.candidates), cost: searchCost{examined: 1}}
	cache.mostRoom = cache.room
	v.chosen = v.chosen[:0]
	for _, c := range slices.Backward(node.Containers) {
		if !c.Master && !c.Marked {
			v.consider(cache, c)
		}
	}
	for _, c := range node.Containers {
		if c.Master && !c.Marked {
			v.consider(cache, c)
		}
	}
	cache.end = len(all.candidates)
	return cache
}

func (v *victimSearch) consider(cache *nodeVictimCache, c *clusterstate.Container) {
	cache.cost.examined++
	owner := v.presentAttemptOf(c)
	if owner == nil {
		return
	}
	ruledOut := !owner.mayLose(c)
	if !ruledOut {
		cache.cost.weighed += int64(v.sharedTypes(owner.leaf.policy))
		ruledOut = !v.canSpare(owner, c)
	}
	if !ruledOut {
		cache.mostRoom = cache.mostRoom.Add(c.Size)
	}
	if !ruledOut && c.Master {
		cache.amCandidates++
	}
	if all := &v.victimCaches; !ruledOut || len(all.candidates) == cache.first {
		all.candidates = append(all.candidates, candidate{c, owner, ruledOut, cache.cost})
	}
}
