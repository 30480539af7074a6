package input

import (
	"errors"
	"fmt"
	"os"
)

// Scratch is a temporary file that leaves nothing behind.
type Scratch struct {
	*os.File
	unlinked bool
}

// NewScratch makes one. Where the system allows, it has no name from the start, so even a crash cleans it up.
func NewScratch() (*Scratch, error) {
	file, err := os.CreateTemp("", "yarnsim-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	return &Scratch{File: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

// Close closes and removes the file.
func (s *Scratch) Close() error {
	if s.unlinked {
		return s.File.Close()
	}
	return errors.Join(s.File.Close(), os.Remove(s.Name()))
}
