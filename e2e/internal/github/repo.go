package github

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a repository, whose default branch is main.
type Repo struct {
	Name   string            // OWNER/NAME
	Dir    string            // the bare repository
	Parent *Repo             // set for a fork
	Access map[string]string // ADMIN, WRITE or TRIAGE by login; everybody else may READ
	// AfterPull runs when gh has opened a pull request. Its error takes the place of the answer.
	AfterPull func() error
	Issues    []*Issue
	Pulls     []*Pull
	Checks    map[string][]Check // by commit

	Rules        Rules
	WorkflowRuns map[string][]WorkflowRun // by commit, oldest first

	hub *Hub
}

// NewRepo makes an empty repository that the viewer may write to.
func (h *Hub) NewRepo(name string) *Repo {
	r := &Repo{Name: name, Dir: filepath.Join(h.root, name+".git"), Access: map[string]string{h.Viewer: "WRITE"}, Checks: map[string][]Check{}, hub: h}
	r.WorkflowRuns = map[string][]WorkflowRun{}
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		h.t.Fatal(err)
	}
	r.Git("init", "-q", "--bare", "-b", "main")
	h.repos = append(h.repos, r)
	return r
}

// Fork copies a repository's branches into a new one of this owner's.
func (r *Repo) Fork(owner string) *Repo {
	fork := r.hub.NewRepo(owner + "/" + filepath.Base(r.Name))
	fork.Parent = r
	fork.Git("fetch", "-q", r.Dir, "refs/heads/*:refs/heads/*")
	return fork
}

// Repo finds a repository by OWNER/NAME, or is nil.
func (h *Hub) Repo(name string) *Repo {
	if i := slices.IndexFunc(h.repos, func(r *Repo) bool { return strings.EqualFold(r.Name, name) }); i >= 0 {
		return h.repos[i]
	}
	return nil
}

// Remote is the address for git.
func (r *Repo) Remote() string { return "git@github.com:" + r.Name + ".git" }

func (r *Repo) url() string   { return "https://github.com/" + r.Name }
func (r *Repo) owner() string { return filepath.Dir(r.Name) }

// Git runs git in the bare repository, and fails the test if it fails.
func (r *Repo) Git(args ...string) string {
	out, err := r.tryGit(args...)
	if err != nil {
		r.hub.t.Errorf("git %q in %s: %v: %s", args, r.Name, err, out)
	}
	return out
}

func (r *Repo) tryGit(args ...string) (string, error) {
	command := exec.Command("git", append([]string{"--git-dir", r.Dir, "-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"}, args...)...)
	out, err := command.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Tip is a branch's commit, or empty if there is no such branch.
func (r *Repo) Tip(branch string) string {
	tip, _ := r.tryGit("rev-parse", "-q", "--verify", "refs/heads/"+branch)
	return tip
}

func (r *Repo) access(login string) string { return cmp.Or(r.Access[login], "READ") }

// next is the number of the next issue or pull request, which share one count.
func (r *Repo) next() int { return len(r.Issues) + len(r.Pulls) + 1 }

func user(login string) object {
	return object{"__typename": "User", "id": "U_" + login, "login": login, "name": ""}
}

func (r *Repo) node() object {
	return object{
		"__typename": "Repository", "id": r.Name, "databaseId": 1, "name": filepath.Base(r.Name), "nameWithOwner": r.Name, "owner": user(r.owner()),
		"url": r.url(), "sshUrl": r.Remote(), "description": "", "isPrivate": false, "isFork": r.Parent != nil,
		"hasIssuesEnabled": true, "hasWikiEnabled": false, "viewerPermission": r.access(r.hub.Viewer),
		"defaultBranchRef": object{"name": "main"}, "mergeCommitAllowed": true, "rebaseMergeAllowed": true, "squashMergeAllowed": true,
		"parent": func(arguments) any {
			if r.Parent == nil {
				return nil
			}
			return r.Parent.node()
		},
		"issue": r.numbered, "pullRequest": r.numbered, "issueOrPullRequest": r.numbered, "issues": r.listIssues, "pullRequests": r.listPulls,
	}
}

func (r *Repo) numbered(a arguments) any {
	if issue := r.Issue(a.number("number")); issue != nil {
		return issue.node()
	} else if pull := r.Pull(a.number("number")); pull != nil {
		return pull.node()
	}
	return refusal{http.StatusNotFound, fmt.Sprintf("Could not resolve to an issue or pull request with the number of %d.", a.number("number"))}
}

func init() {
	roots["viewer"] = func(h *Hub, _ arguments) any { return user(h.Viewer) }
	roots["repository"] = func(h *Hub, a arguments) any {
		name := a.text("owner") + "/" + a.text("name")
		if repo := h.Repo(name); repo != nil {
			return repo.node()
		}
		return refusal{http.StatusNotFound, fmt.Sprintf("Could not resolve to a Repository with the name '%s'.", name)}
	}
	roots["node"] = func(h *Hub, a arguments) any {
		if pull := h.pullByID(a.text("id")); pull != nil {
			return pull.node()
		} else if issue := h.issueByID(a.text("id")); issue != nil {
			return issue.node()
		}
		return errNotFound
	}
	// gh asks which fields a type has before it uses a newer one.
	roots["__type"] = func(_ *Hub, a arguments) any {
		fields := []object{}
		for _, name := range newerFields[a.text("name")] {
			fields = append(fields, object{"name": name})
		}
		return object{"fields": fields, "enumValues": []object{}}
	}
	routes["GET /repos/{owner}/{name}/collaborators/{login}/permission"] = func(r *Repo, request *http.Request) (any, error) { //nolint:unparam // every route has this type
		role := strings.ToLower(r.access(request.PathValue("login")))
		return object{"permission": strings.Replace(role, "triage", "read", 1), "role_name": role}, nil
	}
}

var newerFields = map[string][]string{"PullRequest": {"isInMergeQueue", "isMergeQueueEnabled"}, "WorkflowRun": {"event"}}
