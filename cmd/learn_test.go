package cmd

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/soak"
	"loopgate/tui/tuitest"
)

func TestKillAtEveryGitCallOfApplyingALesson(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{
		"bin/git": killingGit, "maker.sh": "echo It says old.", "vault/Inbox/inbox.md": "",
		"reflector.sh": `echo '{"didnt":"Typos.","lesson":"Typos hide in names.","target":"CLAUDE.md","change":"Read each new name aloud."}'`,
		"verifier.sh":  `printf 'verdict: keep\nwhy: Both show it.\nevidence: %s\n' "$(ls | head -1)"`,
	})
	w.env = append(w.env, "LOOPGATE_VAULT="+filepath.Join(w.dir, "vault"), "SAVED="+t.TempDir())
	const toGate = `for i in 1 2; do loopgate run look; loopgate approve look; done; echo mine >mine.txt; git add mine.txt
		loopgate memory improve --agent checker; code=$?; cp -Rp "$WORK/repo" "$WORK/vault" "$SAVED"; exit $code`
	if output, code := w.run("sh", "-c", toGate); code != int(cli.ExitGate) {
		t.Fatalf("exit %d:\n%s", code, output)
	}
	for n := 1; ; n += soak.Pick(12, 1) {
		w.run("sh", "-c", `cd "$WORK"; rm -rf repo vault seen/git-calls; cp -Rp "$SAVED"/* .`)
		_, killed := w.run("env", fmt.Sprint("KILL_AT=", n), "loopgate", "approve", "improve")
		output, code := w.run("loopgate", "resume", "improve")
		if code == int(cli.ExitGate) {
			output, code = w.run("loopgate", "approve", "improve")
		}
		got, _ := w.run("sh", "-c", "git status --porcelain -- ':!.loops'; git rev-list --count HEAD; cat CLAUDE.md; loopgate memory show | grep -c aloud")
		if want := "A  mine.txt\n2\n## Lessons\n\n- Read each new name aloud.\n1\n"; code != 0 || got != want || !strings.Contains(output, "CLAUDE.md, commit") {
			t.Fatalf("killed at call %d, it then exited %d:\n%s\nand left:\n%s", n, code, output, got)
		}
		if killed != -1 {
			if n < 10 {
				t.Fatalf("approving made only %d git calls, so the kills tested little", n)
			}
			return
		}
	}
}

func TestAReviewWaitsUntilTheScreenHasClosedAndCtrlCSkipsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"vault/Inbox/inbox.md": "", "reflector.sh": `mkfifo "$SEEN/never"; cat "$SEEN/never"`})
	w.env = append(w.env, "LOOPGATE_VAULT="+filepath.Join(w.dir, "vault"))
	terminal := tuitest.Start(t, tuitest.Options{Argv: []string{"loopgate", "run", "fix"}, Dir: filepath.Join(w.dir, "repo"), Env: append(w.env, "TERM=xterm-256color")})
	terminal.WaitFor("a approve")
	terminal.Press("a")
	terminal.WaitFor("landed in your working tree", "reviews the run, in one call; Ctrl+C skips that")
	terminal.Press("ctrl+c")
	terminal.WaitFor("no review: interrupted", "memory: wrote")
	if code := terminal.Wait(); code != 0 {
		t.Errorf("exit %d:\n%s", code, terminal.Screen())
	}
	terminal.CheckRestored()
	if daily, _ := w.run("sh", "-c", `cat "$WORK"/vault/Daily/*`); !strings.Contains(daily, "- Outcome: done") {
		t.Errorf("the daily note is:\n%s", daily)
	}
}

func TestKillAtEveryGitCallOfACapture(t *testing.T) {
	if !soak.On() {
		t.Skip("a soak")
	}
	t.Parallel()
	w := newWorld(t, map[string]string{"bin/git": killingGit, "vault/Inbox/inbox.md": ""})
	w.env = append(w.env, "LOOPGATE_VAULT="+filepath.Join(w.dir, "vault"))
	w.run("loopgate", "memory", "capture", "--topic", "Ports", "The first is 80")
	for n, killed := 1, -1; killed == -1; n++ {
		w.run("sh", "-c", `rm -f "$WORK/seen/git-calls"`)
		_, killed = w.run("env", fmt.Sprint("KILL_AT=", n), "loopgate", "memory", "capture", "--topic", "Ports", fmt.Sprint("Before ", n))
		output, code := w.run("loopgate", "memory", "capture", "--topic", "Ports", fmt.Sprint("After ", n))
		if staged, _ := w.run("sh", "-c", `git -C "$WORK/vault" status --porcelain -uno`); code != 0 || staged != "" {
			t.Fatalf("killed at call %d, the next capture exited %d:\n%s\nand left:\n%s", n, code, output, staged)
		}
	}
}
