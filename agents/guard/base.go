package guard

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
)

// This file keeps work off the base branch while transactions are on. loopgate's own git calls run no hook.

func onlyByTransaction(base string) string {
	return base + " takes changes only as transactions. Run `loopgate tx open SLUG`, which takes uncommitted work along, " +
		"commit there, and finish with `loopgate tx close`."
}

// ServeGit is git's pre-commit, pre-merge-commit and reference-transaction hook.
func ServeGit(ctx context.Context, hook string, stdin io.Reader, stderr io.Writer, environ []string) (exitCode int) {
	repo, err := git.Open(ctx, ".")
	if err != nil || repo.Protected() == "" {
		return 0
	}
	base, allowed, left := repo.Protected(), false, ""
	if hook == "reference-transaction" {
		allowed, err = mayMove(ctx, repo, base, stdin)
		left = " Whatever git had begun is still in your working tree: see `git status`."
	} else {
		allowed, err = mayCommit(ctx, repo, base, environ)
	}
	switch {
	case err != nil:
		fmt.Fprintln(stderr, "loopgate: cannot check this change of "+base+": "+text.Line(err.Error()))
	case !allowed:
		fmt.Fprintln(stderr, "Blocked by loopgate: "+onlyByTransaction(base)+left+" A person can run `loopgate tx off`.")
	default:
		return 0
	}
	return 1
}

// mayCommit allows a commit on the base only if it merges what the remote's base has, as a pull does.
func mayCommit(ctx context.Context, repo *git.Repo, base string, environ []string) (bool, error) {
	head, err := repo.Head(ctx)
	if err != nil || head.Branch != base {
		return true, err
	}
	merging, err := repo.Resolve(ctx, "MERGE_HEAD")
	for _, pair := range environ { // git merge runs its hook before it writes MERGE_HEAD
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GITHEAD_") {
			merging = strings.TrimPrefix(name, "GITHEAD_")
		}
	}
	if err != nil || merging == "" {
		return false, err
	}
	upstreams, err := repo.Upstreams(ctx, base)
	if err != nil || len(upstreams) == 0 {
		return false, err
	}
	own, err := repo.Subjects(ctx, merging, upstreams...)
	return len(own) == 0, err
}

// mayMove allows the base to go back, or to take in its remote, so long as it gains no commit of its own.
func mayMove(ctx context.Context, repo *git.Repo, base string, updates io.Reader) (bool, error) {
	to, lines := "", bufio.NewScanner(updates)
	for lines.Scan() {
		if fields := strings.Fields(lines.Text()); len(fields) == 3 && fields[2] == "refs/heads/"+base {
			to = fields[1]
		}
	}
	if git.IsNull(to) {
		return true, lines.Err()
	}
	from, err := repo.Tip(ctx, base) // the hook is not always told
	if err != nil || from == "" {
		return true, err
	}
	if back, err := repo.Contains(ctx, from, to); back || err != nil {
		return back, err
	}
	upstreams, err := repo.Upstreams(ctx, base)
	if err != nil || len(upstreams) == 0 {
		return false, err
	}
	before, err := repo.Subjects(ctx, from, upstreams...)
	if err != nil {
		return false, err
	}
	after, err := repo.Subjects(ctx, to, upstreams...)
	if err != nil || len(after) == 0 {
		return true, err
	}
	// `git fetch origin main:main` moves the branch before it records what it saw.
	if head, _ := repo.Head(ctx); head.Branch != base && repo.OnRemote(ctx, base, to) {
		return true, nil
	}
	// A pull may rebase or merge the commits that the base had before transactions were on.
	missed, err := repo.Subjects(ctx, upstreams[0], from)
	gained := slices.ContainsFunc(after, func(subject string) bool { return !slices.Contains(before, subject) })
	return len(missed) > 0 && len(after) <= len(before) && !gained, err
}

// ServeTx is ServeChat with one more rule: while the base is checked out, no tracked file is edited and no commit made.
func ServeTx(ctx context.Context, stdin io.Reader, stderr io.Writer, getenv func(string) string) (exitCode int) {
	return answer(stderr, judge(stdin, getenv, func(c call, getenv func(string) string) error {
		return judgeInChat(c, getenv, false, &baseRule{ctx: ctx, seen: map[string]*git.Repo{}})
	}), false)
}

// baseRule judges one call. A nil one allows everything.
type baseRule struct {
	ctx  context.Context
	seen map[string]*git.Repo // by the folder with the .git; nil unless its protected branch is checked out
	left bool                 // the command has switched branch by this point
}

func (b *baseRule) onBase(path string) *git.Repo {
	if b == nil || b.left || !filepath.IsAbs(path) || len(path) > maxPath {
		return nil
	}
	folders := ancestors(path)
	i := slices.IndexFunc(folders, func(folder string) bool { return fspath.Exists(folder + "/.git") })
	if i < 0 {
		return nil
	}
	root := folders[i]
	if _, known := b.seen[root]; !known {
		b.seen[root] = nil
		if repo, err := git.Open(b.ctx, root); err == nil && repo.Protected() != "" {
			if head, err := repo.Head(b.ctx); err == nil && head.Branch == repo.Protected() {
				b.seen[root] = repo
			}
		}
	}
	return b.seen[root]
}

func (b *baseRule) judgeWrite(what, path string) error {
	repo := b.onBase(path)
	if repo == nil {
		return nil
	}
	name, err := filepath.Rel(repo.Root, path)
	if err != nil || inLoops(name) {
		return err
	}
	if tracked, err := repo.Tracks(b.ctx, name); err != nil || !tracked {
		return err
	}
	return denial(what + ", and " + onlyByTransaction(repo.Protected()))
}

// judgeGit is needed beside git's own hooks, which Gemini CLI turns off.
func (b *baseRule) judgeGit(command string, o options, dir string) error {
	switch {
	case b == nil || o.has("--abort", "--quit"):
	case command == "switch" || (command == "checkout" && (o.has("-b", "-B") || (o.dashes < 0 && len(o.operands) == 1))):
		if repo, err := git.Open(b.ctx, dir); err == nil {
			b.left = o.has("-b", "-B", "-c", "-C", "--create") || o.first() != repo.Protected()
		}
	case slices.Contains([]string{"commit", "merge", "cherry-pick", "revert", "am", "apply"}, command) && gitChanges(command, o):
		if repo := b.onBase(realPath(dir)); repo != nil {
			return denial("git " + command + " would change the base, and " + onlyByTransaction(repo.Protected()))
		}
	}
	return nil
}

func (b *baseRule) leave() {
	if b != nil {
		b.left = true
	}
}
