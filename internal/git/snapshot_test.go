package git

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"testing"
)

const heavyThings = `dd if=/dev/null of=dump.bin bs=1048576 seek=60 2>/dev/null
mkdir -p web/node_modules/x env/lib; echo dependency >web/node_modules/x/i.js; echo app >web/app.js; echo venv >env/pyvenv.cfg; echo venv >env/lib/m.py`

func TestHeavyPathsAreNamedAndNeverHashed(t *testing.T) {
	const want = "dump.bin, env, web/node_modules"
	unhashed := func(f *fixture, dir string) {
		for _, name := range []string{"dump.bin", "web/node_modules/x/i.js", "env/lib/m.py"} {
			equal(f.t, name, f.user("git cat-file -e "+f.blobID(filepath.Join(dir, name))+" || echo absent"), "absent")
		}
	}
	t.Run("checkout", func(t *testing.T) {
		f := begun(t, heavyThings)
		equal(t, "skipped", heavyPaths(f.base.Skipped), want)
		equal(t, "Heavy", must(f.Heavy(t.Context())), f.base.Skipped)
		equal(t, "size", f.base.Skipped[0].Bytes, 60<<20)
		equal(t, "Files", must(f.Files(t.Context())), []string{".gitignore", "a.txt", "b.txt", "src/c.txt", "web/app.js"})
		f.land(LandApply, f.agent("line 1 agent"))
		unhashed(f, f.Root)
	})
	t.Run("workspace", func(t *testing.T) {
		f := begun(t, "")
		result := f.agent(heavyThings)
		equal(t, "skipped", heavyPaths(result.Skipped), want)
		equal(t, "change", f.changed(result), "A web/app.js")
		f.restore(f.base)
		equal(t, "after Restore", f.inside("ls web"), "node_modules")
		unhashed(f, f.ws.Dir)
	})
	t.Run("vendored on purpose", func(t *testing.T) {
		f := begun(t, "mkdir node_modules; echo x >node_modules/a; git add -A")
		equal(t, "change", f.changed(f.agent("echo y >node_modules/b")), "A node_modules/b")
	})
}

func TestTheFolderWithTooManyFilesIsTheOneNamed(t *testing.T) {
	untracked := []string{"new/main.go"}
	for i := range maxFolderFiles + 1 {
		untracked = append(untracked, fmt.Sprintf("new/data/%d/%d", i%10, i))
	}
	light, heavy := newScale(t.TempDir(), nil).weigh(untracked)
	equal(t, "light", light, []string{"new/main.go"})
	equal(t, "heavy", heavy, []Heavy{{Path: "new/data", Why: "very large untracked folder", Files: maxFolderFiles + 1}})
}

func TestRestoreKeepsIgnoredFilesAndDropsCaches(t *testing.T) {
	f := begun(t, "echo secret >.env")
	result := f.agent("echo secret >.env; mkdir src/__pycache__; echo x >src/__pycache__/c.pyc; echo x >src/run.log")
	equal(t, "snapshot", result, Snapshot{Commit: result.Commit, Tree: f.base.Tree, Ignored: []string{".env", "src/run.log"}})
	f.inside("echo '!run.log' >src/.gitignore")
	f.restore(f.base)
	equal(t, "files", f.inside("cat .env; ls -A src"), "secret\nc.txt\nrun.log")

	result = f.agent("echo '*.log' >.gitignore")
	equal(t, "an unignored copy", f.changed(result)+"; "+heavyPaths(result.Skipped), "M .gitignore; .env")
	f.restore(result)
	equal(t, "the copy after Restore", f.inside("cat .env"), "secret")
}

func TestFilesHiddenByANewRuleAreNamed(t *testing.T) {
	f := begun(t, "mkdir -p .git/info; echo old/ >.git/info/exclude; echo out/ >>.gitignore")
	result := f.agent(`printf 'cheat.txt\n:odd\nnode_modules\n' >>.gitignore; mkdir out old node_modules .pytest_cache
		echo '*' >.pytest_cache/.gitignore; touch cheat.txt :odd run.log out/f old/f node_modules/f`)
	equal(t, "hidden", result.Hidden, []string{":odd", "cheat.txt"})
	f.restore(f.base)
	equal(t, "hidden after Restore", f.agent(":").Hidden, nil)
	equal(t, "by a rule that hides itself", f.agent("mkdir d; echo '*' >d/.gitignore; touch d/f").Hidden, []string{"d/.gitignore", "d/f"})
}

func TestLoopsFolderIsVisibleAndNeverPartOfAChange(t *testing.T) {
	f := begun(t, `mkdir -p .loops/state; echo spec >.loops/spec; echo 1 >.loops/history.jsonl; git add -A; git commit -qm loops
		echo 2 >>.loops/history.jsonl; echo staged >.loops/new; git add .loops; echo x >.loops/state/journal`)
	equal(t, "the base", f.base.Tree, f.user("git rev-parse 'HEAD^{tree}'"))
	equal(t, "dirty", must(f.Dirty(t.Context())), false)
	result := f.agent("echo forged >.loops/spec; rm .loops/history.jsonl; echo x >.loops/extra; echo {} >" + phaseLock + "; line 1 agent")
	equal(t, "change", f.changed(result), "M a.txt")
	f.restore(result)
	equal(t, "after Restore", f.inside("cat .loops/spec; LC_ALL=C ls -A .loops"), "spec\n.phase-lock.json\nhistory.jsonl\nspec")
	l := f.plan(LandCommit, result)
	f.user("echo 3 >>.loops/history.jsonl; echo {} >" + phaseLock)
	loops := contents(f.Root + "/.loops")
	ok(t, f.Apply(t.Context(), l))
	equal(t, "the commit", f.user("git show --format= --name-only"), "a.txt")
	f.undo(l)
	equal(t, ".loops", contents(f.Root+"/.loops"), loops)
	equal(t, "change in place", f.changed(f.startInPlace().agent("rm -r .loops")), "")
}

