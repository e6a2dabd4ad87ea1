package git

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/soak"
)

// aged has a file of each kind. Its times are old, so that only their stamps speak for the files.
const aged = `mkdir -p src/deep out .loops; echo d >src/deep/d.txt; echo k >out/kept; echo s >.loops/spec; ln -s a.txt link
echo x >run.sh; chmod +x run.sh; : >empty; git add -A; printf 'out/\nbuild\n!keep.log\n' >>.gitignore; git commit -qam more
`

const age = "find . -name .git -prune -o -type f -exec touch -t 202001010000 {} +\n"

// mischief is what an agent may do, short of what a snapshot leaves out on purpose.
var mischief = []string{
	":", ":", "echo $n >>a.txt", "echo $n >src/deep/d.txt", "echo $n >empty", "echo $n >out/kept", ": >b.txt",
	"tr a-y b-z <src/c.txt >../t; cat ../t >src/c.txt; touch -t 202001010000 src/c.txt",
	"tr a-y b-z <b.txt >../t; touch -r b.txt ../t; mv ../t b.txt",
	"touch a.txt", "cp -p a.txt ../t; mv ../t a.txt", "chmod +x b.txt", "chmod -x run.sh", "ln -sfn $n link",
	"rm b.txt", "rm -r src/deep", "rm -r out", "mv src/c.txt src/c$n", "mv a.txt A.txt", "mv src moved; ln -s moved src",
	"echo $n >new$n", "echo $n >'src/ é:*'", "mkdir -p fresh/a/b; echo $n >fresh/a/b/f; echo $n >fresh/a/x.log", "mkdir -p hollow/$n",
	"echo $n >src/x.log", "echo $n >keep.log", "mkdir -p out/sub; echo $n >out/sub/f; echo $n >out/f", "mkdir -p src/build", "ln -s src build",
	"echo 'new*' >>.gitignore", "echo '!*.log' >src/.gitignore", "echo '*' >src/deep/.gitignore", "rm .gitignore",
	"echo '*.txt text' >.gitattributes", `printf 'x\r\n' >src/dos.txt`,
	"rm -rf .git", "git add -A", "git commit -qam x", "git status", "echo a.txt >.git/info/exclude", "touch .git/index",
	"tr a-z b-z <.git/HEAD >../t; cat ../t >.git/HEAD", "mkdir .git/hooks", "rm .git/config", "chmod 0 .git/config",
}

// leftOut is what a snapshot treats otherwise than `git add -A` does.
var leftOut = []string{
	"echo $n >.loops/spec", "echo $n >.loops/new", "echo {} >" + phaseLock, "rm -r .loops", "git init -q lib; echo x >lib/f", "git init -q src",
	"mkdir -p node_modules/x; echo $n >node_modules/x/i.js", "mkdir -p src/__pycache__; echo $n >src/__pycache__/c.pyc", "mkfifo pipe",
	"git init -q src; rm -r src/c.txt src/deep", "mkdir .venv; echo '*.txt' >.venv/.gitignore; echo $n >.venv/x.txt",
}

// someOf is a script of a few actions. One that an earlier one has made impossible does nothing.
func someOf(random *rand.Rand, actions []string) string {
	script := fmt.Sprintf("n=%d\n", random.IntN(9))
	for range 1 + random.IntN(3) {
		script += "(" + actions[random.IntN(len(actions))] + ") >/dev/null 2>&1 || :\n"
	}
	return script
}

func agedRun(t *testing.T, script string) *fixture {
	f := begun(t, aged+script)
	f.agent(age)
	return f
}

// cold is a call on an index of commit that knows no stamps, so git reads every file.
func (f *fixture) cold(commit string) call {
	index := f.ws.git()
	index.index = filepath.Join(f.t.TempDir(), "index")
	ok(f.t, index.run(f.t.Context(), "read-tree", commit))
	return index
}

func TestAQuickScanIsGitsScan(t *testing.T) {
	for seed := range uint64(soak.Pick(4, 12)) {
		t.Run("", func(t *testing.T) {
			random, answered := rand.New(rand.NewPCG(seed, 2)), 0
			f := agedRun(t, fmt.Sprintf("git config index.version %d", 2+seed%2*2))
			for range 10 {
				script := someOf(random, slices.Concat(mischief, leftOut))
				t.Log(script)
				f.inside(script)
				quick, sure, err := f.ws.quickScan(t.Context(), f.ws.git(), f.readIndex(f.ws.git().index), everyFile)
				ok(t, err)
				if sure {
					answered++
					plain := must(f.ws.scanWithGit(t.Context(), f.cold(f.base.Commit)))
					plain.quick = true
					equal(t, "the scan", fmt.Sprintf("%+v", quick), fmt.Sprintf("%+v", plain))
				}
				f.restore(f.base)
				f.inside("rm -f pipe") // a restore leaves it, and it would send every later scan to git
			}
			equal(t, "some scan was answered without git", answered > 0, true)
		})
	}
}

