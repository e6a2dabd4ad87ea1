package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/vault"
)

const (
	mostOpenFindings = 5
	longestOpenItem  = 240
)

// entryOf makes a daily entry of facts from the journal. It holds no lesson, since later prompts quote it.
func (l *Learner) entryOf(run *state.Run, more []string) (vault.Entry, error) {
	line := l.liner(run)
	outcome := "blocked"
	if run.Status == state.Accepted {
		outcome = "done"
	} else if run.Unlanded() || run.KeptOn != "" {
		outcome = "partial"
	}
	entry := vault.Entry{
		At: run.UpdatedAt.Local(), Project: l.scope, Run: run.ID, Title: run.Spec.Slug, Goal: line(cmp.Or(run.Task, run.Spec.Goal)),
		Did: line(didOf(run)), Outcome: line(outcome + ": " + reasonOf(run)), Open: mapped(append(openOf(run), more...), line),
	}
	earlier, err := l.vault.OpenItems(l.scope)
	for _, item := range earlier {
		if l.supersedes(run, item.Run) && !slices.Contains(entry.Open, item.Text) {
			entry.Closed = append(entry.Closed, item.Text)
		}
	}
	return entry, err
}

// reasonOf leaves out the notes that an ending quotes, which are lessons that nobody has approved.
func reasonOf(run *state.Run) string {
	reason, _, _ := strings.Cut(run.Reason(), `; the note "`)
	return reason
}

// supersedes reports whether a run took up the same job as an earlier one, whose open items are then its own or done.
func (l *Learner) supersedes(run *state.Run, earlier string) bool {
	if earlier == "" || earlier > run.ID || state.SlugOf(earlier) != run.Spec.Slug || (run.Status == state.Abandoned && earlier != run.ID) {
		return false
	}
	if w := l.witness(earlier); w != nil {
		return w.Task == run.Task && (run.Params == nil || w.Spec.Goal == run.Spec.Goal)
	}
	return run.Task == "" && run.Params == nil
}

func didOf(run *state.Run) string {
	parts := []string{state.Plural(len(run.Rounds), "round")}
	if result := run.Result(); result != nil {
		if run.Spec.Autonomy.Edits() {
			parts = append(parts, result.Made.Size())
		}
		for _, check := range result.Checks {
			parts = append(parts, "check "+check.Name+" "+check.Outcome())
		}
	}
	if fixed := len(run.Ledger.In(state.Fixed)); fixed > 0 {
		parts = append(parts, state.Plural(fixed, "finding")+" fixed")
	}
	return strings.Join(append(parts, run.Spend().String()), "; ")
}

func openOf(run *state.Run) (items []string) {
	add := func(format string, args ...any) {
		items = append(items, text.Head(run.Spec.Slug+": "+fmt.Sprintf(format, args...), longestOpenItem))
	}
	switch {
	case run.Status == state.Accepted && run.Landing != nil && run.Landing.Mode == git.LandBranch:
		add("the accepted work is on branch %s, not yet merged", run.Landing.Branch)
	case run.Status == state.NoPass:
		add("run %s did not pass: %s", run.ID, reasonOf(run))
		blockers := run.Ledger.Blockers()
		for _, entry := range blockers[:min(len(blockers), mostOpenFindings)] {
			add("%s", entry.Finding)
		}
	}
	return items
}
