package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"loopgate/agents/guard"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// ErrEdited means that an approval was not recorded, because the workspace is no longer what the checker passed.
var ErrEdited = errors.New("the workspace was edited after the checker passed it, so it is checked again first")

// Decision is a person's answer at a gate.
type Decision struct {
	Action   state.Action
	Snapshot string // what the person was shown; empty for whatever is at the gate
	Note     string
	Finding  string // to waive; or the name of a test or check that failed before the run
	Land     git.LandMode
	Force    bool   // land without checking the merged tree
	Message  string // of the commit; it implies one
	Branch   string // a new one to land on

	Part     *state.Part     // all that an approval lands
	Comments *state.Comments // on lines, for a rejection; with them it needs no note
	Post     *state.Posting  // the findings that an approval posts; nil for all that stand
}

// Decide records a decision. Drive then acts on it.
func (p *Project) Decide(ctx context.Context, id string, d Decision) error {
	if run, err := p.Store.Load(id); err == nil && d.Action == state.Waive && waivesOld(run, d.Finding) && guard.InChat(os.Getenv) == "" {
		if taken, err := p.request(ctx, id, state.AskWaive, d.Finding); taken || err != nil {
			return err
		}
	}
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	if d, err = s.settleDestination(ctx, d); err != nil {
		return err
	}
	gate := s.run.Gate
	switch variable := guard.InChat(os.Getenv); {
	case s.run.Land == state.LandByPolicy && variable != "":
		return refuse("only a person may decide on a lesson, and this command comes from an agent (%s is set); run it in a terminal of your own", variable)
	case s.run.Land == state.LandByPolicy && d.Land != "":
		return refuse("the gate of run %s says what approving does; --land cannot change that", id)
	case variable != "" && (s.run.Spec.Maker == ChatAgent || s.run.NoMaker):
		return refuse("only a person may decide on a chat's work, and this command comes from an agent (%s is set); run it in a terminal of your own", variable)
	case variable != "" && s.run.Posts() && d.Action == state.Approve:
		return refuse("approving posts this review, which only a person may do, and this command comes from an agent (%s is set); run it in a terminal of your own", variable)
	case s.run.NoMaker && d.Land != "" && d.Land != s.run.Land:
		return refuse("run %s closes a transaction, so approving it merges; --land cannot change that", id)
	case d.Force && cmp.Or(d.Land, s.run.Land) == git.LandPR:
		return refuse("a transaction always checks the tree that it merges, so --force cannot go with it")
	case d.Action == state.Waive && waivesOld(s.run, d.Finding):
		return s.waiveOld(ctx, d.Finding)
	case d.Action == state.Waive && (gate != nil || s.run.Status == state.NoPass):
		return s.waive(ctx, d.Finding)
	case d.Action == state.Approve && s.run.Uncommitted():
		return s.commitApplied(ctx, d)
	case gate == nil && s.run.Undone:
		return refuse("run %s was undone, and cannot land again; `loopgate keep %s` puts its work on a branch", id, s.Store.Handle(s.run))
	case gate == nil:
		return refuse("run %s is not at a gate: its state is %s", id, s.run.State())
	case d.Snapshot != "" && d.Snapshot != gate.Snapshot:
		return refuse("run %s has moved on since you looked; look at its gate again", id)
	case d.Action == state.Reject:
		return s.reject(ctx, d)
	case d.Action != state.Approve:
		return refuse("%q is not a decision", d.Action)
	case gate.Kind == state.Checkpoint && d.Part != nil:
		return refuse("approving here only lets run %s go on, so there is no part to pick", id)
	case gate.Kind == state.Checkpoint:
		return s.record(state.Decided{Action: state.Approve})
	case gate.Kind != state.Review:
		return refuse("there is no pass to approve. %s\nReply with `loopgate reject %[2]s -m TEXT`, or end it with `loopgate abandon %[2]s`",
			gate.Text, p.Store.Handle(s.run))
	}
	if edited, err := s.recheck(ctx, false); err != nil {
		return err
	} else if edited {
		return ErrEdited
	}
	part, err := s.approvedPart(ctx, d)
	if err != nil {
		return err
	}
	return s.record(state.Decided{Action: state.Approve, Land: d.Land, Force: d.Force, Part: part, Message: d.Message, Branch: d.Branch, Post: s.approvedPosting(d.Post)})
}

func cleanNote(note string) (string, error) {
	note = strings.TrimSpace(text.Clean(note))
	switch {
	case note == "":
		return "", refuse("the note is empty; say what should change")
	case len(note) > longestSummary:
		return "", refuse("the note is over %d KiB; put the detail in a file, and name that", longestSummary>>10)
	}
	return note, nil
}

func (s *session) reject(ctx context.Context, d Decision) (err error) {
	decided := state.Decided{Action: state.Reject}
	decided.Comments, err = s.quoteComments(ctx, d.Comments)
	if err == nil && (decided.Comments == nil || strings.TrimSpace(d.Note) != "") {
		decided.Note, err = cleanNote(d.Note)
	}
	if err == nil {
		err = s.rescue(ctx)
	}
	if check := s.run.LandingCheck; err == nil && check != nil && !check.Part && len(state.Red(check.Results)) > 0 && CanGoBack(s.run) {
		err = s.sendBack(ctx, git.Head{}, check.Results) // or the maker could not see the failure
	}
	if err != nil {
		return err
	}
	decided.Answer = s.run.AwaitsAnswer()
	return s.record(decided)
}

