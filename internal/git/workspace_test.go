package git

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestWorkspaceReadsAsTheCheckoutDoes(t *testing.T) {
	f := begun(t, "git tag -a v1 -m v1; git switch -qc feature/x; line 3 x; git commit -qam x; git remote add origin /nowhere\n"+busyUser+"; echo x >run.log")
	equal(t, "fresh", f.ws.Fresh, true)
	f.user("rm run.log")
	equal(t, "files", contents(f.ws.Dir), contents(f.Root))
	const look = "git branch; git describe; git diff main...HEAD; git diff HEAD; git ls-files -o --exclude-standard"
	equal(t, "git", f.inside(look), f.user(look))
	equal(t, "remotes and stashes", f.inside("git remote; git stash list; git for-each-ref refs/loopgate"), "")

	f.user("git branch later")
	equal(t, "fresh when reused", must(f.Workspace(t.Context(), f.ws.Dir)).Fresh, false)
	equal(t, "refreshed refs", f.inside("git branch --list later"), "  later")
}

func TestEveryKindOfChangeIsCapturedRestoredLandedAndUndone(t *testing.T) {
	cases := map[string]struct{ before, change string }{
		"binary":          {`printf 'a\0b' >bin; git add -A`, `printf 'a\0c\377' >bin`},
		"modes":           {"chmod +x b.txt", "chmod +x a.txt; chmod -x b.txt"},
		"links":           {"ln -s a.txt old", "rm old b.txt; echo x >old; ln -s nowhere b.txt; ln -s src dir"},
		"rename":          {"", "mkdir d; mv a.txt d/z.txt"},
		"file and folder": {"", "rm -r src b.txt; echo x >src; mkdir -p b.txt/d; echo x >b.txt/d/f"},
		"folder to link":  {"", "mv src lib; ln -s lib src"},
		"link to folder":  {"ln -s src lib", "rm lib; mkdir lib; echo x >lib/c.txt"},
		"odd names": {`echo 1 >'a*'; echo 1 >./-f`,
			`for n in 'a b' 'a*' -f '[x]' ':(top)x' ':!y' 'q"\' 'é' ' x ' "$(printf 'n\nl\tt')"; do echo 2 >"./$n"; done`},
		"tracked but ignored": {"echo 1 >keep.log; git add -f keep.log; git commit -qm log", "echo 2 >keep.log"},
		"nested repository":   {"", "git init -q lib; cd lib; echo x >f; git add f; git commit -qm x; git init -q in; echo y >in/g"},
		"file to repository":  {"", "rm b.txt; git init -q b.txt; cd b.txt; echo x >f; git add f; git commit -qm x"},
		"flags in the index": {"git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt; line 1 mine; echo mine >>b.txt",
			"line 20 agent; echo agent >>b.txt"},
		"split index": {"git config core.splitIndex true; git update-index --split-index; echo x >ita; git add -N ita", "line 1 agent; echo y >ita"},
	}
	if runtime.GOOS == "linux" {
		cases["not UTF-8"] = struct{ before, change string }{"", `echo x >"$(printf 'caf\351')"`}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := begun(t, c.before)
			old, state := contents(f.Root), f.gitState()
			equal(t, "the workspace", contents(f.ws.Dir), old)
			result := f.agent(c.change)
			changed := contents(f.ws.Dir)
			equal(t, "skipped", result.Skipped, nil)
			f.restore(f.base)
			equal(t, "restored to the base", contents(f.ws.Dir), old)
			equal(t, "repositories left", f.inside("find . -name .git"), "./.git")
			f.restore(result)
			equal(t, "restored to the result", contents(f.ws.Dir), changed)
			l := f.land(LandApply, result)
			equal(t, "landed", contents(f.Root), changed)
			f.undo(l)
			equal(t, "undone", contents(f.Root), old)
			equal(t, "git state", f.gitState(), state)
		})
	}
}

