package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const busyUser = `echo stashed >>b.txt; git stash -q; git branch other
echo staged >>b.txt; git add b.txt; echo unstaged >>b.txt; echo mine >notes.txt; line 1 mine`

func TestApplyMergesAndLeavesGitStateAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, project+busyUser)
	before := f.gitState()
	result := f.start().agent("line 20 agent; echo new >new.txt; rm src/c.txt")
	f.user("line 10 meanwhile")
	files := contents(f.Root)
	l := f.plan(LandApply, result)
	equal(t, "files after Plan", contents(f.Root), files)
	ok(t, f.Apply(t.Context(), l))
	equal(t, "a.txt", f.user("grep '[a-z]' a.txt"), "mine\nmeanwhile\nagent")
	equal(t, "status", f.status(), " M a.txt\nMM b.txt\n D src/c.txt\n?? new.txt\n?? notes.txt")
	equal(t, "git state", f.gitState(), before)

	f.user("line 5 later")
	ok(t, f.Apply(t.Context(), l))
	f.user("git gc -q --prune=now")
	before = f.gitState()
	f.undo(l)
	equal(t, "a.txt after Undo", f.user("grep '[a-z]' a.txt"), "mine\nlater\nmeanwhile")
	equal(t, "status after Undo", f.status(), " M a.txt\nMM b.txt\n?? notes.txt")
	equal(t, "git state after Undo", f.gitState(), before)
}

func TestApplyAfterTheUserMovesOn(t *testing.T) {
	for name, script := range map[string]string{
		"commit": "line 1 mine; git commit -qam mine",
		"switch": "git switch -qc other; line 1 mine; git commit -qam mine",
		"stage":  "line 1 mine; git add a.txt",
		"rename": "line 1 mine; git mv a.txt z.txt",
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			result := f.agent("line 20 agent")
			f.user(script)
			before := f.gitState()
			f.land(LandApply, result)
			equal(t, "the file", f.user("cat [az].txt | grep '[a-z]'"), "mine\nagent")
			equal(t, "git state", f.gitState(), before)
		})
	}
}

func TestConflictTouchesNothingAndLeavesABranch(t *testing.T) {
	for _, mode := range []LandMode{LandApply, LandCommit} {
		t.Run(string(mode), func(t *testing.T) {
			f := begun(t, busyUser)
			result := f.agent("line 20 agent; echo new >new.txt")
			f.user("line 20 user")
			before := f.everything()
			l := f.land(mode, result)
			equal(t, "conflicts", l.Conflicts, []string{"a.txt"})
			equal(t, "mode", l.Mode, LandBranch)
			equal(t, "the checkout", f.everything(), before)
			equal(t, "the branch", f.user("git diff -U0 main "+l.Branch+" | grep '^+[^+]'"), "+agent\n+new")
		})
	}
}

func TestLandingNeverOverwritesWhatGitDoesNotHave(t *testing.T) {
	for name, c := range map[string]struct{ user, agent, conflict string }{
		"ignored file":        {"echo secret >.env", ": >.gitignore; echo x >.env", ".env"},
		"same ignored file":   {"echo x >late; mkdir -p .git/info; echo late >.git/info/exclude", "echo x >late", "late"},
		"ignored parent":      {"echo x >out.log", ": >.gitignore; mkdir out.log; echo x >out.log/f", "out.log/f"},
		"ignored link parent": {"ln -s src out.log", ": >.gitignore; mkdir out.log; echo x >out.log/f", "out.log/f"},
		"ignored in a folder": {"echo x >src/run.log", "rm -r src; echo x >src", "src"},
		"dependency folder":   {"mkdir node_modules; echo x >node_modules/f", "echo x >node_modules", "node_modules"},
		"nested repository":   {"git init -q lib; echo mine >lib/f", "mkdir lib; echo x >lib/f", "lib/f"},
		"file against folder": {"echo mine >lib", "mkdir lib; echo x >lib/f", "lib"},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			result := f.agent(c.agent)
			f.user(c.user)
			before := f.everything()
			equal(t, "conflicts", f.land(LandApply, result).Conflicts, []string{c.conflict})
			equal(t, "the checkout", f.everything(), before)
		})
	}
}

