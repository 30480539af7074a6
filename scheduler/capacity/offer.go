package capacity

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/shortcut"
)

// offer is one pass of a node down the tree, or under multi-node placement of all nodes of a label, and what it came to.
type offer struct {
	// node is the one of the candidates that is being tried.
	node       *clusterstate.Node
	candidates []*clusterstate.Node
	// single holds the candidates if that is one node.
	single [1]*clusterstate.Node
	// label is the node's label, and askedLabel that of the requests which the node is offered to.
	label, askedLabel labelID
	mode              schedulingMode
	// nodeDependent is set once the pass has done something that another node, or a second pass, might do differently.
	// Its outcome may then not be cached in noProgress.
	nodeDependent bool
	blockers      []blocker
	proposal
}

// proposal is a container that an app would take or reserve. It has yet to be checked against the maximums.
type proposal struct {
	app      *app
	requests *clusterstate.KeyRequests
	size     resource
	locality clusterstate.Locality
	reserves bool
	// releases holds the killable containers and the reservation that must go for it.
	releases []*clusterstate.Container
}

// offerResult is the outcome of offering a node to a queue or an app.
type offerResult uint8

const (
	skipped offerResult = iota
	proposed
	// queueBlocked means that a request exceeds its queue's headroom. That headroom is then withheld from the later
	// siblings.
	queueBlocked
	// keySkipped means that the app's next scheduler key is to be tried. It never leaves offerApp.
	keySkipped
)

// resourceLimits is what a queue may hold in one offer.
type resourceLimits struct {
	limit, headroom resource
	// blocked is the headroom withheld for earlier children, and excess is how far the user is over their limit.
	blocked, excess resource
}

// maxRejectedProposals ends a heartbeat on which Hadoop would propose the same container for ever.
const maxRejectedProposals = 1000

// offerNode allocates on a node until a limit for one heartbeat is reached. Each allocation reports its own work to the
// probe, so it returns only the work that allocated nothing.
func (s *capacityScheduler) offerNode(node *clusterstate.Node) scheduler.Work {
	if node.Reserved != nil {
		s.serveReservation(node)
		return s.idleHeartbeatWork(shortcut.ReservedBeat)
	}
	return s.assignOnHeartbeat(func() (assignment, scheduler.Work) { return s.assignOn(node) })
}

// assignment is what one offer came to.
type assignment uint8

const (
	nothingProposed assignment = iota
	reservationProposed
	allocated
	allocationRefused
)

// assignOnHeartbeat counts a refused proposal as Hadoop does, like one that was committed.
func (s *capacityScheduler) assignOnHeartbeat(assign func() (assignment, scheduler.Work)) (spent scheduler.Work) {
	var offSwitch, assigned, refusals int64
	for {
		s.journal.open()
		outcome, work := assign()
		spent = spent.Add(work)
		if outcome == nothingProposed || outcome == reservationProposed {
			return spent
		}
		made := int64(1)
		isOffSwitch := s.offer.locality == clusterstate.OffSwitch
		if outcome == allocationRefused && s.AssignMultiple {
			// A proposal that would take a queue past its maximum is refused, and made again until a limit is reached.
			left := maxRejectedProposals - refusals - 1
			if isOffSwitch {
				left = min(left, s.MaxOffSwitch-offSwitch-1)
			}
			if s.MaxAssign != -1 {
				left = min(left, s.MaxAssign-assigned-1)
			}
			repeats := s.repeatSince(offerStart, left)
			spent = spent.Add(times(work, repeats))
			made += repeats
			refusals += made
		}
		assigned += made
		if isOffSwitch {
			offSwitch += made
		}
		if !s.AssignMultiple || offSwitch >= s.MaxOffSwitch || s.MaxAssign != -1 && assigned >= s.MaxAssign || refusals >= maxRejectedProposals {
			return spent
		}
	}
}

// assignOn makes one offer of a node that is not reserved.
func (s *capacityScheduler) assignOn(node *clusterstate.Node) (assignment, scheduler.Work) {
	if !s.isWanted(node) {
		return nothingProposed, scheduler.Work{}
	}
	s.offer.single[0] = node
	return s.assignAmong(s.offer.single[:])
}

// assignAmong makes one offer, and commits what it proposes. It returns the work that no operation has reported.
func (s *capacityScheduler) assignAmong(candidates []*clusterstate.Node) (assignment, scheduler.Work) {
	o := &s.offer
	sweep := s.idleHeartbeatWork(shortcut.RoomyBeat)
	s.probe.Begin()
	if !s.propose(candidates) {
		s.probe.Abandon()
		return nothingProposed, sweep
	}
	work := s.assignmentWork(o.app.leaf)
	outcome := allocated
	if !s.finishProposal(work, false) {
		outcome = allocationRefused
		o.blockers = append(o.blockers, blocker{app: o.app.App, leaf: o.app.leaf, size: o.size, proposed: true})
		s.offerFailed(false)
	}
	if o.reserves {
		return reservationProposed, work.Add(scheduler.Work{Visited: visitsPerReservation})
	}
	return outcome, scheduler.Work{}
}

