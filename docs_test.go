package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

var (
	examplePattern = regexp.MustCompile(`(?m)^(?: +- run: )?(yarnsim .*?)(?: +# exits (\d))?$`)
	parallelNeeded = regexp.MustCompile(`\| parallel `)
)

// Each page's commands run in order, in a folder of their own. TestMain has put yarnsim on the PATH.
func TestDocumentedCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples need a POSIX shell")
	}
	for _, page := range []string{"docs/what-ifs.md", "docs/ci.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			examples := examplePattern.FindAllStringSubmatch(string(text), -1)
			if err != nil || len(examples) < 5 {
				t.Fatalf("found %d examples: %v", len(examples), err)
			}
			folder := t.TempDir()
			for _, example := range examples {
				if _, err := exec.LookPath("parallel"); err != nil && parallelNeeded.MatchString(example[1]) {
					t.Log("GNU parallel is absent, so its example is left out")
					continue
				}
				want, _ := strconv.Atoi(example[2])
				command := exec.CommandContext(t.Context(), "sh", "-c", example[1])
				command.Dir = folder
				out, err := command.CombinedOutput()
				var exit *exec.ExitError
				if err != nil && !errors.As(err, &exit) || command.ProcessState.ExitCode() != want {
					t.Errorf("%s: %v, want exit code %d\n%s", example[1], err, want, out)
				}
			}
		})
	}
}
