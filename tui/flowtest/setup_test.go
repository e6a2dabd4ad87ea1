package flowtest

import (
	"os"
	"strings"
	"testing"

	"loopgate/tui/tuitest"
)

func TestCompassRunsItsRecommendationOnOneKey(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/renew.yaml": "{goal: Renew the stale text, autonomy: L2}"})
	term := w.start("compass")
	term.WaitFor("What do you want to do?", "→ loopgate init")
	term.Type("renew stale text")
	term.WaitFor("→ loopgate run renew --agent scripted")
	term.Press("enter")
	term.WaitFor("enter run it", "loopgate grill 'renew stale text'")
	term.Press("enter")
	term.WaitFor("a approve")
	if term.Press("q"); term.Wait() != 3 || w.read("~/maker.prompts") == "" {
		t.Errorf("the run did not reach its gate:\n%s", term.Screen())
	}
	term.CheckRestored()
}

func TestLeavingCompassRunsNothing(t *testing.T) {
	w := newWorld(t, nil)
	term := w.start("compass", "get started")
	term.WaitFor("› loopgate init")
	if term.Press("q"); term.Wait() != 0 || w.read(".loops/CONTEXT.md") != "" {
		t.Errorf("leaving ran the command:\n%s", term.Screen())
	}
}

func TestARecordingPlaysByItself(t *testing.T) {
	w := newWorld(t, nil)
	if err := os.CopyFS(w.path("examples/test-fix"), os.DirFS("../../examples/test-fix")); err != nil {
		t.Fatal(err)
	}
	term := w.start("watch", "examples/test-fix")
	term.WaitFor("replay", "scripted")
	term.Press("+", "+", "+")
	term.WaitFor("end of the replay", "accepted")
	term.Press("q")
	term.WaitGone("end of the replay")
	term.Press("v")
	term.WaitFor("q back")
	term.Press("2")
	term.WaitFor("divmod(cents, people)")
	term.Press("q")
	term.Wait()
	w.sh("test ! -e .loops; loopgate watch examples/test-fix >lines")
	if lines := w.read("lines"); !strings.Contains(lines, "the agents are scripted") || !strings.Contains(lines, "F1 (blocker) bill.py:4") {
		t.Errorf("in lines:\n%s", lines)
	}
}

func TestARecordingThatEndsAtItsGateOffersNoDecision(t *testing.T) {
	w := newWorld(t, nil)
	if err := os.CopyFS(w.path("record"), os.DirFS("../../examples/test-fix")); err != nil {
		t.Fatal(err)
	}
	const journal, gate = "record/run/journal.jsonl", `"type":"gate"`
	before, after, _ := strings.Cut(w.read(journal), gate)
	w.write(journal, before+gate+strings.SplitAfter(after, "\n")[0])
	term := w.start("watch", "./record")
	term.WaitFor("replay")
	term.Press("q")
	term.WaitFor("v evidence")
	term.Press("v")
	term.WaitFor("q back")
	term.WaitGone("a approve")
	term.Press("2")
	term.WaitFor("divmod(cents, people)")
	term.Press("q")
	term.Wait()
}

func TestHarvestAsksBeforeItFiles(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/fix.yaml": "{goal: Say new, autonomy: L2}"})
	w.write("~/bin/gh", "#!/bin/sh\n"+`case $2 in view) echo '{"nameWithOwner": "acme/app"}';; list) echo [];; create) cat >>~/filed; echo https://github.test/1;; esac`)
	if err := os.Chmod(w.path("~/bin/gh"), 0o755); err != nil {
		t.Fatal(err)
	}
	w.sh("loopgate run fix --agent scripted || test $? = 3")
	for _, answer := range []string{"n", "y"} {
		term := tuitest.Start(t, tuitest.Options{
			Argv: []string{bin + "/loopgate", "harvest", "--github", "--offline"}, Dir: w.repo, Env: tuitest.Env(w.home, "PATH="+w.path("~/bin")+":"+bin),
		})
		term.WaitFor("1. Say new", "File 1 issue in acme/app? [y/N]")
		if term.Press(answer, "enter"); term.Wait() != 0 || (w.read("~/filed") != "") != (answer == "y") {
			t.Errorf("after %s, filed %q:\n%s", answer, w.read("~/filed"), term.Screen())
		}
	}
}
