package sim

import (
	"fmt"
	"slices"

	"yarnsim/sim/result"
	"yarnsim/workloads"
)

// routing is what a federation's router has been told.
type routing struct {
	reported []SubClusterState
}

// firstSharedEvent ranks a federation's events after those of its sub-clusters.
const firstSharedEvent = 1 << 40

func (w *world) startRouting() {
	if w.config.Federation == nil {
		return
	}
	w.reported = make([]SubClusterState, len(w.clusters))
	w.pollSubClusters()
	for i := range w.config.Events {
		event := &w.config.Events[i]
		w.convene(event.At, plannedEvent, firstSharedEvent+uint64(i), event)
		w.expectEvent(event)
	}
}

func (w *world) pollSubClusters() {
	for i, r := range w.clusters {
		w.reported[i] = r.state()
	}
	if interval := w.config.Federation.ReportInterval; interval > 0 {
		w.convene(w.now()+interval, routerPolls, 0, nil)
	}
}

func (r *run) state() SubClusterState {
	return SubClusterState{Name: r.name, Down: r.down, AvailableMB: max(r.total.MB-r.accounts[0].amounts[result.AllocatedMB].Value(), 0)}
}

func (w *world) route(job *workloads.Job, row *result.App) {
	federation := w.config.Federation
	if federation == nil {
		w.clusters[0].admit(job, row)
		return
	}
	if federation.ReportInterval == 0 {
		w.pollSubClusters()
	}
	switch home, err := federation.Router(job, w.reported); {
	case err != nil:
		row.SubCluster = ""
		w.closeRow(w.now(), row, result.Rejected, err.Error())
	case home < 0 || home >= len(w.clusters) || w.clusters[home].down:
		w.err = fmt.Errorf("%w: the router sent job %s to no sub-cluster that is up", ErrBug, job.ID)
	default:
		w.clusters[home].admit(job, row)
	}
}

func (w *world) indexOf(subCluster string) int {
	return slices.IndexFunc(w.clusters, func(r *run) bool { return r.name == subCluster })
}

func (w *world) carryOut(event *Event) {
	if event.Every > 0 {
		w.convene(w.now()+event.Every, plannedEvent, subjectOf(w.clusters[0].rank), event)
	}
	if event.Action != StopSubCluster && event.Action != StartSubCluster {
		home := 0
		if live := slices.IndexFunc(w.rows, func(row *result.App) bool { return row.ID == event.Job && row.State == "" }); live >= 0 {
			home = max(w.indexOf(w.rows[live].SubCluster), 0)
		}
		w.clusters[home].carryOut(event)
		return
	}
	index := w.indexOf(event.SubCluster)
	var homeless []*app
	switch r := w.clusters[index]; {
	case r.down == (event.Action == StopSubCluster):
		r.warnOf(event, fmt.Errorf("sub-cluster %s is %s already", r.name, map[bool]string{true: "down", false: "up"}[r.down]))
	case r.down:
		r.restart()
	default:
		homeless = r.stop(w.config.Federation.Resubmit)
	}
	w.reported[index] = w.clusters[index].state()
	for _, a := range homeless {
		w.route(a.job, a.row)
	}
}

// stop takes a sub-cluster down. It returns the apps that are to find another home.
func (r *run) stop(evict bool) (evicted []*app) {
	r.flushBacklog()
	r.down = true
	if evict {
		for a := range r.apps.Values() {
			evicted = append(evicted, a)
			r.removeApp(a, result.Killed)
		}
	}
	for _, n := range r.nodesInOrder() {
		if n.registered {
			r.removeNode(n)
		}
	}
	r.nodesChanged()
	for i := range r.timers {
		r.timers[i].next = never
	}
	return evicted
}

// restart brings back the nodes that are due, and starts a new attempt of each app that lost its master, as a
// ResourceManager does that recovers from its state store.
func (r *run) restart() {
	r.down = false
	for _, n := range r.nodesInOrder() {
		if n.onDuty && !n.broken {
			r.addNode(n.spec)
		}
	}
	r.nodesChanged()
	for i := range r.timers {
		r.timers[i].next = r.now() + r.timers[i].Interval
	}
	r.triggerUpdate()
	for _, absent := range r.unrecovered {
		r.countAbsence(absent)
		r.startAttempt(absent.app)
	}
	r.unrecovered = nil
	r.startQueueing()
}
