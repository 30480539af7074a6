package engine

import (
	"time"

	"yarnsim/clock"
	"yarnsim/internal/prefetch"
)

// event is something that is due at a known time.
type event interface {
	happen(rm *resourceManager)
}

// eventKind orders what happens at one instant. After all events come the timers, then the nodes' heartbeats.
// Within a kind a subject's number decides, and never the order of scheduling, which shortcuts would change.
type eventKind uint8

const (
	callerPauses eventKind = iota
	windowOpens
	windowCloses
	killsDue
	changeDue
	nodeExpires
	nodeBreaks
	poolChanges
	autoscalerSamples
	routerPolls
	waitersGo
	jobArrives
	launcherEnds
	lifetimeEnds
	workEnds
	amTimers
	amHeartbeats
	amExits
	sampleDue
	watchdogWakes
	afterEvents
)

// rankOf returns an event's place among those at its instant.
func rankOf(kind eventKind, subject uint64) uint64 {
	const subjectBits = 56
	return uint64(kind)<<subjectBits | subject
}

// agenda is a sub-cluster's clock, and the events that lie ahead of it.
type agenda struct {
	clock *clock.Fake
	// rank is the highest that has been reached at the present instant.
	rank   uint64
	events clock.Calendar[event]
}

func newAgenda(fake *clock.Fake) *agenda {
	a := &agenda{clock: fake}
	a.events.Soon = func(due event) {
		switch subject := due.(type) {
		case *workEnd:
			prefetch.Value(subject)
		case *amHeartbeat:
			prefetch.Value(subject)
		}
	}
	return a
}

func (a *agenda) now() time.Duration { return a.clock.Now() }

func (a *agenda) schedule(at time.Duration, kind eventKind, subject uint64, due event) {
	a.events.Push(max(at, a.now()), rankOf(kind, subject), due)
}

func (a *agenda) advance(to time.Duration, rank uint64) {
	if to > a.now() {
		a.clock.Set(to)
		a.rank = 0
	}
	a.rank = max(a.rank, rank)
}

// advancePastEvents is for timers and nodes' heartbeats.
func (a *agenda) advancePastEvents(to time.Duration) { a.advance(to, rankOf(afterEvents, 0)) }

// next returns the time of the first event. There always is one: the end of the measured window.
func (a *agenda) next() time.Duration {
	at, _ := a.events.Next()
	return at
}

// pop moves the clock to the first event, and returns it.
func (a *agenda) pop() event {
	at, rank, due := a.events.Pop()
	a.advance(at, rank)
	return due
}
