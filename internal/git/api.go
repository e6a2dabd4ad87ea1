// Package git is the one place that calls git.
package git

import (
	"context"
	"errors"
	"io"
)

var (
	ErrNotRepo   = errors.New("not a git repository")
	ErrMoved     = errors.New("the checkout changed since the landing was planned")
	ErrConflict  = errors.New("conflict")
	errUnwritten = errors.New("internal/git: not written yet")
)

type Repo struct{ Root, CommonDir string }
type Head struct {
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
}
type Heavy struct {
	Path, Why string
	Bytes     int64
	Files     int
}
type Snapshot struct {
	Commit, Tree string
	Skipped      []Heavy
	Hidden       []string
}
type Workspace struct {
	Dir   string
	Fresh bool
}
type Change struct {
	Path, OldPath  string
	Status         byte
	Added, Deleted int
	Binary         bool
}
type Patch struct {
	Text string
	Cut  []string
}
type LandMode string

const (
	LandApply  LandMode = "apply"
	LandCommit LandMode = "commit"
	LandBranch LandMode = "branch"
)

type LandRequest struct {
	Mode                 LandMode
	Base, Result         string
	Head                 Head
	Ref, Branch, Message string
	InPlace              bool
}
type Landing struct {
	Mode                 LandMode
	Branch, Commit, Note string
	Conflicts            []string
}

func Open(ctx context.Context, dir string) (*Repo, error)                  { return nil, errUnwritten }
func Init(ctx context.Context, dir, message string) (*Repo, error)         { return nil, errUnwritten }
func (r *Repo) Ready(ctx context.Context) error                            { return errUnwritten }
func (r *Repo) Head(ctx context.Context) (Head, error)                     { return Head{}, errUnwritten }
func (r *Repo) DefaultBranch(ctx context.Context) (string, error)          { return "", errUnwritten }
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) { return "", errUnwritten }
func (r *Repo) Dirty(ctx context.Context) (bool, error)                    { return false, errUnwritten }
func (r *Repo) ChangedSince(ctx context.Context, rev, folder string) ([]string, error) {
	return nil, errUnwritten
}
func (r *Repo) MadeHere(ctx context.Context, rev, folder string) (bool, error) {
	return false, errUnwritten
}
func (r *Repo) Files(ctx context.Context) ([]string, error) { return nil, errUnwritten }
func (r *Repo) Heavy(ctx context.Context) ([]Heavy, error)  { return nil, errUnwritten }
func (r *Repo) Snapshot(ctx context.Context, ref string) (Snapshot, error) {
	return Snapshot{}, errUnwritten
}
func (r *Repo) Workspace(ctx context.Context, dir string) (*Workspace, error) {
	return nil, errUnwritten
}
func (r *Repo) InPlace() *Workspace                                              { return &Workspace{Dir: r.Root} }
func (w *Workspace) Restore(ctx context.Context, head Head, commit string) error { return errUnwritten }
func (w *Workspace) Snapshot(ctx context.Context, parent, ref string) (Snapshot, error) {
	return Snapshot{}, errUnwritten
}
func (r *Repo) Overlay(ctx context.Context, base, from string, paths []string) (string, error) {
	return "", errUnwritten
}
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	return nil, errUnwritten
}
func (r *Repo) Diff(ctx context.Context, from, to string, limit int) (Patch, error) {
	return Patch{}, errUnwritten
}
func (r *Repo) WriteDiff(ctx context.Context, from, to string, out io.Writer) error {
	return errUnwritten
}
func (r *Repo) RangeDiff(ctx context.Context, args []string, limit int) (Patch, error) {
	return Patch{}, errUnwritten
}
func (r *Repo) Read(ctx context.Context, commit, path string, limit int) ([]byte, error) {
	return nil, errUnwritten
}
func (r *Repo) Fingerprint(ctx context.Context, commit string, names []string) (string, error) {
	return "", errUnwritten
}
func (r *Repo) Plan(ctx context.Context, req LandRequest) (Landing, error) {
	return Landing{}, errUnwritten
}
func (r *Repo) Apply(ctx context.Context, l Landing) error         { return errUnwritten }
func (r *Repo) Undo(ctx context.Context, l Landing) error          { return errUnwritten }
func (r *Repo) Forget(ctx context.Context, refPrefix string) error { return errUnwritten }
