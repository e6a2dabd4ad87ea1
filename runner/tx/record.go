// Package tx lands a change on the base branch as one commit: rebased, checked and judged on the engine, then merged
// here or through a pull request with green CI.
// Layer: policies and tools.
package tx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
)

const (
	recordVersion = 1
	// prefix turns a transaction's slug into the name of its branch, and the slug of the runs that close it.
	prefix = "tx-"
)

// State is how far a transaction has come.
type State string

// The states. Only an open transaction can be closed or aborted.
const (
	Opened  State = "open"
	Merged  State = "merged"
	Aborted State = "aborted"
)

// Tx is the record of one transaction. It outlives the runs that try to close it, and lies in the git folder, where
// no commit can supply it and all worktrees find it.
type Tx struct {
	Version  int           `json:"version"`
	Slug     string        `json:"slug"`
	State    State         `json:"state"`
	OpenedAt time.Time     `json:"openedAt"`
	Base     string        `json:"base"`
	Remote   string        `json:"remote,omitempty"` // empty merges here
	Goal     string        `json:"goal,omitempty"`
	Message  string        `json:"message,omitempty"`
	Wait     time.Duration `json:"wait"`             // for CI
	Judges   []string      `json:"judges,omitempty"` // see judgesOf
	Piece    string        `json:"piece,omitempty"`  // the snapshot that a run last put on the branch
	Run      string        `json:"run,omitempty"`    // the latest that tried to close it
	Sent     []sent        `json:"sent,omitempty"`
	URL      string        `json:"url,omitempty"`
	Commit   string        `json:"commit,omitempty"` // on the base, once it is merged
	Head     string        `json:"head,omitempty"`   // what was merged to make Commit

	Pushed    time.Time `json:"pushed,omitzero"`     // since when the pull request has had its head
	Queued    bool      `json:"queued,omitempty"`    // it was last seen in a merge queue
	Rechecked bool      `json:"rechecked,omitempty"` // a queue merged it after other changes, and the checks pass on Commit

	repo *git.Repo
}

// sent is a commit with a tree that passed. It is on record before it is pushed or merged.
type sent struct {
	Commit string `json:"commit"`
	Work   string `json:"work"` // the branch's tip that it was made from
	Tree   string `json:"tree"`
}

// Branch holds the transaction's work.
func (t *Tx) Branch() string { return prefix + t.Slug }

func (t *Tx) sentAs(commit string) (sent, bool) {
	i := slices.IndexFunc(t.Sent, func(s sent) bool { return s.Commit == commit })
	if i < 0 {
		return sent{}, false
	}
	return t.Sent[i], true
}

func refuse(format string, args ...any) error {
	return &runner.Refusal{Err: fmt.Errorf(format, args...)}
}

func folder(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "loopgate", "tx") }

func (t *Tx) save() error {
	t.Version = recordVersion
	data, err := json.MarshalIndent(t, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder(t.repo), t.Slug+".json"), append(data, '\n'), 0o600)
}

