package mission

import (
	"context"
	"fmt"
	"slices"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/internal/pass"
	"loopgate/runner/tx"
	"loopgate/state"
)

const (
	markPiece = "piece"
	markHeld  = "piece_held"

	phasePiece state.Phase = "piece"
)

// piece is one try at landing part of the work as a transaction.
type piece struct {
	Number  int    `json:"number"`
	From    string `json:"from"`
	To      string `json:"to"`
	Subject string `json:"subject"`

	Merged   bool   `json:"merged,omitempty"`
	Waiting  bool   `json:"waiting,omitempty"`
	Conflict bool   `json:"conflict,omitempty"`
	Altered  bool   `json:"altered,omitempty"` // it was merged, but not as the tree that passed
	Detail   string `json:"detail,omitempty"`  // for the worker
}

func lastPiece(run *state.Run) piece {
	if tries := dataOf[piece](run.Marks, markPiece); len(tries) > 0 {
		return tries[len(tries)-1]
	}
	return piece{Number: 1, From: run.Base}
}

// nextPiece is all the work since the last merge, unless an earlier piece is still waiting to go in before it.
func nextPiece(run *state.Run, subject string) piece {
	last := lastPiece(run)
	next := piece{Number: last.Number, From: last.From, To: run.Tip, Subject: subject}
	switch {
	case last.Waiting:
		next.To, next.Subject = last.To, last.Subject
	case last.Merged:
		next.Number, next.From = last.Number+1, last.To
	}
	// Work that was merged onto a newer base is all that is left, until a later piece is tried.
	if back := run.LastSentBack(); back != nil && !slices.ContainsFunc(run.Rounds[back.Number:], func(r state.Round) bool { return state.HasMark(r.Marks, markPiece) }) {
		next.From = run.Base
	}
	return next
}

// offer is the step that lands the piece which a worker has finished, if one is left. Whatever comes of it, the
// mission goes on. A claim of completion is audited instead, and takes the rest of the work with it.
func (p policy) offer(run *state.Run, round *state.Round, told report) (runner.Step, bool) {
	tried := slices.ContainsFunc(dataOf[piece](round.Marks, markPiece), func(try piece) bool { return try.To == run.Tip || try.Waiting })
	if !p.Pieces || told.piece == "" || (told.claims && !p.Standing) || tried || state.HasMark(round.Marks, markHeld) {
		return runner.Step{}, false
	}
	hold := func(why string) (runner.Step, bool) {
		return runner.Step{Event: state.Marked{Kind: markHeld, Text: "the piece was not landed, and stays with the rest of the work: " + why}}, true
	}
	switch flags := pass.Doubts(run, round); {
	case len(flags) > 0:
		return hold("only the user may accept a flagged change: " + flags[0].String())
	case lastPiece(run).Conflict:
		return hold("an earlier piece conflicts with the base")
	case lastPiece(run).Altered:
		return hold("an earlier piece was merged as something other than what passed")
	case slices.ContainsFunc(run.Notes, func(n state.Note) bool { return !n.ToMaker && n.Text != AuditRequest }):
		return hold("a note from the user came after the worker had started")
	}
	return runner.Step{Phase: phasePiece, Do: func(ctx context.Context, e *runner.Engine) error {
		_, err := p.landPiece(ctx, e, nextPiece(run, told.piece))
		return err
	}}, true
}

// landPiece holds a piece to the anchor's constraints. The requirements are for the whole.
func (p policy) landPiece(ctx context.Context, e *runner.Engine, next piece) (tx.Result, error) {
	goal, err := presets.Prompt("mission-piece", e.Run().Prompts, pieceBrief{next.Subject, e.Run().Spec.Goal, userNotes(e.Run())})
	if err != nil {
		return tx.Result{}, err
	}
	result, err := tx.Land(ctx, e, tx.Piece{Number: next.Number, From: next.From, To: next.To, Goal: goal, Rules: p.Constraints})
	if err != nil {
		return result, err
	}
	next.Merged, next.Waiting, next.Conflict = result.Merged, result.Waiting, result.Limit == state.Conflict
	next.Altered = result.Merged && result.Limit != ""
	next.Detail = text.Ends(result.Detail, longestNotes)
	outcome := "was refused"
	if result.Merged {
		outcome = "landed"
	} else if result.Waiting {
		outcome = "is waiting"
	}
	m := mark(markPiece, text.Line(fmt.Sprintf("piece %d (%s) %s: %s", next.Number, next.Subject, outcome, result.Text)), next)
	m.Recap = result.Merged
	return result, e.Record(m)
}

type pieceBrief struct {
	Subject, Goal string
	UserNotes     []string
}

// land is the step that follows a certificate, or its approval. After pieces, only the rest is left to land.
func (p policy) land(run *state.Run) runner.Step {
	if !state.HasMark(run.Marks, markPiece) {
		return runner.Step{Phase: state.PhaseLand}
	}
	return runner.Step{Phase: state.PhaseLand, Do: func(ctx context.Context, e *runner.Engine) error {
		if lastPiece(run).Waiting {
			result, err := p.landPiece(ctx, e, nextPiece(run, ""))
			if err != nil || !result.Waiting {
				return err
			}
			return tx.Conclude(e, result)
		}
		rest := nextPiece(run, "")
		result, err := tx.Land(ctx, e, tx.Piece{
			Number: rest.Number, From: rest.From, To: rest.To, Goal: run.Spec.Goal, Rules: run.Rules(), Message: run.Message,
		})
		if err != nil {
			return err
		}
		return tx.Conclude(e, result)
	}}
}
