package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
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
	if run.Status == state.Accepted && !run.Undone {
		outcome = "done"
	} else if run.Unlanded() || run.KeptOn != "" {
		outcome = "partial"
	}
	entry := vault.Entry{
		At: run.UpdatedAt.Local(), Project: l.scope, Run: run.ID, Title: run.Handle(), Goal: line(cmp.Or(run.Asked(), run.Spec.Goal)),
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
		items = append(items, text.Head(run.Handle()+": "+fmt.Sprintf(format, args...), longestOpenItem))
	}
	switch {
	case run.Status == state.Accepted && !run.Undone && run.Landing != nil && (run.Landing.Mode == git.LandBranch || run.Drafted()):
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

// Session is a chat's own account of work that was no run.
type Session struct {
	Goal, Did, Outcome string
	Open, Closed       []string
	Review             *vault.Review
	Chat               string // its CLI's id for it, if there is one
}

// CloseSession writes a chat's daily entry and review. Those two are the evidence for its lesson.
func (l *Learner) CloseSession(ctx context.Context, s Session) (Reflection, error) {
	if err := complete(s.Review); err != nil {
		return Reflection{}, err
	}
	now, line := time.Now(), l.liner(nil)
	result := Reflection{Open: mapped(s.Open, line), Lessons: []Seen{}, Note: vault.ReflectionNote(now), Bill: Bill{Agent: runner.ChatAgent}}
	entry := vault.Entry{
		At: now, Project: l.scope, Title: line(s.Goal), Goal: line(s.Goal), Did: line(s.Did), Outcome: line(s.Outcome),
		Open: result.Open, Closed: mapped(s.Closed, line),
	}
	// Named by its words and its day, so that saying it twice writes it once.
	words := fmt.Append([]byte(s.Chat), s.Goal, s.Did, s.Outcome, s.Open, s.Closed, s.Review)
	id := fmt.Sprintf("%s%s-%.4x", vault.ChatPrefix, now.Format("20060102"), sha256.Sum256(words))
	block := vault.Reflection{At: now, Project: l.scope, Title: entry.Title, Run: id, Chat: chatKey(s.Chat), Ending: entry.Outcome, Cost: "none was given"}
	var drawn []draft
	if result.Skipped = block.Cost; s.Review != nil {
		result.Review, result.Skipped = l.tidy(*s.Review, nil), ""
		block.Review, block.Cost = result.Review, "given by the chat"
		drawn = []draft{{fromChat, result.Review.Lesson, result.Review.Target, result.Review.Change, l.chatWitness(id, now)}}
	}
	commit, err := l.vault.Update(ctx, "Close out a chat session", func(c *vault.Change) error {
		done, err := l.vault.Reflected(l.scope, id, now, now)
		if err != nil || done.Endings != nil {
			return err
		}
		if result.Lessons, block.Lesson, err = l.count(ctx, c, drawn); err != nil {
			return err
		}
		return cmp.Or(c.AppendDaily(entry), c.AppendReflection(block), c.CloseOut())
	})
	result.Written, l.sessions = commit != "", nil
	return result, err
}

func mapped(items []string, change func(string) string) []string {
	changed := []string{}
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
