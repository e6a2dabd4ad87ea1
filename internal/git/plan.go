package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

// LandMode says how a result reaches the user.
type LandMode string

// The landing modes.
const (
	LandApply  LandMode = "apply"  // into the working tree, unstaged
	LandCommit LandMode = "commit" // into the working tree, and as a commit on HEAD
	LandBranch LandMode = "branch" // as a new branch
	// LandDraft pushes a branch, and opens a draft pull request. Plan does not take it.
	LandDraft LandMode = "draft-pr"
)

// LandModes are those that a user can choose.
var LandModes = []string{string(LandApply), string(LandCommit), string(LandBranch), string(LandDraft), string(LandPR)}

// ParseLandMode reads a flag's or a config's value.
func ParseLandMode(s string) (string, error) {
	if mode := strings.ToLower(strings.TrimSpace(s)); slices.Contains(LandModes, mode) {
		return mode, nil
	}
	last := len(LandModes) - 1
	return "", fmt.Errorf("use %s or %s", strings.Join(LandModes[:last], ", "), LandModes[last])
}

// LandRequest asks for the change from Base to Result to be landed.
type LandRequest struct {
	Mode         LandMode
	Base, Result string // snapshots
	Head         Head   // when the run started
	Ref          string // the landing's own refs go under refs/loopgate/<Ref>/
	Branch       string // the name wanted if a branch is made; one that is taken gets a number
	Message      string
	InPlace      bool // the checkout already has the change
}