// load returns fs.ErrNotExist for a transaction that was never opened.
func load(repo *git.Repo, slug string) (*Tx, error) {
	path := filepath.Join(folder(repo), slug+".json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t := &Tx{repo: repo}
	if err := json.Unmarshal(data, t); err != nil || t.Slug != slug {
		return nil, fmt.Errorf("%s is damaged; delete it, and `loopgate tx open %s` takes the branch up again", path, slug)
	}
	if t.Version > recordVersion {
		return nil, fmt.Errorf("%s was written by a newer loopgate; upgrade", path)
	}
	return t, nil
}

// list returns all transactions, newest first.
func list(repo *git.Repo) ([]*Tx, error) {
	entries, err := os.ReadDir(folder(repo))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []*Tx
	for _, entry := range entries {
		if slug, is := strings.CutSuffix(entry.Name(), ".json"); is {
			t, err := load(repo, slug)
			if err != nil {
				return nil, err
			}
			all = append(all, t)
		}
	}
	slices.SortFunc(all, func(a, b *Tx) int { return b.OpenedAt.Compare(a.OpenedAt) })
	return all, nil
}

// find takes the transaction named, else the one checked out, else the only open one, else, on the base, the last one.
func find(ctx context.Context, repo *git.Repo, slug string) (*Tx, error) {
	all, err := list(repo)
	if err != nil {
		return nil, err
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	var open []string
	for _, t := range all {
		if slug == t.Slug || slug == t.Branch() || (slug == "" && head.Branch == t.Branch()) {
			return t, nil
		}
		if t.State == Opened {
			open = append(open, t.Slug)
		}
	}
	switch {
	case slug != "" && specs.Nearest(slug, open) != "":
		return nil, refuse("there is no transaction %q; did you mean %q?", slug, specs.Nearest(slug, open))
	case slug != "":
		return nil, refuse("there is no transaction %q; `loopgate tx status` lists the open ones", slug)
	case len(open) > 1:
		return nil, refuse("several transactions are open, so name one: %s", strings.Join(open, ", "))
	case len(open) == 1:
		return load(repo, open[0])
	case len(all) > 0 && head.Branch == all[0].Base:
		return all[0], nil
	}
	return nil, refuse("no transaction is open; start one with `loopgate tx open SLUG`")
}

// newTx finds the base branch and its remote.
func newTx(ctx context.Context, repo *git.Repo, slug, base string, local bool) (*Tx, error) {
	t := &Tx{Slug: slug, State: Opened, OpenedAt: time.Now().UTC(), Base: cmp.Or(base, repo.Protected()), Wait: DefaultWait, repo: repo}
	remotes, err := repo.Remotes(ctx)
	if err == nil && t.Base == "" {
		t.Base, err = repo.DefaultBranch(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, remote := range remotes {
		if name, is := strings.CutPrefix(t.Base, remote+"/"); is {
			t.Base, t.Remote = name, remote
			break
		}
	}
	if local {
		t.Remote = ""
	} else if t.Remote == "" {
		t.Remote, err = repo.RemoteOf(ctx, t.Base)
	}
	return t, err
}

// onto names the base as a person would give it to git.
func (t *Tx) onto() string { return strings.TrimPrefix(t.Remote+"/"+t.Base, "/") }

// baseTip is the base as it is now, which takes a fetch if there is a remote.
func (t *Tx) baseTip(ctx context.Context) (tip string, err error) {
	if t.Remote == "" {
		tip, err = t.repo.Tip(ctx, t.Base)
	} else {
		tip, err = t.repo.Fetch(ctx, t.Remote, t.Base)
	}
	if err == nil && tip == "" {
		err = fmt.Errorf("the base %s does not exist; commit or push it first", t.onto())
	}
	return tip, err
}

// rebase works out the tree of the branch's change on top of base. The branch itself is never rewritten.
func rebase(ctx context.Context, repo *git.Repo, work, base string) (tree string, conflicts []string, err error) {
	fork, err := repo.MergeBase(ctx, work, base)
	if err != nil {
		return "", nil, err
	}
	return repo.Carry(ctx, fork, work, base)
}

// message is that of the one commit: the one given, or a subject over the list of the branch's commits.
func (t *Tx) message(ctx context.Context, work, base string) (string, error) {
	trailer := "\n\nLoopgate-Tx: " + t.Slug
	if t.Message != "" {
		return t.Message + trailer, nil
	}
	subjects, err := t.repo.Subjects(ctx, work, base)
	goal, _, _ := strings.Cut(t.Goal, "\n")
	if len(subjects) == 1 && goal == "" {
		return strings.TrimPrefix(subjects[0], "- ") + trailer, err
	}
	const longestSubject, longestList = 72, 8 << 10
	subject := text.Head(cmp.Or(goal, strings.ReplaceAll(t.Slug, "-", " ")), longestSubject)
	return strings.TrimSpace(subject+"\n\n"+text.Ends(strings.Join(subjects, "\n"), longestList)) + trailer, err
}
