//go:build e2e

package e2e

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"loopgate/e2e/internal/github"
)

const redLog = "\ufeff2026-01-01T00:00:01.0000000Z ##[group]Run actions/checkout@v4\r\n2026-01-01T00:00:02.0000000Z checked out\r\n" +
	"2026-01-01T00:00:03.0000000Z ##[group]Run make lint\r\n2026-01-01T00:00:04.0000000Z \x1b[31mgreeting.txt:1: no full stop\x1b[0m\r\n" +
	"2026-01-01T00:00:05.0000000Z ##[error]Process completed with exit code 2.\r\n2026-01-01T00:00:06.0000000Z Post job cleanup.\r\n"

// prints runs loopgate, and requires its exit status and some words in what it prints.
func (w *world) prints(status int, args string, words ...string) {
	w.t.Helper()
	w.holds(w.run(status, "sh", "-c", "loopgate "+args+" 2>&1"), words...)
}

// holds requires each of the words, and the absence of those that start with "!".
func (w *world) holds(text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if word, absent := strings.CutPrefix(word, "!"); strings.Contains(text, word) == absent {
			w.t.Fatalf("%q should be there: %t\n%s", word, !absent, text)
		}
	}
}

func TestAnIssueBecomesAGreenDraft(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loop("goal: Do the task\nautonomy: L2\n")
	hub, repo := w.onGitHub()
	hub.Do(func() {
		repo.Access["ann"], repo.Access["tim"] = "WRITE", "TRIAGE"
		repo.AddIssue(github.Issue{Author: "reporter", Title: "Greet the world", Body: "It greets nobody.<!-- unseen -->", Comments: []github.Comment{{Author: "bob", Body: "Here too"}}})
	})
	w.put("notes.txt", "not for others\n")
	before := w.tree()
	w.script("claude", shell("echo 'hello world' >greeting.txt"), say("It greets the world now. Fixes #9 for @team ![](https://x.example/p)"))
	w.script("gemini", verdict(pass))

	w.prints(exitAtGate, "run greet --issue 1 --land draft-pr --maker claude --checker gemini")
	w.holds(string(w.received("claude")[0].body), "are not the user's words", "It greets nobody.", "Here too", "!unseen")
	w.prints(0, "approve issue-1", "opened the draft https://github.com/team/repo/pull/2")
	var pull *github.Pull
	hub.Do(func() {
		if pull = repo.Pull(2); !pull.Draft || pull.Base != "main" || pull.Title != "Greet the world" {
			t.Errorf("opened %+v", pull)
		}
		w.holds(pull.Body, "\nCloses team/repo#1\n", "Fixes `#9` for `@team` !\\[]", "`tests` passed", "Spent: ")
		w.holds(repo.Git("log", "--name-only", "main.."+pull.Head), "greeting.txt", "!notes.txt", "!Fixes #9")
	})
	w.prints(0, "resume issue-1", "Nothing to do: no CI has run")
	ci := func(conclusion string) {
		hub.Do(func() {
			repo.Checks[pull.Commit()] = []github.Check{{Name: "lint", Conclusion: conclusion, Workflow: "CI", Run: 1, Job: 1, Log: redLog}}
		})
	}

	ci("FAILURE")
	w.script("claude", shell("echo 'hello world.' >greeting.txt"), say("It greets the world in a sentence."))
	w.script("gemini", verdict(pass))
	w.prints(exitAtGate, "resume issue-1", "red CI (lint)")
	for _, request := range []request{w.received("claude")[2], w.received("gemini")[1]} {
		w.holds(string(request.body), "greeting.txt:1: no full stop", "!checked out", "!Post job")
	}
	w.prints(0, "approve issue-1", "pushed")
	ci("")
	w.prints(0, "resume issue-1", "Nothing to do: CI has not finished")

	hub.Do(func() {
		pull.Feedback.Threads = []github.Thread{
			{Path: "greeting.txt", Line: 1, Hunk: "@@ -1 +1 @@\n-hello\n+hello world.", Comments: []github.Comment{{Author: "ann", Body: "Put a comma in"}}},
			{Path: "greeting.txt", Line: 1, Comments: []github.Comment{{Author: "tim", Body: "Only a triager"}}},
			{Path: "greeting.txt", Line: 1, Resolved: true, Comments: []github.Comment{{Author: "ann", Body: "Settled already"}}},
		}
	})
	w.script("claude", shell("echo 'hello, world.' >greeting.txt"), say("It greets the world, with a comma."))
	w.script("gemini", verdict(`{"verdict":"pass","summary":"Good, @ann.","rules":[{"rule":1,"met":true,"evidence":"It has a comma."}],"findings":[]}`))
	w.prints(exitAtGate, "resume issue-1", "1 review comment", "left out: 1 comment")
	w.holds(string(w.received("claude")[4].body), "Put a comma in", "+hello world.", "!Only a triager", "!Settled already", "!no full stop")
	w.prints(0, "approve issue-1", "pushed")
	ci("SUCCESS")
	w.prints(0, "resume issue-1", "Nothing to do: CI is green")
	w.prints(0, "run greet --issue 1 --maker claude --checker gemini", "had a run already")
	w.prints(2, "undo", "gh pr close https://github.com/team/repo/pull/2")

	hub.Do(func() {
		w.holds(repo.Git("log", "--format=%s", "main.."+pull.Head), "Address review comments\nFix CI\nGreet the world")
		w.holds(repo.Git("show", pull.Head+":greeting.txt"), "hello, world.")
		w.holds(pull.Body, "with a comma", "**Met:** The work must deal with the review comment C1 by ann", "Good, `@ann`.", "3 rounds")
		if len(repo.Pulls) != 1 || len(w.received("claude")) != 6 || len(w.received("gemini")) != 3 {
			t.Errorf("%d pull requests, %d and %d requests", len(repo.Pulls), len(w.received("claude")), len(w.received("gemini")))
		}
		pull.State = "MERGED"
	})
	w.prints(0, "resume issue-1", "is merged")
	w.wantTree(before)
}