// Landing is a plan that Apply carries out and Undo takes back. It is stored in the journal.
type Landing struct {
	Mode      LandMode `json:"mode"` // what will happen; Note says why if it is not what was asked
	Branch    string   `json:"branch,omitempty"`
	Commit    string   `json:"commit,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	Note      string   `json:"note,omitempty"` // for the user

	ID      string `json:"id"` // a commit that keeps everything named here alive
	Ref     string `json:"ref"`
	Head    Head   `json:"head"` // when it was planned
	Files   Shift  `json:"files,omitzero"`
	Index   Shift  `json:"index,omitzero"`
	InPlace bool   `json:"in_place,omitempty"`
}

// Shift is a change from one tree to another. Paths are not stored, since JSON cannot hold every file name.
type Shift struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (l *Landing) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !strings.Contains(l.Note, note) {
		l.Note = strings.TrimSpace(l.Note + " " + note)
	}
}

// Plan works out a landing and changes nothing of the user's. On a conflict the plan is to leave a branch.
func (r *Repo) Plan(ctx context.Context, req LandRequest) (Landing, error) {
	req.Mode = cmp.Or(req.Mode, LandApply)
	if !slices.Contains([]LandMode{LandApply, LandCommit, LandBranch}, req.Mode) {
		return Landing{}, fmt.Errorf("unknown landing mode %q: use apply, commit or branch", req.Mode)
	}
	if req.Base == "" || req.Result == "" {
		return Landing{}, errors.New("a landing needs a base and a result snapshot")
	}
	trees, err := r.trees(ctx, req.Base, req.Result)
	if err != nil {
		return Landing{}, err
	}
	l := Landing{Mode: LandApply, Ref: strings.Trim(req.Ref, "/"), InPlace: req.InPlace}
	if l.Head, err = r.Head(ctx); err != nil {
		return Landing{}, err
	}
	if req.InPlace {
		l.Files = Shift{trees[0], trees[1]}
	}
	switch {
	case trees[0] == trees[1]:
		l.note("The run changed nothing.")
	case req.Mode == LandBranch:
		err = r.planBranch(ctx, req, &l)
	case req.Mode == LandCommit && l.Head.Branch != req.Head.Branch && l.Head.Commit != req.Head.Commit:
		l.note("You switched from %s to %s during the run, so the commit is on a branch of its own.", req.Head.name(), l.Head.name())
		err = r.planBranch(ctx, req, &l)
	default:
		err = r.planCheckout(ctx, req, &l)
	}
	if err == nil {
		err = r.seal(ctx, &l)
	}
	if err == nil {
		err = r.noteFiles(ctx, &l)
	}
	if err != nil {
		return Landing{}, err
	}
	return l, nil
}

func (h Head) name() string { return cmp.Or(h.Branch, "a detached HEAD") }

func (r *Repo) planCheckout(ctx context.Context, req LandRequest, l *Landing) error {
	if err := r.ReadyToLand(ctx); err != nil {
		return err
	}
	if !req.InPlace {
		now, err := r.Snapshot(ctx, "")
		if err != nil {
			return err
		}
		files := Shift{From: now.Tree}
		if files.To, l.Conflicts, err = r.merge(ctx, req.Base, now.Tree, req.Result); err != nil {
			return err
		}
		if len(l.Conflicts) == 0 {
			if l.Conflicts, err = r.obstacles(ctx, files); err != nil {
				return err
			}
			if len(l.Conflicts) > 0 {
				l.note("Something that git is not tracking here is in the way of %s: an ignored or skipped file, a submodule or a sparse checkout.", text.Few(l.Conflicts))
			}
		}
		if len(l.Conflicts) > 0 {
			return r.planBranch(ctx, req, l)
		}
		l.Files = files
		if err := r.noteDropped(ctx, l, req.Base, now.Tree, req.Result, files.To); err != nil {
			return err
		}
		if l.Head.Branch != req.Head.Branch {
			l.note("The run started on %s and lands on %s.", req.Head.name(), l.Head.name())
		}
	}
	if req.Mode == LandCommit {
		return r.planCommit(ctx, req, l)
	}
	return nil
}

// planCommit adds a commit to a landing in the working tree, if the change can be told apart from the user's work.
func (r *Repo) planCommit(ctx context.Context, req LandRequest, l *Landing) error {
	tangled, err := r.separate(ctx, req, l)
	if len(tangled) > 0 {
		l.note("Not committed: the change cannot be separated from your uncommitted work in %s. It is in your working tree.", text.Few(tangled))
	}
	return err
}

// separate gives a landing a commit of the change alone, or names the files in which the user's work is in the way.
func (r *Repo) separate(ctx context.Context, req LandRequest, l *Landing) (tangled []string, err error) {
	tree, tangled, err := r.merge(ctx, req.Base, l.Head.Commit, req.Result)
	if err != nil || len(tangled) > 0 {
		return tangled, err
	}
	index, tangled, err := r.planIndex(ctx, l.Head.Commit, tree)
	if err != nil || len(tangled) > 0 {
		return tangled, err
	}
	if err := r.noteDropped(ctx, l, req.Base, l.Head.Commit, req.Result, tree); err != nil {
		return nil, err
	}
	edits, err := r.edits(ctx, l.Head.Commit, tree)
	if err != nil || len(edits) == 0 {
		l.note("Nothing to commit: the change adds nothing to HEAD.")
		return nil, err
	}
	l.Mode, l.Branch, l.Index = LandCommit, l.Head.Branch, index
	l.Commit, err = r.author(ctx, l, req.Message, tree, l.Head.Commit)
	return nil, err
}

// planIndex carries what the user has staged over a move of HEAD to tree.
func (r *Repo) planIndex(ctx context.Context, head, tree string) (index Shift, conflicts []string, err error) {
	if index.From, err = r.stagedTree(ctx); err != nil {
		return Shift{}, nil, err
	}
	index.To, conflicts, err = r.merge(ctx, head, index.From, tree)
	return index, conflicts, err
}

// planBranch puts the change on top of the commit that the run started from.
func (r *Repo) planBranch(ctx context.Context, req LandRequest, l *Landing) (err error) {
	l.Mode = LandBranch
	if l.Branch, err = r.freeBranch(ctx, req.Branch); err != nil {
		return err
	}
	parent := req.Head.Commit
	tree, tangled, err := r.merge(ctx, req.Base, parent, req.Result)
	if err != nil {
		return err
	}
	if len(tangled) > 0 {
		parent, tree, err = r.borrow(ctx, req, l, tangled)
	} else {
		err = r.noteDropped(ctx, l, req.Base, parent, req.Result, tree)
	}
	if err != nil {
		return err
	}
	if req.InPlace {
		l.note("The change also stays in your working tree.")
	}
	if err := r.noteRewritten(ctx, l, req.Head); err != nil {
		return err
	}
	l.Commit, err = r.author(ctx, l, req.Message, tree, parent)
	return err
}

// borrow handles a change that cannot exist without some of the user's uncommitted work. It returns a labelled
// commit with as few of those files as will do, and the tree of the change on top of it.
func (r *Repo) borrow(ctx context.Context, req LandRequest, l *Landing, tangled []string) (parent, tree string, err error) {
	uncommitted, err := r.edits(ctx, req.Head.Commit, req.Base)
	if err != nil {
		return "", "", err
	}
	change, err := r.edits(ctx, req.Base, req.Result)
	if err != nil {
		return "", "", err
	}
	// The last choice takes everything, which gives the run's own base and cannot conflict.
	for _, choice := range [][]string{tangled, slices.Concat(tangled, pathsOf(change)), pathsOf(uncommitted)} {
		chosen := setOf(choice)
		borrowed := slices.DeleteFunc(slices.Clone(uncommitted), func(e edit) bool { return !within(chosen, e.path()) })
		below, err := r.amend(ctx, req.Head.Commit, targetsOf(borrowed))
		if err != nil {
			return "", "", err
		}
		tree, conflicts, err := r.merge(ctx, req.Base, below, req.Result)
		if err != nil {
			return "", "", err
		}
		if len(conflicts) == 0 {
			l.note("The change builds on your uncommitted work in %s, so the branch has that work as a separate first commit. Look at it before you push.", text.Few(pathsOf(borrowed)))
			parent, err = r.author(ctx, l, "Uncommitted work that the next commit builds on\n\nThese edits were in the checkout before the run. They are not the run's.", below, req.Head.Commit)
			return parent, tree, err
		}
	}
	return "", "", fmt.Errorf("cannot put the change to %s on a branch: `loopgate diff` prints it as a patch", text.Few(tangled))
}

// author makes a commit that the user will see: theirs if they have an identity, and signed if they sign.
func (r *Repo) author(ctx context.Context, l *Landing, message, tree string, parents ...string) (string, error) {
	c := r.git().input(commitMessage(message))
	if r.git().run(ctx, "var", "GIT_AUTHOR_IDENT") != nil || r.git().run(ctx, "var", "GIT_COMMITTER_IDENT") != nil {
		c = c.with(ownIdentity...)
	}
	sign, err := r.git().optional(ctx, "config", "--type=bool", "commit.gpgsign")
	if err = errors.Join(err, r.noteHooks(ctx, l)); err != nil {
		return "", err
	}
	args := commitArgs(tree, parents...)
	if sign == "true" && !strings.Contains(l.Note, unsignedNote) {
		signer := c
		signer.timeout = time.Minute
		if commit, err := signer.text(ctx, append(args, "--gpg-sign")...); err == nil {
			return commit, nil
		}
		l.note("%s", unsignedNote)
	}
	return c.text(ctx, args...)
}

func commitMessage(message string) string {
	return cmp.Or(strings.TrimSpace(strings.ReplaceAll(message, "\x00", "")), "Land the result of a loopgate run") + "\n"
}

const unsignedNote = "Signing failed, so the commit is unsigned: `git commit --amend -S` signs it."

// seal names the landing, and keeps what Apply and Undo will need from being collected.
func (r *Repo) seal(ctx context.Context, l *Landing) error {
	var listing strings.Builder
	for i, tree := range []string{l.Files.From, l.Files.To, l.Index.From, l.Index.To} {
		if tree != "" {
			fmt.Fprintf(&listing, "040000 tree %s\t%d\n", tree, i)
		}
	}
	tree, err := r.git().input(listing.String()).text(ctx, "mktree")
	if err != nil {
		return err
	}
	if l.ID, err = r.store(ctx, "loopgate landing "+rand.Text(), tree, l.Commit); err != nil {
		return err
	}
	if l.Ref == "" {
		l.Ref = l.ID
	}
	return r.mark(ctx, *l, planned)
}
