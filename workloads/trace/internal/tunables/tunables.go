// Package tunables reads the settings that adjust how a format's records become jobs. It knows no format.
package tunables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"yarnsim/internal/units"
	"yarnsim/workloads/trace/internal/format"
)

// Set is the keys that start with Prefix. Its methods return the fallback for a key that is not set or is wrong,
// and keep the first fault in Err.
type Set struct {
	Options format.Options
	Prefix  string
	Err     error
}

func lookUp[T any](s *Set, name string, fallback T, want string, parse func(string) (T, bool)) T {
	text, source, set := s.Options.Setting(s.Prefix + name)
	if !set {
		return fallback
	}
	if value, valid := parse(strings.TrimSpace(text)); valid {
		return value
	}
	if s.Err == nil {
		s.Err = source.Errorf("%s%s is %q; it must be %s", s.Prefix, name, text, want)
	}
	return fallback
}

// Count reads a whole number from 1 to most.
func (s *Set) Count(name string, fallback, most int64) int64 {
	return lookUp(s, name, fallback, fmt.Sprintf("a whole number from 1 to %d", most), func(text string) (int64, bool) {
		count, err := strconv.ParseInt(text, 10, 64)
		return count, err == nil && count >= 1 && count <= most
	})
}

// Number reads a number from low to high.
func (s *Set) Number(name string, fallback, low, high float64) float64 {
	return lookUp(s, name, fallback, fmt.Sprintf("a number from %g to %g", low, high), func(text string) (float64, bool) {
		number, err := strconv.ParseFloat(text, 64)
		return number, err == nil && number >= low && number <= high
	})
}

// MB reads an amount of data.
func (s *Set) MB(name string, fallback int64) int64 {
	return lookUp(s, name, fallback, "an amount above 0, such as 128m or 1g", func(text string) (int64, bool) {
		mb, err := units.ParseMB(text)
		return mb, err == nil && mb > 0
	})
}

// Duration reads a duration with its unit.
func (s *Set) Duration(name string, fallback time.Duration) time.Duration {
	return lookUp(s, name, fallback, "a duration of up to a day, such as 5s", func(text string) (time.Duration, bool) {
		duration, err := units.ParseDuration(text, 0)
		return duration, err == nil && duration <= 24*time.Hour
	})
}

// Choice reads one of the choices, of which the first is the fallback.
func (s *Set) Choice(name string, choices ...string) string {
	return lookUp(s, name, choices[0], "one of "+strings.Join(choices, ", "), func(text string) (string, bool) {
		return strings.ToLower(text), slices.Contains(choices, strings.ToLower(text))
	})
}

// On reads a switch that is off unless it is set.
func (s *Set) On(name string) bool { return s.Choice(name, "false", "true") == "true" }

// Text reads any text.
func (s *Set) Text(name string) string {
	return lookUp(s, name, "", "text", func(text string) (string, bool) { return text, true })
}
