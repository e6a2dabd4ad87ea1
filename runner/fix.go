package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/state"
)

// This file makes a task of a review's findings.

// fix is a review, and those of its findings that are to be mended.
type fix struct {
	review   *state.Run
	findings state.Ledger
	comments *state.Comments
}

// planFix makes the options those of the task that Options.Fix asks for. It is nil if they ask for none.
func (p *Project) planFix(ctx context.Context, o *Options) (*fix, error) {
	if o.Fix == "" {
		return nil, nil
	}
	id, err := p.Store.Resolve(o.Fix)
	if err != nil {
		return nil, err
	}
	run, err := p.Store.Load(id)
	switch {
	case err != nil:
		return nil, err
	case run.State() == state.Running:
		return nil, fmt.Errorf("run %s is still at work; wait for it with `loopgate watch %[1]s`", id)
	case run.CodeReview() == nil:
		return nil, fmt.Errorf("run %s has no review to fix; make one with `loopgate run pr-review`", id)
	}
	f := &fix{review: run}
	if f.findings, err = chooseFindings(run, o.Only, p.Store.RepairsOf(run)); err != nil {
		return nil, err
	}
	if err := p.onReviewedBranch(ctx, run); err != nil {
		return nil, err
	}
	reader := &session{Project: p, run: run, secrets: p.Secrets(run.Config)}
	if f.comments, err = reader.quoteComments(ctx, o.Comments); err != nil {
		return nil, err
	}
	o.Slug, o.Task = cmp.Or(o.Slug, presets.Task), strings.TrimSpace(f.task()+"\n\n"+o.Task)
	if o.Agent == "" && run.Spec.Maker != ChatAgent {
		o.Maker, o.Checker = cmp.Or(o.Maker, run.Spec.Maker), cmp.Or(o.Checker, run.Spec.Checker)
	}
	return f, nil
}

// chooseFindings takes those that are named or, with no names, all that are not fixed yet and that their own
// reproductions do not speak against.
func chooseFindings(run *state.Run, ids []string, fixed state.Repairs) (state.Ledger, error) {
	review := run.CodeReview()
	for _, id := range ids {
		if review.Findings.Find(strings.TrimSpace(id)) == nil {
			return nil, fmt.Errorf("%q is not a finding of %s; it has [%s]", id, run.ID, strings.Join(review.Findings.IDs(), ", "))
		}
	}
	chosen := review.Findings.Where(func(e state.Entry) bool {
		return len(ids) == 0 && fixed.Leaves(e) || slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(strings.TrimSpace(id), e.ID) })
	})
	switch {
	case !review.Fixable():
		return nil, fmt.Errorf("the review %s found nothing to fix", run.ID)
	case len(chosen) == 0 && fixed.AllBy(run) != "":
		return nil, fmt.Errorf("the review %s was fixed by run %s; review the branch again, or name a finding with --only to fix it once more", run.ID, fixed.AllBy(run))
	case len(chosen) == 0 && len(review.Findings) > 0:
		return nil, fmt.Errorf("no finding of %s held up when its reproduction was run, or they are waived; to fix one all the same, add --only %s", run.ID, review.Findings[0].ID)
	}
	return chosen, nil
}

// onReviewedBranch refuses a checkout that does not hold what was reviewed. A branch may have been amended since.
func (p *Project) onReviewedBranch(ctx context.Context, review *state.Run) error {
	head, err := p.Repo.Head(ctx)
	if err != nil || head.Branch != "" && head.Branch == review.Head.Branch || review.Head.Commit == "" {
		return err
	}
	if holds, _ := p.Repo.Contains(ctx, head.Commit, review.Head.Commit); holds { // the commit may be gone
		return nil
	}
	if pull := review.Reviewed; pull != nil {
		return fmt.Errorf("the review %s is of %s at %.10s, which is not checked out; first run `gh pr checkout %s`, or if that commit has been replaced, review it again",
			review.ID, pull, pull.Commit, pull.URL)
	}
	return fmt.Errorf("the review %s is of other code than is checked out; first run `git checkout %s`", review.ID, cmp.Or(review.Head.Branch, review.Head.Commit))
}

