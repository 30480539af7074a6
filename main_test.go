package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"yarnsim": main}) }

// exits is a script command: "exits 2 yarnsim run ..." checks the very code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ended := err.(interface{ ExitCode() int })
		if !ended {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// inflate is a script command: "inflate FILE" replaces each {{COUNT TEXT}} in a file with that many copies of the text.
func inflate(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		text := regexp.MustCompile(`\{\{\d+ .*?\}\}+`).ReplaceAllStringFunc(ts.ReadFile(name), func(marked string) string {
			digits, piece, _ := strings.Cut(marked[2:len(marked)-2], " ")
			count, _ := strconv.Atoi(digits) // The pattern admits only digits.
			return strings.Repeat(piece, count)
		})
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o600))
	}
}

func TestCommands(t *testing.T) {
	repository, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "commands"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "inflate": inflate},
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repository)
			return nil
		},
	})
}