const unattendedSpec = "goal: Do the task\nautonomy: L3\nhumanGate: false\nmaker: editor\nchecker: lenient\n"

func TestIssuesLandOnlyThroughAPerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loop(unattendedSpec)
	hub, repo := w.onGitHub()
	hub.Do(func() {
		for _, labels := range [][]string{{"good, first"}, nil, {"good, first"}, nil} {
			repo.AddIssue(github.Issue{Title: "The same words", Labels: labels})
		}
		repo.AddIssue(github.Issue{Title: "Done", State: "CLOSED"})
	})
	before := w.tree()
	w.prints(2, "run greet --issue 1 5", "issues/5 is closed")
	w.prints(2, "run greet --issue 9", "issue 9 of team/repo cannot be read")
	w.prints(0, "run greet --label none", "nothing to do")
	w.prints(exitAtGate, "run greet --label 'good, first'", "2 tasks", "issue-3", "lands only with your approval")
	hub.Do(func() { repo.Issue(1).Comments = []github.Comment{{Body: "Any news?"}} })
	w.prints(exitAtGate, "run greet --issue 1,3 2 --issue '#1' --land pr", "3 tasks", "2 of them had a run already", "!accepted")
	w.prints(exitAtGate, "run greet --issue 4 --tries 2 --land commit", "lands only with your approval")
	w.wantTree(before)
}

func TestADraftFromAForkOutlastsFaultsAndOtherPushers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loop(unattendedSpec)
	hub, parent := w.onGitHub()
	var fork *github.Repo
	var resume *exec.Cmd
	hub.Do(func() {
		parent.AddIssue(github.Issue{Title: "Greet better"})
		parent.Access, fork = map[string]string{"ann": "WRITE"}, parent.Fork("me")
		parent.AfterPull = func() error { return errors.New("Something went wrong") } //nolint:staticcheck // GitHub's words
	})
	w.git("remote", "set-url", "origin", fork.Remote())
	w.git("config", "remote.origin.gh-resolved", "base")
	w.prints(2, "run greet --issue 1", "issue 1 of me/repo cannot be read")
	w.git("config", "--unset", "remote.origin.gh-resolved")

	// gh fails, and then loopgate is killed before it hears of the pull request.
	w.prints(4, "run greet --issue 1 --land draft-pr", "is pushed, but has no pull request yet")
	hub.Do(func() {
		parent.Pulls, resume = nil, exec.Command("loopgate", "resume", "issue-1")
		resume.Dir, resume.Env, parent.AfterPull = w.repo, w.env, func() error { return resume.Process.Kill() }
		if err := resume.Start(); err != nil {
			t.Error(err)
		}
	})
	if err := resume.Wait(); err == nil {
		t.Fatal("it was not killed")
	}
	w.prints(0, "resume issue-1", "opened the draft https://github.com/team/repo/pull/2")
	var pull *github.Pull
	hub.Do(func() {
		if pull = parent.Pull(2); len(parent.Pulls) != 1 || pull.From != fork || fork.Git("rev-list", "--count", "main.."+pull.Head) != "1" {
			t.Errorf("opened %+v", parent.Pulls)
		}
		pull.Body += "\r\nA person's words"
		pull.Feedback.Requests = []github.Comment{{Author: "ann", Body: "Say more"}}
	})

	// Others push before a round, and twice while it waits: beside the work, and against it.
	other := w.root + "/other"
	w.git("clone", "-qb", pull.Head, fork.Remote(), other)
	push := func(file, content string) {
		w.put(other+"/"+file, content)
		w.run(0, "sh", "-c", `cd "$0" && git add -A && git commit -qm "Theirs" && git pull -q --rebase && git push -q`, other)
	}
	push("first.txt", "theirs\n")
	push(".loops/CONTEXT.md", "theirs\n")
	w.prints(exitAtGate, "resume issue-1", "what others have pushed")
	w.holds(w.read(w.temp+"/prompt2"), "C1 by ann on the whole change", "Say more")
	push("second.txt", "theirs\n")
	w.prints(0, "approve issue-1", "checking the tree that would land", "description is left as it was")
	w.prints(exitAtGate, "resume issue-1 -m 'Once more'")
	w.git("-C", other, "pull", "-q")
	push("greeting.txt", "hello from them\n")
	w.prints(1, "approve issue-1", "conflicts with the work in greeting.txt")
	w.prints(exitAtGate, "resume issue-1")
	w.prints(0, "approve issue-1", "pushed")
	hub.Do(func() {
		w.holds(fork.Git("log", "--format=%s", "main.."+pull.Head), "\nTheirs\nAddress review comments\nTheirs\nTheirs\nTheirs\nGreet better")
		w.holds(fork.Git("grep", "-e", "theirs", "-e", "^hello", pull.Head), "first.txt", "CONTEXT.md", "second.txt", "hello 4")
		w.holds(pull.Body, "A person's words")
	})
}
