// Package clock holds what makes a run repeatable: injectable time, an event queue and seeded random streams.
// It knows nothing of YARN.
package clock

import "time"

// Clock tells the time since its own origin.
type Clock interface {
	Now() time.Duration
}

// Fake is a Clock that moves only when told to. The zero value stands at the origin.
type Fake struct {
	now time.Duration
}

// Now returns the time last set.
func (f *Fake) Now() time.Duration { return f.now }

// Set moves the clock to t.
func (f *Fake) Set(t time.Duration) { f.now = t }

// Advance moves the clock on by d.
func (f *Fake) Advance(d time.Duration) { f.now += d }

type hostClock struct {
	origin time.Time
}

// Real returns the host's monotonic clock, with its origin at the moment of the call.
func Real() Clock { return hostClock{origin: time.Now()} } //nolint:forbidigo // This is the one door to the host's clock.

func (h hostClock) Now() time.Duration { return time.Since(h.origin) } //nolint:forbidigo // As for Real.
