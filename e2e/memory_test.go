//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// eachRoute runs a test for each way in which Claude can get the hooks, and for both at once.
func eachRoute(t *testing.T, test func(t *testing.T, w *world)) {
	t.Parallel()
	for _, route := range []string{"install", "plugin", "both"} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if route != "plugin" {
				w.run(0, "loopgate", "install", "--tool", "claude")
			}
			if route != "install" {
				source, err := os.Getwd() // run.sh starts the tests at the repository's root
				if err != nil {
					t.Fatal(err)
				}
				w.run(0, "claude", "plugin", "marketplace", "add", source)
				w.run(0, "claude", "plugin", "install", "loop@loopgate")
			}
			test(t, w)
		})
	}
}

// report decodes what a loopgate command prints with --json.
func (w *world) report(into any, args ...string) {
	w.t.Helper()
	output := w.run(0, slices.Concat([]string{"loopgate"}, args, []string{"--json"})...)
	if err := json.Unmarshal([]byte(output), into); err != nil {
		w.t.Fatalf("%v in %s", err, output)
	}
}

func TestOnlyAFailedCommandIsCaptured(t *testing.T) {
	eachRoute(t, func(t *testing.T, w *world) {
		const failing = "echo cannot open $((6*7)).txt >&2; exit 3"
		w.script("claude", shell("echo 'error: 0 failed'"), shell(failing), say("It failed."))
		requests := w.chat("claude", "Try both.", "--allowedTools", "Bash")
		requests[2].want(t, "cannot open 42.txt")
		var failures []struct {
			Command, Output string
			ExitCode, Count int
		}
		w.report(&failures, "memory", "errors")
		if len(failures) != 1 || failures[0].Command != failing || failures[0].ExitCode != 3 || failures[0].Count != 1 ||
			!strings.Contains(failures[0].Output, "cannot open 42.txt") {
			t.Errorf("captured %+v", failures)
		}
	})
}

func TestAChatWorksWithoutTheBinary(t *testing.T) {
	eachRoute(t, func(t *testing.T, w *world) {
		_, rest, _ := strings.Cut(os.Getenv("PATH"), ":") // run.sh puts loopgate's folder first
		w.script("claude", shell("loopgate status"), say("It is missing."))
		events := w.run(0, "env", "PATH="+rest, "claude", "-p", "Try it.", "--allowedTools", "Bash",
			"--output-format", "stream-json", "--verbose", "--include-hook-events")
		w.received("claude")[1].want(t, "command not found")
		for _, event := range []string{"SessionStart", "PostToolUseFailure"} {
			if !strings.Contains(events, `"hook_event":"`+event+`"`) {
				t.Errorf("no %s hook ran", event)
			}
		}
		if strings.Count(events, `"subtype":"hook_response"`) != strings.Count(events, `"outcome":"success"`) {
			t.Errorf("a hook failed:\n%s", events)
		}
	})
}
