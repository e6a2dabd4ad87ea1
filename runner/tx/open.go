package tx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// longestSlug leaves room for the prefix in a run's slug.
const longestSlug = 80

// OpenOptions describe a new transaction.
type OpenOptions struct {
	Slug, Goal, Base string
	Local            bool // merge here, even if there is a remote
}

// Outcome is what opening or aborting did.
type Outcome struct {
	Slug   string   `json:"slug"`
	State  State    `json:"state"`
	Branch string   `json:"branch"`
	Base   string   `json:"base"`
	Remote string   `json:"remote,omitempty"`
	Text   string   `json:"text"`
	Notes  []string `json:"notes"`
}

func (t *Tx) told(text string, notes []string) Outcome {
	return Outcome{t.Slug, t.State, t.Branch(), t.Base, t.Remote, text, append([]string{}, notes...)}
}

// Open cuts a transaction's branch from the base as it is now, or takes up the branch that is there, and checks it
// out. Uncommitted work comes along. It also turns transactions on: see git.Repo.Protected.
func Open(ctx context.Context, repo *git.Repo, o OpenOptions) (Outcome, error) {
	t, err := prepare(ctx, repo, o)
	if err != nil {
		return Outcome{}, &runner.Refusal{Err: err}
	}
	tip, err := repo.Tip(ctx, t.Branch())
	if err != nil {
		return Outcome{}, err
	}
	what, fresh := "took up "+t.Slug+" again", tip == ""
	var notes []string
	if fresh {
		if tip, err = t.baseTip(ctx); err != nil {
			return Outcome{}, refuse("%w\nWith --local, a transaction needs no remote", err)
		}
		if err := repo.Advance(ctx, t.Branch(), "", tip); err != nil {
			return Outcome{}, err
		}
		what = fmt.Sprintf("opened %s from %s at %.10s", t.Slug, t.onto(), tip)
		if ahead, _ := repo.Subjects(ctx, "refs/heads/"+t.Base, tip); len(ahead) > 0 { // there may be no local base
			notes = append(notes, fmt.Sprintf("your %s has commits that %s lacks; `git merge %[1]s` makes them part of this", t.Base, t.onto()))
		}
	}
	if err := repo.Switch(ctx, t.Branch()); err != nil {
		if fresh {
			_, _ = repo.DeleteBranch(ctx, t.Branch(), tip) // a leftover is taken up next time
		}
		return Outcome{}, &runner.Refusal{Err: err}
	}
	if t.Remote != "" {
		if _, err := t.aim(ctx); err != nil {
			notes = append(notes, err.Error())
		}
	}
	if err := errors.Join(t.save(), repo.Protect(t.Base)); err != nil {
		return Outcome{}, err
	}
	return t.told(fmt.Sprintf("%s; you are on branch %s", what, t.Branch()), notes), nil
}

func prepare(ctx context.Context, repo *git.Repo, o OpenOptions) (*Tx, error) {
	slug := strings.TrimPrefix(o.Slug, prefix)
	if specs.ValidSlug(slug) != nil || len(slug) > longestSlug {
		return nil, fmt.Errorf("%q cannot name a transaction; use a short name of letters, digits and dashes, such as %q", o.Slug, specs.Slugify(slug))
	}
	if on := repo.Protected(); on != "" && o.Base != "" && o.Base != on && !strings.HasSuffix(o.Base, "/"+on) {
		return nil, fmt.Errorf("transactions are on for %s; `loopgate tx off` comes before another base", on)
	}
	if err := repo.Ready(ctx); err != nil {
		return nil, err
	}
	t, err := load(repo, slug)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && t.State == Merged) {
		if t, err = newTx(ctx, repo, slug, o.Base, o.Local); err == nil {
			t.Judges, _, err = judgesHere(repo.Root)
		}
	}
	if err != nil {
		return nil, err
	}
	if o.Local && t.Remote != "" {
		if t.URL != "" && t.State == Opened {
			return nil, fmt.Errorf("%s has a pull request, %s; `loopgate tx abort %[1]s` comes before --local", slug, t.URL)
		}
		t.Remote, t.URL, t.Sent, t.Queued = "", "", nil, false
	}
	goal := cmp.Or(strings.TrimSpace(text.Clean(o.Goal)), t.Goal)
	if goal != t.Goal && (t.Goal != "" || t.Run != "") {
		return nil, fmt.Errorf("the goal of %s is fixed, so that it cannot be fitted to the work; open another transaction for another goal", slug)
	}
	t.State, t.Goal = Opened, goal
	return t, nil
}

// Abort gives a transaction up. Its commits stay on its branch.
func Abort(ctx context.Context, p *runner.Project, slug string) (Outcome, error) {
	t, err := find(ctx, p.Repo, slug)
	if err != nil {
		return Outcome{}, err
	}
	if t.State != Opened {
		return Outcome{}, refuse("%s is %s already", t.Slug, t.State)
	}
	if last := t.lastRun(p); last != nil && last.State() == state.Running {
		return Outcome{}, refuse("%s is being closed; stop that first with `loopgate pause --now %s`", t.Slug, t.Branch())
	}
	var notes []string
	unsure := t.learnIfMerged(ctx)
	if t.Commit != "" {
		return Outcome{}, refuse("%s has been merged; `loopgate tx close %[1]s` tidies up", t.Slug)
	}
	if last := t.lastRun(p); last != nil && !last.Status.Finished() {
		if err := p.Abandon(ctx, last.ID); err != nil {
			return Outcome{}, err
		}
	}
	if t.URL != "" {
		if unsure == nil {
			unsure = t.closePull(ctx)
		}
		if unsure != nil {
			notes = append(notes, fmt.Sprintf("%s may still be open (%v)", t.URL, unsure))
		} else {
			notes = append(notes, "closed "+t.URL)
		}
	}
	t.State, t.Queued = Aborted, false
	if err := t.save(); err != nil {
		return Outcome{}, err
	}
	if err := t.leave(ctx); err != nil {
		notes = append(notes, fmt.Sprintf("you are still on %s (%v)", t.Branch(), err))
	}
	return t.told(fmt.Sprintf("aborted %s; its work stays on branch %s, and `loopgate tx open %[1]s` takes it up again", t.Slug, t.Branch()), notes), nil
}

// Off lets the base take commits again. Branches stay, and so do the transactions that are open, which it names.
func Off(repo *git.Repo) (open []string, err error) {
	if err := repo.Protect(""); err != nil {
		return nil, err
	}
	all, err := list(repo)
	for _, t := range all {
		if t.State == Opened {
			open = append(open, t.Slug)
		}
	}
	return open, err
}
