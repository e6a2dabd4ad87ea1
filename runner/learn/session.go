package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/state/vault"
)

// Session is a chat's own account of work that was no run.
type Session struct {
	Goal, Did, Outcome string
	Open, Closed       []string
	Review             *vault.Review
}

// CloseSession writes a chat's daily entry and review. Its lesson is kept, and never counts: no journal backs it.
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
	id := fmt.Sprintf("chat-%s-%.4x", now.Format("20060102"), sha256.Sum256(fmt.Append(nil, s.Goal, s.Did, s.Outcome, s.Open, s.Closed, s.Review)))
	block := vault.Reflection{At: now, Project: l.scope, Title: entry.Title, Run: id, Ending: entry.Outcome, Cost: "none was given"}
	var drawn []draft
	if result.Skipped = block.Cost; s.Review != nil {
		result.Review, result.Skipped = l.tidy(*s.Review, nil), ""
		block.Review, block.Cost = result.Review, "given by the chat"
		chat := &witness{Run: &state.Run{Started: state.Started{ID: id}, UpdatedAt: now}, told: []string{}}
		drawn = []draft{{fromChat, result.Review.Lesson, result.Review.Target, result.Review.Change, chat}}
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
	result.Written = commit != ""
	return result, err
}

func mapped(items []string, change func(string) string) []string {
	changed := []string{}
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
