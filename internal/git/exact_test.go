package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const notebook = `git config filter.strip.clean 'grep -v ^output'; git config filter.strip.smudge cat
printf '*.ipynb filter=strip\n*.csv text eol=lf\n' >.gitattributes; echo code >nb.ipynb; echo 1 >dos.csv; git add -A; git commit -qm more
echo 'output: 6 hours' >>nb.ipynb; printf '1\r\n' >dos.csv
`

// exactly is contents with every permission bit, and the folders.
func exactly(dir string) map[string]string {
	all := contents(dir)
	_ = filepath.Walk(dir, func(file string, info fs.FileInfo, _ error) error {
		if info.Name() == ".git" {
			return fs.SkipDir
		}
		all[strings.TrimPrefix(file, dir)] += " " + info.Mode().String()
		return nil
	})
	return all
}

func TestUndoGivesBackWhatGitDoesNotStore(t *testing.T) {
	for _, mode := range []LandMode{LandApply, LandCommit} {
		t.Run(string(mode), func(t *testing.T) {
			f := begun(t, notebook+"chmod 600 src/c.txt; chmod 750 src; chmod 744 b.txt; git add b.txt; git commit -qm x; mkdir -m 700 empty; mkdir -p way/deep")
			before := exactly(f.Root)
			l := f.land(mode, f.agent("echo new >nb.ipynb; echo 2 >dos.csv; rm -r src; chmod -x b.txt; mkdir empty; echo e >empty/e; echo file >way"))
			mentions(t, l.Note, "A git filter drops part of nb.ipynb, so")
			equal(t, "the copy", f.user("cat .git/loopgate/replaced/run/landing-*/nb.ipynb"), "code\noutput: 6 hours")
			equal(t, "the note of the undo", f.undo(l), "")
			equal(t, "after Undo", exactly(f.Root), before)
			ok(t, f.Forget(t.Context(), "run"))
			equal(t, "copies left", f.user("ls .git/loopgate/replaced"), "")
		})
	}
}

func TestUndoKeepsWhatAFilterHidSinceTheLanding(t *testing.T) {
	f := begun(t, notebook)
	l := f.land(LandApply, f.agent("echo new >nb.ipynb"))
	f.user("echo 'output: later' >>nb.ipynb")
	mentions(t, f.undo(l), "replaced/run/undo-")
	equal(t, "both", f.user("cat nb.ipynb .git/loopgate/replaced/run/undo-*/nb.ipynb"), "code\noutput: 6 hours\nnew\noutput: later")
}

func TestUndoNeedsNoFilterToWork(t *testing.T) {
	f := begun(t, notebook)
	l := f.land(LandApply, f.agent("echo new >nb.ipynb"))
	f.user("git config filter.strip.smudge 'echo a pointer'") // as after `git lfs prune`
	f.undo(l)
	equal(t, "file", f.user("cat nb.ipynb"), "code\noutput: 6 hours")
}

func TestALandingThatFailsLeavesNothing(t *testing.T) {
	for name, trouble := range map[string]string{
		"a lock on HEAD": "echo busy >.git/HEAD.lock",
		// The filter runs while the new files are written aside.
		"a switch of branch": `git branch other; git config filter.strip.smudge "cat; echo 'ref: refs/heads/other' >$PWD/.git/HEAD"`,
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, notebook)
			l := f.plan(LandCommit, f.agent("echo new >nb.ipynb; rm -r src; echo new >new.txt; echo 2 >dos.csv"))
			f.user(trouble)
			look := func() []any { return []any{exactly(f.Root), f.user("git ls-files -s; git log --branches --format=%H")} }
			before := look()
			equal(t, "Apply fails", f.Apply(t.Context(), l) != nil, true)
			equal(t, "afterwards", look(), before)
			equal(t, "begun", must(f.Begun(t.Context(), l)), false)
		})
	}
}

func TestAnUnwritableFolderStopsALandingBeforeItBegins(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	f := begun(t, "")
	l := f.plan(LandApply, f.agent("rm b.txt; echo new >src/c.txt"))
	f.user("chmod 555 src")
	defer f.user("chmod 755 src")
	mentions(t, f.Apply(t.Context(), l), "cannot write src/c.txt, so nothing was changed")
	equal(t, "status", f.status(), "")
}

func TestNothingLandsInABisect(t *testing.T) {
	f := begun(t, "git commit -q --allow-empty -m second")
	l := f.plan(LandApply, f.agent("line 1 agent"))
	f.user("git bisect start")
	mentions(t, f.Apply(t.Context(), l), "git bisect reset")
	equal(t, "status", f.status(), "")
}