const withSubmodule = `git init -q ../lib; (cd ../lib; echo lib >f; git add f; git commit -qm lib)
git -c protocol.file.allow=always submodule -q add ../lib deps/lib; git commit -qm sub
`

func TestSubmoduleEditsAreNamedAndKept(t *testing.T) {
	f := begun(t, withSubmodule)
	equal(t, "contents", f.inside("cat deps/lib/f; git status --porcelain"), "lib")
	equal(t, "untouched", f.agent(":").Skipped, nil)
	for _, script := range []string{"echo agent >deps/lib/f", "cd deps/lib; echo agent >f; git commit -qam x"} {
		result := f.agent(script)
		equal(t, "change and skipped", f.changed(result)+"; "+heavyPaths(result.Skipped), "; deps/lib")
		f.restore(result)
		equal(t, "after Restore", f.inside("cat deps/lib/f"), "lib")
		equal(t, "kept", f.user("git -C deps/lib show refs/loopgate/run/result:f"), "agent")
	}
	equal(t, "removed", heavyPaths(f.agent("rm -rf deps").Skipped), "deps/lib")
	equal(t, "replaced", f.land(LandApply, f.agent("mkdir deps; echo x >deps/lib")).Conflicts, []string{"deps/lib"})
	f.restore(f.base)
	f.land(LandCommit, f.agent("line 1 agent"))
	equal(t, "the checkout", f.user("git status --porcelain; cat deps/lib/f"), "lib")
	ok(t, f.Forget(t.Context(), "run"))
	equal(t, "refs", f.user("git for-each-ref refs/loopgate; git -C deps/lib for-each-ref refs/loopgate"), "")
}

func TestSubmoduleAsTheUserHasIt(t *testing.T) {
	t.Run("moved and dirty", func(t *testing.T) {
		f := begun(t, withSubmodule+"(cd deps/lib; echo moved >f; git commit -qam x; echo dirty >f)")
		equal(t, "contents", f.inside("cat deps/lib/f"), "moved")
		equal(t, "skipped", heavyPaths(f.base.Skipped), "deps/lib")
	})
	t.Run("not checked out", func(t *testing.T) {
		f := begun(t, withSubmodule+"git submodule -q deinit --all")
		equal(t, "untouched", f.agent(":").Skipped, nil)
		equal(t, "filled", heavyPaths(f.agent("echo x >deps/lib/f").Skipped), "deps/lib")
	})
}

func TestNestedRepositoryConfigIsNeverRun(t *testing.T) {
	f := begun(t, withSubmodule)
	result := f.agent(`git init -q new; for d in new deps/lib; do echo x >$d/f; git -C $d config core.fsmonitor "touch $PWD/../ran"
		git -C $d config filter.x.clean "touch $PWD/../ran"; echo '* filter=x' >$d/.gitattributes; done`)
	f.restore(result)
	equal(t, "ran", exists(f.ws.Dir+"/../ran"), false)
}

func TestLFS(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	f := begun(t, "git lfs install --local; git lfs track '*.bin'; echo one >old.bin; git add -A; git commit -qm lfs")
	equal(t, "contents", f.inside("cat old.bin; git status --porcelain"), "one")
	before := f.gitState()
	result := f.agent("echo two >old.bin; echo three >new.bin")
	mentions(t, string(must(f.Read(t.Context(), result.Commit, "new.bin", 0))), "git-lfs.github.com/spec")
	f.restore(f.base)
	l := f.land(LandApply, result)
	equal(t, "landed", f.user("cat old.bin new.bin"), "two\nthree")
	f.undo(l)
	equal(t, "undone", contents(f.Root), contents(f.ws.Dir))
	equal(t, "git state", f.gitState(), before)
}

func TestForgetTakesOneRunOnly(t *testing.T) {
	f := begun(t, "")
	must(f.Snapshot(t.Context(), "run2/base"))
	ok(t, f.Forget(t.Context(), "run"))
	equal(t, "refs", f.user("git for-each-ref --format='%(refname)' refs/loopgate"), "refs/loopgate/run2/base")
	mentions(t, f.Forget(t.Context(), ""), "name one run")
}

func TestOverlayReadAndFingerprint(t *testing.T) {
	f := begun(t, "")
	ctx := t.Context()
	result := f.agent("line 1 agent; rm b.txt; echo x >'*.txt'; echo lock >src/go.sum")
	overlay := must(f.Overlay(ctx, f.base.Commit, result.Commit, []string{"*.txt", "b.txt", "src", "missing"}))
	equal(t, "overlay", f.changed(Snapshot{Commit: overlay}), "A *.txt, D b.txt, A src/go.sum")
	equal(t, "cut", string(must(f.Read(ctx, overlay, "a.txt", 3))), "1\n2")
	for _, name := range []string{"b.txt", "src", "a*"} {
		_, err := f.Read(ctx, overlay, name, 0)
		equal(t, name+" is missing", os.IsNotExist(err), true)
	}
	var prints []string
	for _, commit := range []string{f.base.Commit, result.Commit, overlay} {
		prints = append(prints, must(f.InPlace().Fingerprint(ctx, commit, func(name string) bool { return path.Base(name) == "go.sum" })))
	}
	equal(t, "distinct fingerprints", slices.Compact(slices.Clone(prints)), prints[:2])
}
