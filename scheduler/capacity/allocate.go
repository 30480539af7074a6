package capacity

import (
	"fmt"
	"slices"

	"yarnsim/scheduler"
)

func (s *capacityScheduler) Allocate(id scheduler.AppID, request scheduler.Request) (scheduler.Reply, error) {
	s.probe.Begin()
	reply, err := s.allocate(s.appOf(id), request)
	s.probe.End(scheduler.Allocate, scheduler.Work{Visited: int64(len(request.Asks) + len(reply.Granted))})
	return reply, err
}

func (s *capacityScheduler) allocate(a *app, request scheduler.Request) (scheduler.Reply, error) {
	s.asks = append(s.asks[:0], request.Asks...)
	for i := range s.asks {
		if err := s.validate(&s.asks[i], a); err != nil {
			return scheduler.Reply{}, fmt.Errorf("a container %w", err)
		}
	}
	s.hooks.Release(request.Release)
	demandChanged := s.replaceAsks(a, s.asks)
	if len(request.Blacklist)+len(request.Unblacklist) > 0 {
		s.state.ChangeBlacklist(&a.Attempt, request.Blacklist, request.Unblacklist)
		s.asksChanged(a)
		s.waiting.tracker.Touch(a.waiter)
	}
	s.granted = a.Grant(s.granted[:0])
	reply := scheduler.Reply{Headroom: s.headroom(a), Granted: s.granted}
	for _, c := range a.warned {
		reply.Warned = append(reply.Warned, c.ID)
	}
	a.warned = nil
	if demandChanged && !a.AwaitsMaster && a.leaf.sizeBasedWeight {
		a.leaf.markRankStale(a)
	}
	return reply, nil
}

// replaceAsks replaces an app's requests, one scheduler key at a time. It reports whether any was an ANY request, since
// only those change the app's demand.
func (s *capacityScheduler) replaceAsks(a *app, asks []scheduler.Ask) (demandChanged bool) {
	slices.SortStableFunc(asks, func(x, y scheduler.Ask) int { return x.Compare(y.AskKey) })
	if len(asks) > 0 {
		s.asksChanged(a)
	}
	largest := s.largestContainer(nil)
	round := func(size resource) resource { return s.normalize(size, s.resources.Minimum, largest) }
	for len(asks) > 0 {
		key := asks[0].AskKey
		anywhere := -1
		count := 0
		for ; count < len(asks) && asks[count].AskKey == key; count++ {
			if asks[count].Place == scheduler.Anywhere {
				anywhere = count
			}
		}
		before := a.anyRequest(key)
		a.Asks.Replace(asks[:count], round)
		if anywhere >= 0 {
			now := a.anyRequest(key)
			now.Label = asks[anywhere].Label
			demandChanged = true
			s.askChanged(a, before, now)
		}
		asks = asks[count:]
		s.waiting.tracker.Touch(a.waiter)
	}
	return demandChanged
}
