package sheet

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"yarnsim/internal/input"
	"yarnsim/internal/sharedtest"
	"yarnsim/workloads"
	"yarnsim/workloads/trace/internal/format"
	"yarnsim/workloads/trace/internal/formattest"
)

var reading = formattest.Reading{Format: Format}

const (
	clean = "job,submit,queue,user,containers,memory,vcores,duration\nload,90s,etl,zoë,1200,1536,2,1h30m\n"
	short = "submit,containers,duration\n"
)

func TestEverySpellingGivesTheSameJob(t *testing.T) {
	want := []*workloads.Job{{
		ID: "load", User: "zoë", Queue: "etl", Submit: 90 * time.Second, Master: workloads.Size{MB: 1024, VCores: 1},
		Stages: []workloads.Stage{{Priority: 1, Tasks: []workloads.Task{
			{Count: 1200, Size: workloads.Size{MB: 1536, VCores: 2}, Duration: 90 * time.Minute},
		}}},
	}}
	for name, text := range map[string]string{
		"clean":         clean,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"CR":            strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":          strings.ReplaceAll(clean, ",", "\t"),
		"spaces":        strings.ReplaceAll(clean, ",", " , "),
		"exponent":      strings.Replace(clean, "1200", "1.20E+03", 1),
		"titles":        "Plan for \"Q3\", draft\n,,,\n" + clean + ",,,,\n",
		"empty columns": "," + strings.ReplaceAll(strings.TrimSpace(clean), "\n", ",,\n,") + ",,",
		"German": "sep=;\nJob ID;Arrival (min);Pool;Owner;No. of Containers;Memory per task (GB);CPUs;Run time [h]\n" +
			"load;1,5;etl;zoë;1.200;1,5;2;1,5\n",
		"English": "\"Duration\n(hh:mm)\",submit_ms,numExecutors,executorMemory,vCores,Queue Name,USER,App\n" +
			"1:30,\"90,000\",\"1,200\",1.5 GB,2.0,etl,zoë,load\n",
		"French": "job;submit;queue;user;tasks;memory_bytes;cores;duration\nload;0:01:30;etl;zoë;1\u202f200;1 610 612 736;2;1:30:00\n",
	} {
		found, err := reading.Texts(text)
		if err != nil || !reflect.DeepEqual(found.Jobs, want) || len(found.Warnings)+len(found.Skipped) > 0 {
			t.Errorf("%s: got %+v and the error %v", name, found, err)
		}
	}
}

func TestDates(t *testing.T) {
	want := time.Duration(time.Date(2024, 2, 1, 15, 30, 0, 0, time.UTC).UnixNano())
	for _, cells := range [][]string{
		{"2024-02-01 15:30"}, {"2024-02-01T15:30:00.000Z"}, {"2024-02-01T17:00:00+01:30"}, {"2024/2/1 10:30:00 -0500"},
		{"01.02.2024 15:30"}, {"1-Feb-24 3:30 pm"}, {"Thursday, February 1, 2024 3:30:00\u202fPM"}, {"1 Feb 2024 15:30 UTC"},
		{"01/02/2024 15:30", "13/02/2024"}, {"2/1/24 15:30", "2/13/24"}, {"1706801400"}, {"1706801400000"},
	} {
		found, err := reading.Texts(short + `"` + strings.Join(cells, "\",1,1s\n\"") + "\",1,1s\n")
		if err != nil || found.Jobs[0].Submit != want {
			t.Errorf("%q: got %+v and the error %v", cells, found.Jobs, err)
		}
	}
	if job := reading.Must(t, "Submit (dd/mm/yyyy),containers,duration\n01/02/2024 15:30,1,1s\n").Jobs[0]; job.Submit != want {
		t.Errorf("with the order in the header, got %v", job.Submit)
	}
}

