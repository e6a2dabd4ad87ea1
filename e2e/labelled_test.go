//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"loopgate/e2e/internal/github"
)

var labelledAt = time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)

// The maker does what the title of its issue says.
const issueMaker = `prompt=$(cat)
echo "$prompt" >>"$TMPDIR/prompts"
{ env; git config --list; } >"$TMPDIR/env"
case $prompt in
*"Break the greeting"*) echo bye >greeting.txt ;;
*"Add a workflow"*) echo 'on: push' >.github/workflows/new.yml ;;
*"Save the key"*) echo "$AGENT_KEY" >key.txt ;;
*) echo 'hello world' >greeting.txt; rm old.txt; echo 'echo hi' >'.grüße: 1.sh'; chmod +x .gr*.sh ;;
esac
echo '::error::from the maker'
echo 'Greets the world. Thanks @ann, fixes #99.'
`

func labelledSite(t *testing.T, cronArgs ...string) *site {
	t.Parallel()
	w := newWorld(t)
	w.put("maker.sh", issueMaker)
	w.put("old.txt", "old\n")
	w.put(".loops/config.yaml", config+"  maker: [sh, maker.sh]\n")
	w.put(".loops/specs/resolve.yaml", "{goal: Do the task, autonomy: L3, humanGate: false, maxRounds: 1}")
	s := w.onActions(append([]string{"resolve", "--label", "agent", "--maker", "maker", "--checker", "lenient", "--secret", "AGENT_KEY"}, cronArgs...)...)
	s.hub.Do(func() { s.repo.Access["helper"] = "TRIAGE" })
	return s
}

// label opens an issue that somebody has labelled.
func (s *site) label(by string, issue github.Issue) (added *github.Issue) {
	issue.Author, issue.Labels = "reporter", []string{"agent"}
	issue.Events = append([]github.Event{{Kind: "LabeledEvent", Actor: by, Label: "agent", At: labelledAt}}, issue.Events...)
	s.hub.Do(func() { added = s.repo.AddIssue(issue) })
	return added
}

// news is what the workflow has said on an issue.
func (s *site) news(number int) (said string) {
	s.hub.Do(func() {
		for _, comment := range s.repo.Issue(number).Comments {
			if comment.Author == github.Workflow {
				said += comment.Body
			}
		}
	})
	return said
}