func TestCommitHoldsTheRunsChangeOnly(t *testing.T) {
	f := begun(t, "git config user.name Ada; git config user.email ada@example.com\n"+busyUser+"; git add a.txt; line 5 unstaged")
	result := f.agent("line 20 agent; echo new >new.txt")
	status, files := f.status(), contents(f.Root)
	l := f.land(LandCommit, result)
	equal(t, "HEAD", f.user("git log -1 --format='%H %an %s'"), l.Commit+" Ada Fix it")
	equal(t, "the commit", f.user("git show -U0 | grep '^+[^+]'"), "+agent\n+new")
	equal(t, "staged", f.user("git diff --cached -U0 | grep '^[+-][^+-]'"), "-1\n+mine\n+staged")
	equal(t, "status", f.status(), status)

	f.undo(l)
	equal(t, "HEAD after Undo", must(f.Head(t.Context())), f.head)
	equal(t, "status after Undo", f.status(), status)
	equal(t, "files after Undo", contents(f.Root), files)
}

func TestCommitThatNeedsUncommittedWorkIsOnlyApplied(t *testing.T) {
	for name, c := range map[string]struct{ user, agent, file string }{
		"same line":      {"line 5 mine", "line 5 agent", "a.txt"},
		"untracked file": {"echo mine >draft", "echo agent >>draft", "draft"},
		"staged line":    {"line 5 mine; git add a.txt; line 5 5", "line 5 agent", "a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, c.user)
			before := f.gitState()
			l := f.land(LandCommit, f.agent(c.agent))
			equal(t, "mode", l.Mode, LandApply)
			mentions(t, l.Note, "uncommitted work in "+c.file)
			equal(t, "files", contents(f.Root), contents(f.ws.Dir))
			equal(t, "git state", f.gitState(), before)
		})
	}
}

func TestCommitFollowsTheBranchOnlyIfItIsTheSameWork(t *testing.T) {
	for name, c := range map[string]struct{ user, branch string }{
		"new commit":   {"echo x >x; git add x; git commit -qm x", "main"},
		"new name":     {"git switch -qc feature", "feature"},
		"other branch": {"git switch -qc hotfix; echo x >x; git add x; git commit -qm x", "loopgate/fix"},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			result := f.agent("line 20 agent")
			f.user(c.user)
			l := f.land(LandCommit, result)
			equal(t, "branches with the commit", f.user("git branch --format='%(refname:short)' --contains "+l.Commit), c.branch)
			equal(t, "branch", l.Branch, c.branch)
			equal(t, "status", f.status(), "")
		})
	}
}

func TestBranchHoldsTheRunsChangeOnly(t *testing.T) {
	f := begun(t, busyUser)
	result := f.agent("line 20 agent")
	before := f.everything()
	l := f.land(LandBranch, result)
	equal(t, "the branch", f.user("git log -U0 main..loopgate/fix | grep '^+[^+]'"), "+agent")
	equal(t, "note", l.Note, "")
	equal(t, "the checkout", f.everything(), before)
	f.undo(l)
	equal(t, "branches after Undo", f.user("git branch --list 'loopgate/*'"), "")
}

func TestBranchSetsNeededUncommittedWorkApart(t *testing.T) {
	f := begun(t, busyUser)
	l := f.land(LandBranch, f.agent("echo agent >>notes.txt; line 20 agent"))
	mentions(t, l.Note, "uncommitted work in notes.txt,")
	equal(t, "the run's commit", f.user("git show -U0 loopgate/fix | grep '^+[^+]'"), "+agent\n+agent")
	equal(t, "the commit below", f.user("git log --format=%s --name-only main..loopgate/fix^"),
		"Uncommitted work that the next commit builds on\n\nnotes.txt")
}

func TestBranchNeverTakesAnExistingName(t *testing.T) {
	for existing, want := range map[string]string{
		"loopgate/fix": "loopgate/fix-2", "loopgate/fix/a": "loopgate/fix-2", "loopgate": "loopgate-fix",
	} {
		t.Run(existing, func(t *testing.T) {
			f := begun(t, "git branch "+existing)
			equal(t, "name", f.land(LandBranch, f.agent("line 1 agent")).Branch, want)
			equal(t, "the old branch", f.user("git rev-parse "+existing), f.head.Commit)
		})
	}
}

