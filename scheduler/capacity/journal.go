package capacity

import (
	"math"
	"sort"
)

// Offers that come to nothing are often made again at once: by a heartbeat whose proposal was refused, and by the
// scheduling threads every few milliseconds. They change only some counts, by the same amount each time, until a count
// crosses a threshold. The journal keeps those amounts, so that repeats can be added up and need not be made.

// mark is a moment from which the journal knows what has changed.
type mark uint8

const (
	passStart mark = iota
	offerStart
)

type journal struct {
	entries []journalEntry
	number  uint64
	// unsettled is set by any change but to offerCounts. WasUnsettled holds that for the time from passStart to offerStart.
	unsettled, wasUnsettled bool
}

type journalEntry struct {
	counters *keyCounters
	// was is by mark.
	was [2]offerCounts
}

// open sets both marks.
func (j *journal) open() {
	clear(j.entries)
	*j = journal{entries: j.entries[:0], number: j.number + 1}
}

// markOffer sets offerStart.
func (j *journal) markOffer() {
	j.wasUnsettled = j.wasUnsettled || j.unsettled
	j.unsettled = false
	for i := range j.entries {
		j.entries[i].was[offerStart] = j.entries[i].counters.offerCounts
	}
}

// note comes before each change to some counters.
func (j *journal) note(counters *keyCounters) {
	if counters.notedIn != j.number {
		j.add(counters)
	}
}

func (j *journal) add(counters *keyCounters) {
	counters.notedIn = j.number
	counters.offersWereReset = false
	counters.unlabelledWereReset = false
	j.entries = append(j.entries, journalEntry{counters, [2]offerCounts{counters.offerCounts, counters.offerCounts}})
}

func (j *journal) isSettledSince(since mark) bool {
	return !j.unsettled && (since == offerStart || !j.wasUnsettled)
}

func (e *journalEntry) gainSince(since mark) offerCounts {
	now := e.counters.offerCounts
	was := e.was[since]
	return offerCounts{now.offers - was.offers, now.unlabelledOffers - was.unlabelledOffers, now.reReservations - was.reReservations}
}

func (c *offerCounts) add(gain offerCounts, times int64) {
	c.offers += times * gain.offers
	c.unlabelledOffers += times * gain.unlabelledOffers
	c.reReservations += times * gain.reReservations
}

// repeat adds the gains since a mark so many times more. They stay as they are, for further repeats.
func (j *journal) repeat(since mark, times int64) {
	for i := range j.entries {
		e := &j.entries[i]
		gain := e.gainSince(since)
		e.counters.add(gain, times)
		e.was[since].add(gain, times)
	}
}

// endless is more repeats than any run has, and few enough that no count overflows.
const endless = math.MaxInt32

// repeatsSince returns how often the offers since a mark are sure to come out the same again.
func (s *capacityScheduler) repeatsSince(since mark) int64 {
	if !s.journal.isSettledSince(since) {
		return 0
	}
	repeats := int64(endless)
	for i := range s.journal.entries {
		repeats = min(repeats, s.repeatsOf(&s.journal.entries[i], since))
	}
	return repeats
}

// repeatSince counts up to so many repeats of the offers since a mark, and returns how many.
func (s *capacityScheduler) repeatSince(since mark, most int64) int64 {
	if most <= 0 {
		return 0
	}
	repeats := min(s.repeatsSince(since), most)
	s.journal.repeat(since, repeats)
	return repeats
}

func (s *capacityScheduler) repeatsOf(e *journalEntry, since mark) int64 {
	counters := e.counters
	gain := e.gainSince(since)
	was := e.was[since]
	requests := counters.app.Asks.Under(counters.key)
	// No delay for locality or for labels is longer than this.
	longestDelay := int64(len(s.state.Nodes))
	switch {
	case gain.offers != 0 && (counters.offersWereReset || len(requests.Places) > 0 && was.offers <= longestDelay):
		return 0
	case gain.unlabelledOffers != 0 && (counters.unlabelledWereReset || len(s.partitions) > 1 && was.unlabelledOffers <= longestDelay):
		return 0
	case gain.reReservations == 0 || int64(requests.Any.Count) > counters.reservations():
		return endless
	case requests.MixedSizes:
		return 0
	}
	// A key whose reservations go unmet for long enough starts to want more of them.
	wantsMoreAt := func(reReservations int64) bool {
		later := keyCounters{reserved: counters.reserved, offerCounts: offerCounts{reReservations: reReservations}}
		return s.wantsMore(counters.app, requests, &later, requests.Any.Size)
	}
	if wantsMoreAt(was.reReservations) {
		return endless
	}
	return int64(sort.Search(endless, func(repeats int) bool {
		return wantsMoreAt(counters.reReservations + int64(repeats+1)*gain.reReservations)
	}))
}