func TestActTakesLabelledIssuesToDraftPullRequests(t *testing.T) {
	s := labelledSite(t)
	later := labelledAt.Add(time.Hour)
	s.label("me", github.Issue{Title: "Greet the world [skip ci]", Body: "$(touch \"$TMPDIR/ran\")\r\n${{ github.token }} 世界", Comments: []github.Comment{
		{Author: "reporter", Body: "said before"}, {Author: "me", Body: "a maintainer adds", At: later},
		{Author: "helper", Body: "unheard", At: later}, {Author: "reporter", Body: "unheard, since rewritten", EditedAt: later},
	}})
	s.label("me", github.Issue{Title: "Break the greeting"})
	s.label("me", github.Issue{Title: "Add a workflow"})
	s.label("me", github.Issue{Title: "unheard", EditedAt: later})
	s.label("helper", github.Issue{Title: "unheard"})
	main := s.repo.Tip("main")

	log := s.act(1)
	s.wantBubblewrap()
	s.wantIn("the log", log, "#4 is not run: it was edited after it was labelled", "#5 is not run: it was labelled by helper, who has no write access")
	prompts, env := s.read(s.temp+"/prompts"), s.read(s.temp+"/env")
	s.wantIn("the prompts", prompts, `$(touch "$TMPDIR/ran")`, "${{ github.token }} 世界", "said before", "a maintainer adds")
	if _, err := os.Stat(s.temp + "/ran"); err == nil || strings.Contains(prompts, "unheard") {
		t.Errorf("an issue's text was run, or an agent heard what no maintainer approved:\n%s", prompts)
	}
	if !strings.Contains(env, agentKey) || strings.Contains(env, workflowToken) || strings.Contains(env, "GITHUB_OUTPUT") {
		t.Errorf("an agent should have its key, and neither the token nor a way into later steps:\n%s", env)
	}
	s.wantIn("the comment on a pass", s.news(1), "https://github.com/team/repo/pull/6", "loopgate watch ./issue-1")
	s.wantIn("the comment on a failure", s.news(2), "did not pass")
	s.wantIn("the comment on a refusal", s.news(3), ".github/workflows/new.yml")
	s.hub.Do(func() {
		const branch = "loopgate/issue-1-1"
		if branches := s.repo.Git("branch", "--format=%(refname:short)"); len(s.repo.Pulls) != 1 || branches != branch+"\nmain" || s.repo.Tip("main") != main {
			t.Fatalf("want one pull request and its branch, and main as it was; got %d, and %q", len(s.repo.Pulls), branches)
		}
		pull := s.repo.Pulls[0]
		if !pull.Draft || pull.Head != branch || pull.Base != "main" || s.repo.Git("rev-parse", branch+"^") != main {
			t.Errorf("want a draft of one commit on main, got %+v", pull)
		}
		s.wantIn("the body", pull.Body, "Closes team/repo#1", "`@ann`, fixes `#99`", "`tests` passed")
		s.wantIn("the commit", s.repo.Git("-c", "core.quotePath=false", "show", "--summary", branch),
			"Author: github-actions[bot]", "Greet the world (skip ci)", "create mode 100755 .grüße: 1.sh", "delete mode 100644 old.txt")
	})

	elsewhere := func(issue string) string {
		return s.run(0, "env", "-C", s.dir+"/artifacts", "HOME="+t.TempDir(), "loopgate", "watch", issue)
	}
	s.wantIn("the record of a pass", elsewhere("issue-1"), "Greets the world", "(a recording)")
	s.wantIn("the record of a failure", elsewhere("issue-2"), "no pass")

	s.wantIn("the next run's log", s.act(0), "#1 is not run: it has been taken before", "#2 is not run: it has been taken before")
	if s.read(s.temp+"/prompts") != prompts {
		t.Error("an issue was run twice")
	}
}

// step runs one job's step without act. It returns all that it printed.
func (s *site) step(status int, env string, args ...string) string {
	s.t.Helper()
	return s.run(status, append([]string{"sh", "-c", fmt.Sprintf(`GITHUB_SERVER_URL=https://github.com GITHUB_REPOSITORY=team/repo GITHUB_RUN_ID=7 \
		GITHUB_RUN_ATTEMPT=1 GITHUB_REF_NAME=main GITHUB_SHA=$(git rev-parse HEAD) RUNNER_TEMP=$TMPDIR GITHUB_OUTPUT=$TMPDIR/output \
		%s loopgate cron --step "$@" 2>&1`, env), "sh"}, args...)...)
}

func TestAnIssueIsTakenOnce(t *testing.T) {
	s := labelledSite(t)
	const rival = "<!-- loopgate took this issue: another -->"
	pick := func(status int, want string) string {
		t.Helper()
		s.put(s.temp+"/output", "")
		said := s.step(status, "", "pick", "--label", "agent", "--max-issues", "2")
		if got := strings.TrimSpace(s.read(s.temp + "/output")); got != want {
			t.Errorf("the output is %q, want %q, after:\n%s", got, want, said)
		}
		return said
	}
	s.wantIn("the log", pick(0, "issues=[]"), `No open issue has the label "agent"`)

	// Another workflow comments between this one's look and its comment.
	raced, locked := s.label("me", github.Issue{Title: "Raced"}), s.label("me", github.Issue{Title: "Locked"})
	s.hub.Do(func() {
		raced.BeforeComment = func() error {
			raced.Comments = append(raced.Comments, github.Comment{Author: github.Workflow, Body: rival})
			return nil
		}
		locked.BeforeComment = func() error { return errors.New("the issue is locked") }
	})
	s.label("me", github.Issue{Title: "A copy of the mark", Comments: []github.Comment{{Author: "reporter", Body: rival}}})
	long := s.label("me", github.Issue{Title: "Long", Comments: make([]github.Comment, 130)})
	s.label("me", github.Issue{Title: "Over the cap"})
	s.wantIn("the log", pick(0, "issues=[3,4]"), "#1 is not run: it has been taken", "the issue is locked", "1 issue left for a later run")
	if s.news(1) != rival {
		t.Errorf("the loser should take its comment back: %s", s.news(1))
	}
	pick(0, "issues=[5]")
	pick(1, "")
	s.hub.Do(func() { long.Comments = nil })
	pick(0, "issues=[4]")
}