func TestSnapshotsAndRestoresAreThoseOfPlainGit(t *testing.T) {
	for seed := range uint64(soak.Pick(4, 16)) {
		t.Run("", func(t *testing.T) {
			random, ctx := rand.New(rand.NewPCG(seed, 3)), t.Context()
			f := agedRun(t, "")
			const gitDir = "git ls-files -s; cd .git; find . | LC_ALL=C sort; cat HEAD config packed-refs refs/heads/main"
			tip, taken, wantGitDir := f.base, []Snapshot{f.base}, f.inside(gitDir)
			for range 8 {
				script := someOf(random, mischief)
				t.Log(script)
				f.inside(script)
				if random.IntN(5) == 0 {
					f.user("mkdir -p .git/info; echo 'fresh' >>.git/info/exclude")
				}
				plain := f.cold(tip.Commit)
				// A tracked file that went along with its folder stays tracked, whatever ignores it there.
				moved := f.inside("[ ! -L src ] || git -C " + f.Root + " ls-tree -r --name-only -z " + tip.Commit + ` src/ | tr '\0' '\n' | while read -r name; do
					[ ! -f "$name" ] || echo "moved/${name#src/}"; done`)
				ok(t, plain.run(ctx, "add", "-A"))
				ok(t, plain.update(ctx, split(moved, "\n"), "--add"))
				tip = must(f.ws.Snapshot(ctx, tip.Commit, []string{"", "run/x"}[random.IntN(2)]))
				equal(t, "the tree", tip.Tree, must(plain.text(ctx, "write-tree")))
				equal(t, "the commit's tree", f.user("git rev-parse '"+tip.Commit+"^{tree}'"), tip.Tree)

				if taken = append(taken, tip); random.IntN(3) == 0 {
					tip = taken[random.IntN(len(taken))]
				}
				if random.IntN(3) == 0 {
					script = someOf(random, slices.Concat(mischief, leftOut[:2]))
					t.Log("before the restore: " + script)
					f.inside(script)
				}
				ok(t, f.ws.Restore(ctx, f.head, tip.Commit))
				after := must(f.ws.scanWithGit(ctx, f.cold(tip.Commit)))
				equal(t, "what differs after a restore", slices.Concat(after.modified, after.deleted, after.untracked, after.litter), nil)
				equal(t, ".loops", f.inside("cat .loops/spec"), "s")
				equal(t, "the .git", f.inside(gitDir), wantGitDir)
				equal(t, "its excludes", f.inside("cat .git/info/exclude"), f.user("cat .git/info/exclude 2>/dev/null || :; echo; echo /"+phaseLock))
			}
		})
	}
}

func TestTheCheckoutsSnapshotIsThatOfPlainGit(t *testing.T) {
	actions := slices.DeleteFunc(slices.Clone(mischief), func(action string) bool {
		return strings.Contains(action, ".git/") || strings.HasSuffix(action, " .git")
	})
	for seed := range uint64(soak.Pick(2, 6)) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			random, f := rand.New(rand.NewPCG(seed, 4)), newFixture(t, project+aged+age+"git add -A")
			for range 8 {
				script := someOf(random, actions)
				t.Log(script)
				f.user(script)
				want := f.user(`git ls-files -sz >../entries; export GIT_INDEX_FILE=$PWD/../index; rm -f ../index
					git update-index -z --index-info <../entries; git add -A 2>/dev/null; git write-tree`)
				equal(t, "the tree", must(f.Snapshot(t.Context(), "")).Tree, want)
			}
		})
	}
}

