package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// A checker with a fresh context can find something new in the same code for ever. This file makes a review end.

const (
	lateLimit    = 2 // verdicts in a row
	unreadLimit  = 2 // rounds in a row
	largestSince = 80 << 10
)

// sinceBrief is what changed after the checker's last verdict.
type sinceBrief struct {
	Round int
	Diff  git.Patch
}

// sinceVerdict is nil until there has been a verdict.
func (e *Engine) sinceVerdict(ctx context.Context) (*sinceBrief, error) {
	last := e.run.LastJudged()
	if last == nil {
		return nil, nil
	}
	judged := last.JudgedOn
	if last.SentBack != nil { // what others changed meanwhile is not for the checker to judge
		judged = last.SentBack.Snapshot
	}
	patch, err := e.Repo.Diff(ctx, judged, e.run.Tip, largestSince)
	patch.Cut = capNames(patch.Cut)
	return &sinceBrief{last.Number, patch}, err
}

// lateBlockers names a verdict's new blockers in files that are as they were at the last verdict. After a note from
// the user there are none, since it may ask for something new.
func (e *Engine) lateBlockers(ctx context.Context, verdict state.Verdict) (ids []string, err error) {
	last := e.run.LastJudged()
	if last == nil || !e.run.Spec.Autonomy.Edits() || slices.ContainsFunc(e.run.Notes, func(n state.Note) bool { return !n.ToChecker && n.Kind != state.Answer }) {
		return nil, nil
	}
	changed, err := e.Repo.Differing(ctx, last.JudgedOn, e.run.Tip)
	standing := e.run.Ledger.Blockers()
	for _, finding := range verdict.Findings {
		file, _ := locate(finding)
		file = "/" + strings.Trim(e.inProject(file), "/") + "/"
		// A checker may give only the end of a path, or a folder. With no file, it is about all of them.
		touched := slices.ContainsFunc(changed, func(name string) bool {
			return finding.File == "" || strings.Contains("/"+name+"/", file) || strings.HasSuffix(file, "/"+name+"/")
		})
		old := standing.Find(finding.ID)
		if finding.Severity == state.Blocker && !touched && (old == nil || old.File != finding.File) {
			ids = append(ids, finding.ID)
		}
	}
	return ids, err
}

// refusesWaiver says why a person has to look at a checker that will not accept a waiver, or is "". Such a round gives
// the maker nothing to mend. With no waiver, unreadable replies end in no pass, whose exit code scripts rely on.
func refusesWaiver(run *state.Run) string {
	if len(run.Rounds) < unreadLimit || len(run.Ledger.In(state.Waived)) == 0 {
		return ""
	}
	for _, round := range run.Rounds[len(run.Rounds)-unreadLimit:] {
		if round.Verdict != nil || len(round.Unread) < pass.CheckerTries || len(round.Decisions) > 0 {
			return ""
		}
	}
	return fmt.Sprintf("Stalled: the checker gave no usable verdict %d rounds running. In the last, %s.", unreadLimit, run.Current().Failure)
}

// diverges says why a person has to look at a review that keeps finding new fault with old code, or is "".
func diverges(run *state.Run) string {
	var ids []string
	verdicts := 0
	for _, round := range slices.Backward(run.Rounds) {
		if len(round.Decisions) > 0 || round.ByUser || run.Focus != nil && round.Number <= run.Focus.After {
			break
		} else if round.Verdict == nil && verdicts > 0 {
			continue
		}
		late := slices.DeleteFunc(slices.Clone(round.Late), func(id string) bool {
			entry := run.Ledger.Find(id)
			return entry == nil || entry.Proof.Is(state.Proven)
		})
		if len(late) == 0 {
			break
		}
		if ids, verdicts = append(late, ids...), verdicts+1; verdicts == lateLimit {
			return fmt.Sprintf("Stalled: the review is not converging. In %d rounds running the checker raised new, unproven blockers "+
				"in files that had not changed since it last saw them (%s). Waive what does not matter, or reply to go on.", lateLimit, text.Few(ids))
		}
	}
	return ""
}
