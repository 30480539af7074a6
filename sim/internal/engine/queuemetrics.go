package engine

import (
	"yarnsim/internal/paged"
	"yarnsim/scheduler"
	"yarnsim/sim/internal/metrics"
	"yarnsim/sim/internal/shortcut"
	"yarnsim/sim/result"
)

// queueMetrics keeps a queueTree in step with a scheduler.
type queueMetrics struct {
	queueTree
	scheduler scheduler.Scheduler
	// registry is apart from the ResourceManager's, which is gone through at each sample.
	registry *metrics.Registry
	// labels holds those declared to the labeller, by name.
	labels   []string
	labeller scheduler.Labeller
	// calls counts those of the scheduler.
	calls uint64
	// finder is nil if every change to the tree is to be followed by sync.
	finder shortcut.QueueFinder
	// changes is nil if every sample is to read every queue.
	changes shortcut.ChangedQueueFinder
	byID    []*queueGauges
	// usageByID is what the gauges were last set to. Held apart from them, it is quick to compare for thousands of queues.
	usageByID []scheduler.Usage
	// fullReadings counts the calls of readAll.
	fullReadings int
	// isBehind is set if entitlements may have changed since the last sync.
	isBehind bool
}

func newQueueMetrics(s scheduler.Scheduler, registry *metrics.Registry) *queueMetrics {
	return &queueMetrics{scheduler: s, registry: registry}
}

func (m *queueMetrics) newQueue(state *scheduler.QueueState) *queueGauges {
	q := &queueGauges{id: state.ID, path: state.Path, leaf: state.Leaf}
	if state.Parent >= 0 {
		q.parent = m.byID[state.Parent]
	}
	name := func(metric string) string { return state.Path + ":" + metric }
	q.allocatedMB = must(m.registry.IntGauge(name(result.AllocatedMB.String())))
	q.allocatedVCores = must(m.registry.IntGauge(name(result.AllocatedVCores.String())))
	q.usedCapacity = must(m.registry.FloatGauge(name(result.UsedCapacity.String())))
	q.absoluteUsedCapacity = must(m.registry.FloatGauge(name(result.AbsoluteUsedCapacity.String())))
	q.containerWaitMs = must(m.registry.Rate(name("container_wait")))
	m.add(q)
	*paged.At(&m.byID, int(q.id)) = q
	*paged.At(&m.usageByID, int(q.id)) = scheduler.Usage{}
	return q
}

// sync follows a change to the tree or the cluster, which can move every queue's capacity.
func (m *queueMetrics) sync() { m.readAll(m.read) }

// sample also reads the gauges that are not kept current.
func (m *queueMetrics) sample() {
	read := func(state *scheduler.QueueState) {
		m.read(state)
		m.byID[state.ID].setSampled(state)
	}
	if m.changes == nil {
		m.readAll(read)
		return
	}
	m.isBehind = false
	m.changes.VisitChangedQueues(read)
}

func (m *queueMetrics) readAll(read func(*scheduler.QueueState)) {
	m.fullReadings++
	m.isBehind = false
	if m.finder != nil {
		m.finder.VisitQueues(read)
		return
	}
	states := m.scheduler.Queues()
	for i := range states {
		read(&states[i])
	}
}

func (m *queueMetrics) read(state *scheduler.QueueState) {
	q := *paged.At(&m.byID, int(state.ID))
	if q == nil {
		q = m.newQueue(state)
	}
	q.lastReading = m.fullReadings
	q.leaf = state.Leaf
	q.entitlement = state.Entitlement
	m.setUsage(q.id, state.Usage)
	m.refreshLabels(q)
}

// followTree reads only usage if the change is one new queue, as when each user gets their own.
func (m *queueMetrics) followTree() {
	added, isAlone := m.onlyNewQueue()
	if !isAlone || len(m.labels) > 0 {
		m.sync()
		return
	}
	m.newQueue(&added)
	m.isBehind = true
	for id := range m.usageByID {
		if m.usageByID[id] != (scheduler.Usage{}) { // Nothing is 0% of any share.
			m.setUsage(scheduler.QueueID(id), m.scheduler.Usage(scheduler.QueueID(id)))
		}
	}
}

func (m *queueMetrics) onlyNewQueue() (scheduler.QueueState, bool) {
	if m.finder == nil || len(m.all) != len(m.byID) {
		return scheduler.QueueState{}, false
	}
	next := scheduler.QueueID(len(m.all))
	added, hasOne := m.finder.QueueAt(next)
	_, hasTwo := m.finder.QueueAt(next + 1)
	return added, hasOne && !hasTwo
}

// beforeRemovals notes the entitlements that queues keep in the results if they are now removed.
func (m *queueMetrics) beforeRemovals() {
	if m.isBehind {
		m.sync()
	}
}

// noteCall makes refreshUsage read afresh.
func (m *queueMetrics) noteCall() { m.calls++ }

// refreshUsage reads a queue and its parents once after a call, however many of their containers that call has changed.
func (m *queueMetrics) refreshUsage(q *queueGauges) {
	for ; q != nil && q.readAfter != m.calls; q = q.parent {
		q.readAfter = m.calls
		m.setUsage(q.id, m.scheduler.Usage(q.id))
		m.refreshLabels(q)
	}
}

func (m *queueMetrics) moveApp(state result.Gauge, from, to *queueGauges) {
	from.count(state, -1)
	to.count(state, 1)
	m.noteCall()
	m.refreshUsage(from)
	m.refreshUsage(to)
}

func (m *queueMetrics) setUsage(id scheduler.QueueID, usage scheduler.Usage) {
	if usage == m.usageByID[id] {
		return
	}
	m.usageByID[id] = usage
	q := m.byID[id]
	q.allocatedMB.Set(usage.Used.MB)
	q.allocatedVCores.Set(usage.Used.VCores)
	q.setAmounts(result.AllocatedMB, result.AllocatedVCores, usage.Used)
	q.usedCapacity.Set(float64(usage.UsedCapacity))
	q.absoluteUsedCapacity.Set(float64(usage.AbsoluteUsedCapacity))
}

// copyValues gives every gauge's value as of the last sample, by result.Gauge. A parent must come before its children.
func (m *queueMetrics) copyValues(values []float64, q *queueGauges) {
	if q.lastReading != m.fullReadings {
		q.setSampled(&removedQueue)
	}
	available := q.ownRoom
	if q.parent != nil {
		available.MB = min(available.MB, q.parent.amounts[result.AvailableMB])
		available.VCores = min(available.VCores, q.parent.amounts[result.AvailableVCores])
	}
	q.amounts[result.AvailableMB] = available.MB
	q.amounts[result.AvailableVCores] = available.VCores
	for gauge, amount := range &q.amounts {
		values[gauge] = float64(amount)
	}
	usage := &m.usageByID[q.id]
	values[result.UsedCapacity] = float64(usage.UsedCapacity)
	values[result.AbsoluteUsedCapacity] = float64(usage.AbsoluteUsedCapacity)
}
