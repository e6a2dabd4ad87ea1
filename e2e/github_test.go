//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"loopgate/e2e/internal/github"
)

// onGitHub publishes the world's repository as team/repo, which becomes its origin.
func (w *world) onGitHub() (*github.Hub, *github.Repo) {
	hub := github.Start(w.t)
	repo := hub.NewRepo("team/repo")
	w.env = append(w.env, hub.Env...)
	w.git("remote", "add", "origin", repo.Remote())
	w.git("push", "-qu", "origin", "main")
	return hub, repo
}

// The other tests of GitHub rest on this one: the real gh takes the small GitHub's answers.
func TestGhTakesTheSmallGitHub(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	hub, repo := w.onGitHub()
	gh := func(status int, want string, args ...string) {
		t.Helper()
		if said := w.run(status, append([]string{"gh"}, args...)...); !strings.Contains(said, want) {
			t.Errorf("gh %q printed %q, want %q", args, said, want)
		}
	}
	hub.Do(func() {
		repo.AddIssue(github.Issue{Author: "reporter", Title: "Broken", Labels: []string{"bug"}, Comments: []github.Comment{{Author: "me", Body: "So it is"}}})
		repo.Fork("me")
	})
	gh(0, "So it is", "issue", "view", "1", "--json", "title,body,author,comments,labels,state,url")
	gh(0, `"login":"team"`, "repo", "view", "github.com/me/repo", "--json", "parent")
	gh(0, `"permission":"write"`, "api", "repos/team/repo/collaborators/me/permission")

	w.put("greeting.txt", "hello again\n")
	w.commit()
	w.git("push", "-q", "git@github.com:me/repo.git", "HEAD:refs/heads/work")
	gh(0, "https://github.com/team/repo/pull/2", "pr", "create", "--repo", "team/repo", "--draft", "--head", "me:work", "--base", "main", "--title", "Work", "--body", "")
	gh(0, `"isCrossRepository":true`, "pr", "list", "--head", "work", "--json", "url,isCrossRepository")
	hub.Do(func() {
		repo.Checks[repo.Pull(2).Commit()] = []github.Check{{Name: "tests", Conclusion: "FAILURE", Workflow: "CI", Run: 1, Job: 1}}
	})
	gh(0, `"bucket":"fail"`, "pr", "checks", "2", "--json", "name,bucket,link")
	gh(0, "", "pr", "close", "2")
	gh(0, "CLOSED", "pr", "view", "2", "--json", "state,headRefOid,baseRefName,mergeCommit")
}
