// Package paged keeps values by small whole numbers, which may have wide gaps between them.
package paged

import "iter"

const pageSize = 16

// Table holds a pointer for some numbers. A gap costs next to nothing. The zero value is empty.
type Table[T any] struct {
	pages []*[pageSize]*T
}

// Get returns nil for a number that has no value.
func (t *Table[T]) Get(number int32) *T {
	if page := uint32(number) / pageSize; int(page) < len(t.pages) && t.pages[page] != nil {
		return t.pages[page][uint32(number)%pageSize]
	}
	return nil
}

// Set takes a number that is not negative.
func (t *Table[T]) Set(number int32, value *T) {
	page := int(uint32(number) / pageSize)
	if page >= len(t.pages) {
		t.pages = append(t.pages, make([]*[pageSize]*T, page+1-len(t.pages))...)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([pageSize]*T)
	}
	t.pages[page][uint32(number)%pageSize] = value
}

// Values yields what is not nil, by number.
func (t *Table[T]) Values() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, page := range t.pages {
			for i := 0; page != nil && i < pageSize; i++ {
				if page[i] != nil && !yield(page[i]) {
					return
				}
			}
		}
	}
}

// At returns the element of a slice that grows to hold it.
func At[T any](items *[]T, index int) *T {
	if index >= len(*items) {
		*items = append(*items, make([]T, index+1-len(*items))...)
	}
	return &(*items)[index]
}