// finishProposal commits the offer's proposal, and ends the operation that began with the offer.
func (s *capacityScheduler) finishProposal(work scheduler.Work, meetsReservation bool) bool {
	o := &s.offer
	if s.Async {
		s.probe.Begin()
	}
	committed := s.commit(meetsReservation)
	if s.Async && committed {
		own := s.commitWork(o.app.leaf)
		s.probe.End(scheduler.Commit, own)
		work.Visited = max(work.Visited-own.Visited, 0)
	} else if s.Async {
		s.probe.Abandon()
	}
	if committed && !o.reserves {
		s.probe.End(scheduler.AssignContainer, work)
	} else {
		s.probe.Abandon()
	}
	return committed
}

// isWanted reports whether a node has room for the smallest container, and anything asks for its label.
func (s *capacityScheduler) isWanted(node *clusterstate.Node) bool {
	info := &s.nodes[node.ID]
	return s.fits(s.resources.Minimum, node.Free.Add(info.killable.total)) && s.isAskedFor(info.label)
}

func (s *capacityScheduler) isAskedFor(label labelID) bool {
	return s.root.usage.at(label).pending.MB > 0 || s.partitions[label].shared && s.root.usage.unlabelled.pending.MB > 0
}

func (s *capacityScheduler) propose(candidates []*clusterstate.Node) bool {
	o := &s.offer
	label := s.nodes[candidates[0].ID].label
	if s.noProgress.valid && s.noProgress.label == label || len(candidates) == 1 && s.repeatFailedOffer(candidates[0]) {
		return false
	}
	*o = offer{
		node: candidates[0], candidates: candidates, single: o.single, label: label, askedLabel: label,
		blockers: o.blockers[:0], proposal: proposal{releases: o.releases[:0]},
	}
	s.startRecordingOffer()
	if o.reaches(s.root) && s.offerParent(s.root, &resourceLimits{limit: s.totalOf(label)}) == proposed {
		return true
	}
	if s.partitions[label].shared {
		o.askedLabel = noLabel
		o.mode = ignoreExclusivity
		if o.reaches(s.root) && s.offerParent(s.root, &resourceLimits{limit: s.totalOf(noLabel)}) == proposed {
			return true
		}
	}
	s.noProgress.valid = !o.nodeDependent
	s.noProgress.label = label
	s.offerFailed(s.noProgress.valid || len(candidates) > 1)
	return false
}

func (o *offer) reaches(q *queue) bool {
	return q.usage.at(o.askedLabel).pending.MB > 0 && (o.askedLabel == noLabel || q.mayUse(o.label))
}

func (s *capacityScheduler) offerParent(q *queue, limits *resourceLimits) offerResult {
	o := &s.offer
	if !s.hasRoom(q, limits, q.reservedGauge) {
		return skipped
	}
	result := skipped
	limits.limit = s.lesser(s.cluster, limits.limit, q.shares.at(o.label).effectiveMax)
	// Declared in the loop, this would be allocated on the heap.
	var below resourceLimits
	isSpent := s.isSpent(q, limits)
	for _, rank := range s.childrenInOrder(q, o.label) {
		if isSpent && rank.needsRoom {
			continue
		}
		child := q.children[rank.place]
		if !o.reaches(child) {
			continue
		}
		below = resourceLimits{limit: s.roomForChild(q, child, limits.limit.Sub(limits.blocked), o.label)}
		var outcome offerResult
		if child.leaf {
			outcome = s.offerLeaf(child, &below)
			below.blocked = below.headroom
		} else {
			outcome = s.offerParent(child, &below)
		}
		if outcome == proposed {
			return proposed
		}
		if outcome == queueBlocked {
			result = queueBlocked
			limits.blocked = limits.blocked.Add(s.greater(s.cluster, below.blocked, resource{}))
			isSpent = s.isSpent(q, limits)
		}
	}
	return result
}

// isSpent reports whether a parent has nothing left for any child, so that an offer need not try thousands of them.
func (s *capacityScheduler) isSpent(parent *queue, limits *resourceLimits) bool {
	l := &parent.usage.unlabelled
	return len(s.partitions) == 1 && !s.noProgress.hasStaleCopies && s.fits(limits.limit.Add(l.killable.total), l.used.Add(limits.blocked))
}

