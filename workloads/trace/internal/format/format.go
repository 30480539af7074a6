// Package format is the contract between the trace opener and the reader of each format.
package format

import (
	"cmp"
	"context"
	"errors"
	"time"

	"yarnsim/internal/ahead"
	"yarnsim/internal/input"
	"yarnsim/internal/jsonrecords"
	"yarnsim/workloads"
)

// Format is one kind of trace.
type Format struct {
	// Name is what inspect prints.
	Name string
	// Seeded is set for a format whose jobs depend on Options.Seed.
	Seeded bool
	// Detail decides between formats that give the same YARN application.
	Detail Detail
	// Recognize tells the format from the start of a file, which may end anywhere.
	Recognize func(head []byte) bool
	// NewReader is called once for all the files of this format in a trace, so that records can span files.
	NewReader func(sink Sink, options Options) Reader
}

// Reader turns files into jobs.
type Reader interface {
	Read(file input.File) error
	// Finish follows the last file.
	Finish() error
}

// ReaderFunc is a Reader whose files stand alone.
type ReaderFunc func(file input.File) error

// Read calls f.
func (f ReaderFunc) Read(file input.File) error { return f(file) }

// Finish does nothing.
func (ReaderFunc) Finish() error { return nil }

// Options is what a reader may need beyond its files.
type Options struct {
	Seed uint64
	// Task and Master are the sizes to take where a trace gives none.
	Task, Master workloads.Size
	// FurtherTypes names the cluster's resource types beyond memory and vcores.
	FurtherTypes []string
	// Setting looks up a key given with --set, and where it was given.
	Setting func(key string) (value string, source input.Place, set bool)
}

// Sink takes what a reader finds. Nothing may be left out of a trace without a call to Skip or Warn.
type Sink interface {
	// Add validates and stores a job. Jobs may come in any order. Submit is an offset, or the time since 1970
	// if the trace has dates. An empty user or queue becomes "default".
	Add(job *workloads.Job, at input.Place) error
	// AddFromTotals is Add for a job that is estimated from an app's totals, whatever else its format may know of others.
	AddFromTotals(job *workloads.Job, at input.Place) error
	// Describe is for the ResourceManager's sources, in their Finish. It takes what they know of an app, and reports
	// whether a more detailed source has given its job. The facts then correct that job, and the reader adds none.
	Describe(id string, facts Facts) (hasJob bool)
	// Skip counts a record that becomes no job or task. Reason completes "skipped 3 ...", and must not vary from
	// record to record: "tasks without an attempt".
	Skip(reason string, at input.Place)
	// Estimate says, once however often it is called, what the reader had to make up.
	Estimate(what string)
	// Warn says, once for each text, something that the user should check.
	Warn(at input.Place, text string)
	// SawHost notes a node of the traced cluster as "/rack/host". SawNodes notes only how many it had.
	// They are used if the user gives no nodes.
	SawHost(path string)
	SawNodes(nodes, racks int)
	// SawScheduler notes that of the traced cluster: "fair" or "capacity".
	SawScheduler(name string)
	// SawPreemptionAfter notes how long a starved app waited until it got the containers of others.
	SawPreemptionAfter(wait time.Duration)
}

// Complete is what a Sink does to each job: it fills in the user and queue, and validates.
func Complete(job *workloads.Job) error {
	job.User = cmp.Or(job.User, "default")
	job.Queue = cmp.Or(job.Queue, "default")
	return job.Validate()
}

// EachRecord visits a file's JSON objects. A last one that is cut short is a warning, if any came before it.
func EachRecord(file input.File, sink Sink, visit func(*jsonrecords.Record) error) error {
	records := ahead.Of(func(emit func(*jsonrecords.Record, int) bool) error {
		return jsonrecords.Each(file, func(record *jsonrecords.Record) error {
			if !emit(record, len(record.Raw)) {
				return context.Canceled
			}
			return nil
		})
	})
	whole := 0
	for record, err := range records {
		if err == nil {
			whole++
			err = visit(record)
		}
		if err == nil {
			err = record.Err
		}
		if err != nil {
			return ForgiveTruncation(err, whole, sink)
		}
	}
	return nil
}

// ForgiveTruncation turns the error of a last record that is cut short into a warning, if whole ones came before it.
func ForgiveTruncation(err error, whole int, sink Sink) error {
	var located *input.Error
	if whole > 0 && errors.Is(err, jsonrecords.ErrTruncated) && errors.As(err, &located) {
		sink.Skip(Truncated, located.Place)
		return nil
	}
	return err
}

// Truncated is the reason for skipping the last record of a file that is cut short.
const Truncated = "records cut short by the end of their file"

// GuessedParallelism is the estimate for jobs whose amount of work is known, and not how many containers they wanted.
const GuessedParallelism = "apps known only by their memory-seconds get tasks that add up to that work; " +
	"how many they want at once is a guess (yarnsim.rm-apps.parallelism)"
