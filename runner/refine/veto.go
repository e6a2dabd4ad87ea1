package refine

import (
	"context"

	"loopgate/internal/git"
	"loopgate/runner"
	"loopgate/runner/integrity"
	"loopgate/runner/series"
	"loopgate/state"
)

const clearedMark = "cleared"

// veto enforces "no behaviour change" as far as reading the change can.
func (p *policy) veto(run *state.Run, round *state.Round) *runner.Step {
	switch flags := state.Stopping(round.Made.Flags); {
	case len(flags) > 0:
		return &runner.Step{Event: state.RoundFailed{Why: "existing tests and checks must stay as they are: " + flags[0].String()}}
	case state.HasMark(round.Marks, clearedMark):
		return nil
	}
	return &runner.Step{Phase: state.PhaseChecks, Do: func(ctx context.Context, e *runner.Engine) error {
		changes, err := e.Repo.Changes(ctx, run.Focus.Base, run.Tip)
		if err != nil {
			return err
		}
		if len(changes) == 0 && len(series.Read(run).ToDo) > 0 {
			return e.Record(state.RoundFailed{Why: "the maker changed nothing, so the plan was not applied"})
		}
		if !p.Docs {
			return e.Mark(clearedMark, "", nil)
		}
		for _, change := range changes {
			if only, err := onlyDocs(ctx, e.Repo, change, run.Focus.Base, run.Tip); err != nil {
				return err
			} else if !only {
				return e.Record(state.RoundFailed{Why: "only documents and comments may change, and more did in " + series.Line(change.Path)})
			}
		}
		return e.Mark(clearedMark, "", nil)
	}}
}

func onlyDocs(ctx context.Context, repo *git.Repo, change git.Change, from, to string) (bool, error) {
	if isDocument(change.Path) && (change.OldPath == "" || isDocument(change.OldPath)) {
		return isOurs(change.Path), nil
	}
	if change.Status != 'M' {
		return false, nil
	}
	before, err := repo.Read(ctx, from, change.Path, integrity.MaxFile)
	if err != nil {
		return false, err
	}
	after, err := repo.Read(ctx, to, change.Path, integrity.MaxFile)
	whole := max(len(before), len(after)) < integrity.MaxFile
	onlyMode := string(before) == string(after)
	return whole && !onlyMode && integrity.OnlyComments(change.Path, string(before), string(after)), err
}
