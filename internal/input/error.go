// Package input opens users' files and words what is wrong with them. It knows no format.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Place is where something was written: a file and line, or a flag. Line is 0 where there is none.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Sprintf words a remark about this place.
func (p Place) Sprintf(format string, args ...any) string {
	return p.Errorf(format, args...).Error()
}

// Errorf returns an error that starts with this place.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{Place: p, Cause: fmt.Errorf(format, args...)}
}

// Error is a fault in a user's input.
type Error struct {
	Place Place
	Cause error
}

func (e *Error) Error() string {
	if e.Place.File == "" {
		return e.Cause.Error()
	}
	return e.Place.String() + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// FileError words a failed file operation as "NAME: cause", without the name of the system call.
func FileError(name string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	return &Error{Place: Place{File: name}, Cause: err}
}

// IsEnd reports whether reading met the end of a file, or of a compressed stream that stops short.
func IsEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }
