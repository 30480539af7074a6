package clusterstate

import (
	"yarnsim/internal/prefetch"
	"yarnsim/scheduler"
)

// Prefetch asks the processor to load what ReadReport will read for a batch of heartbeats, and changes nothing.
// In a large cluster nearly each of those reads misses the cache. Every pass below follows one more pointer for the whole
// batch, so that the misses overlap. It calls fetch with the attempts that will lose a container, so that the scheduler
// can load its own records too.
func (h *ContainerHooks) Prefetch(s *State, nodes []scheduler.NodeID, launched, done []scheduler.ContainerID, fetch func(*Attempt)) {
	lists := [...][]scheduler.ContainerID{done, launched}
	for _, id := range nodes {
		prefetch.Value(s.byID[id])
	}
	for _, ids := range lists {
		for _, id := range ids {
			if a := *h.recentFor(id.App); a != nil {
				prefetch.Value(&a.live)
			}
		}
	}
	for _, id := range nodes {
		prefetch.Slice(s.byID[id].Containers)
	}
	for _, ids := range lists {
		for _, id := range ids {
			if a := *h.recentFor(id.App); a != nil {
				a.live.Prefetch(id.Number)
			}
		}
	}
	var last *Attempt
	for _, id := range done {
		if a := *h.recentFor(id.App); a != nil && a != last {
			last = a
			fetch(a)
		}
	}
	for _, ids := range lists {
		for _, id := range ids {
			if a := *h.recentFor(id.App); a != nil {
				a.live.Get(id.Number).Prefetch()
			}
		}
	}
}

// Prefetch starts loading what is read of a container that runs. It may be nil.
func (c *Container) Prefetch() {
	if c != nil {
		prefetch.Between(&c.ID, &c.Size)
	}
}
