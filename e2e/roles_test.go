//go:build e2e

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestEffortReachesTheModel(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ agent, maker, checker, high, low string }{
		{"claude", "claude", "claude", `"effort":"high"`, `"effort":"low"`},
		{"codex", "codex", "codex", `"effort":"high"`, `"effort":"low"`},
		{"gemini", "gemini:gemini-2.5-pro", "gemini", `"thinkingBudget":16384`, `"thinkingLevel":"LOW"`},
		{"opencode", "opencode", "opencode", `"reasoning_effort":"high"`, `"reasoning_effort":"low"`},
	} {
		t.Run(test.agent, func(t *testing.T) {
			t.Parallel()
			w := opencodeWorld(t)
			settings := w.home + "/.config/opencode/opencode.json"
			w.put(settings, strings.Replace(w.read(settings), `"cost"`, `"reasoning":true,"cost"`, 1))
			w.env = append(w.env, "CLAUDE_CODE_EFFORT_LEVEL=medium")
			w.put(w.home+"/.config/loopgate/config.yaml", "{maker: '"+test.maker+"', checker: "+test.checker+", effort: high}")
			w.loop(editingSpec)
			w.script(test.agent, say("Done."), verdict(pass))
			w.run(exitAtGate, "loopgate", "run", "greet", "--effort", "checker=low")
			for i, want := range []string{test.high, test.low} {
				if !strings.Contains(string(w.received(test.agent)[i].body), want) {
					t.Errorf("request %d lacks %s", i+1, want)
				}
			}
		})
	}
}

func TestOnlyReadyAgentStandsIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bin := t.TempDir()
	for _, name := range []string{"loopgate", "git", "make", "node", "sh", "grep", "gemini", "codex"} {
		path, err := exec.LookPath(name)
		if err = errors.Join(err, os.Symlink(path, bin+"/"+name)); err != nil {
			t.Fatal(err)
		}
	}
	w.env = append(w.env, "PATH="+bin)
	w.loop(editingSpec)
	w.says(0, "init", "`maker: gemini` and `checker: codex`")

	w.put(w.home+"/.gemini/settings.json", "{}") // logged out
	w.env = append(w.env, "GEMINI_API_KEY=", "GOOGLE_GEMINI_BASE_URL=")
	w.script("codex", say("Done."), verdict(pass))
	w.says(exitAtGate, "run greet", "claude is not installed, so codex is used")
	w.received("codex")
}
