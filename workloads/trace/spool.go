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

	"yarnsim/internal/input"
	"yarnsim/workloads"
)

// earliestDate tells dates from offsets: no trace is 20 years long, and none is from before 1990.
const earliestDate = 20 * 365 * 24 * time.Hour

// spool keeps jobs in a temporary file, and an index of them in order of submission.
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
	encoded, err := s.encoder.Marshal(job)
	if err == nil {
		_, err = s.writer.Write(encoded)
	}
	if err != nil {
		return fmt.Errorf("cannot keep the trace in a temporary file: %w", err)
	}
	s.digest.Write(encoded)
	s.index, s.size = append(s.index, spooled{job.Submit, s.size, len(encoded)}), s.size+int64(len(encoded))
	if job.Submit >= earliestDate && (s.origin == 0 || job.Submit < s.origin) {
		s.origin = job.Submit
	}
	return nil
}

// seal turns dates into offsets from the earliest, sorts the index, and returns the digest.
func (s *spool) seal() (string, error) {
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

func (s *spool) all(yield func(*workloads.Job, error) bool) {
	var buffer []byte
	for _, entry := range s.index {
		buffer = slices.Grow(buffer[:0], entry.length)[:entry.length]
		job := &workloads.Job{}
		_, err := s.file.ReadAt(buffer, entry.offset)
		if err == nil {
			err = s.decoder.Unmarshal(buffer, job)
		}
		if err != nil {
			yield(nil, fmt.Errorf("cannot read the trace's temporary file: %w", err))
			return
		}
		if job.Submit = entry.submit; !yield(job, nil) {
			return
		}
	}
}

func (s *spool) close() error { return s.file.Close() }