func TestALandingSaysWhatAMergeDriverDropped(t *testing.T) {
	f := begun(t, `git config merge.ours.driver true; git config merge.theirs.driver 'cp %B %A'
printf 'a.txt merge=ours\nb.txt merge=theirs\n' >.gitattributes; git add -A; git commit -qm drivers`)
	result := f.agent("line 1 agent; echo agent >b.txt; echo same >src/c.txt")
	equal(t, "with nothing to merge", f.plan(LandApply, result).Note, "")
	f.user("line 20 user; echo user >b.txt; echo same >src/c.txt")
	note := f.plan(LandApply, result).Note
	mentions(t, note, "kept your version of a.txt, and dropped the run's change")
	mentions(t, note, "took the run's version of b.txt, and dropped your change")
}

func TestALandingSaysWhichHooksItSkipped(t *testing.T) {
	const hook = `hook() { mkdir -p "${1%/*}"; printf "#!/bin/sh\n$2\n" >$1; chmod +x $1; };`
	for script, want := range map[string]string{
		"hook .git/hooks/pre-commit lint; hook .git/hooks/commit-msg lint; hook .git/hooks/post-commit lfs":        "(pre-commit, commit-msg)",
		"hook .git/hooks/pre-commit lint; chmod -x .git/hooks/pre-commit":                                          "",
		`hook .git/hooks/pre-commit '# >>> loopgate tx pre-commit\nguard\n# <<< loopgate tx'`:                      "",
		"git config core.hooksPath .h/_; hook .h/_/pre-commit h; hook .h/_/commit-msg h; echo lint >.h/commit-msg": "(commit-msg)",
	} {
		t.Run("", func(t *testing.T) {
			f := begun(t, hook+script)
			result := f.agent("line 1 agent")
			note := f.plan(LandCommit, result).Note
			equal(t, script, []bool{strings.Contains(note, want), note == ""}, []bool{true, want == ""})
			equal(t, "with no commit", f.plan(LandApply, result).Note, "")
		})
	}
}

func TestMovedFilesStayTracked(t *testing.T) {
	const tracked = `mkdir app; echo jar >app/w.jar; echo a >app/a.txt; echo lib >lib.js; git add -A; printf '*.jar\nbuild/\nnode_modules/\n' >>.gitignore; git commit -qam more;`
	for script, want := range map[string]string{
		"git mv app backend": "backend/a.txt backend/w.jar lib.js",
		"mv app backend; echo rebuilt >j; mv j backend/w.jar":         "backend/a.txt backend/w.jar lib.js",
		"cp -r app build; rm -r app; echo new >build/new":             "build/a.txt build/w.jar lib.js",
		"mkdir build; mv lib.js build/renamed.js":                     "app/a.txt app/w.jar build/renamed.js",
		"mkdir build; git mv lib.js build; sed -i s/l/L/ build/*":     "app/a.txt app/w.jar build/lib.js",
		"mv app Pods; echo new >Pods/new":                             "Pods/a.txt Pods/new Pods/w.jar lib.js",
		"mkdir node_modules; cp lib.js a.txt node_modules; rm lib.js": "app/a.txt app/w.jar", // an installer's copy
		"mv lib.js lib.ts; mkdir build; cp lib.ts build/lib.js":       "app/a.txt app/w.jar lib.ts",
		"rm lib.js; mkdir build; echo other >build/lib.js":            "app/a.txt app/w.jar",
	} {
		t.Run(script, func(t *testing.T) {
			f := begun(t, tracked)
			files := f.user("git ls-tree -r --name-only " + f.agent(script).Commit + " | grep -vx '.gitignore\\|[ab].txt\\|src/c.txt' | xargs")
			equal(t, "files", files, want)
		})
	}
}

func TestAMoveToAnIgnoredPlaceIsSaid(t *testing.T) {
	f := begun(t, "")
	mentions(t, f.land(LandApply, f.agent("git mv b.txt b.log")).Note, "Git ignores the new place of b.log: use `git add -f`")
}

func TestAnUnstagedMoveToAHeavyPlaceIsInTheNextRun(t *testing.T) {
	f := begun(t, "")
	l := f.land(LandApply, f.agent("mv src Pods"))
	equal(t, "the next run's base", must(f.Snapshot(t.Context(), "")).Tree, l.Files.To)
}
