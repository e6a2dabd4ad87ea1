package curate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"loopgate/internal/text"
)

func TestCategories(t *testing.T) {
	for output, want := range map[string]string{
		"bash: line 1: pnpm: command not found":                          "missing-command",
		"Traceback\nModuleNotFoundError: No module named 'yaml'":         "dependency",
		"FileNotFoundError: [Errno 2] 'a'":                               "missing-file",
		"./a.go:3:2: undefined: x\nFAIL\tshop [build failed]":            "build",
		"--- FAIL: TestX\n  open a: no such file or directory":           "test",
		"--- FAIL: TestX\n  dial tcp: connect: connection refused":       "network",
		"fatal: not a git repository (or any of the parent directories)": "git",
		"": "other",
	} {
		if got, _ := categorise(1, output); got != want {
			t.Errorf("%q is %s, want %s", output, got, want)
		}
	}
}

func TestTheListIsBoundedAndKeepsWhatRecurs(t *testing.T) {
	failure := func(command, session string) Failure {
		e := failureEvent{Session: session, Error: "Exit code 1\n" + strings.Repeat("é noise\n", 1000)}
		e.Input.Command = command
		return e.failure(nil, time.Time{})
	}
	var failures []Failure
	for i := range 2 * mostSessions {
		failures = withFailure(failures, failure("make", fmt.Sprint(i)))
	}
	for i := range mostFailures + 10 {
		failures = withFailure(failures, failure(fmt.Sprint("cat ", i), "one"))
	}
	notice := text.Ends(strings.Repeat("x", 9999), 0)
	i := slices.IndexFunc(failures, Failure.Recurs)
	if len(failures) != mostFailures || i < 0 || failures[i].Count != 2*mostSessions || len(failures[i].Sessions) != mostSessions || len(failures[0].Output) > longestOutput+len(notice) {
		t.Errorf("%d failures, with the recurring one at %d", len(failures), i)
	}
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	for pad := range longestOutput / 7 {
		e := failureEvent{Error: strings.Repeat(" ", pad*7) + "x ghp_" + strings.Repeat("Zq9", 12) + strings.Repeat(" y", longestOutput)}
		e.Error = "." + e.Error
		if f := e.failure(nil, time.Time{}); strings.Contains(f.Output+f.Reason, "Zq9") {
			t.Fatalf("with %d spaces: %s", pad*7, f.Output)
		}
	}
}
