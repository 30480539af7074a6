package log4j

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yarnsim/internal/input"
)

func TestStamp(t *testing.T) {
	for text, want := range map[string]string{
		"2024-03-05 06:07:08,090 INFO a.B: ":                     "2024-03-05 06:07:08.09",
		"2024-03-05T06:07:08.090123Z INFO":                       "2024-03-05 06:07:08.09",
		"[2024-03-05T06:07:08,090+01:30] INFO":                   "2024-03-05 04:37:08.09",
		"2024-03-05 06:07:08-0800 INFO":                          "2024-03-05 14:07:08",
		"24/03/05 06:07:08 INFO (B.java:handle(12)) -":           "2024-03-05 06:07:08",
		"05 Mar 2024 06:07:08,090 INFO":                          "2024-03-05 06:07:08.09",
		"2024-03-05T09:00:00Z stdout F 2024/03/05 06:07:08 INFO": "2024-03-05 06:07:08",
		"03/05/2024 06:07:08 INFO":                               "",
		"2024-02-30 06:07:08 INFO":                               "",
		"06:07:08,090 INFO":                                      "",
	} {
		got := ""
		if stamp, found := Stamp([]byte(text)); found {
			got = time.Unix(0, int64(stamp)).UTC().Format("2006-01-02 15:04:05.999")
		}
		if got != want {
			t.Errorf("%q is at %q, want %q", text, got, want)
		}
	}
}

func linesOf(text string) (lines []string, err error) {
	err = input.Walk("-", strings.NewReader(text), func(file input.File) error {
		return EachLine(file, func(line Line) error {
			lines = append(lines, fmt.Sprint(line.Place.Line, " ", string(line.Text), " ", line.Unended))
			return nil
		})
	})
	return lines, err
}

func TestEachLine(t *testing.T) {
	if got, err := linesOf("a\r\n\n  \nb"); err != nil || !slices.Equal(got, []string{"1 a false", "4 b true"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := linesOf("a\rb\r"); err == nil || !strings.Contains(err.Error(), "carriage return") {
		t.Errorf("got %v", err)
	}
	if _, err := linesOf("a\n" + strings.Repeat("x", maxLineBytes+1)); err == nil || !strings.Contains(err.Error(), ":2: a line is longer") {
		t.Errorf("got %v", err)
	}
}

func TestCompressedFileThatBreaksOff(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	for i := range 100_000 {
		_, _ = fmt.Fprintln(writer, "line", i)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	got, err := linesOf(packed.String()[:packed.Len()/2])
	if err != nil || len(got) < 1000 || !strings.HasSuffix(got[len(got)-1], "true") {
		t.Errorf("got %d lines, %v", len(got), err)
	}
}

func FuzzStamp(f *testing.F) {
	f.Add("x 2024-03-05T06:07:08,090+01:30 INFO a:b")
	f.Fuzz(func(t *testing.T, text string) {
		if stamp, found := Stamp([]byte(text)); found && stamp <= 0 {
			t.Errorf("%q is at %v", text, stamp)
		}
	})
}
