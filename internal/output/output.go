// Package output writes files so that a failure or an interruption leaves no partial one, and harms no earlier one.
package output

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"yarnsim/internal/input"
)

// Batch is files that take their names together, once all are whole. The zero value is empty.
type Batch struct {
	staged []staged
	// folders holds those that the batch made, outermost first.
	folders []string
}

type staged struct {
	temporary, path string
}

// Add writes a file beside its final place, under a hidden name. A device or pipe is written to at once.
func (b *Batch) Add(path string, write func(io.Writer) error) error {
	file, err := b.create(path)
	if err != nil {
		return input.FileError(path, err)
	}
	buffered := bufio.NewWriterSize(namedWriter{file, path}, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if closeErr := file.Close(); err == nil && closeErr != nil {
		return input.FileError(path, closeErr)
	}
	return err
}

func (b *Batch) create(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err := b.makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return nil, err
	}
	b.staged = append(b.staged, staged{file.Name(), path})
	_ = file.Chmod(0o644) // Some file systems have no modes.
	return file, nil
}

func (b *Batch) makeFolder(folder string) error {
	if _, err := os.Stat(folder); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := b.makeFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	b.folders = append(b.folders, folder)
	return os.MkdirAll(folder, 0o755) // Unlike Mkdir, it does not mind that another goroutine came first.
}

// Commit gives the files their names.
func (b *Batch) Commit() error {
	for _, file := range b.staged {
		if err := os.Rename(file.temporary, file.path); err != nil {
			return input.FileError(file.path, err)
		}
	}
	*b = Batch{}
	return nil
}

// Discard removes whatever was not committed. It suits a defer.
func (b *Batch) Discard() {
	for _, file := range b.staged {
		_ = os.Remove(file.temporary) // Nothing more can be done about a file that stays.
	}
	for _, folder := range slices.Backward(b.folders) {
		_ = os.Remove(folder)
	}
	*b = Batch{}
}

// WriteFile writes a single file whole, or not at all.
func WriteFile(path string, write func(io.Writer) error) error {
	var batch Batch
	defer batch.Discard()
	if err := batch.Add(path, write); err != nil {
		return err
	}
	return batch.Commit()
}

// namedWriter blames errors on the file's real name.
type namedWriter struct {
	io.Writer
	name string
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		return n, input.FileError(w.name, err)
	}
	return n, nil
}
