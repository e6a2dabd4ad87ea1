package tx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/git"
	"loopgate/runner"
	"loopgate/state"
)

func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "tx"))
	for name, value := range map[string]string{
		"XDG_CONFIG_HOME": home, "XDG_CACHE_HOME": home, "LOOPGATE_VAULT": "off",
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "T", "GIT_AUTHOR_EMAIL": "t@example.com", "GIT_COMMITTER_NAME": "T", "GIT_COMMITTER_EMAIL": "t@example.com",
	} {
		_ = os.Setenv(name, value)
	}
	code := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// config has one check, which is red while a file named red exists, and a scripted checker for each verdict.
const config = `checks: ["test ! -e red"]
agents:
  passes: {command: [sh, -c, 'cat >/dev/null; echo "$0"', '{"verdict": "pass", "summary": "Fine.", "rules": [], "findings": []}']}
  fails: {command: [sh, -c, 'cat >/dev/null; echo "$0"', '{"verdict": "fail", "summary": "No.", "rules": [], "findings": [{"id": "F1", "severity": "blocker", "file": "a.txt", "line": 1, "text": "Wrong."}]}']}
`

// site is a repository with the transaction "change" open, and one commit on its branch.
type site struct {
	*testing.T
	*runner.Project
	base string // where main was when the transaction was opened
}

