package jhist

import (
	"path/filepath"
	"strings"
	"testing"

	"yarnsim/internal/input"
	"yarnsim/internal/sharedtest"
)

func TestSamples(t *testing.T) {
	for name, tasks := range map[string]int64{
		"sleep-10-maps": 12, "sleep-failed": 1, "failed-0.23.9": 2, "failed-2.4.0": 1, "dr-elephant-pi": 2,
		"hraven-truncated": 0, "binary-wordcount": 3, "binary-teragen": 2, "binary-teravalidate": 2,
	} {
		found, err := reading.Paths(sharedtest.Path(t, "data", "traces", "jhist", name+".jhist"))
		if err != nil || len(found.Jobs) != 1 {
			t.Fatalf("%s gave %d jobs and the error %v", name, len(found.Jobs), err)
		}
		equal(t, name, found.Jobs[0].TaskCount(), tasks)
	}
	_, err := reading.Paths(sharedtest.Path(t, "data", "traces", "jhist", "eagle-malformed.jhist"))
	if err == nil || !strings.Contains(err.Error(), ":31: malformed JSON") {
		t.Errorf("the malformed sample gave the error %v", err)
	}
}

func TestClaimsOnlyItsOwnSamples(t *testing.T) {
	root := sharedtest.Path(t, "data", "traces")
	err := input.Walk(root, nil, func(file input.File) error {
		equal(t, file.Name, Format.Recognize(file.Head()), strings.HasPrefix(file.Name, filepath.Join(root, "jhist")))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
