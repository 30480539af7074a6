// Package shortcut is what a run and the built-in schedulers tell each other only to save time. None of it changes
// a result. It is internal so that it can change with each tuning; a scheduler without it gets every call.
package shortcut

import (
	"time"

	"yarnsim/scheduler"
)

// Skipper is implemented by a scheduler that can tell which calls would decide nothing, and account for them
// in bulk. A run gives the same result with and without it.
type Skipper interface {
	// IdleBeats takes nodes that have nothing to report, and counts their heartbeats up to the first that may change anything.
	IdleBeats(nodes NodeSpan) IdleBeats
	// Launched takes the launches that heartbeats would have reported, which were otherwise idle or coasted.
	Launched(containers []scheduler.ContainerID)
	// SettledUntil returns a time before which, if no other call is made and no heartbeat decides, running only the
	// last round of each chore leaves the same state as running them all.
	SettledUntil() time.Duration
	// IdleHeartbeat returns the work of a heartbeat that changes nothing.
	IdleHeartbeat(beat Beat) scheduler.Work
	// IdleChore returns the work of a round that changes nothing.
	IdleChore(chore scheduler.Chore) scheduler.Work
}

// Coaster is implemented beside Skipper by a scheduler that can make heartbeats in bulk which change only reservations.
type Coaster interface {
	// Coast makes the heartbeats of the first few nodes, which have nothing to report, and returns how many. It stops before
	// any that allocates, or changes a Usage or why an app waits. It reads no clock, and records no decisions.
	// Their work goes to spent, and not to the Probe.
	Coast(nodes NodeSpan, spent func(each scheduler.Work, heartbeats int64)) int
}

// Foreseer is implemented by a scheduler that gains from hearing of heartbeats early. That must change no decision.
type Foreseer interface {
	Foresee(coming *Coming)
}

// Coming is about what the next few heartbeats will report. Nodes holds those with a container that is done.
type Coming struct {
	Nodes          []scheduler.NodeID
	Launched, Done []scheduler.ContainerID
}

// Beat is a kind of heartbeat that changes nothing. The kinds differ in their work.
type Beat uint8

// The kinds of heartbeat.
const (
	PlainBeat Beat = iota
	// ReservedBeat is that of a node whose reservation stands.
	ReservedBeat
	// RoomyBeat is that of a node with room, where a scheduler looks further than for a full one.
	RoomyBeat
)

// IdleBeats counts heartbeats by kind.
type IdleBeats [RoomyBeat + 1]int

// Total returns the count of all kinds.
func (b IdleBeats) Total() int { return b[PlainBeat] + b[ReservedBeat] + b[RoomyBeat] }

// MasterListener is implemented beside Skipper by a scheduler on which even a master's idle heartbeat leaves a trace.
type MasterListener interface {
	ListenTo(masters IdleMasters)
}

// IdleMasters tells of the masters' heartbeats that were skipped.
type IdleMasters interface {
	Now() Moment
	// BeatSince reports whether the app's master has had a heartbeat after a moment.
	BeatSince(app scheduler.AppID, since Moment) bool
}

// Moment is a time, and a place among the events at that time.
type Moment struct {
	At   time.Duration
	Rank uint64
}
