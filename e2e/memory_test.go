//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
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

func (w *world) vault() string {
	w.t.Helper()
	w.run(0, "loopgate", "memory", "setup", w.root+"/vault")
	return w.root + "/vault"
}

// startOfChat is what the hook gives a new chat.
func (w *world) startOfChat() string {
	w.t.Helper()
	var given struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	output := w.run(0, "sh", "-c", `echo '{"source": "startup", "cwd": "'"$PWD"'"}' | loopgate hook --session-start`)
	if err := json.Unmarshal([]byte(output), &given); err != nil {
		w.t.Fatalf("%v in %q", err, output)
	}
	return strings.TrimSpace(given.HookSpecificOutput.AdditionalContext)
}

// Past 10,000 UTF-16 units, Claude passes on only a preview. The lines are as wide in bytes and in JSON as can be.
func TestClaudeStartsWithAFullMemoryWholeAndOnce(t *testing.T) {
	eachRoute(t, func(t *testing.T, w *world) {
		index := "# Memory\n\n## Active goals\n"
		for i := range 500 {
			index += fmt.Sprintf("- Goal %03d: \"ship\" <日本語> 🚀🚀 & é\n", i)
		}
		w.put(w.vault()+"/MEMORY.md", index)
		memory := w.startOfChat()
		if size := len(utf16.Encode([]rune(memory))); size < 9700 {
			t.Fatalf("the memory is %d characters, which is not near the limit", size)
		}
		w.script("claude", say("Hello."))
		request := w.chat("claude", "Hello")[0]
		if whole, begun := request.count(memory), request.count("Goal 000"); whole != 1 || begun != 1 {
			t.Errorf("the model got the memory whole %d times, and its start %d times", whole, begun)
		}
	})
}

func TestWhatOneChatLeavesReachesTheNext(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.vault()
		w.run(0, "loopgate", "install", "--tool", agent)
		// Claude is allowed nothing here: the command's own allowed-tools must do.
		w.script(agent, shell("loopgate memory reflect --goal 'Fix the export' --outcome 'partial: no test' --open 'Test the empty rows'"), say("Closed."))
		typed := "/loop:learn reflect"
		if agent == "codex" {
			typed = "$loop-learn reflect"
		}
		first := w.chat(agent, typed)[0]
		first.want(t, "close out this chat")
		first.wantNo(t, "Test the empty rows")
		w.script(agent, say("Hello."))
		if next := w.chat(agent, "Hello")[2]; next.count("Test the empty rows (since ") != 1 {
			t.Errorf("the next chat began with %s", next.end())
		}
	})
}

func TestAutoMemoryIsWhereClaudeKeepsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	long := w.root + "/" + strings.Repeat("a-long-name/", 20)
	odd := w.root + "/my app_v1.2 (café) 日本語 🚀"
	for _, repo := range []string{odd, w.root + "/cafe\u0301", long + "one", long + "twö 🚀"} {
		w.git("init", "-q", repo)
	}
	w.git("worktree", "add", "-q", w.root+"/worktree")
	w.put(w.root+"/worktree/sub/file", "")
	w.put(w.root+"/no git/file", "")
	w.run(0, "ln", "-s", odd, w.root+"/link")
	for _, w.repo = range []string{
		w.repo, odd, w.root + "/cafe\u0301", long + "one", long + "twö 🚀", w.root + "/worktree/sub", w.root + "/no git", w.root + "/link",
	} {
		w.script("claude", say("Hello."))
		var claude struct {
			Paths struct{ Auto string } `json:"memory_paths"`
		}
		for line := range strings.Lines(w.run(0, "claude", "-p", "Hello", "--output-format", "stream-json", "--verbose")) {
			_ = json.Unmarshal([]byte(line), &claude) // only init has the field
		}
		var ours struct{ MemoryDir string }
		if w.report(&ours, "memory", "status"); ours.MemoryDir == "" || ours.MemoryDir != strings.TrimSuffix(claude.Paths.Auto, "/") {
			t.Errorf("in %s\nloopgate says %s\n  Claude says %s", w.repo, ours.MemoryDir, claude.Paths.Auto)
		}
	}
}
