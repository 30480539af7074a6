package rmapps

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"yarnsim/internal/input"
	"yarnsim/internal/units"
)

// maxTotal lies far above any real total, and within 64 bits.
const maxTotal = 1 << 61

// Report is the state of one app at one moment.
type Report struct {
	ID, Name, User, Queue, Label string
	// Start and Finish are times since 1970, or 0.
	Start, Finish time.Duration
	Place         input.Place

	launch, elapsed time.Duration
	// The totals are -1 where the release does not count them.
	mbSeconds, vcoreSeconds int64
	heldMB, heldVCores      int64
	priority                int32
	unmanaged, hasMaster    bool
	state                   string
}

// fields holds an app's plain values by their names in lower case.
type fields map[string]string

func (f fields) set(name, value string) { f[strings.ToLower(name)] = strings.TrimSpace(value) }

func (f fields) text(names ...string) string {
	for _, name := range names {
		if value := f[strings.ToLower(name)]; value != "" {
			return value
		}
	}
	return ""
}

func newReport(values fields, at input.Place) (*Report, error) {
	var fault error
	// Hadoop writes -1 for what it does not know, so every negative number stands for that.
	number := func(limit int64, names ...string) int64 {
		text := values.text(names...)
		value, err := strconv.ParseFloat(cmp.Or(text, "-1"), 64)
		if err != nil || math.IsNaN(value) || value > float64(limit) {
			fault = cmp.Or(fault, at.Errorf("%s is %.40q, not a number up to %d", strings.Join(names, " or "), text, limit))
			return -1
		}
		return int64(max(value, -1))
	}
	millis := func(names ...string) time.Duration {
		return time.Duration(max(number(units.LastMs, names...), 0)) * time.Millisecond
	}
	host := values.text("amHostHttpAddress", "amContainerLogs", "appMasterHost", "host")
	report := &Report{
		ID: values.text("id", "appId"), Name: values.text("name"), User: values.text("user"), Queue: values.text("queue"),
		Start: millis("startedTime", "startTime"), Finish: millis("finishedTime", "finishTime"), Place: at,
		launch: millis("launchTime"), elapsed: millis("elapsedTime"),
		mbSeconds: number(maxTotal, "memorySeconds"), vcoreSeconds: number(maxTotal, "vcoreSeconds"),
		heldMB: number(1<<40, "allocatedMB"), heldVCores: number(1<<40, "allocatedVCores"),
		priority:  int32(max(number(math.MaxInt32, "priority"), 0)),
		unmanaged: strings.EqualFold(values.text("unmanagedApplication"), "true"), hasMaster: host != "" && host != "N/A",
		state: strings.ToUpper(values.text("state", "appState")),
	}
	// The default partition goes by names such as <Not set>.
	if label := values.text("appNodeLabelExpression", "applicationNodeLabel"); !strings.HasPrefix(label, "<") {
		report.Label = label
	}
	if report.ID == "" {
		return nil, at.Errorf("an app has no id")
	}
	if report.Finish > 0 && report.Finish < report.Start {
		report.Finish = report.Start // The clock was set back, or another ResourceManager took over.
	}
	return report, fault
}

// Supersedes reports whether this is a later state of its app than another, which may be nil.
func (r *Report) Supersedes(other *Report) bool {
	return other == nil || cmp.Or(
		cmp.Compare(r.progress(), other.progress()), cmp.Compare(r.age(), other.age()),
		cmp.Compare(r.mbSeconds, other.mbSeconds), cmp.Compare(r.launch, other.launch),
	) > 0
}

// HasTotals reports whether the release counted the app's memory-seconds.
func (r *Report) HasTotals() bool { return r.mbSeconds > 0 }

func (r *Report) progress() int {
	switch {
	case r.Finish > 0 && slices.Contains([]string{"FINISHED", "FAILED", "KILLED"}, r.state):
		return 3
	case r.Finish > 0:
		return 2
	case r.started():
		return 1
	}
	return 0
}

func (r *Report) started() bool {
	return r.hasMaster || r.launch > 0 || r.mbSeconds > 0 || r.heldMB > 0 || r.state == "RUNNING" || r.state == "FINISHED"
}

// age runs from the app's submission to its end, or to the moment of the report.
func (r *Report) age() time.Duration { return cmp.Or(r.elapsed, max(r.Finish-r.Start, 0)) }
