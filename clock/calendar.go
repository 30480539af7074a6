package clock

import (
	"math"
	"time"

	"yarnsim/internal/prefetch"
)

// bucketBits makes a bucket span about an eighth of a second.
const bucketBits = 27

// Calendar is a Queue for very many events. Only those of the present bucket of time are kept in order. The others lie
// unsorted in their buckets, so that neither Push nor Pop wanders through memory. The zero value is empty.
type Calendar[E any] struct {
	// Soon, if set, hears of events shortly before they are due.
	Soon func(E)
	// due holds the events up to the end of the bucket with the number present.
	due     Queue[E]
	present int64

	buckets     map[int64]*bucket[E]
	bucketOrder Queue[*bucket[E]]
	// lately spares most lookups. It holds a bucket at its number modulo the length, which spans nine minutes.
	lately [1 << 12]*bucket[E]
	spare  *chunk[E]
}

// bucket is the events of one span of time, as a list of chunks.
type bucket[E any] struct {
	number   int64
	earliest time.Duration
	// filled counts the events in the first chunk. The others are full.
	filled int
	first  *chunk[E]
}

const chunkSize = 7

type chunk[E any] struct {
	next   *chunk[E]
	events [chunkSize]scheduled[E]
}

// Push schedules an event. Events with equal time and rank come out in no promised order.
func (c *Calendar[E]) Push(at time.Duration, rank uint64, event E) {
	number := int64(at) >> bucketBits
	if number <= c.present {
		c.due.Push(at, rank, event)
		return
	}
	b := c.bucketOf(number)
	if b.first == nil || b.filled == chunkSize {
		fresh := c.spare
		if fresh == nil {
			fresh = new(chunk[E])
		}
		c.spare = fresh.next
		fresh.next = b.first
		b.first = fresh
		b.filled = 0
	}
	b.first.events[b.filled] = scheduled[E]{at, rank, event}
	b.filled++
	b.earliest = min(b.earliest, at)
}

func (c *Calendar[E]) bucketOf(number int64) *bucket[E] {
	cached := &c.lately[uint64(number)%uint64(len(c.lately))]
	if *cached != nil && (*cached).number == number {
		return *cached
	}
	b := c.buckets[number]
	if b == nil {
		if c.buckets == nil {
			c.buckets = map[int64]*bucket[E]{}
		}
		b = &bucket[E]{number: number, earliest: math.MaxInt64}
		c.buckets[number] = b
		c.bucketOrder.Push(time.Duration(number), 0, b)
	}
	*cached = b
	return b
}

// Next returns the time of the first event, and false if there is none.
func (c *Calendar[E]) Next() (time.Duration, bool) {
	if c.due.Len() == 0 && c.bucketOrder.Len() > 0 {
		return c.bucketOrder.heap[0].event.earliest, true
	}
	return c.due.Next()
}

// Pop removes and returns the first event. The calendar must not be empty.
func (c *Calendar[E]) Pop() (at time.Duration, rank uint64, event E) {
	if c.due.Len() == 0 {
		c.sortNextBucket()
	}
	return c.due.Pop()
}

func (c *Calendar[E]) sortNextBucket() {
	_, _, b := c.bucketOrder.Pop()
	delete(c.buckets, b.number)
	c.present = b.number
	for b.first != nil {
		read := b.first
		prefetch.Value(read.next)
		for _, each := range read.events[:b.filled] {
			c.due.Push(each.at, each.rank, each.event)
			if c.Soon != nil {
				c.Soon(each.event)
			}
		}
		b.first = read.next
		b.filled = chunkSize
		*read = chunk[E]{next: c.spare}
		c.spare = read
	}
}
