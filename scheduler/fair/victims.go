package fair

import (
	"math"
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/ledger"
)

// victimSearch looks for containers to preempt, and counts those that Hadoop would examine.
type victimSearch struct {
	*fairScheduler
	// examined counts nodes and containers, and weighed each type in which an owner is held against its share.
	examined, weighed, marked int64
	// candidates and chosen are scratch space.
	candidates, chosen []*ledger.Container
}

// victimSet is the containers on one node that must go to make room for one container.
type victimSet struct {
	containers []*ledger.Container
	masters    int
}

// markFor marks victims for each container of a request, and returns them.
func (v *victimSearch) markFor(starved *app, request ledger.Request) []*ledger.Container {
	var marked []*ledger.Container
	for left := int64(request.Count); left > 0; left-- {
		examined, weighed := v.examined, v.weighed
		best := v.bestFor(request)
		examined, weighed = v.examined-examined, v.weighed-weighed
		if left == int64(request.Count) {
			v.examined, v.weighed = v.examined+(firstSearchWeight-1)*examined, v.weighed+(firstSearchWeight-1)*weighed
		}
		if best == nil || len(best.containers) == 0 {
			// Hadoop searches again for each further container, and finds the same.
			v.examined, v.weighed = v.examined+(left-1)*examined, v.weighed+(left-1)*weighed
			break
		}
		var freed resource
		for _, c := range best.containers {
			owner := v.apps[c.ID.App]
			c.Marked, c.WasMarked = true, true
			owner.marked, owner.warned = owner.marked.Add(c.Size), append(owner.warned, c)
			freed = freed.Add(c.Size)
		}
		v.promise(best.containers[0].Node, starved, freed)
		marked = append(marked, best.containers...)
	}
	v.marked += int64(len(marked))
	return marked
}

// bestFor leaves the request's own nodes only to spare masters.
func (v *victimSearch) bestFor(request ledger.Request) *victimSet {
	nodes := v.ledger.NodesAt(request.Place)
	best := v.fewestMasters(nodes, request.Size)
	if best == nil || best.masters == 0 || request.Strict || request.Place == scheduler.Anywhere {
		return best
	}
	others := slices.DeleteFunc(slices.Clone(v.ledger.Nodes), func(n *ledger.Node) bool { return slices.Contains(nodes, n) })
	if other := v.fewestMasters(others, request.Size); other != nil && other.masters < best.masters {
		return other
	}
	return best
}

// fewestMasters returns the first node's set that kills no master, or else the one that kills fewest.
func (v *victimSearch) fewestMasters(nodes []*ledger.Node, size resource) *victimSet {
	var best *victimSet
	toBeat := math.MaxInt
	for _, node := range nodes {
		if masters, enough := v.chooseOn(node, size, toBeat); enough {
			best, toBeat = &victimSet{slices.Clone(v.chosen), masters}, masters
			if masters == 0 {
				break
			}
		}
	}
	return best
}

// chooseOn fills chosen with the node's newest tasks, then its oldest masters, until size fits.
// It looks at one container before it first tests the fit, so it can take one from a node that has room already.
func (v *victimSearch) chooseOn(node *ledger.Node, size resource, mastersToBeat int) (masters int, enough bool) {
	v.candidates, v.chosen = v.candidates[:0], v.chosen[:0]
	for _, c := range slices.Backward(node.Containers) {
		if !c.Master && !c.Marked {
			v.candidates = append(v.candidates, c)
		}
	}
	for _, c := range node.Containers {
		if c.Master && !c.Marked {
			v.candidates = append(v.candidates, c)
		}
	}
	v.examined++
	room := minusDownToZero(node.Free, v.spokenFor(node))
	for _, c := range v.candidates {
		v.examined++
		owner := v.appOf(c.ID.App)
		if owner == nil {
			continue
		}
		if v.canSpare(owner, c) {
			if c.Master {
				if masters++; masters >= mastersToBeat {
					return masters, false
				}
			}
			v.chosen, room = append(v.chosen, c), room.Add(c.Size)
		}
		if size.FitsIn(room) {
			return masters, true
		}
	}
	return masters, false
}

// canSpare reports whether the owner would still have its fair share without this container.
func (v *victimSearch) canSpare(owner *app, c *ledger.Container) bool {
	if !c.Live || !owner.leaf.preemptable || c.Master && !owner.masterPreemptable {
		return false
	}
	v.weighed += int64(v.sharedTypes(owner.leaf.policy))
	kept := owner.Used.Sub(owner.marked).Sub(c.Size)
	for _, other := range v.chosen {
		if other.Attempt == c.Attempt {
			kept = kept.Sub(other.Size)
		}
	}
	return !v.isBelow(owner.leaf.policy, kept, owner.fairShare)
}
