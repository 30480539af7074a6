package format

import (
	"bytes"
	"fmt"

	"yarnsim/internal/units"
)

// IsJSON reports whether a file starts as a JSON object or array does.
func IsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	return len(head) > 0 && (head[0] == '{' || head[0] == '[')
}

// DefaultSizes is the estimate to give when a reader falls back on Options.Task.
func DefaultSizes(options Options) string {
	return fmt.Sprintf("tasks of unknown size take %d MB and %s (yarn.sls.container.memory.mb and .vcores)",
		options.Task.MB, units.Count(options.Task.VCores, "vcore"))
}