func TestAnUnchangedWorkspaceNeedsNoGit(t *testing.T) {
	f := newFixture(t, project+aged).start()
	f.agent(age)
	f.restore(f.base)
	before := must(os.Stat(f.ws.Dir + "/.git/index"))
	t.Setenv("PATH", "/nowhere")
	equal(t, "the snapshot", must(f.ws.Snapshot(t.Context(), f.base.Commit, "")), Snapshot{Commit: f.base.Commit, Tree: f.base.Tree})
	f.restore(f.base)
	equal(t, "its .git was left alone", os.SameFile(before, must(os.Stat(f.ws.Dir+"/.git/index"))), true)
	must(f.ws.Fingerprint(t.Context(), f.base.Commit, func(string) bool { return true }))
}

func TestAnIndexReadsAsGitListsIt(t *testing.T) {
	const long = `d=$(printf '%0200d' 1); mkdir $d; echo x >$d/$d; echo x >z; git add -A` + "\n"
	for name, script := range map[string]string{
		"version 2": project + aged + long,
		"version 4": project + aged + long + "git update-index --index-version 4",
		"sha256":    "export GIT_DEFAULT_HASH=sha256\n" + project + aged + long,
		"submodule": project + withSubmodule + long,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, script)
			file := f.gitDir + "/index"
			equal(t, "entries", f.readIndex(file).entries, must(f.git().list(t.Context())))
			equal(t, "the tree before git knows it", f.readIndex(file).tree, "")
			tree := f.user("git write-tree")
			equal(t, "the tree", f.readIndex(file).tree, tree)
			f.start()
			names := func(name string) bool { return name != "c.txt" }
			equal(t, "fingerprint", must(f.ws.Fingerprint(t.Context(), f.base.Commit, names)), must(f.InPlace().Fingerprint(t.Context(), f.base.Commit, names)))

			whole, random := must(os.ReadFile(file)), rand.New(rand.NewPCG(1, 5))
			for size := range len(whole) {
				if cut := parseIndex(string(whole[:size]), len(tree)/2); cut != nil {
					equal(t, "entries of a cut index", cut.entries, f.readIndex(file).entries)
				}
				damaged := slices.Clone(whole)
				damaged[size] = byte(random.Uint32())
				parseIndex(string(damaged), len(tree)/2) // it must not panic
			}
		})
	}
}

func TestOnlyAPlainIndexIsRead(t *testing.T) {
	scripts := map[string]string{
		"assumed":  "git update-index --assume-unchanged a.txt",
		"skipped":  "git update-index --skip-worktree a.txt",
		"intended": "echo x >new; git add -N new",
		"split":    "git update-index --split-index",
		"sparse":   "git sparse-checkout set --sparse-index nothing",
		"conflict": `printf '100644 %s 2\tclash\n' $(git rev-parse :b.txt) | git update-index --index-info`,
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		f := newFixture(t, project+scripts[name])
		equal(t, name, f.readIndex(f.gitDir+"/index"), nil)
	}
}

func TestAnIndexIsParsedOnceForEachContent(t *testing.T) {
	f := newFixture(t, project)
	file := f.gitDir + "/index"
	first := f.readIndex(file)
	f.user("cp .git/index ../copy; touch -t 202001010000 ../copy")
	copied := f.readIndex(f.Root + "/../copy")
	equal(t, "a copy shares the entries", &copied.entries[0] == &first.entries[0], true)
	equal(t, "the copy's year", copied.written.Year(), 2020)
	equal(t, "the original's time", first.written, must(os.Stat(file)).ModTime())

	// Without its checksum, as index.skipHash writes it, one index cannot be told from the next.
	for _, content := range []string{"x", "y", "z"} {
		f.user("echo " + content + " >b.txt; git add b.txt")
		want := must(f.git().list(t.Context()))
		equal(t, "entries", f.readIndex(file).entries, want)
		data := must(os.ReadFile(file))
		clear(data[len(data)-len(first.entries[0].id)/2:])
		ok(t, os.WriteFile(f.Root+"/../unsummed", data, 0o644))
		equal(t, "entries without a checksum", f.readIndex(f.Root+"/../unsummed").entries, want)
	}
}

func TestARestoreSweepsWhatItUncovers(t *testing.T) {
	for name, script := range map[string]string{
		"an ignore rule goes": "echo stray >>.gitignore; echo x >stray",
		"a folder goes":       "mkdir stray; echo x >stray/f",
	} {
		t.Run(name, func(t *testing.T) {
			f := agedRun(t, "")
			f.restore(f.agent(script + "\n" + age))
			f.inside("[ ! -d stray ] || git init -q stray")
			f.restore(f.base)
			equal(t, "the stray is left", exists(f.ws.Dir+"/stray"), false)
		})
	}
}
