package engine

import (
	"yarnsim/internal/prefetch"
	"yarnsim/sim/internal/appmaster"
)

// prefetchHeartbeats starts loading the records of the AMs that heartbeat next. It changes no result.
func (m *appManager) prefetchHeartbeats() {
	// With fewer apps, their records stay in the cache anyway.
	const manyApps = 500
	soon := m.rm.agenda.heartbeatsSoon
	if len(soon) == 0 {
		return
	}
	if m.present >= manyApps {
		m.prefetchMasters(soon)
	}
	clear(soon)
	m.rm.agenda.heartbeatsSoon = soon[:0]
}

func (m *appManager) prefetchMasters(apps []*app) {
	m.prefetchedIDs = m.prefetchedIDs[:0]
	for _, a := range apps {
		m.prefetchedIDs = append(m.prefetchedIDs, a.id)
		prefetch.Value(&a.job.Linger)
	}
	for depth := range appmaster.PrefetchDepth {
		for _, a := range apps {
			if master, prefetches := a.master.(appmaster.Prefetcher); prefetches {
				master.Prefetch(depth)
			}
		}
	}
	if scheduler := m.rm.heartbeats.prefetcher; scheduler != nil {
		scheduler.PrefetchAllocates(m.prefetchedIDs)
	}
}

// prefetch starts loading the records that the coming heartbeats will touch. It changes no result.
func (h *nodeHeartbeats) prefetch() {
	coming := h.turns.Prefetch()
	apps := &h.rm.apps.byID
	for i, id := range coming.Done {
		if i == 0 || id.App != coming.Done[i-1].App {
			prefetch.Value(apps.Get(id.App))
		}
	}
	if h.prefetcher != nil {
		h.prefetcher.Prefetch(coming.Nodes, coming.Launched, coming.Done)
	}
	for _, id := range coming.Done {
		if a := apps.Get(id.App); a != nil {
			a.containers.Prefetch(id.Number)
		}
	}
}
