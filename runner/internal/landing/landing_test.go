package landing

import (
	"os/exec"
	"strings"
	"testing"

	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// passed is a run whose work passed in a real repository. Its check wants each name in "calls" to be in a file "lib*".
type passed struct {
	*testing.T
	repo *git.Repo
	run  *state.Run
}

func (p passed) sh(dir, script string) error {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = dir, append(command.Environ(), "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=U", "GIT_AUTHOR_EMAIL=u@example.com", "GIT_COMMITTER_NAME=U", "GIT_COMMITTER_EMAIL=u@example.com")
	return command.Run()
}

func newPassed(t *testing.T, before, work, meanwhile string) passed {
	t.Parallel()
	p, ctx, dir := passed{T: t, run: &state.Run{}}, t.Context(), t.TempDir()
	must(0, p.sh(dir, "git init -qb main; printf 'greet\\nlog\\n' >lib; echo log >calls; git add -A; git commit -qm start;"+before))
	p.repo = must(git.Open(ctx, dir))
	p.run.ID, p.run.Head, p.run.Base = "run", must(p.repo.Head(ctx)), must(p.repo.Snapshot(ctx, "")).Commit
	p.run.Spec.Checks = []specs.Check{{Name: "tests", Run: `for name in $(cat calls); do grep -qx $name lib*; done`}}
	w := must(p.repo.Workspace(ctx, t.TempDir()+"/w"))
	must(0, w.Restore(ctx, p.run.Head, p.run.Base))
	must(0, p.sh(w.Dir, work))
	p.run.Tip = must(w.Snapshot(ctx, p.run.Base, "")).Commit
	must(0, p.sh(dir, meanwhile))
	return p
}

func (p passed) plan(mode git.LandMode) git.Landing {
	return must(p.repo.Plan(p.Context(), git.LandRequest{Mode: mode, Base: p.run.Base, Result: p.run.Tip, Head: p.run.Head, Ref: "run"}))
}

func (p passed) check(_, tree string, list []specs.Check) (state.Checked, error) {
	dir := p.TempDir()
	must(0, p.sh(p.repo.Root, "git archive "+tree+" | tar -xC '"+dir+"'"))
	return state.Checked{Results: []state.CheckResult{{Name: list[0].Name, Passed: p.sh(dir, list[0].Run) == nil}}}, nil
}

func TestWhatFollowsFromTheTreeThatWouldLand(t *testing.T) {
	const call, rename = "echo greet >>calls", "printf 'hello\\nlog\\n' >lib"
	for _, c := range []struct {
		name, before, work, meanwhile string
		mode                          git.LandMode
		want                          string
	}{
		{"nothing moved", "", call, "", git.LandCommit, "no check"},
		{"a branch from the same commit", "", call, rename + "; git commit -qam x", git.LandBranch, "no check"},
		{"a conflict", "", call, "echo other >>calls", git.LandApply, "no check"},
		{"an unrelated edit", "", call, "echo x >notes", git.LandApply, "green"},
		{"a committed rename", "", call, rename + "; git commit -qam x", git.LandCommit, "mend"},
		{"an uncommitted rename that is sound", "", call, rename, git.LandApply, "mend"},
		{"an unfinished edit", "", call, "echo greet >lib", git.LandApply, "your own uncommitted edits in lib"},
		{"an untracked file", "echo extra >lib2", "echo extra >>calls", "", git.LandCommit, "only with your uncommitted work in lib2"},
		{"an untracked file, on a branch", "echo extra >lib2", "echo extra >>calls", "", git.LandBranch, "approve with --land commit"},
		{"an untracked file, applied", "echo extra >lib2", "echo extra >>calls", "", git.LandApply, "no check"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newPassed(t, c.before, c.work, c.meanwhile)
			plan, got := p.plan(c.mode), "no check"
			if tree := must(Unchecked(t.Context(), p.repo, p.run, plan)); tree != "" {
				results := must(p.check("", tree, p.run.Checks())).Results
				if got = "green"; !results[0].Passed {
					if got = must(UsersPart(t.Context(), p.repo, p.run, plan, results, p.check)); got == "" {
						got = "mend"
					}
				}
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOnlyAGreenRunOrAPersonSparesTheCheck(t *testing.T) {
	p := newPassed(t, "", "echo greet >>calls", "echo x >notes")
	plan := p.plan(git.LandApply)
	green, tree := []state.CheckResult{{Passed: true}}, plan.Files.To
	for name, c := range map[string]struct {
		last           state.LandingChecked
		forced, spared bool
	}{
		"green on this tree":  {last: state.LandingChecked{Tree: tree, Results: green}, spared: true},
		"green on another":    {last: state.LandingChecked{Tree: plan.Files.From, Results: green}},
		"red on this tree":    {last: state.LandingChecked{Tree: tree, Results: []state.CheckResult{{}}}},
		"flagged, and unseen": {last: state.LandingChecked{Tree: tree, Results: green, Flags: []state.Flag{{}}}},
		"forced":              {forced: true, spared: true},
	} {
		p.run.LandingCheck, p.run.Forced = &c.last, c.forced
		if got := must(Unchecked(t.Context(), p.repo, p.run, plan)); (got == "") != c.spared {
			t.Errorf("%s: the tree to check is %q", name, got)
		}
	}
}

func TestCarryLeavesAConflictForTheMaker(t *testing.T) {
	p := newPassed(t, "", "echo greet >>calls", "echo other >>calls; echo x >notes")
	back := must(Carry(t.Context(), p.repo, p.run, git.Head{}, nil))
	calls := string(must(p.repo.Read(t.Context(), back.Snapshot, "calls", 0)))
	if !strings.HasSuffix(back.Why, "conflict in calls") || !strings.Contains(calls, "<<<<<<<") || !strings.Contains(calls, "other") {
		t.Errorf("%s:\n%s", back.Why, calls)
	}
	if changes := must(p.repo.Changes(t.Context(), back.Base, back.Snapshot)); len(changes) != 1 {
		t.Errorf("the user's edits count as the run's: %v", changes)
	}
}