func newSite(t *testing.T) *site {
	t.Parallel()
	root := t.TempDir()
	write(t, filepath.Join(root, ".loops", "config.yaml"), config)
	must(git.Init(t.Context(), root, "Start"))
	s := &site{T: t, Project: must(runner.Open(t.Context(), root))}
	s.Policies = map[string]func(*runner.Project, *state.Run) (runner.Policy, error){Kind: New}
	s.base = s.git("rev-parse", "main")
	must(Open(t.Context(), s.Repo, OpenOptions{Slug: "change"}))
	s.commit("a.txt", "new\n")
	return s
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func (s *site) git(args ...string) string {
	s.Helper()
	out, err := exec.Command("git", append([]string{"-C", s.Repo.Root}, args...)...).CombinedOutput()
	if err != nil {
		s.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *site) commit(name, content string) {
	s.Helper()
	write(s.T, filepath.Join(s.Repo.Root, name), content)
	s.git("add", name)
	s.git("commit", "-m", "Write "+name)
}

func (s *site) commitOnBase(name, content string) {
	s.Helper()
	s.git("switch", "main")
	s.commit(name, content)
	s.base = s.git("rev-parse", "main")
	s.git("switch", "tx-change")
}

func (s *site) close(checker string) *state.Run {
	return must(s.Drive(s.Context(), must(Close(s.Context(), s.Project, CloseOptions{Checker: checker})), nil))
}

func (s *site) wantUnmerged(run *state.Run, status state.Status, reason string) {
	s.Helper()
	if run.Status != status || !strings.Contains(run.Reason(), reason) {
		s.Errorf("the run is %s: %s\nwant %s: %s", run.Status, run.Reason(), status, reason)
	}
	if t := must(load(s.Repo, "change")); s.git("rev-parse", "main") != s.base || t.State != Opened || len(t.Sent) > 0 {
		s.Errorf("the transaction was merged, or was about to be: %+v", t)
	}
}

// wantMerged wants one commit on the base, with the tree that the checker saw.
func (s *site) wantMerged(run *state.Run) {
	s.Helper()
	if run.Status != state.Accepted || must(load(s.Repo, "change")).State != Merged {
		s.Fatalf("the run is %s: %s", run.Status, run.Reason())
	}
	if s.git("rev-parse", "main^") != s.base || s.git("rev-parse", "main^{tree}") != s.git("rev-parse", run.Current().JudgedOn+"^{tree}") {
		s.Errorf("main is not the base and the tree that passed:\n%s", s.git("log", "--stat", "main"))
	}
}

// hasty is a faulty policy, which goes to the merge too soon. It names a phase of its own, so the engine asks nothing
// beforehand and only the merge's own question is left.
type hasty struct {
	*policy
	when func(runner.Step) bool
}

func (h hasty) Next(run *state.Run) runner.Step {
	step := h.policy.Next(run)
	if c, holds := standing(run.Marks); holds && h.when(step) {
		return h.step("hasty", func(ctx context.Context, k *closing) error { return k.merge(ctx, c) })
	}
	return step
}

func (s *site) mergeWhen(when func(runner.Step) bool) {
	s.Policies[Kind] = func(p *runner.Project, run *state.Run) (runner.Policy, error) {
		usual, err := New(p, run)
		return hasty{usual.(*policy), when}, err
	}
}

func TestAMergeIsRefusedWithoutAPass(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reason, file, checker string
		insteadOf             state.Phase
	}{
		{"the checks have not run", "b.txt", "passes", state.PhaseChecks},
		{"the checker has given no verdict", "b.txt", "passes", state.PhaseChecker},
		{"required checks are red", "red", "passes", phaseStop},
		{"the checker failed it", "b.txt", "fails", phaseStop},
	} {
		t.Run(c.reason, func(t *testing.T) {
			s := newSite(t)
			s.commit(c.file, "")
			s.mergeWhen(func(step runner.Step) bool { return step.Phase == c.insteadOf })
			s.wantUnmerged(s.close(c.checker), state.NoPass, "nothing landed, since "+c.reason)
		})
	}
}

func TestAFlaggedPassIsMergedOnlyOnceAPersonApproves(t *testing.T) {
	s := newSite(t)
	s.commit(".loops/config.yaml", strings.Replace(config, "test ! -e red", "true", 1))
	s.mergeWhen(func(step runner.Step) bool { return step.Event != nil })
	run := s.close("passes")
	s.wantUnmerged(run, state.AtGate, "integrity flag")
	if err := s.Decide(t.Context(), run.ID, runner.Decision{Action: state.Approve}); err != nil {
		t.Fatal(err)
	}
	s.wantMerged(must(s.Drive(t.Context(), run.ID, nil)))
}

func TestAPassIsMergedAsOneCommitOnTheNewestBase(t *testing.T) {
	s := newSite(t)
	s.commit("b.txt", "more\n")
	s.commitOnBase("c.txt", "theirs\n")
	s.wantMerged(s.close("passes"))
	if files := s.git("ls-tree", "--name-only", "main"); files != ".loops\na.txt\nb.txt\nc.txt" {
		t.Errorf("main has:\n%s", files)
	}
	if branches := s.git("branch"); branches != "* main" {
		t.Errorf("the branches are:\n%s", branches)
	}
}

func TestABaseThatMovesVoidsTheVerdict(t *testing.T) {
	s := newSite(t)
	id := must(Close(t.Context(), s.Project, CloseOptions{Checker: "passes"}))
	run := must(s.Drive(t.Context(), id, &runner.Observer{Event: func(_ *state.Run, event state.Event) {
		if _, judged := event.Data.(state.Judged); judged {
			s.commitOnBase("red", "")
		}
	}}))
	s.wantUnmerged(run, state.NoPass, "required checks are red")
	if !state.HasMark(run.Marks, voided) {
		t.Errorf("no verdict was voided: %+v", run.Marks)
	}
}

func TestAFailedTreeIsNotPutToTheSameCheckerAgain(t *testing.T) {
	s := newSite(t)
	s.wantUnmerged(s.close("fails"), state.NoPass, "the checker failed it")
	run := s.close("fails")
	s.wantUnmerged(run, state.NoPass, "the checker has failed this very tree")
	if len(run.Calls) != 1 {
		t.Errorf("the checker was called %d times", len(run.Calls))
	}
}

func TestAConflictCostsNoCall(t *testing.T) {
	s := newSite(t)
	s.commitOnBase("a.txt", "theirs\n")
	run := s.close("passes")
	s.wantUnmerged(run, state.NoPass, "it conflicts with main in a.txt")
	if len(run.Calls) > 0 || run.Ending.Limit != state.Conflict {
		t.Errorf("got %d calls and the limit %q", len(run.Calls), run.Ending.Limit)
	}
}

func TestCloseRefusesUncommittedWorkAndAnAbortedTransaction(t *testing.T) {
	s := newSite(t)
	wantRefusal := func(words string) {
		t.Helper()
		_, err := Close(t.Context(), s.Project, CloseOptions{Slug: "change", Checker: "passes"})
		if !errors.As(err, new(*runner.Refusal)) || !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
	write(t, filepath.Join(s.Repo.Root, "b.txt"), "")
	wantRefusal("uncommitted work in b.txt")
	must(Abort(t.Context(), s.Project, ""))
	wantRefusal("change was aborted")
	if !slices.Contains(must(s.Repo.Branches(t.Context())), "tx-change") {
		t.Error("the aborted work is gone")
	}
}
