package handoff

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/gh"
	"loopgate/state"
)

const (
	recentMost = "500"
	filingLock = ".harvest" // no slug can have this name

	chooseRepository = "set GH_REPO=OWNER/NAME to say where the issues go"
)

// Issue is one issue, on GitHub once it has a URL.
type Issue struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	URL   string `json:"url,omitempty"`
	New   bool   `json:"new,omitempty"` // filed by this command
}

// Filing is a run's issues file, set against what GitHub has. Its JSON form is the output of `harvest --github`.
type Filing struct {
	Written
	Repository string   `json:"repository"`
	Issues     []Issue  `json:"issues"`
	Strays     []string `json:"strays,omitempty"` // URLs of issues filed from this run that the file no longer has
	Reused     bool     `json:"reused"`           // the file was there already

	dossier *dossier
	record  record
	aim     gh.Aim
}

// record remembers a run's filed issues beyond the recent ones that GitHub is asked for.
type record struct {
	Version int     `json:"version"`
	Issues  []Issue `json:"issues"`
}

// PlanFiling files nothing. It takes the run's issues file as it stands, since an agent asked again would word the
// same issues anew, and writes one only if there is none.
func PlanFiling(ctx context.Context, project *runner.Project, id string, o Options) (*Filing, error) {
	d, err := open(ctx, project, id, o)
	if err != nil {
		return nil, err
	}
	f := &Filing{dossier: d, Issues: []Issue{}}
	var repository struct{ NameWithOwner string }
	if f.aim, err = ownRepository(ctx, project.Repo); err != nil {
		return nil, err
	}
	view := []string{"repo", "view", "--json", "nameWithOwner"}
	if f.aim.Name != "" {
		view = append(view, f.aim.Name)
	}
	if err := f.query(ctx, &repository, view...); err != nil {
		return nil, err
	}
	path, content := d.newest(d.issuesName())
	if f.Reused = path != ""; !f.Reused {
		if err := d.writeIssues(ctx); err != nil {
			return nil, err
		}
		path, content = d.newest(d.issuesName())
	}
	f.Written, f.Repository = d.written, text.Line(repository.NameWithOwner)
	f.Path = path
	for _, issue := range d.readIssues(text.Clean(content)) {
		if issue.Body = strings.TrimSpace(issue.Body); len(issue.Body) > longestBody {
			return nil, fmt.Errorf("%q is too long for GitHub; shorten it in %s", issue.Title, path)
		}
		if !slices.ContainsFunc(f.Issues, func(other Issue) bool { return strings.EqualFold(other.Title, issue.Title) }) {
			f.Issues = append(f.Issues, issue)
		}
	}
	return f, f.match(ctx)
}

// ownRepository is GH_REPO or else origin's. Left to choose, gh takes a fork's parent, which the base may follow too.
func ownRepository(ctx context.Context, repo *git.Repo) (gh.Aim, error) {
	remotes, err := repo.Remotes(ctx)
	if chosen := os.Getenv("GH_REPO"); chosen != "" || len(remotes) == 0 {
		return gh.Aim{Name: chosen}, err
	}
	remote := "origin"
	if len(remotes) == 1 {
		remote = remotes[0]
	} else if !slices.Contains(remotes, remote) {
		return gh.Aim{}, &GHError{fmt.Sprintf("none of the remotes (%s) is origin; %s", text.Few(remotes), chooseRepository)}
	}
	aim, err := gh.AimAt(ctx, repo, remote)
	if errors.Is(err, gh.ErrNotGitHub) {
		err = &GHError{fmt.Sprintf("%v; %s", err, chooseRepository)}
	}
	return aim, err
}

// Pending counts the issues that GitHub lacks.
func (f *Filing) Pending() int {
	return len(slices.DeleteFunc(slices.Clone(f.Issues), func(i Issue) bool { return i.URL != "" }))
}

func (f *Filing) runMark() string { return "<!-- loopgate " + f.Run + " " }

// mark goes at the end of an issue's body, and finds it again after a change of title on either side.
func (f *Filing) mark(issue Issue) string {
	return fmt.Sprintf("%s%.8x -->", f.runMark(), sha256.Sum256([]byte(issue.Body)))
}

func (f *Filing) recordPath() string {
	return filepath.Join(f.dossier.project.Store.RunDir(f.Run), "filed.json")
}

