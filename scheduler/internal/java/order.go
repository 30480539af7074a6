package java

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
)

// SortKey returns bytes that compare as Java compares text: by UTF-16 code unit.
func SortKey(text string) string {
	key := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		key = append(key, byte(unit>>8), byte(unit))
	}
	return string(key)
}

// CompareText is String.compareTo.
func CompareText(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			// UTF-8 and UTF-16 order only differ from U+E000 up.
			if a[i] < 0xEE || b[i] < 0xEE {
				return cmp.Compare(a[i], b[i])
			}
			return strings.Compare(SortKey(a), SortKey(b))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// HashOrder returns distinct names in the order that a HashSet iterates after they were added one by one.
func HashOrder(names []string) []string {
	buckets := uint32(16)
	for len(names) > int(buckets/4*3) {
		buckets *= 2
	}
	bucket := make(map[string]uint32, len(names))
	for _, name := range names {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(name)) {
			hash = 31*hash + uint32(unit)
		}
		bucket[name] = (hash ^ hash>>16) & (buckets - 1)
	}
	ordered := slices.Clone(names)
	slices.SortStableFunc(ordered, func(a, b string) int { return cmp.Compare(bucket[a], bucket[b]) })
	return ordered
}
