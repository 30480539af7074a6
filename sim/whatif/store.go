package whatif

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"yarnsim/internal/output"
	"yarnsim/sim/result"
)

// Folder is a Store with a summary.json for each run. Each is written whole or not at all, so an interrupted sweep
// loses only the runs that were under way.
type Folder string

func (f Folder) path(fingerprint string) string { return filepath.Join(string(f), fingerprint+".json") }

// Load reads a run. One that a crash of the machine has damaged counts as missing, and so runs again.
func (f Folder) Load(fingerprint string) (*result.Summary, error) {
	summary, err := result.ReadSummary(f.path(fingerprint))
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	return summary, nil
}

// Save writes a run.
func (f Folder) Save(fingerprint string, summary *result.Summary) error {
	return output.WriteFile(f.path(fingerprint), func(w io.Writer) error { return json.NewEncoder(w).Encode(summary) })
}