// match gives a URL to each issue that this run has filed, or whose title an open issue has.
func (f *Filing) match(ctx context.Context) error {
	type listed struct {
		Issue
		State string
	}
	var known []listed
	if err := f.query(ctx, &known, f.aim.Args("issue", "list", "--state", "all", "--limit", recentMost, "--json", "title,body,url,state")...); err != nil {
		return err
	}
	data, err := os.ReadFile(f.recordPath())
	if err == nil {
		err = json.Unmarshal(data, &f.record)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read %s: %w; delete it to go by GitHub's list alone", f.recordPath(), err)
	}
	for _, issue := range f.record.Issues {
		known = append(known, listed{Issue: issue})
	}
	ours := func(other listed) bool { return strings.Contains(other.Body, f.runMark()) }
	claimed := map[string]bool{}
	// Titles go first, since two issues may have the same body.
	for _, same := range []func(Issue, listed) bool{
		func(i Issue, other listed) bool {
			return strings.EqualFold(i.Title, other.Title) && (ours(other) || other.State == "OPEN")
		},
		func(i Issue, other listed) bool { return strings.Contains(other.Body, f.mark(i)) },
	} {
		for i, issue := range f.Issues {
			at := slices.IndexFunc(known, func(other listed) bool { return same(issue, other) && (!claimed[other.URL] || other.URL == issue.URL) })
			if at >= 0 && (issue.URL == "" || issue.URL == known[at].URL) {
				f.Issues[i].URL, claimed[known[at].URL] = text.Line(known[at].URL), true
			}
		}
	}
	f.Strays = nil
	for _, other := range known {
		if ours(other) && !claimed[other.URL] {
			f.Strays, claimed[other.URL] = append(f.Strays, text.Line(other.URL)), true
		}
	}
	return nil
}

// File creates the pending issues in order, and stops at the first failure. It is safe to plan and file again.
func (f *Filing) File(ctx context.Context) error {
	lock, err := f.dossier.project.Store.Lock(ctx, filingLock)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := f.match(ctx); err != nil { // another process may have filed some while the user read them
		return err
	}
	for i := range f.Issues {
		issue := &f.Issues[i]
		if issue.URL != "" {
			continue
		}
		body := fmt.Sprintf("%s\n\nFrom loopgate run `%s`.\n%s\n", issue.Body, f.Run, f.mark(*issue))
		out, err := f.gh(ctx, body, f.aim.Args("issue", "create", "--title", issue.Title, "--body-file", "-")...)
		if err != nil {
			return err
		}
		words := strings.Fields(text.Clean(string(out)))
		if len(words) == 0 {
			return fmt.Errorf("gh gave no address for %q; see whether it was filed, then run this again", issue.Title)
		}
		issue.URL, issue.New = words[len(words)-1], true
		f.record = record{state.Version, append(f.record.Issues, Issue{Title: issue.Title, Body: f.mark(*issue), URL: issue.URL})}
		data, err := json.Marshal(f.record)
		if err == nil {
			err = atomicfile.Write(f.recordPath(), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// GHError is a failure of gh: a cause outside the work.
type GHError struct{ Message string }

func (e *GHError) Error() string { return e.Message }

func (f *Filing) query(ctx context.Context, into any, args ...string) error {
	out, err := f.gh(ctx, "", args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		return &GHError{fmt.Sprintf("`gh %s %s` did not print the JSON asked for; update gh", args[0], args[1])}
	}
	return err
}

func (f *Filing) gh(ctx context.Context, input string, args ...string) ([]byte, error) {
	out, err := gh.Call{Args: args, Dir: f.dossier.project.Repo.Root, Stdin: input}.Run(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, &GHError{"--github needs GitHub's CLI; install it from https://cli.github.com, then run `gh auth login`"}
	case err != nil && strings.Contains(err.Error(), "has disabled issues"): // as a new fork has
		return nil, &GHError{fmt.Sprintf("%s has issues turned off; turn them on in its settings, or %s", f.Repository, chooseRepository)}
	case errors.As(err, new(*gh.Failure)):
		return nil, &GHError{fmt.Sprintf("`gh %s %s` failed: %s\nCheck `gh auth status`, then run this again: nothing is filed twice",
			args[0], args[1], f.dossier.page().plain(err.Error(), longestLine))}
	}
	return out, err
}
