package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"yarnsim/internal/input"
	"yarnsim/internal/output"
	"yarnsim/internal/parallel"
	"yarnsim/reports"
	"yarnsim/sim"
)

const pageName = "report.html"

var runFiles = []string{
	pageName, "summary.json", "apps.csv", "queues.csv", "ops.csv", "timeline.csv", "overview.csv", "jobruntime.csv", "jmx.json", "labels.csv",
	"forecast.csv", "workflow-inferred.csv", "usage.csv", "pools.csv",
}

// reportFiles holds, by command, a pattern for each file that it may write to the folder of --out. They are known before
// the work, so that no input is among them.
var reportFiles = map[string][]string{
	"run":      withSubClusters(runFiles),
	"gate":     withSubClusters(runFiles),
	"compare":  {pageName, "compare.json", "compare.csv", "compare.md"},
	"sweep":    {pageName, "sweep.json", "sweep.csv", "sweep.md"},
	"size":     {pageName, "size.json", "size.csv", "size.md"},
	"tune":     {pageName, "tune.json", "tune.csv", "tune.md", "conf.diff", "conf/*", "autoscale/*"},
	"validate": {"validate.json", "validate.csv", "validate.md"},
	"explain":  {"explain.json", "explain.csv", "explain.md"},
	"migrate": {
		pageName, "capacity-scheduler.xml", "yarn-site-changes.xml", "migrate.json", "migrate.md",
		"migrate-settings.csv", "migrate-queues.csv", "migrate-apps.csv", "conf/*",
	},
}

func withSubClusters(names []string) []string {
	all := slices.Clone(names)
	for _, name := range names {
		all = append(all, "sub-clusters/*/"+name)
	}
	return all
}

// fileFlags are those that name a single file to write. So does --out, for a command without reportFiles.
var fileFlags = []string{"calls", "markdown", "junit"}

// guardOutputs runs before a command. It checks that the outputs can be written, and keeps them from being read.
func guardOutputs(c *cli.Context) error {
	if c.Command.Name == "capture" {
		return nil // Its folder is one that it reads too, and guards itself.
	}
	flags := fileFlags
	flagOf := map[string]string{}
	folder := c.String("out")
	patterns, writesFolder := reportFiles[c.Command.Name]
	if !writesFolder {
		flags = append([]string{"out"}, flags...)
	} else if folder != "" {
		if err := guardFolder(folder, patterns); err != nil {
			return err
		}
		for _, name := range patterns {
			flagOf[absolute(filepath.Join(folder, name))] = "--out"
		}
	}
	for _, flag := range flags {
		path := c.String(flag)
		if path == "" {
			continue
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			continue // A device or a pipe can take any number of outputs.
		}
		if other := flagOf[absolute(path)]; other != "" {
			return fmt.Errorf("%s and --%s would both write %s", other, flag, path)
		}
		flagOf[absolute(path)] = "--" + flag
		if err := output.Check(path); err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
		input.RefuseToRead(path, "--"+flag)
	}
	if calls := c.String("calls"); calls != "" {
		// A federation's transcripts are named after sub-clusters that are not known yet.
		for _, path := range earlierFiles(filepath.Dir(calls), callFiles(filepath.Base(calls), []string{"*"})) {
			input.RefuseToRead(path, "--calls")
		}
	}
	return nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // It fails only without a working directory, and writing then fails too.
	return whole
}

func guardFolder(folder string, patterns []string) error {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("--out: %s is a file, and must be a folder", folder)
	}
	if err := output.Check(filepath.Join(folder, pageName)); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	for _, path := range earlierFiles(folder, patterns) {
		input.RefuseToRead(path, "--out")
	}
	// An interrupted sweep has left only its runs.
	input.RefuseToWalk(folder, "--out", len(earlierFiles(folder, []string{pageName, "runs/????????????????????.json"})) > 0)
	return nil
}

// earlierFiles returns the paths of the files in a folder that match any of some patterns.
func earlierFiles(folder string, patterns []string) (paths []string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(folder), pattern) // Only a malformed pattern can fail.
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// commitReport adds a report's files to a batch if --out is given, and commits it. Files that an earlier run of the
// command wrote there and this one does not are removed, lest they be taken for its own.
func commitReport(c *cli.Context, batch *output.Batch, files []reports.File) error {
	folder := c.String("out")
	if folder == "" {
		return batch.Commit()
	}
	patterns := reportFiles[c.Command.Name]
	stale := earlierFiles(folder, patterns)
	for _, file := range files {
		declares := func(pattern string) bool {
			matches, _ := path.Match(pattern, file.Name)
			return matches
		}
		if !slices.ContainsFunc(patterns, declares) {
			return fmt.Errorf("%w: %s is not among the files that %s declares", sim.ErrBug, file.Name, c.Command.Name)
		}
		target := filepath.Join(folder, file.Name)
		stale = slices.DeleteFunc(stale, func(earlier string) bool { return earlier == target })
	}
	// The tables of a large run take seconds to write.
	err := parallel.Each(context.Background(), len(files), sim.ErrBug, func(i int) error {
		return batch.Add(filepath.Join(folder, files[i].Name), files[i].Write)
	})
	if err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	if c.Command.Name == "migrate" {
		return nil // With --capacity it writes no capacity-scheduler.xml, and one that lies there may be the user's.
	}
	return output.Remove(folder, stale)
}