func TestApplyRefusesAStalePlan(t *testing.T) {
	for name, c := range map[string]struct {
		mode LandMode
		user string
	}{
		"edit":     {LandApply, "line 1 mine"},
		"new file": {LandApply, "echo mine >new.txt"},
		"deletion": {LandApply, "rm a.txt"},
		"HEAD":     {LandCommit, "git commit -q --allow-empty -m more"},
		"index":    {LandCommit, "line 1 mine; git add a.txt; line 1 1"},
		"branch":   {LandBranch, "git branch loopgate/fix"},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			l := f.plan(c.mode, f.agent("line 20 agent; echo new >new.txt"))
			f.user(c.user)
			before := f.everything()
			equal(t, "ErrMoved", errors.Is(f.Apply(t.Context(), l), ErrMoved), true)
			equal(t, "the checkout", f.everything(), before)
		})
	}
}

func TestApplyNoticesASaveWhileItRuns(t *testing.T) {
	f := begun(t, "echo '*.new filter=save' >.gitattributes")
	l := f.plan(LandApply, f.agent("line 20 agent; echo x >z.new"))
	f.user(`git config filter.save.smudge "echo mine >>$PWD/a.txt; cat"`)
	equal(t, "ErrMoved", errors.Is(f.Apply(t.Context(), l), ErrMoved), true)
	equal(t, "files", f.user("tail -n 2 a.txt; ls"), "20\nmine\na.txt\nb.txt\nsrc")
}

func TestLandingAcrossFileSystems(t *testing.T) {
	far, err := os.MkdirTemp("/dev/shm", "loopgate-test-")
	if err != nil {
		t.Skip("no second file system:", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(far) })
	f := begun(t, "git worktree add -q "+far+"/linked; cd "+far+"/linked")
	f.land(LandApply, f.agent("line 1 agent; ln -sf a.txt b.txt; chmod +x src/c.txt"))
	equal(t, "files", contents(f.Root), contents(f.ws.Dir))
}

func TestLandingRespectsTheUsersLockAndOperation(t *testing.T) {
	f := begun(t, "")
	result := f.agent("line 20 agent")
	l := f.plan(LandCommit, result)
	f.user(": >.git/index.lock")
	before := f.everything()
	mentions(t, f.Apply(t.Context(), l), "index.lock")
	equal(t, "the checkout", f.everything(), before)
	f.user("rm .git/index.lock; git rev-parse HEAD >.git/MERGE_HEAD")
	mentions(t, f.Apply(t.Context(), l), "git merge --abort")
	_, err := f.Plan(t.Context(), LandRequest{Base: f.base.Commit, Result: result.Commit, Head: f.head})
	mentions(t, err, "git merge --abort")
}

func TestEmptyChangeLandsNothing(t *testing.T) {
	f := begun(t, busyUser)
	before := f.everything()
	for _, mode := range []LandMode{LandApply, LandCommit, LandBranch} {
		l := f.land(mode, f.agent(":"))
		equal(t, "commit", l.Commit, "")
		f.undo(l)
	}
	equal(t, "the checkout", f.everything(), before)
}

func TestLandingKeepsPermissions(t *testing.T) {
	f := begun(t, "chmod 600 a.txt b.txt")
	f.land(LandApply, f.agent("line 1 agent; chmod +x b.txt"))
	equal(t, "a.txt", must(os.Stat(filepath.Join(f.Root, "a.txt"))).Mode(), 0o600)
	equal(t, "b.txt", must(os.Stat(filepath.Join(f.Root, "b.txt"))).Mode(), 0o700)
}

func TestTwoRunsLandAtOnce(t *testing.T) {
	f := begun(t, "")
	results := []Snapshot{f.agent("line 1 one"), f.agent("line 1 1; line 20 two")}
	done := make(chan error)
	for _, result := range results {
		go func() {
			err := ErrMoved
			for errors.Is(err, ErrMoved) {
				var l Landing
				if l, err = f.Plan(t.Context(), LandRequest{Base: f.base.Commit, Result: result.Commit, Head: f.head}); err == nil {
					err = f.Apply(t.Context(), l)
				}
			}
			done <- err
		}()
	}
	ok(t, errors.Join(<-done, <-done))
	equal(t, "a.txt", f.user("grep '[a-z]' a.txt"), "one\ntwo")
}

