package tx

import (
	"context"
	"fmt"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

const oldAge = 24 * time.Hour

// Status is `tx status`.
type Status struct {
	On           bool       `json:"on"`
	Base         string     `json:"base,omitempty"`
	Transactions []Standing `json:"transactions"`
	Warnings     []string   `json:"warnings"`
}

// Standing is where one open transaction stands.
type Standing struct {
	Slug        string    `json:"slug"`
	Branch      string    `json:"branch"`
	Onto        string    `json:"onto"`
	Current     bool      `json:"current"` // checked out here
	OpenedAt    time.Time `json:"openedAt"`
	Ahead       int       `json:"ahead"`
	Behind      int       `json:"behind"`
	Conflicts   []string  `json:"conflicts,omitempty"`
	Verdict     string    `json:"verdict"` // none, pass, fail, blocked or void
	PullRequest string    `json:"pullRequest,omitempty"`
	Run         string    `json:"run,omitempty"`
	Reason      string    `json:"reason,omitempty"` // why that run is not running
	Warnings    []string  `json:"warnings"`
}

// Look fetches the base, and says where the open transactions stand. It calls no agent and no gh.
func Look(ctx context.Context, p *runner.Project) (Status, error) {
	status := Status{Base: p.Repo.Protected(), Transactions: []Standing{}, Warnings: []string{}}
	status.On = status.Base != ""
	head, err := p.Repo.Head(ctx)
	if err != nil {
		return status, err
	}
	if status.On && head.Branch == status.Base {
		status.Warnings = append(status.Warnings, fmt.Sprintf("you are on %s, which takes no commits; `loopgate tx open SLUG` starts a change", status.Base))
	}
	all, err := list(p.Repo)
	if err != nil {
		return status, err
	}
	tips := map[string]string{}
	for _, t := range all {
		if t.State != Opened {
			continue
		}
		if _, asked := tips[t.onto()]; !asked {
			if tips[t.onto()], err = t.baseTip(ctx); err != nil {
				status.Warnings = append(status.Warnings, fmt.Sprintf("%s is shown as it was last fetched: %v", t.onto(), err))
				tips[t.onto()], _ = p.Repo.Resolve(ctx, git.Tracking(t.Remote, t.Base)) // without it there is nothing to compare
			}
		}
		standing, err := t.look(ctx, p, tips[t.onto()])
		if err != nil {
			return status, err
		}
		standing.Current = head.Branch == t.Branch()
		status.Transactions = append(status.Transactions, standing)
	}
	return status, nil
}

func (t *Tx) look(ctx context.Context, p *runner.Project, base string) (Standing, error) {
	s := Standing{Slug: t.Slug, Branch: t.Branch(), Onto: t.onto(), OpenedAt: t.OpenedAt, Verdict: "none", PullRequest: t.URL, Warnings: []string{}}
	warn := func(format string, args ...any) { s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...)) }
	if age := time.Since(t.OpenedAt); age > oldAge {
		warn("it has been open for %s", state.Plural(int(age/oldAge), "day"))
	}
	work, err := p.Repo.Tip(ctx, t.Branch())
	switch {
	case t.Commit != "":
		warn("it is merged; `loopgate tx close %s` tidies up", t.Slug)
		return s, err
	case err == nil && work == "":
		warn("its branch is gone; `loopgate tx abort %s` forgets it", t.Slug)
		return s, nil
	case err != nil || base == "":
		return s, err
	}
	ahead, err := p.Repo.Subjects(ctx, work, base)
	if err != nil {
		return s, err
	}
	behind, err := p.Repo.Subjects(ctx, base, work)
	if err != nil {
		return s, err
	}
	tree, conflicts, err := rebase(ctx, p.Repo, work, base)
	if s.Ahead, s.Behind, s.Conflicts = len(ahead), len(behind), conflicts; s.Behind > 0 {
		warn("%s has moved on by %s", t.onto(), state.Plural(s.Behind, "commit"))
	}
	if len(conflicts) > 0 {
		warn("it conflicts with %s in %s", t.onto(), text.Few(conflicts))
	}
	if run := t.lastRun(p); run != nil {
		s.Run, s.Reason = run.ID, run.Reason()
		if round := run.Current(); round != nil && round.Verdict != nil {
			s.Verdict = round.Verdict.Verdict
			if c, _ := standing(run.Marks); c.Base != base || c.Tree != tree {
				s.Verdict = "void"
			}
		}
	}
	return s, err
}
