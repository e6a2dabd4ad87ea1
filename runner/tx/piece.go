package tx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/internal/pass"
	"loopgate/specs"
	"loopgate/state"
)

// Piece is a change that a run lands as one transaction.
type Piece struct {
	Number   int      // tells the run's pieces apart; 0 is its whole result
	From, To string   // snapshots of the run
	Goal     string   // what the checker holds the change to; its first line is the commit's subject
	Rules    []string // and these
	Message  string   // the commit's, in place of that line
}

// Result is where a piece has come to rest. At most one of Merged and Waiting is set; with neither, it was refused.
type Result struct {
	Merged  bool        // it is on the base, or adds nothing to it
	Waiting bool        // for CI, a person or a cause outside the work
	Text    string      // what happened, for people, and where the work is
	Fix     string      // what a person can do about Waiting
	Detail  string      // why it was refused, for a maker: findings and the output of red checks
	Limit   state.Limit // of a refusal
	Branch  string      // holds the work unless Merged
	Landing git.Landing // the base and the commit on it, if one was made
	Onto    git.Head    // the base, after a conflict
}

// Land lands a piece from inside a step of e's run, and blocks until it is merged, refused or has to wait. The piece is
// rebased, checked and judged in an inner run on e's budget, unless e's last verdict passed that very tree on that
// very base.
//
// Call it again with the same Number and From after a crash, after Waiting, or with a newer To after a refusal: it does
// only what is missing. It never ends or pauses e's run, but an error must be returned from the step as it is.
func Land(ctx context.Context, e *runner.Engine, piece Piece) (Result, error) {
	t, settled, err := stage(ctx, e, piece)
	if err != nil || t == nil {
		return settled, err
	}
	if t.State == Aborted {
		return Result{Text: fmt.Sprintf("the transaction was aborted; the work is on branch %s", t.Branch()), Limit: inTheWay, Branch: t.Branch()}, nil
	}
	last := t.lastRun(e.Project)
	if t.State == Opened || (last != nil && !last.Status.Finished()) {
		start := func(rules []string, frozen params) (string, error) {
			return startInner(ctx, e, t, piece, rules, frozen)
		}
		if err := t.takeUp(ctx, e.Project, last, state.Extended{}, start); err != nil {
			return Result{}, err
		}
		if last, err = e.DriveInner(ctx, t.Run); err != nil {
			return Result{}, err
		}
		if t, err = load(e.Repo, t.Slug); err != nil {
			return Result{}, err
		}
	}
	if t.State != Merged {
		result := t.unmerged(last)
		if result.Limit == state.Conflict {
			result.Onto.Branch = t.Base
			result.Onto.Commit, err = t.baseTip(ctx)
		}
		return result, err
	}
	verified, err := t.verified(ctx)
	result := Result{Merged: true, Text: t.outcome(verified), Landing: t.landing()}
	if last != nil && last.Ending != nil {
		result.Text = last.Ending.Text
	}
	if !verified {
		result.Limit = unverified
	}
	return result, err
}

// stage puts the piece on its transaction's branch. It returns a Result instead if that settles the matter.
func stage(ctx context.Context, e *runner.Engine, piece Piece) (*Tx, Result, error) {
	repo, slug := e.Repo, slugOf(e.Run(), piece.Number)
	t, err := load(repo, slug)
	if errors.Is(err, fs.ErrNotExist) {
		t, err = newTx(ctx, repo, slug, "", false)
	}
	if err != nil || t.State != Opened || t.Commit != "" || t.Piece == piece.To {
		return t, Result{}, err
	}
	tip, err := repo.Tip(ctx, t.Branch())
	if err != nil {
		return nil, Result{}, err
	}
	from, onto := cmp.Or(t.Piece, piece.From), tip
	if back := e.Run().LastSentBack(); back != nil && tip != "" && piece.From == back.SentBack.Base {
		if merged, err := repo.Contains(ctx, tip, piece.From); err != nil {
			return nil, Result{}, err
		} else if !merged { // the maker has merged a newer base, so the branch gets that merge
			from, onto = piece.From, piece.From
		}
	}
	if tip == "" {
		if onto, err = t.baseTip(ctx); err != nil {
			return nil, Result{}, err
		}
		from = piece.From
	}
	t.Goal = e.Secrets(e.Run().Config).Mask(strings.TrimSpace(piece.Goal))
	subject, _, _ := strings.Cut(t.Goal, "\n")
	t.Message = cmp.Or(e.Secrets(e.Run().Config).Mask(piece.Message), text.Head(cmp.Or(subject, slug), 72)) + "\n\nFrom the loopgate run " + e.Run().ID + "."
	tree, conflicts, err := repo.Carry(ctx, from, piece.To, onto)
	if err != nil {
		return nil, Result{}, err
	}
	if len(conflicts) > 0 {
		result, err := setAside(ctx, e, t, piece, conflicts)
		result.Onto = git.Head{Commit: onto, Branch: t.Base}
		return nil, result, err
	}
	before, err := repo.Tree(ctx, onto)
	switch {
	case err != nil:
		return nil, Result{}, err
	case tree == before && tip == "":
		return nil, Result{Merged: true, Text: "the change adds nothing to " + t.onto()}, nil
	case tree != before:
		commit, _, err := repo.Commit(ctx, t.Message, tree, slices.Compact([]string{cmp.Or(tip, onto), onto})...)
		if err == nil {
			err = repo.Advance(ctx, t.Branch(), tip, commit)
		}
		if err != nil {
			return nil, Result{}, err
		}
	}
	t.Piece = piece.To
	return t, Result{}, t.save()
}

