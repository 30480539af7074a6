package capacity

import (
	"slices"

	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
	"yarnsim/scheduler/internal/waits"
)

// app is the current attempt of an app. A retry makes a new one.
type app struct {
	clusterstate.Attempt
	submission scheduler.Submission
	accepted
	startMs      int64
	waiter       *waits.Waiter
	entry        *userEntry
	headroomFrom headroomSource

	usage byLabel[appUsage]
	// askedLabels holds each label that it has ever asked for.
	askedLabels []labelID
	// amPartition is where its AM counts against the AM limit.
	amPartition labelID
	// counters is in order of key. LastCounters spares most searches.
	counters     []*keyCounters
	lastCounters *keyCounters

	// runnable is false while max-parallel-apps holds the app back. Hadoop can admit an app twice (see makeRunnable),
	// so timesRunnable is how often its leaf has counted it.
	runnable      bool
	timesRunnable int
	// activated is set while it is among its leaf's active apps.
	activated bool
	hasEnded  bool
	// sortsNodes is as its leaf had it when the attempt began.
	sortsNodes bool
	// asking is set while the app has requests that make its user an active one. It carries over to the next attempt.
	asking bool

	// rankUsedMB and rankDemandMB are the figures by which fair ordering last sorted the app. RankStale is set if they
	// are out of date.
	rankUsedMB, rankDemandMB int64
	rankStale                bool

	// warned holds the containers that its AM has yet to hear are to be preempted.
	warned []*clusterstate.Container
}

// appUsage is what an app holds and asks for under one label. Unlike a queue's, its used leaves out reserved.
type appUsage struct {
	used, pending, reserved resource
}

// keyCounters belongs to one scheduler key, which is a priority and a request id. It outlives the key's requests.
type keyCounters struct {
	offerCounts
	// notedIn is the last journal that has it.
	notedIn uint64
	app     *app
	key     scheduler.AskKey

	// reserved is in order of the nodes' names.
	reserved []reservedNode
	// These say whether a count was set to zero since that journal began.
	offersWereReset, unlabelledWereReset bool
}

// offerCounts is all that an offer changes which comes to nothing.
type offerCounts struct {
	// offers counts the nodes offered since a container was last placed near its data: YARN's scheduling opportunities.
	// UnlabelledOffers counts those since one was last placed on a node without a label. ReReservations counts the
	// offers at which a reservation still did not fit.
	offers, unlabelledOffers, reReservations int64
}

func (a *app) countersOf(key scheduler.AskKey) *keyCounters {
	if a.lastCounters != nil && a.lastCounters.key == key {
		return a.lastCounters
	}
	i, found := slices.BinarySearchFunc(a.counters, key, func(counters *keyCounters, key scheduler.AskKey) int { return counters.key.Compare(key) })
	if !found {
		a.counters = slices.Insert(a.counters, i, &keyCounters{app: a, key: key})
	}
	a.lastCounters = a.counters[i]
	return a.lastCounters
}

// total sums the app's usage over all labels.
func (a *app) total() (sum appUsage) {
	sum = a.usage.unlabelled
	for _, p := range a.usage.labelled {
		sum = appUsage{sum.used.Add(p.used), sum.pending.Add(p.pending), sum.reserved.Add(p.reserved)}
	}
	return sum
}

// userEntryIn returns the entry of the app's user in a leaf, and caches it.
func (a *app) userEntryIn(leaf *queue) *userEntry {
	if a.entry == nil || a.entry.leaf != leaf {
		a.entry = leaf.userEntryOf(a.submission.User)
	}
	return a.entry
}

// amSize is what the app counts for against the AM limits, even an unmanaged one.
func (s *capacityScheduler) amSize(a *app) resource {
	if a.submission.Unmanaged {
		return s.resources.Minimum
	}
	return a.amResource
}

func ownerOf(attempt *clusterstate.Attempt) *app {
	a, _ := attempt.Owner.(*app)
	return a
}

func (s *capacityScheduler) appOf(id scheduler.AppID) *app {
	if attempt := s.hooks.Recent(id); attempt != nil {
		return ownerOf(attempt)
	}
	return s.apps[id]
}

func (s *capacityScheduler) liveContainer(id scheduler.ContainerID) *clusterstate.Container {
	if a := s.apps[id.App]; a != nil {
		return a.Live(id)
	}
	return nil
}

// anyRequest returns a copy of a key's ANY request, or the zero value if it has none.
func (a *app) anyRequest(key scheduler.AskKey) clusterstate.Request {
	if requests := a.Asks.Under(key); requests != nil && requests.Any != nil {
		return *requests.Any
	}
	return clusterstate.Request{}
}

// askChanged updates what is pending, and which users are active, after a key's ANY request has changed.
func (s *capacityScheduler) askChanged(a *app, before, now clusterstate.Request) {
	if label := s.labelOf(now.Label); !slices.Contains(a.askedLabels, label) {
		a.askedLabels = append(a.askedLabels, label)
	}
	if now.Count <= 0 {
		s.stopAskingIfSatisfied(a)
	} else if before.Count <= 0 {
		s.startAsking(a)
	}
	s.addPending(a, s.labelOf(before.Label), before.Size.Times(-int64(before.Count)))
	s.addPending(a, s.labelOf(now.Label), now.Size.Times(int64(now.Count)))
}

func (s *capacityScheduler) addPending(a *app, label labelID, change resource) {
	p := a.usage.at(label)
	hadNone := p.pending.IsZero()
	p.pending = p.pending.Add(change)
	if hadNone != p.pending.IsZero() {
		a.leaf.active.noteWants(a)
	}
	s.addQueuePending(a.leaf, label, change)
	s.waiting.tracker.Touch(a.waiter)
}

func (s *capacityScheduler) addQueuePending(leaf *queue, label labelID, change resource) {
	s.invalidate()
	leaf.markChanged()
	for q := leaf; q != nil; q = q.parent {
		l := q.usage.at(label)
		hadPending := l.pending.MB > 0
		l.pending = l.pending.Add(change)
		if hadPending != (l.pending.MB > 0) {
			s.recount(q)
			for offered := range s.partitions {
				q.markMoved(labelID(offered))
			}
		}
	}
}

// recoverAsk restores the request for a container that ended before its AM heard of it, since the AM will not ask
// again.
func (s *capacityScheduler) recoverAsk(a *app, c *clusterstate.Container) {
	if !c.Granted && c.Attempt == &a.Attempt {
		before := a.anyRequest(c.Key)
		a.Asks.Refund(c)
		s.asksChanged(a)
		s.askChanged(a, before, a.anyRequest(c.Key))
	}
}
