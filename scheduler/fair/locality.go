package fair

import (
	"yarnsim/scheduler"
	"yarnsim/scheduler/internal/clusterstate"
)

// delayKind is how delay scheduling measures an app's wait for a local node.
type delayKind uint8

const (
	noDelay delayKind = iota
	delayByOffers
	delayByTime
)

// delayState is the delay scheduling of one key. It outlives the key's asks.
type delayState struct {
	key     scheduler.AskKey
	allowed clusterstate.Locality
	offers  int64
	sinceMs int64
}

// delayOf returns nil for a key that has had no offer.
func (a *app) delayOf(key scheduler.AskKey) *delayState {
	if a.lastDelay == nil || a.lastDelay.key != key {
		a.lastDelay = a.delays[key]
	}
	return a.lastDelay
}

// requestFor counts an offer for delay scheduling, and returns the request that this node would serve, or nil.
func (s *fairScheduler) requestFor(a *app, requests *clusterstate.KeyRequests, node *clusterstate.Node) (*clusterstate.Request, clusterstate.Locality) {
	return requestAt(requests, node, s.allowedLocality(a, requests.Key))
}

func requestAt(requests *clusterstate.KeyRequests, node *clusterstate.Node, allowed clusterstate.Locality) (*clusterstate.Request, clusterstate.Locality) {
	host := requests.At(node.Name)
	if allowed == clusterstate.NodeLocal && !host.Wanted() && len(requests.Places) > 0 {
		return nil, clusterstate.OffSwitch
	}
	rack := requests.At(node.Rack)
	switch {
	case rack.Wanted() && host.Wanted():
		return host, clusterstate.NodeLocal
	case rack.IsStrict():
	case rack.Wanted() && allowed >= clusterstate.RackLocal:
		return rack, clusterstate.RackLocal
	case !requests.Any.Strict && (len(requests.Places) == 0 || allowed == clusterstate.OffSwitch):
		return requests.Any, clusterstate.OffSwitch
	}
	return nil, clusterstate.OffSwitch
}

func (s *fairScheduler) allowedLocality(a *app, key scheduler.AskKey) clusterstate.Locality {
	if s.delay == noDelay {
		return clusterstate.OffSwitch
	}
	delay := a.delayOf(key)
	if delay == nil {
		if a.delays == nil {
			a.delays = map[scheduler.AskKey]*delayState{}
		}
		a.delays[key] = &delayState{key: key, offers: 1, sinceMs: s.nowMs()}
		return clusterstate.NodeLocal
	}
	delay.offers++
	if delay.allowed != clusterstate.OffSwitch && s.waitedEnough(delay) {
		*delay = delayState{key: key, allowed: delay.allowed + 1, sinceMs: s.nowMs()}
		a.markAskClassesStale()
		s.waiting.tracker.Touch(a.waiter)
	}
	return delay.allowed
}

func (s *fairScheduler) waitedEnough(delay *delayState) bool {
	threshold := s.nodeThreshold
	delayMs := s.nodeDelayMs
	if delay.allowed == clusterstate.RackLocal {
		threshold = s.rackThreshold
		delayMs = s.rackDelayMs
	}
	if s.delay == delayByTime {
		return s.nowMs()-delay.sinceMs > delayMs
	}
	return float64(delay.offers) > float64(len(s.state.Nodes))*threshold
}

// tightenLocality makes an app hold out for closer nodes again once it has got one. Hadoop restarts neither the count
// of offers nor the time.
func (a *app) tightenLocality(key scheduler.AskKey, achieved clusterstate.Locality) {
	if delay := a.delayOf(key); delay != nil {
		delay.allowed = min(delay.allowed, achieved)
	}
}

// countsOffers reports whether even a fruitless offer can change the key's delay scheduling.
func (s *fairScheduler) countsOffers(a *app, key scheduler.AskKey) bool {
	if s.delay != delayByTime {
		return s.delay == delayByOffers
	}
	delay := a.delayOf(key)
	return delay == nil || delay.allowed != clusterstate.OffSwitch
}