func TestOnlyTheCheckedWorkIsPublished(t *testing.T) {
	s := labelledSite(t)
	s.label("me", github.Issue{Title: "Greet the world"})
	s.label("me", github.Issue{Title: "Break the greeting"})
	s.label("me", github.Issue{Title: "Save the key"})
	s.step(0, "", "pick", "--label", "agent")
	work := func(status, issue int, env string) string {
		said := s.step(status, fmt.Sprint("AGENT_KEY=", agentKey, " CRON_ISSUE=", issue, " ", env), "run", "resolve", "--maker", "maker", "--checker", "lenient")
		s.run(0, "sh", "-c", `cd "$TMPDIR"; [ ! -e record ] || mv record "$0"`, fmt.Sprint("record", issue))
		return said
	}
	publish := func(status, issue int, prepare string, want ...string) {
		t.Helper()
		s.run(0, "sh", "-ec", `cd "$TMPDIR"; rm -rf record; `+prepare)
		s.step(status, fmt.Sprint("CRON_ISSUE=", issue), "publish")
		s.wantIn("after "+prepare+", the comment", s.news(issue), want...)
	}
	s.wantIn("a job that is run again", work(1, 1, "GITHUB_RUN_ATTEMPT=2"), "not run twice")
	s.put("credentials.json", "{}")
	work(1, 1, "")
	publish(1, 1, "cp -R record1 record", "an earlier step changed credentials.json")
	s.run(0, "rm", "-r", "credentials.json", s.temp+"/record", s.temp+"/record1")
	work(0, 1, "")
	work(1, 2, "")
	work(1, 3, "")

	publish(1, 3, "cp -R record3 record; test ! -e record/change.bundle", "puts a secret in key.txt")
	publish(1, 1, "true", "left no record")
	publish(1, 2, "cp -R record1 record", "of another issue or commit")
	publish(1, 1, "cp -R record1 record; cp record2/change.bundle record", "does not give the files that were checked")
	publish(1, 1, "cp -R record1 record; echo nonsense >record/change.bundle", "bundle")
	publish(1, 1, "cp -R record1 record; echo nonsense >>record/run/journal.jsonl", "journal is damaged")
	publish(1, 1, "cp -R record1 record; sed -i '$d' record/run/journal.jsonl", "did not pass")
	publish(1, 1, `cp -R record1 record; sed -i 's/"passed":true/"passed":false/' record/run/journal.jsonl`, "required checks are red")
	if branches := s.repo.Git("branch", "--format=%(refname:short)"); branches != "main" {
		t.Fatalf("something was pushed: %s", branches)
	}

	const branch = "loopgate/issue-1-7"
	s.repo.Git("branch", branch, "main")
	publish(1, 1, "cp -R record1 record", "exists, and holds something else")
	s.repo.Git("branch", "-D", branch)
	publish(0, 1, "cp -R record1 record", "/pull/4")
	tip := s.repo.Tip(branch)
	publish(0, 1, "cp -R record1 record", "/pull/4")
	if s.repo.Tip(branch) != tip {
		t.Error("running the job again moved the branch")
	}
}
