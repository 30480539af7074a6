package scenario

import (
	"strings"
	"testing"
)

func FuzzScenarioFile(f *testing.F) {
	f.Add("version: 1\ntrace: [a, b]\nset: {k: v}\nevents:\n  - {at: 1m, resize-nodes: /r, to: 8g/8}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse("fuzz.yaml", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "fuzz.yaml") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func FuzzNodeFile(f *testing.F) {
	f.Add(`{"rack": "r", "nodes": [{"node": "n", "memory-mb": 1024, "vcores": "2"}]}`)
	f.Add(`{"name": "<root>", "children": [{"name": "r", "children": [{"name": "h", "children": null}]}]}`)
	f.Add(`{"nodes": {"node": [{"id": "a:1", "usedMemoryMB": 1, "availMemoryMB": 2}]}}`)
	f.Add(`<nodes><node><id>a</id><totalResource><memory>1</memory><vCores>1</vCores></totalResource></node></nodes>`)
	f.Fuzz(func(t *testing.T, text string) {
		nodes, err := NewLibrary(strings.NewReader(text)).newBuilder(Spec{}).readNodeFile(value{text: "-"})
		for _, node := range nodes {
			if err == nil && (node.Name == "" || node.Size.Validate() != nil) {
				t.Errorf("accepted the node %+v", node)
			}
		}
	})
}