// roomForChild is what a child holds, and all that its parent has left.
func (s *capacityScheduler) roomForChild(parent, child *queue, parentLimit resource, label labelID) resource {
	l := parent.usage.at(label)
	return s.roundDown(parentLimit.Sub(l.used).Add(l.killable.total).Add(child.usage.at(label).used), s.resources.Minimum)
}

func (s *capacityScheduler) limitOfChild(parent, child *queue, parentLimit resource) resource {
	return s.roomForChild(parent, child, s.lesser(s.cluster, parentLimit, parent.shares.unlabelled.effectiveMax), noLabel)
}

// hasRoom reports whether a queue is below its limit, and sets the headroom. A queue at its limit still passes if
// giving up a reservation would take it below.
func (s *capacityScheduler) hasRoom(q *queue, limits *resourceLimits, reserved resource) bool {
	o := &s.offer
	l := q.usage.at(o.label)
	limit := s.totalOf(o.label)
	if o.mode == respectExclusivity {
		limit = s.lesser(s.cluster, q.shares.at(o.label).effectiveMax, limits.limit)
	}
	used := l.used
	if !q.leaf {
		used = used.Sub(l.killable.total)
	}
	limits.headroom = limit.Sub(used)
	return s.compare(s.cluster, used, limit) < 0 ||
		q.looksOnWhileReserved && s.isPositive(s.cluster, reserved) && s.compare(s.cluster, used.Sub(reserved), limit) < 0
}

func (s *capacityScheduler) noteOfferedLimit(leaf *queue, limit resource) {
	s.followSiblings(leaf)
	leaf.offeredLimit = s.lesser(s.cluster, s.roundDown(leaf.shares.unlabelled.effectiveMax, s.resources.Minimum), limit)
	leaf.renewedLast = false
}

func (s *capacityScheduler) offerLeaf(leaf *queue, limits *resourceLimits) offerResult {
	s.noteOfferedLimit(leaf, limits.limit)
	apps := s.appsInOrder(leaf)
	ranks := leaf.active.ranks
	roomIsOpen := true
	// An app without requests can be skipped once its side effects, on the cached user limit and on its headroom source,
	// have all happened.
	mayPassOver := len(apps) > 1 && !leaf.users.removedHeadroomUser && !leaf.active.hasStaleCopies && apps[0].userEntryIn(leaf).user != nil
	for i, a := range apps {
		if ranks[i].wantsNothing && mayPassOver && !roomIsOpen {
			continue
		}
		if s.isRelease35 && (a.leaf != leaf || a.hasEnded) {
			continue // See noProgress.hasStaleCopies.
		}
		reserved := a.usage.unlabelled.reserved
		if roomIsOpen && !s.hasRoom(leaf, limits, reserved) {
			return skipped
		}
		roomIsOpen = roomIsOpen && leaf.looksOnWhileReserved && !reserved.IsZero()
		if !s.isWithinUserLimit(a, leaf, limits) || a.usage.at(s.offer.askedLabel).pending.IsZero() {
			continue
		}
		if outcome := s.offerApp(a, limits); outcome != skipped {
			return outcome
		}
	}
	return skipped
}

// isWithinUserLimit lets a user at their limit have one more container.
func (s *capacityScheduler) isWithinUserLimit(a *app, leaf *queue, limits *resourceLimits) bool {
	o := &s.offer
	entry := a.userEntryIn(leaf)
	check := &entry.limitChecks.at(o.label)[o.mode]
	u := entry.user
	reserved := a.usage.unlabelled.reserved
	if check.version != leaf.users.version {
		*check = userLimitCheck{cachedLimit: cachedLimit{version: leaf.users.version}}
		if u != nil {
			check.limit = s.userLimit(leaf, u, o.label, o.mode)
		}
	}
	if u != nil {
		leaf.currentLimit = leaf.offeredLimit
		s.provideHeadroom(a, leaf, u)
	}
	if check.exceeded && reserved.FitsIn(check.reserved) {
		return false
	}
	if u != nil {
		used := u.usage.at(o.label).used
		limits.excess = resource{}
		if s.compare(s.cluster, used, check.limit) <= 0 {
			return true
		}
		// Hadoop looks here at the default partition, whatever the node's (AbstractLeafQueue.canAssignToUser).
		if leaf.looksOnWhileReserved && s.compare(s.cluster, u.usage.unlabelled.used.Sub(reserved), check.limit) <= 0 {
			limits.excess = used.Sub(check.limit)
			return true
		}
	}
	if check.reserved.FitsIn(reserved) {
		check.exceeded = true
		check.reserved = reserved
		o.nodeDependent = true
		s.journal.unsettled = true
		s.failedOffer.isRepeatable = false
	}
	return false
}
