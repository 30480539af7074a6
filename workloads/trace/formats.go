package trace

import (
	"bytes"
	"strings"

	"yarnsim/internal/input"
	"yarnsim/internal/jsonrecords"
	"yarnsim/workloads/trace/internal/format"
	"yarnsim/workloads/trace/internal/rumen"
	"yarnsim/workloads/trace/internal/sls"
)

// formats declares every trace format. The first to recognize a file reads it, so the loosest come last.
var formats = []format.Format{
	sls.Format,
	rumen.Format,
}

func describeUnknown(file input.File, head []byte) error {
	if format.IsJSON(head) {
		isNodeFile := bytes.Contains(head, []byte(`"nodes"`)) || bytes.Contains(head, []byte(`"children"`))
		if err := jsonrecords.Each(file, func(*jsonrecords.Record) error { return nil }); err != nil {
			return err
		}
		if isNodeFile {
			return file.Line(1).Errorf("this describes nodes, not jobs; give it with --nodes")
		}
	}
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.Name
	}
	return file.Line(1).Errorf("this is no trace of a known format: %s", strings.Join(names, ", "))
}
