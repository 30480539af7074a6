package fair

import (
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/ledger"
)

// promise is room on a node that is being preempted for an app. That app is offered the node first.
type promise struct {
	app  *app
	size resource
}

func (s *fairScheduler) setPromises(node *ledger.Node, promises []promise) {
	s.promisedNodes += min(len(promises), 1) - min(len(s.promises[node.ID]), 1)
	s.promises[node.ID] = promises
}

func (s *fairScheduler) hasPromises(id scheduler.NodeID) bool {
	return s.promisedNodes > 0 && len(s.promises[id]) > 0
}

func (s *fairScheduler) promiseIndex(node *ledger.Node, a *app) int {
	if s.promisedNodes == 0 {
		return -1
	}
	return slices.IndexFunc(s.promises[node.ID], func(p promise) bool { return p.app == a })
}

func (s *fairScheduler) isPromised(node *ledger.Node, a *app) bool {
	return s.promiseIndex(node, a) >= 0
}

func (s *fairScheduler) promise(node *ledger.Node, a *app, size resource) {
	promises := s.promises[node.ID]
	if i := s.promiseIndex(node, a); i >= 0 {
		promises[i].size = promises[i].size.Add(size)
	} else if !size.IsZero() {
		s.setPromises(node, append(promises, promise{a, size}))
	}
}

// redeemPromise counts an allocation against what the app was promised on that node.
func (s *fairScheduler) redeemPromise(node *ledger.Node, a *app, size resource) {
	if i := s.promiseIndex(node, a); i >= 0 {
		promises := s.promises[node.ID]
		if promises[i].size = promises[i].size.Sub(promises[i].size.Min(size)); promises[i].size.IsZero() {
			s.setPromises(node, slices.Delete(promises, i, i+1))
		}
	}
}

// spokenFor returns the room on a node that is reserved or promised.
func (s *fairScheduler) spokenFor(node *ledger.Node) (total resource) {
	if claim := s.ledger.ClaimOn(node.ID); claim != nil {
		total = claim.Size
	}
	for _, p := range s.promises[node.ID] {
		total = total.Add(p.size)
	}
	return total
}

// standing is what a promise needs to know of its app. A backlog of masters that their share shuts out starves without
// end, and each of them is then promised room on many nodes.
type standing struct {
	// asOf is the scheduler's epoch, or 0 once the app has changed.
	asOf                  int64
	starves, asks, master bool
	leaf                  *queue
	// size is that of its first ask.
	size resource
}

func (s *fairScheduler) standingOf(a *app) *standing {
	if own := &a.standing; own.asOf != s.epoch {
		*own = standing{asOf: s.epoch, leaf: a.leaf, master: a.needsMaster}
		own.starves = !a.stopped && s.isStarved(a) && (!a.fairShareStarvation.IsZero() || !a.minShareStarvation.IsZero())
		if lane := a.Asks.First(); lane != nil {
			own.asks, own.size = true, lane.Any.Size
		}
	}
	return &a.standing
}

// keepPromises drops the promises to apps that no longer starve, and serves the rest. Hadoop minds neither
// blacklists nor another app's reservation here (FairScheduler.assignPreemptedContainers).
func (s *fairScheduler) keepPromises(node *ledger.Node) {
	if !s.hasPromises(node.ID) {
		return
	}
	s.setPromises(node, slices.DeleteFunc(s.promises[node.ID], func(p promise) bool { return !s.standingOf(p.app).starves }))
	// Serving one changes the list, and only ever tightens the share for masters.
	s.toKeep = s.toKeep[:0]
	var shutOut standing
	for _, p := range s.promises[node.ID] {
		switch own := &p.app.standing; {
		case !own.asks || own.master && own.leaf == shutOut.leaf && own.size == shutOut.size:
		case own.master && !s.admitsMaster(own.leaf, own.size):
			shutOut = *own
		default:
			s.toKeep = append(s.toKeep, p)
		}
	}
	for _, p := range s.toKeep {
		for left := p.size; !left.IsZero(); {
			s.probe.Begin()
			result := s.offerApp(p.app, node)
			if !result.allocated() {
				s.probe.Abandon()
				break
			}
			s.probe.End(scheduler.AssignContainer, scheduler.Work{})
			left = minusDownToZero(left, result.size)
		}
	}
}
