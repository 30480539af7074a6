// Package swim reads the workloads of SWIM, the Statistical Workload Injector for MapReduce. They give each job's
// bytes, and no tasks or durations.
package swim

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"yarnsim/internal/input"
	"yarnsim/internal/units"
	"yarnsim/workloads/trace/internal/fieldlines"
	"yarnsim/workloads/trace/internal/format"
)

// numberNames holds the fields that follow a job's name. Up to three paths may come after them.
var numberNames = [...]string{"submit time", "gap", "input size", "shuffle size", "output size"}

const (
	mostFields = 9
	// The limits are 200 years and an exabyte.
	maxSeconds, maxBytes = 6.3e9, 1 << 60
)

var (
	layout      = fieldlines.Layout{Name: "SWIM", Fields: 1 + len(numberNames), Split: split}
	namePattern = regexp.MustCompile(`^job\d+$`)
)

// Format is SWIM's tab-separated workload.
var Format = format.Format{
	Name:      "swim",
	Recognize: recognize,
	NewReader: func(sink format.Sink, options format.Options) format.Reader {
		m, err := newMapping(options)
		return format.ReaderFunc(func(file input.File) error {
			if err != nil {
				return err
			}
			sink.Estimate(m.String())
			sink.Estimate(format.DefaultSizes(options))
			return layout.Each(file, sink, func(string) {}, func(fields []string, at input.Place) error {
				found, err := parse(fields, at)
				if err != nil {
					return err
				}
				return sink.Add(m.job(found), at)
			})
		})
	},
}

// split also takes spaces, which is what an editor may make of tabs.
func split(line string) []string {
	if !strings.Contains(line, "\t") {
		return strings.Fields(line)
	}
	fields := strings.Split(line, "\t")
	for i, field := range fields {
		fields[i] = strings.Trim(field, ` "`)
	}
	return fields
}

func recognize(head []byte) bool {
	fields, titles := layout.First(head)
	if len(fields) < layout.Fields {
		return false
	}
	// Any table may have a name and five numbers, so a header must be SWIM's.
	if slices.ContainsFunc(titles, func(title string) bool {
		return strings.Count(title, "\t") >= len(numberNames) && !strings.Contains(strings.ToLower(title), "shuffle")
	}) {
		return false
	}
	// With SWIM's own kind of name, a damaged first line gets its error.
	if namePattern.MatchString(fields[0]) {
		return true
	}
	for i, field := range fields {
		if _, isNumber := fieldlines.Number(field); isNumber != (i >= 1 && i < layout.Fields) {
			return false
		}
	}
	return len(fields) <= mostFields
}

// record is one line. Its sizes are in bytes.
type record struct {
	name                   string
	submit                 time.Duration
	input, shuffle, output float64
}

func parse(fields []string, at input.Place) (record, error) {
	var numbers [len(numberNames)]float64
	for i, name := range numberNames {
		most := float64(maxBytes)
		if i < 2 {
			most = maxSeconds
		}
		number, valid := fieldlines.Number(fields[i+1])
		if !valid || number < 0 || number > most {
			return record{}, at.Errorf("the %s is %.40q, not a number from 0 to %.2g", name, fields[i+1], most)
		}
		numbers[i] = number
	}
	if !utf8.ValidString(fields[0]) {
		return record{}, at.Errorf("the name %.40q is not UTF-8; save the file as UTF-8", fields[0])
	}
	return record{name: strings.Clone(fields[0]), submit: units.FromSeconds(numbers[0]), input: numbers[2], shuffle: numbers[3], output: numbers[4]}, nil
}