func (s *session) waive(ctx context.Context, finding string) error {
	var ofReview state.Ledger // until the review has passed, a waiver is about the checker's findings
	if review := s.run.CodeReview(); review != nil && s.run.Gate != nil && s.run.Gate.Kind == state.Review {
		ofReview = review.Findings.In(state.Open)
	}
	if entry := ofReview.Find(finding); entry != nil {
		return s.record(state.Decided{Action: state.Waive, Finding: entry.ID, OfReview: true})
	}
	entry := s.run.Ledger.Find(finding)
	if entry == nil || entry.State != state.Open && !entry.Required() {
		open := append(ofReview.IDs(), s.run.Ledger.In(state.Open).IDs()...)
		hint := ""
		if old := state.OldFailureNames(s.run.OldFailures()); len(old) > 0 {
			hint = "; of what failed before the run, you can waive " + text.Few(old) + ", or all as " + state.EveryOldFailure
		}
		if len(open) == 0 {
			return refuse("run %s has no open finding to waive%s", s.run.ID, hint)
		}
		return refuse("%q is not an open finding; the open ones are [%s]%s", finding, strings.Join(open, ", "), hint)
	}
	if err := s.record(state.Decided{Action: state.Waive, Finding: entry.ID}); err != nil {
		return err
	}
	if s.run.Gate == nil || s.run.Gate.Kind != state.Stalled || len(s.run.Ledger.Blockers()) > 0 || s.run.Result() == nil {
		return nil
	}
	_, err := s.recheck(ctx, true)
	return err
}

// Recheck starts a round on a person's edits to the workspace, if there are any. Drive then runs it.
func (p *Project) Recheck(ctx context.Context, id string) (changed bool, err error) {
	s, err := p.open(ctx, id)
	if err != nil {
		return false, err
	}
	defer s.close()
	if s.run.Status != state.AtGate && s.run.Status != state.NoPass {
		return false, refuse("run %s is not at a gate: its state is %s", id, s.run.State())
	}
	if later := p.Store.Successor(s.run); later != "" {
		return false, refuse("run %s has been followed by %s; `loopgate diff %[1]s` shows its work", id, later)
	}
	return s.recheck(ctx, false)
}

func (s *session) recheck(ctx context.Context, always bool) (edited bool, err error) {
	if err := s.rescue(ctx); err != nil {
		return false, err
	}
	if s.run.InPlace && s.run.Spec.Autonomy.Edits() {
		if _, err := s.takeInCheckout(ctx); err != nil {
			return false, err
		}
	}
	round := s.run.Current()
	if edited = round != nil && round.Edited || s.run.Gate != nil && s.run.Gate.Snapshot != s.run.Tip; !edited && !always {
		return false, nil
	}
	return edited, s.beginRecheck(ctx)
}

// Extend gives a run more rounds, another budget or other agents, after recording any events of its policy's. Drive
// then goes on with it. After a conflict, that is to merge its work.
func (p *Project) Extend(ctx context.Context, id string, more state.Extended, first ...state.Payload) error {
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	if s.run.Status.Finished() && (s.run.Status != state.NoPass || s.run.InConflict() && !CanGoBack(s.run)) {
		return refuse("run %s is over: %s", id, s.run.Reason())
	}
	if later := p.Store.Successor(s.run); later != "" {
		return refuse("run %s has been followed by %s; `loopgate diff %[1]s` shows its work", id, later)
	}
	for _, name := range []string{more.Maker, more.Checker} {
		if err := s.knowsAgent(name); name != "" && err != nil {
			return err
		}
	}
	if s.run.Status == state.NoPass && s.run.Ending.Limit == state.OutOfBudget && more.Budget == nil && len(first) == 0 && s.run.Outer == "" {
		return refuse("%s, so the run needs a new one: add --budget CAPS", s.run.Reason())
	}
	if s.run.InConflict() {
		if err := s.takeUpConflict(ctx); err != nil {
			return err
		}
	}
	return s.record(append(first, more)...)
}

// Abandon ends a run without landing it, stopping it first if it is live. Its work stays reachable.
func (p *Project) Abandon(ctx context.Context, id string) error {
	if _, err := p.request(ctx, id, state.AskStop, ""); err != nil {
		return err
	}
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	err = s.abandon(ctx, "abandoned")
	s.close()
	if err == nil {
		s.notify(ctx)
	}
	return err
}

func (s *session) abandon(ctx context.Context, why string) error {
	if s.run.Status.Finished() {
		return refuse("run %s is over already: %s", s.run.ID, s.run.Reason())
	}
	if err := s.dropUnusedPlan(ctx); err != nil {
		return err
	}
	if s.run.Landing != nil && (s.run.Status == state.Running || s.run.Landing.Mode != git.LandPR) {
		return refuse("run %s stopped while landing; finish that with `loopgate resume %[1]s`, and `loopgate undo` can take it back", s.run.ID)
	}
	if err := s.rescue(ctx); err != nil {
		if ctx.Err() != nil {
			return err
		}
		where, err := s.setAside(err)
		if err != nil {
			return err
		}
		why += "; " + where
	}
	if awaitsChat(s.run) {
		_ = os.Remove(state.PhaseLockPath(s.Repo.Root))
	}
	if policy, err := s.policyFor(s.run); err == nil {
		s.warn(s.abandonChildren(ctx, policy))
	}
	return s.record(state.Ended{Status: state.Abandoned, Text: why})
}
