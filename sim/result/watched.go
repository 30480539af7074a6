package result

import "yarnsim/scheduler"

// Watched is what a run kept of one job's life.
type Watched struct {
	// App is its row at the end.
	App App
	// Stretches is in order, and sums to App.WaitMs.
	Stretches  []Stretch
	Samples    []Sample
	Milestones []Milestone
	// Last is why it still waited when the run ended, if it did.
	Last *Sample
	// HeartbeatMs is the interval of the nodes of its last home.
	HeartbeatMs int64
}

// Stretch is a time of waiting for one reason.
type Stretch struct {
	FromMs, ToMs int64
	Reason       scheduler.WaitReason
}

// Sample is the scheduler's explanation at one instant, with what only the simulation knows.
type Sample struct {
	scheduler.Wait
	AtMs int64 `json:"at_ms"`
	// WaitedMs is how long the app had waited for this reason by then.
	WaitedMs   int64  `json:"-"`
	SubCluster string `json:"sub_cluster,omitempty"`
	// Asked and Rounded spell the size of the container, and RoundedBy holds the settings that made them differ.
	Asked     string              `json:"asked,omitempty"`
	Rounded   string              `json:"rounded,omitempty"`
	RoundedBy []scheduler.Setting `json:"rounded_by,omitempty"`
	// Raised says of each type that rounding changed by how much.
	Raised []string `json:"-"`
	HeldBy []Holder `json:"holders,omitempty"`
}

// Holder is an app that holds what another waits for. If it has reserved nodes, Size is what for.
type Holder struct {
	App           string `json:"app"`
	Queue         string `json:"queue"`
	Size          string `json:"size"`
	ReservedNodes int    `json:"reserved_nodes,omitempty"`
}

// Milestone is something that happened to an app. Where is a queue or a sub-cluster, or a master's node.
type Milestone struct {
	AtMs  int64
	Kind  MilestoneKind
	Where string
	// Count is of containers for Preempted, and otherwise 1.
	Count int32
}

// MilestoneKind is what happened. The app's row says how it ended.
type MilestoneKind string

// The kinds.
const (
	Submitted       MilestoneKind = "submitted"
	Accepted        MilestoneKind = "accepted"
	MasterAllocated MilestoneKind = "master-allocated"
	Preempted       MilestoneKind = "preempted"
	NewAttempt      MilestoneKind = "new-attempt"
	Moved           MilestoneKind = "moved"
)