func TestStages(t *testing.T) {
	jobs := reading.Must(t, `job,stage,after,submit,containers,duration,am memory,unmanaged,priority
a,read,,0,4,1m,2g,,3
b,left,a,5,1,1m,,yes,
a,write,,,2,1m,,,
b,right,,,1,1m,,,
,join,left; right,,1,1m,,,
idle,,,9,0,1h,,,
`).Jobs
	order := func(job *workloads.Job) (after [][]int) {
		for _, stage := range job.Stages {
			after = append(after, stage.After)
		}
		return after
	}
	if a := jobs[0]; !reflect.DeepEqual(order(a), [][]int{nil, {0}}) || a.Master.MB != 2048 || a.Priority != 3 {
		t.Errorf("got %+v", a)
	}
	if b := jobs[1]; !reflect.DeepEqual(order(b), [][]int{nil, nil, {0, 1}}) || !b.Unmanaged || b.After[0] != "a" {
		t.Errorf("got %+v", b)
	}
	if idle := jobs[2]; idle.Stages != nil || idle.Lifetime != time.Hour {
		t.Errorf("got %+v", idle)
	}
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	found := reading.Must(t, "submit,containers,duration,cost\n0,1,1s,5\n# later\nTotal,1,1s,5\n5,1")
	if len(found.Jobs) != 1 || found.Skipped[format.Truncated] != 1 || found.Skipped["notes, totals and repeated headers"] != 2 ||
		!found.Warnings[`the column "cost" has no effect`] {
		t.Errorf("got %+v", found)
	}
}

func TestLookalikes(t *testing.T) {
	found := reading.Must(t, "queue,submit,containers,duration\netl,0,1,1s\nETL,0,1,1s\n")
	if !found.Warnings[`queue: "etl" and "ETL" look alike, and count as two`] {
		t.Errorf("got %v", found.Warnings)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"queue,user,containers\na,b,1\n":                     ":1: the sheet has no column for submit or duration",
		"submit,containers,duration,runtime\n":               `"duration" and "runtime" both give duration`,
		short + "01/02/2024,1,1s\n":                          `:2: submit: "01/02/2024" is ambiguous; write 2024-02-01 or 2024-01-02`,
		short + "13/02/2024,1,1s\n02/13/2024,1,1s\n":         "write them all as yyyy-mm-dd",
		short + "2024-02-30,1,1s\n":                          "is not a date",
		short + "2024-02-01,1,1s\n5,1,1s\n":                  "line 2 has a date and line 3 has none",
		short + "\n0,1,\"1,234\"\n":                          `:3: duration: "1,234" is ambiguous; write 1234 for thousands, or 1,2340`,
		"submit;containers;duration\n0;1;1.234\n":            `"1.234" is ambiguous`,
		short + "0,1,1:30\n":                                 "write 1:30:00 or 0:1:30",
		short + "0,1,1,5\n":                                  "the row has 4 cells and the header 3",
		short + "0,1.5,1s\n":                                 "not a whole number",
		short + "0,2000000000,1s\n":                          "from 0 to 10000000",
		short + "45366.5,1,1s\n":                             "format the column as dates",
		short + "1.71E+09,1,1s\n":                            "not a duration",
		short + "0,1,-5\n":                                   "not a duration",
		short + ",1,1s\n":                                    ":2: submit: the cell is empty",
		short + "0,1,\"1s\n0,1,1s\n":                         `:2: extraneous or missing "`,
		short + strings.Repeat("1", maxLineBytes+1):          ":2: the line is longer",
		"submit,containers,duration,memory\n0,1,1s,4\n":      "write 4g or 4m",
		"submit,containers,duration,user\n0,1,1s,zo\xeb\n":   "save the sheet as CSV UTF-8",
		"submit,containers,duration,after\n0,1,1s,x\n":       `"x" is neither a stage`,
		"job,submit,containers,duration\na,0,1,1\na,5,1,1\n": `:3: submit: "5" differs from "0" on line 2`,
	} {
		reading.Refuses(t, text, want)
	}
	if _, err := reading.Texts("name,time,price\ntea,5,2\n"); !errors.Is(err, formattest.ErrUnrecognized) {
		t.Errorf("another table gave %v", err)
	}
}

func TestNoSharedSampleIsTakenForASheet(t *testing.T) {
	if err := input.Walk(sharedtest.Path(t, "data", "traces"), nil, func(file input.File) error {
		if Format.Recognize(file.Head()) {
			t.Errorf("%s is taken for a sheet", file.Name)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

func FuzzRead(f *testing.F) {
	reading.Fuzz(f, clean, "sep=;\nsubmit;tasks;duration (min);GB\n1.2.2024 3:04 PM +01;1.200;1:30;1,5\n",
		"job\tstage\tafter\tsubmit\tcontainers\tduration\na\tx\t\t0\t1\t1\n\ty\tx\t\t2\t\"1")
}
