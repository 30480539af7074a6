package appmaster

import "yarnsim/internal/prefetch"

// Prefetcher is a Master that can start loading what its next heartbeat will read. That changes no result.
type Prefetcher interface {
	// Prefetch follows so many pointers from the master, from 0 to below PrefetchDepth. The caller goes through several
	// masters at each depth, so that their loads are under way together.
	Prefetch(depth int)
}

// PrefetchDepth is how long the chain is from a master to the task of a container that has ended.
const PrefetchDepth = 5

func (g *stageGraph) Prefetch(depth int) {
	switch depth {
	case 0:
		prefetch.Value(g)
	case 1:
		prefetch.Slice(g.frontier)
		prefetch.Slice(g.asks.queues)
		prefetch.Slice(g.ended)
	case 2:
		prefetchEach(g.frontier)
		prefetchEach(g.asks.queues)
	case 3:
		for _, q := range g.asks.queues[:min(len(g.asks.queues), mostPrefetched)] {
			prefetch.Slice(q.batches)
		}
	default:
		for _, q := range g.asks.queues[:min(len(g.asks.queues), mostPrefetched)] {
			prefetchEach(q.batches[:min(len(q.batches), 1)])
		}
	}
}

func (m *sls) Prefetch(depth int) {
	m.stageGraph.Prefetch(depth)
	switch depth {
	case 0:
		prefetch.Between(&m.unreadEnded, &m.unreadGranted)
	case 1:
		prefetch.Slice(m.unreadEnded)
		prefetch.Slice(m.unreadGranted)
	case 2:
		prefetchEach(m.unreadEnded)
		prefetchEach(m.unreadGranted)
	case 3:
		for _, c := range m.unreadEnded {
			b, _ := c.Work.(*batch)
			prefetch.Value(b)
		}
	}
}

// mostPrefetched keeps a job of thousands of stages from loading them all at each heartbeat.
const mostPrefetched = 32

func prefetchEach[T any](items []*T) {
	for _, item := range items[:min(len(items), mostPrefetched)] {
		prefetch.Value(item)
	}
}
