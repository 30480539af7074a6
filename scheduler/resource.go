package scheduler

import (
	"encoding/binary"
	"math"
)

// The indexes of the two types that every cluster has. Further types follow, as ResourceTypes numbers them.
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
	// further packs the other amounts, eight bytes each, without trailing zeros. Most clusters have none, so
	// a Resource travels in registers, and yet the number of types has no limit.
	further string
}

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
func (r Resource) Types() int { return 2 + len(r.further)/8 }

// With returns r with the amount of one type replaced.
func (r Resource) With(index int, amount int64) Resource {
	switch index {
	case Memory:
		r.MB = amount
	case VCores:
		r.VCores = amount
	default:
		r.further = pack(max(len(r.further)/8, index-1), func(i int) int64 {
			if i == index-2 {
				return amount
			}
			return unpack(r.further, i)
		})
	}
	return r
}

// IsZero reports whether every amount is zero.
func (r Resource) IsZero() bool { return r.MB == 0 && r.VCores == 0 && len(r.further) == 0 }

// Add returns r + other.
func (r Resource) Add(other Resource) Resource {
	r.MB += other.MB
	r.VCores += other.VCores
	if len(other.further) != 0 {
		r.further = addFurther(r.further, other.further, 1)
	}
	return r
}

// Sub returns r - other, which may be negative.
func (r Resource) Sub(other Resource) Resource {
	r.MB -= other.MB
	r.VCores -= other.VCores
	if len(other.further) != 0 {
		r.further = addFurther(r.further, other.further, -1)
	}
	return r
}

// Times returns r taken count times.
func (r Resource) Times(count int64) Resource {
	r.MB *= count
	r.VCores *= count
	if len(r.further) != 0 {
		r.further = addFurther("", r.further, count)
	}
	return r
}

// Min returns the lesser amount of each type.
func (r Resource) Min(other Resource) Resource {
	r.MB, r.VCores = min(r.MB, other.MB), min(r.VCores, other.VCores)
	if len(r.further)+len(other.further) != 0 {
		r.further = pickFurther(r.further, other.further, false)
	}
	return r
}

// Max returns the greater amount of each type.
func (r Resource) Max(other Resource) Resource {
	r.MB, r.VCores = max(r.MB, other.MB), max(r.VCores, other.VCores)
	if len(r.further)+len(other.further) != 0 {
		r.further = pickFurther(r.further, other.further, true)
	}
	return r
}

// FitsIn reports whether no amount of r exceeds that of room.
func (r Resource) FitsIn(room Resource) bool {
	return r.MB <= room.MB && r.VCores <= room.VCores &&
		(len(r.further)+len(room.further) == 0 || furtherFits(r.further, room.further))
}

func addFurther(a, b string, times int64) string {
	return pack(max(len(a), len(b))/8, func(i int) int64 { return unpack(a, i) + times*unpack(b, i) })
}

func pickFurther(a, b string, greater bool) string {
	return pack(max(len(a), len(b))/8, func(i int) int64 {
		if greater {
			return max(unpack(a, i), unpack(b, i))
		}
		return min(unpack(a, i), unpack(b, i))
	})
}

func furtherFits(need, room string) bool {
	for i := range max(len(need), len(room)) / 8 {
		if unpack(need, i) > unpack(room, i) {
			return false
		}
	}
	return true
}

func unpack(packed string, i int) int64 {
	if 8*i >= len(packed) {
		return 0
	}
	return int64(binary.LittleEndian.Uint64([]byte(packed[8*i : 8*i+8])))
}

func pack(count int, amount func(i int) int64) string {
	packed, kept := make([]byte, 0, 64), 0
	for i := range count {
		value := amount(i)
		packed = binary.LittleEndian.AppendUint64(packed, uint64(value))
		if value != 0 {
			kept = len(packed)
		}
	}
	return string(packed[:kept])
}
