//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"loopgate/cmd"
	"loopgate/e2e/internal/github"
	"loopgate/internal/pace"
	"loopgate/tui/tuitest"
)

// asQuickLoopgate turns this test binary into a loopgate that does not wait for CI to settle.
func asQuickLoopgate() {
	if os.Getenv("E2E_QUICK_LOOPGATE") != "" {
		pace.Hurry()
		os.Exit(cmd.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
}

const shellAgents = `agents:
  maker: {command: [sh, -c, 'cat >/dev/null; sh ~/maker.sh']}
  checker: {command: [sh, -c, 'cat >/dev/null; echo >>~/verdicts; echo "$0"', '{"verdict": "pass", "rules": [{"rule": 1, "met": true, "evidence": "greeting.txt"}]}']}
maker: maker
checker: checker
`

var (
	green       = github.Check{Name: "tests", Conclusion: "SUCCESS", Required: true, Workflow: "CI", Run: 1, Job: 1}
	redRequired = github.Check{Name: "tests", Conclusion: "FAILURE", Required: true, Workflow: "CI", Run: 1, Job: 1}
	redLint     = github.Check{Name: "lint", Conclusion: "FAILURE", Workflow: "Lint", Run: 2, Job: 2}
	signed      = github.Check{Name: "cla", Conclusion: "SUCCESS"}
)

// team is a world on GitHub, whose agents are shell scripts.
type team struct {
	*world
	hub      *github.Hub
	there    *github.Repo
	loopgate string
}

func newTeam(t *testing.T) *team {
	t.Parallel()
	w := &team{world: newWorld(t)}
	w.put(w.home+"/.config/loopgate/config.yaml", shellAgents)
	w.put(".loops/config.yaml", "checks: [{name: tests, run: test ! -e red}]\n")
	w.commit()
	w.hub, w.there = w.onGitHub()
	w.env = append(w.env, "E2E_QUICK_LOOPGATE=1", "LOOPGATE_VAULT=off")
	w.loopgate, _ = os.Executable()
	w.ci(green)
	return w
}

// says runs loopgate, and wants its output to match.
func (w *team) says(status int, pattern string, args ...string) {
	w.t.Helper()
	w.finds(status, pattern, args...)
}

func (w *team) finds(status int, pattern string, args ...string) (groups []string) {
	w.t.Helper()
	said := w.run(status, append([]string{"sh", "-c", `"$0" "$@" 2>&1`, w.loopgate}, args...)...)
	if groups = regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(said); groups == nil {
		w.t.Fatalf("loopgate %q did not say %q:\n%s", args, pattern, said)
	}
	return groups
}

func (w *team) open() {
	w.says(0, "opened greet", "tx", "open", "greet", "--goal", "Greet the world")
	w.put("greeting.txt", "hello world\n")
	w.git("commit", "-qam", "Name the world")
}

// onEachHead plays CI for the head of each open pull request, before every request.
func (w *team) onEachHead(play func(commit string)) {
	w.hub.Do(func() {
		w.hub.Before = func() {
			for _, pull := range w.there.Pulls {
				play(pull.Commit())
			}
		}
	})
}

func (w *team) ci(checks ...github.Check) {
	w.onEachHead(func(commit string) { w.there.Checks[commit] = checks })
}

func (w *team) rules(rules github.Rules) { w.hub.Do(func() { w.there.Rules = rules }) }

func (w *team) colleagueAdds(file string) {
	clone := w.t.TempDir()
	w.git("clone", "-q", w.there.Dir, clone)
	w.put(clone+"/"+file, "theirs\n")
	w.run(0, "sh", "-c", `cd "$0" && git add -A && git commit -qm Theirs && git push -q`, clone)
}

func (w *team) wantSubjects(subjects ...string) {
	w.t.Helper()
	if got := strings.Split(w.there.Git("log", "--first-parent", "--format=%s", "main"), "\n"); !slices.Equal(got, append(subjects, "Work", "Work")) {
		w.t.Errorf("main has %q, want %q on top", got, subjects)
	}
}

// wantCost counts verdicts, and the commits that pull request 1 has been at.
func (w *team) wantCost(verdicts, pushes int) {
	w.t.Helper()
	pushed := 0
	w.hub.Do(func() { pushed = len(w.there.Checks) })
	if got := len(w.read(w.home + "/verdicts")); got != verdicts || pushed != pushes {
		w.t.Errorf("it took %d verdicts and %d pushes, want %d and %d", got, pushed, verdicts, pushes)
	}
}

// This one runs the built program, and so takes the whole settling time.
func TestTxSeesAJobThatIsListedLate(t *testing.T) {
	w := newTeam(t)
	w.loopgate = "loopgate"
	w.open()
	var opened time.Time
	w.onEachHead(func(commit string) {
		if opened.IsZero() {
			opened = time.Now()
		}
		if w.there.Checks[commit] = []github.Check{signed}; time.Since(opened) > 29*time.Second {
			w.there.Checks[commit] = []github.Check{signed, redRequired}
		}
	})
	w.says(1, "CI is red on .*: tests https", "tx", "close", "--wait", "0")
	w.wantSubjects()

	w.ci(signed, green)
	w.hub.Do(func() { w.hub.Requests = nil })
	w.says(0, "merged into origin/main", "tx", "close")
	w.hub.Do(func() {
		if looks := strings.Count(strings.Join(w.hub.Requests, " "), "/actions/runs"); looks != 2 {
			t.Errorf("the second close looked at CI %d times, so it waited again", looks)
		}
	})
	w.wantSubjects("Greet the world (#1)")
	w.wantCost(1, 1)
}

func TestTxGoesByWorkflowRunsThatHaveNoChecksYet(t *testing.T) {
	w := newTeam(t)
	w.open()
	runs := func(runs ...github.WorkflowRun) {
		w.onEachHead(func(commit string) {
			w.there.Checks[commit], w.there.WorkflowRuns[commit] = []github.Check{signed}, runs
		})
	}
	runs(github.WorkflowRun{ID: 1, Workflow: "CI"})
	w.says(4, "CI has not finished", "tx", "close", "--wait", "0")
	broken := github.WorkflowRun{ID: 1, Workflow: "CI", Conclusion: "startup_failure"}
	runs(broken)
	w.says(1, `CI is red on .*CI \(startup_failure\)`, "tx", "close")
	runs(broken, github.WorkflowRun{ID: 2, Workflow: "CI", Conclusion: "success"})
	w.says(0, "merged into", "tx", "close")
	w.wantCost(1, 1)
}

func TestTxLeavesDoubtfulCIToAPerson(t *testing.T) {
	w := newTeam(t)
	w.open()
	w.put(".loops/config.yaml", "checks: [{name: tests, run: 'true'}]\n")
	w.git("commit", "-qam", "Check less")
	w.says(3, "integrity flag", "tx", "close")

	// No approval covers what CI said after it.
	w.ci()
	w.says(3, "no CI check ran", "approve")
	w.ci(green, redLint)
	w.says(3, "an optional check is red: lint https", "approve")
	w.ci(redRequired, redLint)
	w.says(1, "CI is red on [^ ]*: tests [^,]*; nothing was merged", "approve")
	w.ci(green, redLint)
	w.says(0, "you have accepted CI as it is.*merged into", "tx", "close")
	w.wantSubjects("Greet the world (#1)")
	w.wantCost(1, 1)
}

func TestTxMergesUnaskedOnceAnOptionalCheckTurnsGreen(t *testing.T) {
	w := newTeam(t)
	w.open()
	w.ci(github.Check{Name: "coverage", Conclusion: "FAILURE"}, signed)
	w.says(3, "an optional check is red: coverage", "tx", "close")
	w.says(3, "an optional check is red: coverage", "tx", "close")
	w.ci(redLint, signed) // a workflow counts as required where nothing is
	w.says(1, "CI is red", "tx", "close")
	w.ci(signed)
	w.says(0, "CI is green.*merged into", "tx", "close")
	w.wantCost(1, 1)
}

func TestTxUsesAMergeMethodThatIsAllowed(t *testing.T) {
	for subject, off := range map[string][]string{"Greet the world (#1)": {"SQUASH"}, "Name the world": {"SQUASH", "MERGE"}} {
		t.Run(strings.Join(off, ","), func(t *testing.T) {
			w := newTeam(t)
			w.rules(github.Rules{Off: off})
			w.open()
			w.colleagueAdds("theirs.txt")
			w.says(0, "merged into origin/main as [0-9a-f]+ through [^ ]*/pull/1\n", "tx", "close")
			w.wantSubjects(subject, "Theirs")
		})
	}
}

func TestTxAsksForNoRebaseThatWouldLoseAChange(t *testing.T) {
	w := newTeam(t)
	w.rules(github.Rules{Off: []string{"SQUASH", "MERGE"}})
	w.open()
	w.colleagueAdds("theirs.txt")
	w.git("pull", "-q", "--no-rebase", "--no-commit", "origin", "main")
	w.put("greeting.txt", "hello to them too\n")
	w.git("commit", "-qam", "Merge, and mend")
	w.says(4, "only rebases pull requests", "tx", "close")
	w.wantSubjects("Theirs")

	w.git("reset", "-q", "--soft", "origin/main")
	w.git("commit", "-qm", "Greet them")
	w.git("push", "-q", "--force-with-lease", "origin", "tx-greet")
	w.says(0, "merged into", "tx", "close")
	w.wantSubjects("Greet them", "Theirs")
	w.wantCost(1, 2)
}

func TestLandPRWaitsForAReviewAndThenForTheQueue(t *testing.T) {
	w := newTeam(t)
	w.rules(github.Rules{Review: true, Queue: true})
	w.put(w.home+"/maker.sh", "echo hello world >greeting.txt; echo Done.")
	w.says(3, "", "run", "Greet the world", "--name", "greet", "--land", "pr")
	w.says(4, "is waiting for a required review.*loopgate resume", "approve", "greet")
	w.hub.Do(func() { w.there.Pull(1).Decision = "CHANGES_REQUESTED" })
	w.says(4, "asked for changes", "resume", "greet")
	w.hub.Do(func() { w.there.Pull(1).Decision = "APPROVED" })
	w.says(4, "is waiting in the merge queue", "resume", "greet")
	w.colleagueAdds("theirs.txt")
	w.says(4, "is waiting in the merge queue", "resume", "greet")
	w.hub.Do(func() { w.there.Pull(1).MergeQueued() })
	w.says(0, "merged into .*the checks pass on that tree too", "resume", "greet")
	w.wantSubjects("Greet the world (#1)", "Theirs")
	w.wantCost(1, 1)
}

func TestLandPRWithoutCIOrWithoutGitHub(t *testing.T) {
	w := newTeam(t)
	w.ci()
	w.put(w.home+"/maker.sh", "echo world >>greeting.txt; echo Done.")
	w.says(3, "", "run", "Greet the world", "--name", "greet", "--land", "pr")
	inner := w.finds(4, "no CI check ran.*`loopgate status ([^`]*)`, and approve", "approve", "greet")
	w.wantSubjects()
	w.says(0, "merged into origin/main", "approve", inner[1])
	w.says(0, "accepted", "resume", "greet")
	w.wantCost(1, 1)

	w.git("remote", "set-url", "origin", "git@gitlab.example:team/repo.git")
	w.says(3, "", "run", "Greet it again", "--name", "again", "--land", "pr")
	advice := w.finds(4, "`loopgate (tx open [^ ]* --local)`", "approve", "again")
	w.says(0, "", strings.Fields(advice[1])...)
	w.says(0, "merged into main", "resume", "again")
}

func TestTxJudgesAMovedBaseOnlyOnceTheReviewIsIn(t *testing.T) {
	w := newTeam(t)
	w.rules(github.Rules{Unmet: true})
	w.open()
	w.says(4, "is waiting for something that main requires", "tx", "close")
	w.rules(github.Rules{Review: true})
	w.says(4, "is waiting for a required review", "tx", "close")
	w.colleagueAdds("theirs.txt")
	w.says(4, "is waiting for a required review", "tx", "close")
	w.wantCost(1, 1)
	w.hub.Do(func() { w.there.Pull(1).Decision = "APPROVED" })
	w.says(0, "voids the verdict.*merged into", "tx", "close")
	w.wantCost(2, 2)
}

func TestTxTellsWhatWentWrongInAQueue(t *testing.T) {
	w := newTeam(t)
	w.rules(github.Rules{Queue: true})
	w.open()
	w.says(4, "is waiting in the merge queue", "tx", "close")
	w.hub.Do(func() { w.there.Pull(1).Queued = false })
	w.says(1, "has left the merge queue", "tx", "close")
	w.says(4, "is waiting in the merge queue", "tx", "close")

	// A record of the first release says nothing of the push or the queue.
	record := ".git/loopgate/tx/greet.json"
	w.put(record, regexp.MustCompile(`,\s*"(pushed|queued)": [^,\n]*`).ReplaceAllString(w.read(record), ""))
	w.colleagueAdds("red")
	w.says(4, "is waiting in the merge queue", "tx", "close")
	w.hub.Do(func() { w.there.Pull(1).MergeQueued() })
	w.says(1, "NOT as the tree that passed.*required checks are red on it: tests", "tx", "close")
	w.wantCost(1, 1)
}

func TestAMissionsPieceWaitsForAPersonWhileTheMissionGoesOn(t *testing.T) {
	w := newTeam(t)
	w.ci(green, redLint)
	w.put(w.home+"/anchor.md", anchor)
	w.put(w.home+"/maker.sh", `echo $LOOPGATE_ROUND >>greeting.txt; [ $LOOPGATE_ROUND = 1 ] && echo PIECE: Count || echo STATUS: done`)
	w.says(4, `piece 1 \(Count\) is waiting: .*an optional check is red.*round 2`, "mission", "launch", w.home+"/anchor.md", "--name", "count", "--pieces", "--no-gate")
	w.wantSubjects()
	w.ci(green)
	w.says(0, `piece 1 \(Count\) landed.*accepted`, "resume", "count")
	w.wantSubjects("Greet the world (#2)", "Count (#1)")
}

func TestTxFollowsAnSSHAliasAmongTwoRemotes(t *testing.T) {
	w := newTeam(t)
	// ssh finds its config by the account, not by HOME.
	w.put(w.home+"/ssh_config", "Host work\n  HostName github.com\n")
	w.onPath("ssh", `exec /usr/bin/ssh -F ~/ssh_config "$@"`)
	w.hub.Do(func() { w.there.Parent = w.hub.NewRepo("them/repo") })
	w.git("remote", "set-url", "origin", "git@work:team/repo.git")
	w.git("remote", "add", "upstream", w.there.Parent.Remote())
	w.open()
	w.says(0, "merged into .*https://github.com/team/repo/pull/1", "tx", "close")
}

// onPath puts a shell script first on PATH.
func (w *team) onPath(name, script string) {
	w.put(w.home+"/bin/"+name, "#!/bin/sh\n"+script+"\n")
	w.run(0, "chmod", "+x", w.home+"/bin/"+name)
	w.env = append(w.env, "PATH="+w.home+"/bin:"+os.Getenv("PATH"))
}

func TestTxNamesLocalForARemoteThatIsNotGitHub(t *testing.T) {
	w := newTeam(t)
	w.open()
	const local = "origin is not on GitHub.*`loopgate tx open greet --local`"
	w.git("remote", "set-url", "origin", w.there.Dir)
	w.says(4, local, "tx", "close")
	w.git("remote", "add", "upstream", w.there.Remote())
	w.says(4, local, "tx", "close")
	w.git("remote", "set-url", "origin", "git@gitlab.example:team/repo.git")
	w.says(0, local, "tx", "open", "greet")
	w.says(4, local, "tx", "close")
	w.wantCost(0, 0)
	w.says(0, "", "tx", "open", "greet", "--local")
	w.says(0, "merged into main", "tx", "close")
}

func TestTxNamesSSHAgentForAKeyWithAPassphrase(t *testing.T) {
	w := newTeam(t)
	w.open()
	// ssh-keygen asks as ssh does, which would need a server to get that far.
	w.run(0, "ssh-keygen", "-q", "-t", "ed25519", "-N", "scratch passphrase", "-f", w.home+"/key")
	w.onPath("locked", `ssh-keygen -y -f ~/key </dev/null >/dev/null 2>&1 || { echo 'git@github.com: Permission denied (publickey).' >&2; exit 255; }`)
	term := tuitest.Start(t, tuitest.Options{
		Argv: []string{"loopgate", "tx", "close", "--plain"}, Dir: w.repo, Env: append(w.env, "GIT_SSH_COMMAND=locked"), Width: 200, Height: 40,
	})
	if status, screen := term.Wait(), term.Screen(); status != 4 || !strings.Contains(screen, "ssh-agent") || strings.Contains(screen, "Enter passphrase") {
		t.Fatalf("exit status %d:\n%s", status, screen)
	}
	w.says(0, "merged into", "tx", "close")
}

func TestHarvestFilesInTheForkAndNotInItsParent(t *testing.T) {
	w := newTeam(t)
	var fork *github.Repo
	w.hub.Do(func() { fork = w.there.Fork("me") })
	w.git("remote", "rename", "origin", "upstream")
	w.git("remote", "add", "origin", fork.Remote())
	w.git("config", "remote.upstream.gh-resolved", "base") // as gh repo clone leaves it
	w.put(w.home+"/maker.sh", "echo hello world >greeting.txt; echo Done.")
	w.says(3, "", "run", "Greet the world")
	w.says(0, "Filed https://github.com/me/repo/issues/1", "harvest", "--github", "--yes", "--offline")
	w.says(0, "already filed", "harvest", "--github", "--yes", "--offline")
	w.hub.Do(func() {
		if len(w.there.Issues) != 0 || len(fork.Issues) != 1 {
			t.Errorf("the parent has %d issues, and the fork %d", len(w.there.Issues), len(fork.Issues))
		}
	})
}
