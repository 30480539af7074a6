package scheduler_test

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"yarnsim/internal/input"
	"yarnsim/internal/sharedtest"
	"yarnsim/scheduler/fair"
	"yarnsim/scheduler/script"
	"yarnsim/sim/scenario"
)

var player = script.Player{Audit: true, Choose: scenario.ScriptScheduler}

// replayAll checks every transcript in a folder. Their answers are Hadoop's, and are never rewritten.
func replayAll(t *testing.T, folder string) {
	count := 0
	err := input.Walk(folder, nil, func(file input.File) error {
		want, err := io.ReadAll(file)
		count++
		t.Run(filepath.Base(file.Name), func(t *testing.T) {
			var got bytes.Buffer
			if err := player.Play(file.Name, bytes.NewReader(want), &got); err != nil {
				t.Fatal(err)
			}
			gotLines := append(strings.Split(got.String(), "\n"), "the end")
			for i, line := range append(strings.Split(string(want), "\n"), "the end") {
				if gotLines[i] != line {
					t.Fatalf("%s:%d:\nHadoop: %s\ngot:    %s", file.Name, i+1, line, gotLines[i])
				}
			}
		})
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("replayed %d transcripts: %v", count, err)
	}
}

func TestHadoopsTranscripts(t *testing.T) { replayAll(t, "../testdata/transcripts") }

func TestHadoopsTranscriptsOfPublicFiles(t *testing.T) {
	replayAll(t, sharedtest.Path(t, "transcripts", "fair", "real"))
	replayAll(t, sharedtest.Path(t, "transcripts", "capacity", "real"))
}

func FuzzScript(f *testing.F) {
	const head = "set yarn.resourcemanager.scheduler.class " + fair.Class + "\nfile fair-scheduler.xml\n| <allocations><queue name=\"a\"><weight>2</weight><maxResources>50%</maxResources></queue>" +
		"<queuePlacementPolicy><rule name=\"specified\"/><rule name=\"default\"/></queuePlacementPolicy></allocations>\n"
	f.Add("set yarn.scheduler.fair.preemption true\n" + head + "start\nnode-add n /r 4096/4\nsubmit 1 queue=a\nupdate\nheartbeat n\n" +
		"allocate 1 ask=1:*:2048/1:3 ask=1:n:2048/1:1:strict:id=2\nupdate\npreempt\nat 20000\nheartbeat n done=1.1.2\n" +
		"move 1 b\nretry 1\nnode-resize n 1024/1\nreload\ncleanup\nqueues\napps\nfinish 1\nnode-remove n\n")
	const key = "set yarn.scheduler.capacity.root."
	f.Add("set yarn.resourcemanager.scheduler.monitor.enable true\nset yarn.node-labels.enabled true\n" + key + "queues a,b\n" +
		key + "a.capacity 1w\n" + key + "b.capacity 3w\n" + key + "b.auto-queue-creation-v2.enabled true\n" + key + "a.user-limit-factor 4\n" +
		"start\nlabel-add x shared\nnode-add n /r 4096/4\nnode-add m /r 4096/4 label=x\nsubmit 1 queue=a\nsubmit 2 queue=root.b.c\nheartbeat n\n" +
		"allocate 1 ask=1:*:2048/1:3\nheartbeat n\nheartbeat m\npreempt\nat 20000\npreempt\nmove 1 c\nretry 1\nnode-resize n 1024/1\n" +
		"reload\nmanage\ncleanup\nconfig\nqueues\napps\nfinish 1\nnode-remove n\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ReplaceAll(text, "file fair-scheduler.xml\n", ""), "file") {
			t.Skip("the script could name any file")
		}
		if err := player.Play("fuzz", strings.NewReader(text), io.Discard); err != nil && strings.Contains(err.Error(), script.ErrAccounts.Error()) {
			t.Fatal(err)
		}
	})
}
