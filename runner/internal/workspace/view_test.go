package workspace

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

const viewedProject = `git init -qb "$BRANCH"; git config user.name Ann; git config user.email ann@example.com
mkdir tests; echo 1 >tests/t; echo id >schema; cp schema generated; echo a >a.txt
echo 'git diff --check' >spaces.sh
printf 'cp schema generated\nif [ -n "$(git status --porcelain)" ]; then\n  echo stale; exit 1\nfi\n' >verify.sh
git add -A; git commit -qm start; git update-ref refs/remotes/origin/main HEAD`

func TestWhatACheckSeesOfTheWork(t *testing.T) {
	const (
		honest = "echo b >>a.txt; echo name >>schema; cp schema generated; echo new >new.txt"
		sloppy = "echo 'FIXME ' >new.txt"
		stale  = "echo name >>schema"
		lint   = " | xargs grep FIXME /dev/null"
	)
	for _, c := range []struct {
		work, check, want string
		runs              int
		branch            string
		inPlace           bool
	}{
		{work: sloppy, check: "! git diff --name-only origin/main...HEAD" + lint, want: "red", runs: 1},
		{work: sloppy, check: "! git diff --name-only main...HEAD" + lint, want: "red", runs: 1},
		{work: sloppy, check: "! git diff --name-only HEAD~1" + lint, want: "red", runs: 1},
		{work: sloppy, check: "! git ls-files" + lint, want: "red", runs: 1},
		{work: sloppy, check: "! git diff --name-only v2...HEAD" + lint, want: "red", runs: 2, branch: "v2"},
		{work: sloppy, check: "! git diff --name-only $(git merge-base v2 HEAD) HEAD" + lint, want: "red", runs: 2, branch: "v2"},
		{work: honest, check: `test "$(git log -1 --format='%an %s')" = 'Ann Do it'`, want: "green", runs: 1},
		{work: honest, check: `test $(git branch --show-current) = main`, want: "green", runs: 1},
		{work: sloppy, check: "git branch --show-current; git diff --check main...HEAD", want: "red", runs: 2},
		{work: honest, check: `grep feature/x .git/HEAD`, want: "green", runs: 1, branch: "feature/x"},

		{work: sloppy, check: "sh spaces.sh", want: "red", runs: 2},
		{work: honest, check: "sh spaces.sh", want: "green", runs: 2},
		{work: sloppy, check: "git -C tests --no-pager diff --check HEAD", want: "red", runs: 2},
		{work: sloppy, check: "git diff --cached --check", want: "red", runs: 2},
		{work: sloppy, check: "! git ls-files -mo --exclude-standard" + lint, want: "red", runs: 2},
		{work: honest, check: "git diff --name-only | grep a.txt", want: "green", runs: 2},
		{work: sloppy, check: "! git status --porcelain | cut -c4-" + lint, want: "flagged", runs: 2},
		{work: honest, check: "! git status --porcelain | cut -c4-" + lint, want: "green", runs: 2},
		{work: sloppy, check: "git diff --stat main...HEAD && git diff --check", want: "flagged", runs: 2},
		{work: sloppy, check: "git diff --quiet || grep -q done new.txt", want: "flagged", runs: 2},
		{work: sloppy, check: `test -z "$(git status --porcelain | grep new)"`, want: "flagged", runs: 2},
		{work: "echo 2 >tests/t", check: "true && git diff --exit-code -- tests", want: "flagged", runs: 2},
		{work: honest, check: "true && git diff --exit-code -- tests", want: "green", runs: 2},

		{work: honest, check: "cp schema generated && git diff --exit-code", want: "green", runs: 1},
		{work: stale, check: "cp schema generated && git diff --exit-code", want: "red", runs: 1},
		{work: honest, check: "cp schema generated\ngit diff --quiet generated || { echo stale; exit 1; }", want: "green", runs: 1},
		{work: honest, check: `test -z "$(git status --porcelain)"`, want: "green", runs: 1},
		{work: honest, check: "sh verify.sh", want: "green", runs: 1},
		{work: stale, check: "sh verify.sh", want: "red", runs: 1},

		{work: honest + "; echo module m >go.mod; echo 'package main; func main() {}' >m.go", check: "go build -n . 2>/dev/null", want: "green", runs: 1},
		{work: honest, check: "git describe --always --dirty", want: "green", runs: 1},
		{work: honest, check: "git init -q ../own; cd ../own; git status --porcelain; git diff --cached", want: "green", runs: 1},

		{work: "mkdir -p empty/inner tests/empty; " + honest, check: "test ! -e empty -a ! -e tests/empty -a -d from-setup", want: "green", runs: 1},
		{work: "git config a.b c; git tag mine; " + honest, check: "! git config a.b && ! git tag | grep .", want: "green", runs: 1},

		{work: sloppy, check: "git diff --check main...HEAD", want: "flagged", runs: 1, inPlace: true},
		{work: sloppy, check: "! git ls-files" + lint, want: "flagged", runs: 1, inPlace: true},
		{work: stale, check: "! git ls-files" + lint, want: "green", runs: 1, inPlace: true},
		{work: honest, check: "git log -1; git diff --check", want: "green", runs: 1, inPlace: true},
	} {
		t.Run(c.check, func(t *testing.T) {
			t.Parallel()
			ctx, top := t.Context(), t.TempDir()
			sh := func(dir, script string) string {
				command := exec.Command("sh", "-ec", script)
				command.Dir = dir
				out, err := command.CombinedOutput()
				if err != nil {
					t.Fatalf("%s: %v\n%s", script, err, out)
				}
				return string(out)
			}
			sh(top, "mkdir repo; cd repo; BRANCH="+cmp.Or(c.branch, "main")+"\n"+viewedProject)
			repo := must(git.Open(ctx, filepath.Join(top, "repo")))
			pool := Pool{Repo: repo, Store: state.NewStore(repo.Root, repo.CommonDir), Dir: filepath.Join(top, "pool")}
			count := filepath.Join(top, "pool", "runs")
			check := specs.Check{Name: "it", Run: "echo >>'" + count + "'\n" + c.check}
			run := state.Started{Head: must(repo.Head(ctx)), Workspace: pool.Path("w"), InPlace: c.inPlace}
			run.Spec.Checks, run.Config.Setup = []specs.Check{check}, "mkdir from-setup"
			lock := must(pool.Store.Lock(ctx, "w"))
			defer lock.Release()
			w := must(pool.Open(ctx, run, lock))
			defer w.Close()
			place := w.Place("run", time.Minute)
			place.Confine = nil
			ready := func(snapshot string) {
				must(0, w.Restore(ctx, snapshot))
				must(w.SetUp(ctx, Setup{Snapshot: snapshot, Run: func(setup specs.Check, _ *proc.Service) (state.CheckResult, error) {
					return checks.Run(ctx, place, setup)
				}}))
			}
			ready(run.Head.Commit)
			sh(w.Dir, c.work)
			snapshot, before := must(w.Snapshot(ctx, run.Head.Commit, "")).Commit, sh(w.Dir, "git rev-parse HEAD; git branch; git diff --cached")
			ready(snapshot)
			view := must(w.View(ctx, snapshot, "Do it"))
			result := must(view.Together(ctx, place, run.Spec.Checks))[0]
			must(0, view.Close(ctx))

			got := "green"
			if !result.Passed {
				got = "red"
			} else if len(result.Doubts) > 0 {
				got = "flagged"
			}
			if runs := len(must(os.ReadFile(count))); got != c.want || runs != c.runs {
				t.Errorf("%s after %d runs, want %s after %d: %s %v", got, runs, c.want, c.runs, result.Output, result.Doubts)
			}
			if after := sh(w.Dir, "git rev-parse HEAD; git branch; git diff --cached"); after != before {
				t.Errorf("afterwards git says %s, want %s", after, before)
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
