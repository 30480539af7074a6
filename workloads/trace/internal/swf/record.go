package swf

import (
	"strings"
	"time"
	"unicode/utf8"

	"yarnsim/internal/input"
	"yarnsim/internal/units"
	"yarnsim/workloads/trace/internal/fieldlines"
)

// The fields of a line, in order. Some logs add more.
const (
	jobNumber = iota
	submitTime
	waitTime
	runTime
	allocatedProcessors
	cpuTime
	usedMemory
	requestedProcessors
	requestedTime
	requestedMemory
	status
	userID
	groupID
	executable
	queueNumber
	partitionNumber
	precedingJob
	thinkTime
	fieldCount
)

// numberNames holds the fields that must be numbers. Some logs have names in those that follow.
var numberNames = [userID]string{
	"job number", "submit time", "wait time", "run time", "number of allocated processors", "CPU time", "used memory",
	"number of requested processors", "requested time", "requested memory", "status",
}

// The statuses of a line that holds only one part of a job that was swapped out.
const (
	continued         = 2
	lastPartCompleted = 3
	lastPartFailed    = 4
)

// maxSeconds is 100 years, so that a few such times can be added.
const maxSeconds = 3.15e9

// record is one line. A number that is unknown is negative.
type record struct {
	fields  []string
	numbers [len(numberNames)]float64
	at      input.Place
}

func parse(fields []string, at input.Place) (*record, error) {
	r := &record{fields: fields, at: at}
	for i, name := range numberNames {
		number, valid := fieldlines.Number(fields[i])
		if !valid {
			return nil, at.Errorf("the %s (field %d) is %.40q, not a number; -1 stands for unknown", name, i+1, fields[i])
		}
		if i >= submitTime && i <= runTime && number > maxSeconds {
			return nil, at.Errorf("the %s (field %d) is %.40s seconds, more than the limit of 100 years", name, i+1, fields[i])
		}
		r.numbers[i] = number
	}
	for _, field := range fields[userID:fieldCount] {
		if !utf8.ValidString(field) {
			return nil, at.Errorf("the name %.40q is not UTF-8; save the file as UTF-8", field)
		}
	}
	return r, nil
}

func (r *record) seconds(field int) time.Duration {
	return units.FromSeconds(min(max(r.numbers[field], -1), maxSeconds))
}

// either returns the first of two fields if it is above 0, and else the second.
func (r *record) either(first, second int) float64 {
	if r.numbers[first] > 0 {
		return r.numbers[first]
	}
	return r.numbers[second]
}

// name turns a number into a name such as "user7". It is empty for one that is unknown.
func (r *record) name(field int, kind string) string {
	switch number, isNumber := fieldlines.Number(r.fields[field]); {
	case !isNumber:
		return strings.Clone(r.fields[field])
	case number < 0:
		return ""
	}
	// To YARN a dot parts a queue from its parent.
	whole, _, _ := strings.Cut(r.fields[field], ".")
	return kind + whole
}
