package scheduler

// WaitReason is why an app's first unmet ask is not met. Where several hold, the first in this list counts.
type WaitReason uint8

// The reasons.
const (
	// NoNodes: no node that it may use is registered.
	NoNodes WaitReason = iota
	// MaxRunningApps: a queue's or user's limit on apps holds it back.
	MaxRunningApps
	// MasterLimit: its master would exceed the queue's share for masters.
	MasterLimit
	// QueueMax: its queue or an ancestor would exceed its maximum.
	QueueMax
	// UserLimit: its user would exceed the Capacity Scheduler's user limit.
	UserLimit
	// ClusterFull: no node fits, and all free room together is too small, or a type that it needs is 90% allocated.
	ClusterFull
	// NoNodeFits: no node fits, though the cluster has room.
	NoNodeFits
	// NodesReserved: each node that fits is reserved for another app.
	NodesReserved
	// Blacklisted: each node that fits and is not reserved is on its blacklist.
	Blacklisted
	// LocalityDelay: it passes over each node that fits, for locality.
	LocalityDelay
	// SchedulerBusy: a node fits, and its heartbeat is queued behind other calls.
	SchedulerBusy
	// HeartbeatRate: a node fits, and has yet to be offered to it.
	HeartbeatRate
)

// String returns the reason's name in reports.
func (w WaitReason) String() string {
	return [...]string{
		"no-nodes", "max-running-apps", "am-limit", "queue-max", "user-limit", "cluster-full", "no-node-fits",
		"nodes-reserved", "blacklisted", "locality-delay", "scheduler-busy", "heartbeat-rate",
	}[w]
}

// Wait is why an app waits now.
type Wait struct {
	Reason WaitReason
	// Detail is a sentence with the figures.
	Detail string
}

// Explainer is implemented by a scheduler that can say why an app waits.
type Explainer interface {
	// Explain returns false for an app that has no unmet ask.
	Explain(app AppID) (Wait, bool)
}