func (f *fix) task() string {
	subject := "this change"
	if branch := f.review.Head.Branch; branch != "" {
		subject = "branch " + branch
	}
	if len(f.findings) == 0 {
		return "Fix what the review of " + subject + " found."
	}
	lines := []string{"Fix review findings in " + subject + ", only these:"}
	for _, entry := range f.findings {
		lines = append(lines, "- "+text.Head(entry.String(), 300))
	}
	if f.comments != nil {
		lines = append(lines, "- the user's comments, which are among the rules")
	}
	return strings.Join(lines, "\n")
}

// ready gives the task the checks that the review had, if it has none of its own.
func (f *fix) ready(ctx context.Context, p *Project, started *state.Started) (notices []string) {
	if subject := f.review.Subject; subject != nil {
		notices = p.borrowFromBase(ctx, started, subject.Base)
	}
	if started.Spec.Checks == nil && started.Config.Checks == nil && len(f.review.Spec.Checks) > 0 {
		started.Spec.Checks = f.review.Spec.Checks
	}
	return notices
}

// handOn gives the task the findings, and the review that they are from. A proof that has run once has the user's consent.
func (f *fix) handOn(started *state.Started) (notices []string) {
	started.Fixes = &state.Fixes{Review: f.review.ID, Comments: f.comments}
	for _, entry := range f.findings {
		if entry.Allowed = entry.Proof.Is(state.Proven) || entry.Doubted(); entry.Proof.Is(state.Proven) {
			started.Proven = append(started.Proven, entry)
		} else {
			started.Fixes.Unproven = append(started.Fixes.Unproven, state.Entry{Finding: entry.Finding, State: state.Open, Allowed: entry.Allowed})
		}
	}
	review := f.review.CodeReview()
	if review.Prose != "" {
		started.Diffs = append(started.Diffs, state.InputDiff{Command: "loopgate run " + f.review.Spec.Slug, Text: text.Ends(review.Prose, longestCommits)})
	}
	if left := review.Findings.Where(func(e state.Entry) bool { return f.findings.Find(e.ID) == nil }); len(left) > 0 {
		notices = append(notices, "of the review's findings, this task leaves out "+text.Few(left.IDs()))
	}
	if f.awaitsApproval() && f.review.Posts() {
		notices = append(notices, "the review is not posted, and still waits at its gate; `loopgate approve "+f.review.ID+"` posts it")
	}
	if f.review.Status != state.Accepted && !f.review.Approved && !f.awaitsApproval() {
		notices = append(notices, "the checker did not pass the review "+f.review.ID+", so its findings may be wrong")
	}
	return notices
}

func (f *fix) awaitsApproval() bool {
	return f.review.Gate != nil && f.review.Gate.Kind == state.Review
}

// acceptReview closes the gate of a review that the user has acted on. If it cannot, or if that would post the review,
// the gate still waits.
func (p *Project) acceptReview(ctx context.Context, f *fix) {
	if f != nil && f.awaitsApproval() && !f.review.Posts() && p.Decide(ctx, f.review.ID, Decision{Action: state.Approve, Snapshot: f.review.Gate.Snapshot}) == nil {
		_, _ = p.Drive(ctx, f.review.ID, nil)
	}
}

// proveInherited tries, before any change, the reproductions that the review did not prove. One that fails is required.
func proveInherited(ctx context.Context, e *Engine) error {
	for _, entry := range untried(e.run.Ledger) {
		proof, _, err := e.runRepro(ctx, attempt{id: entry.ID, repro: *entry.Repro, snapshot: e.run.Tip, allowed: entry.Allowed})
		if err == nil {
			err = e.record(state.Tried{Finding: entry.ID, Proof: proof})
		}
		if err == nil && proof.Is(state.NotRun) {
			err = e.notice("the review's proofs are not among the checks, since %s; --prove gives that", proof.Why)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errFixOnlyReads = errors.New("a fix has to edit files, and this run would be at L1; leave out --report-only, or name a spec at L2")
