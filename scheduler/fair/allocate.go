package fair

import (
	"fmt"
	"math"

	"yarnsim/scheduler"
	"yarnsim/scheduler/fair/internal/allocfile"
)

func (s *fairScheduler) Allocate(id scheduler.AppID, request scheduler.Request) (scheduler.Reply, error) {
	s.probe.Begin()
	reply, err := s.allocate(s.appOf(id), request)
	s.probe.End(scheduler.Allocate, scheduler.Work{Visited: int64(len(request.Asks) + len(reply.Granted))})
	return reply, err
}

func (s *fairScheduler) allocate(a *app, request scheduler.Request) (scheduler.Reply, error) {
	var largest resource
	if len(request.Asks) > 0 {
		largest = s.largestContainer(a.leaf)
	}
	for _, ask := range request.Asks {
		label := ask.Label
		if label == "" && ask.Place == scheduler.Anywhere {
			label = a.submission.Label
		}
		err := s.validate(ask.Size, label, largest)
		if err == nil {
			err = s.checkQueueHasTypes(a.leaf, ask.Size)
		}
		if err != nil {
			return scheduler.Reply{}, fmt.Errorf("a container %w", err)
		}
	}
	s.hooks.Release(request.Release)
	if len(request.Asks) > 0 {
		a.Asks.Replace(request.Asks, func(size resource) resource { return s.round(size, largest) })
		s.changedApp(a)
	}
	if len(request.Blacklist)+len(request.Unblacklist) > 0 {
		s.state.ChangeBlacklist(&a.Attempt, request.Blacklist, request.Unblacklist)
		s.waiting.tracker.Touch(a.waiter)
		a.markAskClassesStale()
	}
	s.granted = a.Grant(s.granted[:0])
	reply := scheduler.Reply{Headroom: s.headroom(a), Granted: s.granted}
	for _, c := range a.warned {
		reply.Warned = append(reply.Warned, c.ID)
	}
	return reply, nil
}

// validate words its error to follow "a container" or "its master".
func (s *fairScheduler) validate(size resource, label string, largest resource) error {
	switch {
	case label != "":
		return fmt.Errorf("asks for node label %q, and the Fair Scheduler has no labels", label)
	case !(resource{}).FitsIn(size):
		return fmt.Errorf("of %s has a negative size", s.types().Format(size))
	case !size.FitsIn(largest):
		return fmt.Errorf("of %s exceeds %s, the most that yarn.scheduler.maximum-allocation-*, "+
			"the largest node and the queue's maxContainerAllocation allow", s.types().Format(size), s.types().Format(largest))
	}
	return nil
}

func (s *fairScheduler) checkQueueHasTypes(leaf *queue, size resource) error {
	for index, name := range s.types() {
		if size.Get(index) > 0 && leaf.maximum.Get(index) == 0 {
			return fmt.Errorf("needs %s, of which the maximum of %s allows none", name, leaf.path)
		}
	}
	return nil
}

// round raises a size to the minimum and the next increment, then caps it.
func (s *fairScheduler) round(size, largest resource) resource {
	size = size.Max(s.resources.Minimum)
	return s.types().Each(func(index int) int64 {
		amount := size.Get(index)
		step := s.increment.Get(index)
		if step != 0 {
			amount = (amount + step - 1) / step * step
		}
		return amount
	}).Min(largest)
}

// headroom has only memory and vcores, and the fair share bounds vcores only under DRF.
func (s *fairScheduler) headroom(a *app) resource {
	free := s.available
	leaf := a.leaf
	for _, node := range a.BlacklistedNodes() {
		free = minusDownToZero(free, node.Free)
	}
	room := resource{
		MB:     min(free.MB, leaf.maximum.MB-leaf.usage.MB, max(leaf.fairShare.MB-leaf.usage.MB, 0)),
		VCores: min(free.VCores, min(leaf.maximum.VCores, math.MaxInt32)-leaf.usage.VCores),
	}
	if leaf.policy == allocfile.DRF {
		room.VCores = min(room.VCores, max(leaf.fairShare.VCores-leaf.usage.VCores, 0))
	}
	return room
}
