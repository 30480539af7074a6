package prefetch

// Spares keeps values to use again, the last one first, since that is the likeliest to be in the cache.
// The zero value is empty.
type Spares[T any] struct {
	stack []*T
}

// Put takes a value that nothing refers to any more.
func (s *Spares[T]) Put(value *T) { s.stack = append(s.stack, value) }

// Take returns a value for the caller to overwrite.
func (s *Spares[T]) Take() *T {
	const ahead = 2
	last := len(s.stack) - 1
	if last < 0 {
		return new(T)
	}
	if last >= ahead {
		Value(s.stack[last-ahead])
	}
	value := s.stack[last]
	s.stack = s.stack[:last]
	return value
}
