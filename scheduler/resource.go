package scheduler

import (
	"encoding/binary"
	"math"
	"unique"
)

// The indexes of the two types that every cluster has. Further types, YARN's custom resource types, follow, as ResourceTypes numbers them.
const (
	Memory = 0
	VCores = 1
)

// Unlimited stands for no limit on an amount or a time.
const Unlimited = math.MaxInt64

// Resource is an amount of each resource type. It is a small immutable value that can be compared with ==.
type Resource struct {
	MB     int64
	VCores int64
	// further is none in most clusters. A Resource is thus three words, and yet the number of types has no limit.
	further packed
}

// packed holds amounts, eight bytes each, without trailing zeros.
type packed = unique.Handle[string]

func bytesOf(amounts packed) string {
	if amounts == (packed{}) {
		return ""
	}
	return amounts.Value()
}

func countOf(amounts packed) int { return len(bytesOf(amounts)) / 8 }

// Get returns the amount of one type.
func (r Resource) Get(index int) int64 {
	switch index {
	case Memory:
		return r.MB
	case VCores:
		return r.VCores
	}
	return unpack(r.further, index-2)
}

// Types returns a number of types beyond which every amount is zero.
func (r Resource) Types() int { return 2 + countOf(r.further) }

// With returns r with the amount of one type replaced.
func (r Resource) With(index int, amount int64) Resource {
	switch index {
	case Memory:
		r.MB = amount
	case VCores:
		r.VCores = amount
	default:
		r.further = pack(max(countOf(r.further), index-1), func(i int) int64 {
			if i == index-2 {
				return amount
			}
			return unpack(r.further, i)
		})
	}
	return r
}

// IsZero reports whether every amount is zero.
func (r Resource) IsZero() bool { return r.MB == 0 && r.VCores == 0 && r.further == packed{} }

// Add, Sub, Times and FitsIn are just short enough for the compiler to inline them. That is why each has its own helper.

// Add returns r + other.
func (r Resource) Add(other Resource) Resource {
	if other.further != (packed{}) {
		return addAllTypes(r, other)
	}
	r.MB += other.MB
	r.VCores += other.VCores
	return r
}

// Sub returns r - other, which may be negative.
func (r Resource) Sub(other Resource) Resource {
	if other.further != (packed{}) {
		return subAllTypes(r, other)
	}
	r.MB -= other.MB
	r.VCores -= other.VCores
	return r
}

// Times returns r taken count times.
func (r Resource) Times(count int64) Resource {
	r.MB *= count
	r.VCores *= count
	if r.further != (packed{}) {
		r.further = timesFurther(r.further, count)
	}
	return r
}

// Min returns the lesser amount of each type.
func (r Resource) Min(other Resource) Resource {
	r.MB = min(r.MB, other.MB)
	r.VCores = min(r.VCores, other.VCores)
	if r.further != other.further {
		r.further = pickFurther(r.further, other.further, false)
	}
	return r
}

// Max returns the greater amount of each type.
func (r Resource) Max(other Resource) Resource {
	r.MB = max(r.MB, other.MB)
	r.VCores = max(r.VCores, other.VCores)
	if r.further != other.further {
		r.further = pickFurther(r.further, other.further, true)
	}
	return r
}

// FitsIn reports whether no amount of r exceeds that of room.
func (r Resource) FitsIn(room Resource) bool {
	return r.MB <= room.MB && r.VCores <= room.VCores &&
		(r.further == room.further || furtherFits(r, room))
}

func addAllTypes(a, b Resource) Resource {
	further := pack(max(countOf(a.further), countOf(b.further)), func(i int) int64 { return unpack(a.further, i) + unpack(b.further, i) })
	return Resource{a.MB + b.MB, a.VCores + b.VCores, further}
}

func subAllTypes(a, b Resource) Resource {
	further := pack(max(countOf(a.further), countOf(b.further)), func(i int) int64 { return unpack(a.further, i) - unpack(b.further, i) })
	return Resource{a.MB - b.MB, a.VCores - b.VCores, further}
}

func timesFurther(a packed, count int64) packed {
	return pack(countOf(a), func(i int) int64 { return count * unpack(a, i) })
}

func pickFurther(a, b packed, greater bool) packed {
	return pack(max(countOf(a), countOf(b)), func(i int) int64 {
		if greater {
			return max(unpack(a, i), unpack(b, i))
		}
		return min(unpack(a, i), unpack(b, i))
	})
}

func furtherFits(need, room Resource) bool {
	for i := range max(countOf(need.further), countOf(room.further)) {
		if unpack(need.further, i) > unpack(room.further, i) {
			return false
		}
	}
	return true
}

func unpack(amounts packed, i int) int64 {
	bytes := bytesOf(amounts)
	if 8*i >= len(bytes) {
		return 0
	}
	return int64(binary.LittleEndian.Uint64([]byte(bytes[8*i : 8*i+8])))
}

func pack(count int, amount func(i int) int64) packed {
	bytes := make([]byte, 0, 64)
	kept := 0
	for i := range count {
		value := amount(i)
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(value))
		if value != 0 {
			kept = len(bytes)
		}
	}
	if kept == 0 {
		return packed{}
	}
	return unique.Make(string(bytes[:kept]))
}
