package trace

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"yarnsim/internal/ahead"
	"yarnsim/internal/input"
	"yarnsim/workloads"
	"yarnsim/workloads/trace/internal/workflow"
)

// earliestDate tells dates from offsets: no trace is 20 years long, and none is from before 1990.
const earliestDate = 20 * 365 * 24 * time.Hour

// spool keeps jobs in a temporary file, and an index of them in order of submission.
// The hash of the file is the trace's digest, which users store, so its encoding is fixed: see workloads.Job.
type spool struct {
	file    *input.Scratch
	writer  *bufio.Writer
	digest  hash.Hash
	encoder cbor.EncMode
	decoder cbor.DecMode

	index []spooled
	size  int64
	// origin is the earliest date, or 0 if no job has one.
	origin time.Duration
	// links is by id, and is applied to the jobs as they are read. OwnTimes holds their times without it.
	links    map[string]*workflow.Link
	ownTimes map[string]time.Duration
}

type spooled struct {
	submit time.Duration
	offset int64
	length int
}

func newSpool() (*spool, error) {
	encoder, err := cbor.CanonicalEncOptions().EncMode()
	if err != nil {
		return nil, err
	}
	decoder, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return nil, err
	}
	file, err := input.NewScratch()
	if err != nil {
		return nil, err
	}
	return &spool{file: file, writer: bufio.NewWriterSize(file, 1<<20), digest: sha256.New(), encoder: encoder, decoder: decoder}, nil
}

func (s *spool) add(job *workloads.Job) error {
	s.index = append(s.index, spooled{})
	return s.replace(len(s.index)-1, job)
}

// replace puts a job in the place of another, whose bytes stay in the file. It must come before seal.
func (s *spool) replace(position int, job *workloads.Job) error {
	encoded, err := s.encoder.Marshal(job)
	if err == nil {
		_, err = s.writer.Write(encoded)
	}
	if err != nil {
		return fmt.Errorf("cannot keep the trace in a temporary file: %w", err)
	}
	s.digest.Write(encoded)
	s.index[position] = spooled{job.Submit, s.size, len(encoded)}
	s.size += int64(len(encoded))
	return nil
}

// read returns the job at a position. It must come before seal.
func (s *spool) read(position int) (*workloads.Job, error) {
	entry := s.index[position]
	var err error
	if written := s.size - int64(s.writer.Buffered()); entry.offset+int64(entry.length) > written {
		err = s.writer.Flush()
	}
	encoded := make([]byte, entry.length)
	if err == nil {
		_, err = s.file.ReadAt(encoded, entry.offset)
	}
	job := &workloads.Job{}
	if err == nil {
		err = s.decoder.Unmarshal(encoded, job)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the trace's temporary file: %w", err)
	}
	job.Submit = entry.submit
	return job, nil
}

// seal turns dates into offsets from the earliest, sorts the index, and returns the digest.
func (s *spool) seal() (string, error) {
	for _, entry := range s.index {
		if entry.submit >= earliestDate && (s.origin == 0 || entry.submit < s.origin) {
			s.origin = entry.submit
		}
	}
	for i := range s.index {
		if s.index[i].submit >= earliestDate {
			s.index[i].submit -= s.origin
		}
	}
	slices.SortFunc(s.index, func(a, b spooled) int {
		return cmp.Or(cmp.Compare(a.submit, b.submit), cmp.Compare(a.offset, b.offset))
	})
	if err := s.writer.Flush(); err != nil {
		return "", fmt.Errorf("cannot keep the trace in a temporary file: %w", err)
	}
	return hex.EncodeToString(s.digest.Sum(nil)[:8]), nil
}

// between yields the jobs submitted from one time up to another.
func (s *spool) between(from, to time.Duration) workloads.Jobs {
	position := func(at time.Duration) int {
		i, _ := slices.BinarySearchFunc(s.index, at, func(entry spooled, at time.Duration) int { return cmp.Compare(entry.submit, at) })
		return i
	}
	return ahead.Of(func(emit func(*workloads.Job, int) bool) error {
		var block readAhead
		for _, entry := range s.index[position(from):position(max(from, to))] {
			job := &workloads.Job{}
			if err := s.decode(entry, &block, job); err != nil {
				return err
			}
			job.Submit = entry.submit
			if link := s.links[job.ID]; link != nil {
				applyLink(job, link)
			}
			if !emit(job, entry.length) {
				break
			}
		}
		return nil
	})
}

func (s *spool) decode(entry spooled, block *readAhead, into any) error {
	encoded, err := block.bytesOf(entry, s)
	if err == nil {
		err = s.decoder.Unmarshal(encoded, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read the trace's temporary file: %w", err)
	}
	return nil
}

// readAhead spares a system call for each job, where the trace was about in order.
type readAhead struct {
	offset int64
	bytes  []byte
}

func (r *readAhead) bytesOf(entry spooled, s *spool) ([]byte, error) {
	const blockBytes = 16 << 10
	if entry.offset < r.offset || entry.offset+int64(entry.length) > r.offset+int64(len(r.bytes)) {
		length := max(entry.length, int(min(blockBytes, s.size-entry.offset)))
		r.offset = entry.offset
		r.bytes = slices.Grow(r.bytes[:0], length)[:length]
		if _, err := s.file.ReadAt(r.bytes, r.offset); err != nil {
			return nil, err
		}
	}
	return r.bytes[entry.offset-r.offset:][:entry.length], nil
}

func (s *spool) close() error { return s.file.Close() }
