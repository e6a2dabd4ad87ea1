package git

import (
	"errors"
	"testing"
)

func TestOpenOutsideACheckout(t *testing.T) {
	dir := tempDir(t)
	t.Setenv("GIT_CEILING_DIRECTORIES", dir)
	sh(t, dir, "mkdir plain; git init -q --bare bare")
	for folder, fix := range map[string]string{"/plain": "git init", "/bare": "change to a checkout"} {
		_, err := Open(t.Context(), dir+folder)
		equal(t, "ErrNotRepo", errors.Is(err, ErrNotRepo), true)
		mentions(t, err, fix)
	}
}

func TestInitIgnoresTheCallersRepository(t *testing.T) {
	other := newFixture(t, project)
	before, dir := other.everything(), tempDir(t)
	sh(t, dir, "echo x >x")
	t.Setenv("GIT_DIR", other.gitDir)
	t.Setenv("GIT_INDEX_FILE", other.gitDir+"/index")
	repo := must(Init(t.Context(), dir, "first"))
	equal(t, "root", repo.Root, dir)
	equal(t, "branch", must(repo.Head(t.Context())).Branch, "main")
	equal(t, "dirty", must(repo.Dirty(t.Context())), false)
	equal(t, "the other repository", other.everything(), before)
}

func TestReadyNamesTheOperationInProgress(t *testing.T) {
	const diverged = project + "git switch -qc other; line 1 x; git commit -qam x; git switch -q main; line 1 y; git commit -qam y\n"
	for script, fix := range map[string]string{
		"git merge other":                             "git merge --abort",
		"git rebase other":                            "git rebase --abort",
		"git cherry-pick other":                       "git cherry-pick --abort",
		"git revert other":                            "git revert --abort",
		"git format-patch -1 --stdout other | git am": "git am --abort",
		"line 1 z; git stash; git switch -q other; git stash pop": "conflicts in a.txt:",
	} {
		t.Run(fix, func(t *testing.T) {
			t.Parallel()
			mentions(t, newFixture(t, diverged+script+" || :").Ready(t.Context()), fix)
		})
	}
	equal(t, "too old", []bool{tooOld("git version 2.34.1"), tooOld("git version 2.39.5 (Apple Git-154)"), tooOld("git version 3.0.0")}, []bool{true, false, false})
}

func TestDefaultBranch(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"git switch -qc feature":                     "main",
		"git branch -m master; git switch -qc topic": "master",
		"git branch -m only":                         "only",
		"git branch -m live; git branch x; git config init.defaultBranch live": "live",
		"git switch -qc release; git clone -q . ../clone; cd ../clone":         "origin/release",
	} {
		equal(t, script, must(newFixture(t, project+script).DefaultBranch(t.Context())), want)
	}
	_, err := newFixture(t, project+"git branch -m x; git branch y").DefaultBranch(t.Context())
	mentions(t, err, "--base")
}

func TestMadeHereTellsOwnCommitsFromFetchedOnes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, project+`git switch -qc theirs; mkdir .loops; echo x >.loops/config.yaml; git add -A
		git commit -qm theirs --author 'O <o@example.com>'; git switch -q main; git clone -q . ../clone; cd ../clone`)
	const advance = "git switch -q main; git commit -q --allow-empty -m more; git switch -q -; git rebase -q main"
	for _, step := range []struct {
		script string
		own    bool
	}{
		{"git switch -q theirs", false},
		{"git commit -q --amend -m reworded", false},
		{advance, false},
		{"git switch -qc mine main; mkdir .loops; echo y >.loops/config.yaml; git add -A; git commit -qm mine", true},
		{"echo z >.loops/config.yaml; git commit -qa --amend -m better", true},
		{advance, true},
	} {
		f.user(step.script)
		equal(t, "changed", must(f.ChangedSince(t.Context(), "main", ".loops")), []string{".loops/config.yaml"})
		equal(t, step.script, must(f.MadeHere(t.Context(), "main", ".loops")), step.own)
	}
}
