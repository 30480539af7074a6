// Package output writes files so that a failure or an interruption leaves no partial one, and harms no earlier one.
package output

import (
	"bufio"
	"context"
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
	// name is for messages, and path is where it leads if it is a link.
	name, path, temporary string
	// earlier is a hidden name for the file that is being replaced.
	earlier string
}

// Add writes a file beside its final place, under a hidden name. A device or pipe is written to at once.
// Several goroutines may add files to one batch.
func (b *Batch) Add(path string, write func(io.Writer) error) error {
	file, err := b.open(path)
	if err != nil {
		return input.FileError(path, err)
	}
	buffered := bufio.NewWriterSize(namedWriter{file, path}, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if file == os.Stdout || file == os.Stderr {
		return err
	}
	if closeErr := file.Close(); err == nil && closeErr != nil {
		return input.FileError(path, closeErr)
	}
	return err
}

func (b *Batch) open(name string) (*os.File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return b.stage(name, name, 0o644)
	}
	// /dev/stdout leads to a plain file when the shell has redirected it.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream, nil
		}
	}
	if !info.Mode().IsRegular() {
		return os.OpenFile(name, os.O_WRONLY, 0)
	}
	path, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	return b.stage(name, path, info.Mode().Perm())
}

func (b *Batch) stage(name, path string, mode os.FileMode) (*os.File, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.abandoned {
		return nil, context.Canceled
	}
	pending.batches[b] = true
	if err := b.makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return nil, err
	}
	b.staged = append(b.staged, staged{name: name, path: path, temporary: file.Name()})
	_ = file.Chmod(mode) // Some file systems have no modes.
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

// Commit gives the files their names. If one cannot have its name, the earlier files all come back.
func (b *Batch) Commit() error {
	pending.Lock()
	defer pending.Unlock()
	if pending.abandoned {
		return context.Canceled
	}
	for i := range b.staged {
		if err := b.staged[i].takeName(); err != nil {
			for _, file := range slices.Backward(b.staged[:i]) {
				file.giveNameBack()
			}
			return input.FileError(b.staged[i].name, err)
		}
	}
	for _, file := range b.staged {
		if file.earlier != "" {
			_ = os.Remove(file.earlier) // The new files are whole all the same.
		}
	}
	*b = Batch{}
	delete(pending.batches, b)
	return nil
}

func (s *staged) takeName() error {
	if info, err := os.Lstat(s.path); err == nil && !info.IsDir() {
		s.earlier = s.temporary + ".earlier"
		// A link leaves no moment without the file, but not every file system has links.
		if os.Link(s.path, s.earlier) != nil {
			if err := os.Rename(s.path, s.earlier); err != nil {
				return errors.Unwrap(err)
			}
		}
	}
	err := os.Rename(s.temporary, s.path)
	if err != nil && s.earlier != "" {
		s.giveNameBack()
	}
	return errors.Unwrap(err) // The wrapper holds the hidden name.
}

func (s *staged) giveNameBack() {
	if s.earlier == "" {
		_ = os.Remove(s.path)
	} else if os.Rename(s.earlier, s.path) == nil {
		_ = os.Remove(s.earlier) // A rename between two links to one file leaves both.
	}
}

// Discard removes whatever was not committed. It suits a defer.
func (b *Batch) Discard() {
	pending.Lock()
	defer pending.Unlock()
	b.removeStaged()
	*b = Batch{}
	delete(pending.batches, b)
}

func (b *Batch) removeStaged() {
	for _, file := range b.staged {
		_ = os.Remove(file.temporary) // Nothing more can be done about a file that stays.
	}
	for _, folder := range slices.Backward(b.folders) {
		_ = os.Remove(folder)
	}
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

// Check reports whether a file could be written, and leaves no trace.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return input.Place{File: path}.Errorf("it is a folder")
	}
	var batch Batch
	defer batch.Discard()
	return batch.Add(path, func(io.Writer) error { return nil })
}

// Remove removes files below a folder, and the folders between that they leave empty.
func Remove(top string, paths []string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			return input.FileError(path, err)
		}
		folder := filepath.Dir(path)
		for folder != filepath.Clean(top) && os.Remove(folder) == nil {
			folder = filepath.Dir(folder)
		}
	}
	return nil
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