// slugOf is the same each time for one piece of one run.
func slugOf(run *state.Run, number int) string {
	slug := specs.Slugify(run.Spec.Slug) + "-" + strings.TrimSuffix(run.ID, "-"+run.Spec.Slug)
	if number > 0 {
		slug += fmt.Sprintf("-%d", number)
	}
	return slug
}

// setAside leaves a piece that does not fit the base on a branch of its own. That may hold some of the user's
// uncommitted work, so it is no transaction and is never pushed.
func setAside(ctx context.Context, e *runner.Engine, t *Tx, piece Piece, conflicts []string) (Result, error) {
	run := e.Run()
	landing, err := e.Repo.Plan(ctx, git.LandRequest{
		Mode: git.LandBranch, Base: run.Base, Result: piece.To, Head: run.Head, Ref: run.ID, Branch: "loopgate/" + run.ID, Message: t.Message,
	})
	if err == nil && landing.Mode == git.LandBranch {
		err = e.Repo.Apply(ctx, landing)
	}
	why := fmt.Sprintf("the change conflicts with %s in %s, or builds on work that is not there", t.onto(), text.Few(conflicts))
	return Result{
		Text:   strings.TrimSpace(fmt.Sprintf("%s; nothing was merged, and the work is on branch %s. %s", why, landing.Branch, landing.Note)),
		Detail: why, Limit: state.Conflict, Branch: landing.Branch,
	}, err
}

func startInner(ctx context.Context, e *runner.Engine, t *Tx, piece Piece, rules []string, frozen params) (id string, err error) {
	outer := e.Run()
	spec, err := t.spec(outer.Prompts, slices.Concat(piece.Rules, slices.DeleteFunc(rules, func(r string) bool { return slices.Contains(piece.Rules, r) })))
	if err != nil {
		return "", err
	}
	spec.Checks, spec.Protect, spec.Scope = outer.Checks(), outer.Spec.Protect, outer.Spec.Scope
	spec.Timeouts, spec.Fallback, spec.Checker = outer.Spec.Timeouts, outer.Spec.Fallback, outer.Spec.Checker
	spec.Effort = outer.Spec.Effort
	if spec.Checker == runner.ChatAgent || outer.Spec.Unjudged() {
		spec.Checker = spec.Fallback
	}
	if round := outer.Result(); round != nil && round.Made.Snapshot == piece.To {
		if frozen.Work, err = e.Repo.Tip(ctx, t.Branch()); err != nil {
			return "", err
		}
		if frozen.Proof, err = proofOf(ctx, e.Repo, outer, round); err != nil {
			return "", err
		}
		if outer.Approved {
			frozen.Accepted = pass.Doubts(outer, round)
		}
		if !outer.Approved && len(state.Stopping(round.Flags())) > 0 {
			frozen.Proof = nil // some flags come only from running the checks
		}
	}
	encoded, err := json.Marshal(frozen)
	if err != nil {
		return "", err
	}
	return e.StartInner(ctx, spec, outer.Task, Kind, encoded)
}

func proofOf(ctx context.Context, repo *git.Repo, outer *state.Run, round *state.Round) (*proof, error) {
	if round != outer.Current() || round.Verdict == nil || !pass.Of(outer).Passed() {
		return nil, nil
	}
	baseTree, err := repo.Tree(ctx, outer.Base)
	if err != nil {
		return nil, err
	}
	tree, err := repo.Tree(ctx, round.Made.Snapshot)
	return &proof{baseTree, tree, round.Checks, *round.Verdict}, err
}

func (t *Tx) unmerged(run *state.Run) Result {
	result := Result{Text: run.Reason(), Branch: t.Branch(), Waiting: !run.Status.Finished()}
	switch {
	case run.Pause != nil:
		result.Fix = run.Pause.Fix
	case run.Gate != nil:
		result.Fix = fmt.Sprintf("look at `loopgate status %s`, and approve or reject there", t.Branch())
	case run.Ending != nil:
		result.Limit, result.Detail = cmp.Or(run.Ending.Limit, inTheWay), run.Reason()
		for _, entry := range run.Ledger.Blockers() {
			result.Detail += fmt.Sprintf("\n- %s", entry.Finding)
		}
		if round := run.Current(); round != nil {
			if round.Verdict != nil && round.Verdict.Verdict != state.Pass {
				result.Detail += "\nThe checker: " + round.Verdict.Summary
			}
			for _, check := range round.Checks {
				if !check.Passed && !check.Optional {
					result.Detail += fmt.Sprintf("\nThe check %s:\n%s", check.Name, text.Ends(check.Output, 2<<10))
				}
			}
		}
		result.Detail = text.Ends(result.Detail, 8<<10)
	}
	return result
}

// Transact is Project.Transact: `--land pr`.
func Transact(ctx context.Context, e *runner.Engine, snapshot string) error {
	run := e.Run()
	goal := strings.TrimSpace(run.Asked() + "\n\n" + run.Spec.Goal)
	result, err := Land(ctx, e, Piece{From: run.Base, To: snapshot, Goal: goal, Rules: run.Rules(), Message: run.CommitMessage()})
	if err != nil {
		return err
	}
	return Conclude(e, result)
}

// Conclude ends or pauses e's run with the result of its last piece.
func Conclude(e *runner.Engine, result Result) error {
	switch {
	case result.Waiting:
		return e.Record(state.Paused{Cause: state.BySetup, Text: result.Text, Fix: result.Fix})
	case result.Limit != "":
		return e.Record(state.Branched{Branch: result.Branch}, state.Ended{Status: state.NoPass, Limit: result.Limit, Text: result.Text, Onto: result.Onto})
	case result.Landing.Commit != "":
		if err := e.Record(state.Planned{Landing: result.Landing}); err != nil {
			return err
		}
	}
	return e.Record(state.Ended{Status: state.Accepted, Text: result.Text})
}