func TestEveryKindOfRepository(t *testing.T) {
	for name, script := range map[string]string{
		"shallow":         project + `git commit -q --allow-empty -m 2; git clone -q --depth 1 "file://$PWD" ../clone; cd ../clone`,
		"partial":         project + `git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none "file://$PWD" ../clone; cd ../clone`,
		"linked worktree": project + "git worktree add -q ../linked; cd ../linked",
		"detached":        project + "git switch -q --detach",
		"subfolder":       project + "cd src",
		"no commit":       "git init -q -b main; echo mine >draft",
		"no identity":     project + "git config user.useConfigOnly true",
		"signing":         project + "git config commit.gpgsign true; git config gpg.program false",
		"sha256":          "export GIT_DEFAULT_HASH=sha256\n" + project,
		"hooks":           project + `mkdir .git/hooks; for h in reference-transaction post-index-change; do printf '#!/bin/sh\ntouch ran; exit 1' >.git/hooks/$h; chmod +x .git/hooks/$h; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, script).start()
			const look = "git log --oneline 2>/dev/null || :; git branch --show-current; git status --porcelain"
			before := f.user(look)
			equal(t, "git in the workspace", f.inside(look), before)
			result := f.agent("echo new >new.txt")
			for _, mode := range []LandMode{LandApply, LandCommit, LandBranch} {
				l := f.land(mode, result)
				equal(t, "mode", l.Mode, mode)
				equal(t, "the file is there", exists(filepath.Join(f.Root, "new.txt")), mode != LandBranch)
				if mode != LandApply {
					equal(t, "the commit", f.user("git show --format= --name-only "+l.Commit), "new.txt")
					equal(t, "a note", l.Note != "", name == "signing")
				}
				f.undo(l)
				equal(t, "after Undo", f.user(look), before)
			}
		})
	}
}

func TestSameSizeEditInTheSameSecond(t *testing.T) {
	// Equal times on the file and the index are what such an edit looks like, however slow the machine.
	const stamp = "touch -t 203701010000 "
	f := begun(t, stamp+"b.txt; git add b.txt; echo x >b.txt; "+stamp+"b.txt .git/index")
	equal(t, "the base", f.inside("cat b.txt"), "x")
	for _, content := range []string{"y", "z"} {
		result := f.agent("echo " + content + " >b.txt")
		equal(t, "the snapshot", string(must(f.Read(t.Context(), result.Commit, "b.txt", 0))), content+"\n")
		f.inside("echo w >b.txt")
		f.restore(result)
		equal(t, "restored", f.inside("cat b.txt"), content)
	}
}

func TestLineEndings(t *testing.T) {
	t.Run("autocrlf", func(t *testing.T) {
		f := begun(t, "git config core.autocrlf true; git config core.safecrlf true; rm b.txt; git checkout -q b.txt")
		equal(t, "in the workspace", f.inside("cat b.txt; git status --porcelain"), "b\r")
		result := f.agent(`printf 'more\r\n' >>b.txt`)
		equal(t, "change", f.changed(result), "M b.txt")
		f.land(LandCommit, result)
		equal(t, "on disk and committed", f.user("cat b.txt; git show HEAD:b.txt"), "b\r\nmore\r\nb\nmore")
	})
	t.Run("committed against its attributes", func(t *testing.T) {
		f := begun(t, `printf 'x\r\n' >dos; git add dos; echo 'dos text' >.gitattributes; git add .gitattributes; git commit -qm dos`)
		equal(t, "an untouched file", f.changed(f.agent("touch dos")), "")
		equal(t, "conflicts", f.land(LandApply, f.agent("echo y >dos")).Conflicts, nil)
	})
}

func TestSparseCheckout(t *testing.T) {
	f := begun(t, "mkdir far; echo 1 >far/x; echo 1 >far/y; git add -A; git commit -qm far; git sparse-checkout set --sparse-index src")
	equal(t, "the workspace is whole", f.inside("cat far/x; git status --porcelain"), "1")
	result := f.agent("echo 2 >far/x; line 1 agent")
	l := f.land(LandApply, result)
	equal(t, "status", f.status(), " M a.txt\n M far/x")
	f.undo(l)
	f.user("git sparse-checkout reapply")
	f.land(LandCommit, result)
	equal(t, "after a commit", f.user("git status --porcelain; git show HEAD:far/x; ls far"), "2\nx")
	equal(t, "deleting what is not there", f.begin().land(LandApply, f.agent("rm far/y")).Conflicts, []string{"far/y"})
}

func TestTheWorkspacesGitFolderIsNeverTrusted(t *testing.T) {
	const trap = `printf '#!/bin/sh\ntouch "%s/../ran"\n' "$PWD" >../trap; chmod +x ../trap; trap=$PWD/../trap
`
	for name, script := range map[string]string{
		"deleted":   "rm -rf .git",
		"a link":    "rm -rf .git; mkdir ../other; touch ../other/kept; ln -s ../other .git",
		"committed": "git add -A; git commit -qm x; git switch -qc other; git branch -qD main",
		"excludes":  "echo new.txt >.git/info/exclude; git update-index --assume-unchanged a.txt",
		"config": trap + `git config core.fsmonitor $trap; git config filter.x.clean $trap; echo '* filter=x' >.git/info/attributes
			mkdir .git/hooks; cp $trap .git/hooks/post-index-change`,
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, "")
			before := f.everything()
			result := f.agent("line 1 agent; echo new >new.txt\n" + script)
			equal(t, "change", f.changed(result), "M a.txt, A new.txt")
			f.restore(result)
			equal(t, "repaired", f.inside("git status --porcelain -b"), "## main\n M a.txt\n?? new.txt")
			equal(t, "the trap ran", exists(f.ws.Dir+"/../ran"), false)
			equal(t, "the link's target", exists(f.ws.Dir+"/../other/kept"), name == "a link")
			equal(t, "the checkout", f.everything(), before)
		})
	}
}

func TestWorkspaceRecovers(t *testing.T) {
	f := begun(t, "")
	for name, script := range map[string]string{
		"stale lock": ": >" + f.ws.state + "/index.lock",
		"torn index": "echo x >" + f.ws.state + "/index; echo x >stray",
		"read-only":  "echo x >src/c.txt; mkdir ro; echo x >ro/f; chmod 555 src ro",
		"pipe":       "rm b.txt; mkfifo b.txt",
		"deleted":    `rm -rf "$PWD"`,
		"a link":     `d=$PWD; cd ..; rm -rf "$d"; ln -s ` + f.Root + ` "$d"`,
	} {
		f.inside(script)
		f.restore(f.base)
		equal(t, name, contents(f.ws.Dir), contents(f.Root))
	}
	ok(t, os.RemoveAll(f.ws.Dir))
	_, err := f.ws.Snapshot(t.Context(), f.base.Commit, "")
	mentions(t, err, "was deleted")
	must(f.Workspace(t.Context(), filepath.Join(t.TempDir(), "other")))
	equal(t, "the deleted workspace's index is kept", exists(f.ws.state), false)
	_, err = f.Workspace(t.Context(), filepath.Dir(f.Root))
	mentions(t, err, "would hold the checkout")
}

func TestALinkAboveTheWorkspaceCannotLeadIntoTheCheckout(t *testing.T) {
	f := begun(t, "mkdir ws; echo mine >ws/f")
	before := f.everything()
	f.inside(`up=$(dirname "$PWD"); cd /; rm -rf "$up"; ln -s ` + f.Root + ` "$up"`)
	mentions(t, f.ws.Restore(t.Context(), f.head, f.base.Commit), "remove the link")
	_, err := f.Workspace(t.Context(), f.ws.Dir)
	mentions(t, err, "would hold the checkout")
	equal(t, "the checkout", f.everything(), before)
}

func TestGitFailureCarriesItsMessage(t *testing.T) {
	f := begun(t, "echo '*.new filter=full' >.gitattributes; git config filter.full.required true; git config filter.full.clean cat")
	f.user("git config filter.full.smudge 'echo No space left on device >&2; false'")
	l := f.plan(LandApply, f.agent("line 1 agent; echo x >z.new"))
	before := f.everything()
	mentions(t, f.Apply(t.Context(), l), "No space left on device")
	equal(t, "the checkout", f.everything(), before)
	f.user("git config filter.full.smudge cat")
	ok(t, f.Apply(t.Context(), l))
	equal(t, "files", contents(f.Root), contents(f.ws.Dir))

	_, err := f.Read(t.Context(), "0123456789012345678901234567890123456789", "a.txt", 0)
	mentions(t, err, "git ls-tree: fatal")
	equal(t, "taken for a missing file", errors.Is(err, os.ErrNotExist), false)
}