func TestUndoRefusesToLoseLaterWork(t *testing.T) {
	for name, c := range map[string]struct {
		mode LandMode
		user string
	}{
		"same line":        {LandApply, "line 20 later"},
		"edited new file":  {LandApply, "echo later >>new.txt"},
		"later commit":     {LandCommit, "line 20 later; git commit -qam later"},
		"another branch":   {LandCommit, "git switch -qc other HEAD^"},
		"stashed":          {LandApply, "git stash -q"},
		"left on a branch": {LandApply, "git add -A; git commit -qm mine; git switch -qc other HEAD^"},
		"branch in use":    {LandBranch, "git switch -q loopgate/fix"},
		"branch worked on": {LandBranch, "git switch -q loopgate/fix; git commit -q --allow-empty -m x; git switch -q main"},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			l := f.land(c.mode, f.agent("line 20 agent; echo new >new.txt"))
			f.user(c.user)
			before := f.everything()
			equal(t, "errCannotUndo", errors.Is(second(f.Undo(t.Context(), l)), errCannotUndo), true)
			equal(t, "the checkout", f.everything(), before)
		})
	}
}

func TestUndoSaysWhereTheChangeStays(t *testing.T) {
	for name, c := range map[string]struct {
		mode       LandMode
		user, note string
	}{
		"staged":          {LandApply, "git add a.txt", "a.txt is still staged"},
		"merged":          {LandBranch, "git merge -q loopgate/fix", "merged into main"},
		"nowhere":         {LandApply, "git restore a.txt", ""},
		"stash unrelated": {LandApply, "git restore a.txt; line 1 mine; git stash -q", ""},
		"stash applied":   {LandApply, "git stash -q; git stash apply -q", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			l := f.land(c.mode, f.agent("line 20 agent"))
			f.user(c.user)
			if note := f.undo(l); !strings.Contains(note, c.note) || c.note == "" && note != "" {
				t.Errorf("the note is %q, want %q", note, c.note)
			}
		})
	}
}

func TestABranchSaysThatItBringsBackADroppedCommit(t *testing.T) {
	for script, said := range map[string]bool{"git commit -q --amend -m other": true, "git commit -q --allow-empty -m more": false} {
		t.Run(script, func(t *testing.T) {
			f := begun(t, "")
			result := f.agent("line 20 agent")
			f.user(script)
			equal(t, "said", strings.Contains(f.plan(LandBranch, result).Note, "main no longer has"), said)
		})
	}
}

func TestUndoRevertsACommitThatCannotBeDropped(t *testing.T) {
	for name, script := range map[string]string{
		"built on": "echo x >x; git add x; git commit -qm later",
		"pushed":   "git update-ref refs/remotes/origin/main HEAD",
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			l := f.land(LandCommit, f.agent("line 20 agent"))
			tip := f.user(script + "; git rev-parse HEAD")
			f.undo(l)
			f.undo(l)
			equal(t, "HEAD", f.user("git log -1 --format='%P %s'"), tip+` Revert "Fix it"`)
			equal(t, "a.txt", f.user("tail -n 1 a.txt; git status --porcelain"), "20")
		})
	}
}

func TestInPlace(t *testing.T) {
	for mode, status := range map[LandMode]string{
		LandApply:  " M a.txt\nMM b.txt\n?? new.txt\n?? notes.txt",
		LandBranch: " M a.txt\nMM b.txt\n?? new.txt\n?? notes.txt",
		LandCommit: " M a.txt\nMM b.txt\n?? notes.txt",
	} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, project+busyUser).startInPlace()
			files, before := contents(f.Root), f.status()
			result := f.agent("line 20 agent; echo new >new.txt")
			f.restore(f.base)
			l := f.land(mode, result)
			equal(t, "status", f.status(), status)
			if mode != LandApply {
				equal(t, "the commit", f.user("git show -U0 "+l.Branch+" | grep '^+[^+]'"), "+agent\n+new")
			}
			f.undo(l)
			equal(t, "files after Undo", contents(f.Root), files)
			equal(t, "status after Undo", f.status(), before)
		})
	}
}
