package jsonrecords

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"yarnsim/internal/input"
	"yarnsim/internal/units"
)

// Record is one object. Its methods read values found inside it, and keep the first fault, with its line, in Err.
type Record struct {
	gjson.Result
	Place input.Place
	Err   error
}

// Fields returns the members of an object by their names in lower case. Unlike gjson's paths, these may hold dots.
// A member that is null is left out.
func Fields(object gjson.Result) map[string]gjson.Result {
	fields := map[string]gjson.Result{}
	object.ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.Null {
			fields[strings.ToLower(key.Str)] = value
		}
		return true
	})
	return fields
}

// PlaceOf returns the line of a value inside the record.
func (r *Record) PlaceOf(value gjson.Result) input.Place {
	place := r.Place
	place.Line += strings.Count(r.Raw[:min(max(value.Index, 0), len(r.Raw))], "\n")
	return place
}

// Fail records a fault at a value.
func (r *Record) Fail(value gjson.Result, format string, args ...any) {
	if r.Err == nil {
		r.Err = r.PlaceOf(value).Errorf(format, args...)
	}
}

// Whole reads a whole number, which may be written as a string or as 2.0. A value that is absent gives fallback.
func (r *Record) Whole(value gjson.Result, name string, fallback int64) int64 {
	if value.Type == gjson.Null {
		return fallback
	}
	text := value.Raw
	if value.Type == gjson.String {
		text = strings.TrimSpace(value.Str)
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return int64(number)
	}
	r.Fail(value, "%s is %.40s, not a whole number", name, value.Raw)
	return fallback
}

// Within is Whole for a number that must lie from low to high.
func (r *Record) Within(value gjson.Result, name string, fallback, low, high int64) int64 {
	whole := r.Whole(value, name, fallback)
	if value.Type != gjson.Null && (whole < low || whole > high) {
		r.Fail(value, "%s is %d; it must be from %d to %d", name, whole, low, high)
		return fallback
	}
	return whole
}

// Millis reads a time or a duration in milliseconds, from 0 to the year 2200.
func (r *Record) Millis(value gjson.Result, name string, fallback time.Duration) time.Duration {
	if value.Type == gjson.Null {
		return fallback
	}
	return time.Duration(r.Within(value, name, 0, 0, units.LastMs)) * time.Millisecond
}

// Text reads a string or a number as text, without spaces around it. One that is absent or empty gives fallback.
func (r *Record) Text(value gjson.Result, name, fallback string) string {
	if value.IsObject() || value.IsArray() {
		r.Fail(value, "%s is %.40s, not text", name, value.Raw)
	}
	if text := strings.TrimSpace(value.String()); text != "" {
		// The copy lets go of the record's text.
		return strings.Clone(text)
	}
	return fallback
}

// Objects reads an array of objects. One that is absent is empty.
func (r *Record) Objects(value gjson.Result, name string) []gjson.Result {
	var objects []gjson.Result
	if value.Type != gjson.Null && !value.IsArray() {
		r.Fail(value, "%s is %.40s, not an array", name, value.Raw)
		return nil
	}
	value.ForEach(func(_, element gjson.Result) bool {
		if !element.IsObject() {
			r.Fail(element, "%s holds %.40s, not an object", name, element.Raw)
		}
		objects = append(objects, element)
		return r.Err == nil
	})
	return objects
}
