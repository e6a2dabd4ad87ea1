package mission

import (
	"context"
	"fmt"
	"slices"

	"loopgate/runner"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// What counts as a stall, in rounds running.
const (
	idleRounds    = 3 // with no change to the files
	refusedClaims = 5 // that claim completion and meet no more requirements
	silentAudits  = 3 // whose advisor gave no usable verdict
)

// AuditRequest is the note by which the user asks for an audit. Neither agent is shown it.
const AuditRequest = "Audit the mission when this round ends."

// cause is why a round is audited.
type cause string

const (
	byClaim    cause = "the worker claims that the mission is done"
	byWorker   cause = "the worker asked for one"
	byUser     cause = "you asked for one"
	bySchedule cause = "it is due"
	byDeadline cause = "the deadline has passed"
	byRounds   cause = "this is the last round"
	byBudget   cause = "the budget is nearly spent"
	byIdleness cause = "the worker has stopped changing files"
)

type policy struct{ params }

// New builds the policy of a run that Prepare made.
func New(_ *runner.Project, run *state.Run) (runner.Policy, error) {
	frozen, err := paramsOf(run)
	return policy{frozen}, err
}

// Next follows a round: the worker, its report, and an audit if one is due.
func (p policy) Next(run *state.Run) runner.Step {
	round := run.Current()
	switch {
	case run.Approved:
		return p.land(run)
	case len(run.Marks) == 0:
		return runner.Step{Event: state.Marked{Kind: markLaunched, Text: p.terms(run)}}
	case run.Deadline == nil && !p.Deadline.IsZero():
		return runner.Step{Event: state.Extended{Deadline: &p.Deadline}} // for the screens
	case run.Baseline == nil:
		return runner.Step{Phase: state.PhaseBaseline}
	case round != nil && (round.Made == nil || round.Closed) && p.owesLastAudit(run):
		return runner.Step{Phase: phaseClosing, Do: beginLastAudit}
	case round == nil || round.Closed:
		return runner.Step{Event: p.betweenRounds(run)}
	case round.Made == nil && p.overdue(run):
		// As a phase, so that the engine first keeps what an interrupted worker left.
		return runner.Step{Phase: phaseClosing, Do: func(_ context.Context, e *runner.Engine) error { return e.Record(p.ending(run)) }}
	case round.Made == nil:
		return runner.Step{Phase: state.PhaseMaker}
	}
	var told report
	if !round.ByUser {
		told = readReport(round.Made.Message)
		if step, more := takeDown(run, round, told); more {
			return step
		}
		if step, more := p.offer(run, round, told); more {
			return step
		}
	}
	if why := auditOf(round); why != "" {
		return p.audit(run, round, why)
	}
	if why := p.due(run, round, told); why != "" {
		return runner.Step{Event: mark(markAudit, "audit: "+string(why), why)}
	}
	if checked := lastChecked(run); !round.Checked && checked != nil && len(state.Red(checked.Checks)) > 0 {
		return runner.Step{Phase: state.PhaseChecks} // so that the worker is never shown a failure that it has fixed
	}
	return runner.Step{Event: p.betweenRounds(run)}
}

// Labels says when the advisor speaks, and that a stall needs only a hint.
func (policy) Labels(run *state.Run) runner.Labels {
	labels := runner.Labels{CheckerWaits: "Its turn comes when an audit is due.", Requirements: true}
	if Stalled(run) {
		labels.GoOn = []string{`resume RUN -m "what to try"`}
	}
	return labels
}

func auditOf(round *state.Round) cause {
	if causes := dataOf[cause](round.Marks, markAudit); len(causes) > 0 {
		return causes[0]
	}
	return ""
}

func lastRound(run *state.Run, is func(*state.Round) bool) *state.Round {
	for i := range slices.Backward(run.Rounds) {
		if is(&run.Rounds[i]) {
			return &run.Rounds[i]
		}
	}
	return nil
}

func lastChecked(run *state.Run) *state.Round {
	return lastRound(run, func(r *state.Round) bool { return r.Checked })
}

func lastAudited(run *state.Run) *state.Round {
	return lastRound(run, func(r *state.Round) bool { return r.Verdict != nil })
}

func (p policy) due(run *state.Run, round *state.Round, told report) cause {
	audited := 0
	if last := lastAudited(run); last != nil {
		audited = last.Number
	}
	switch closing := p.closing(run); {
	case closing != "":
		return closing
	case told.claims && !p.Standing:
		return byClaim
	case round.ByUser || slices.ContainsFunc(run.Notes, func(n state.Note) bool { return n.Text == AuditRequest && !n.ToChecker }):
		return byUser
	case told.claims || told.wantsAudit:
		return byWorker
	case round.Number-audited >= p.AuditEvery:
		return bySchedule
	}
	return ""
}

func (p policy) audit(run *state.Run, round *state.Round, why cause) runner.Step {
	fail := func(format string, args ...any) runner.Step {
		lead := "not certified: "
		if why == byClaim {
			lead = "the claim was refused: "
		}
		return runner.Step{Event: state.RoundFailed{Why: lead + fmt.Sprintf(format, args...)}}
	}
	answer, verdict := pass.Of(run), round.Verdict
	switch {
	case answer.Needs != "" && answer.Needs != state.PhaseChecker:
		return runner.Step{Phase: answer.Needs}
	case round.Checked && verdict == nil && len(round.Unread) < pass.CheckerTries && callsAdvisor(round):
		return runner.Step{Phase: state.PhaseChecker}
	case answer.Dispute != "" && why == byClaim: // any other audit finds work left, so the mission need not wait
		return runner.Step{Event: state.Gate{Kind: state.Stalled, Round: round.Number, Snapshot: run.Tip, Text: answer.Dispute}}
	case !answer.Passed() && (!round.Checked || len(state.Red(round.Checks)) > 0):
		return fail("%s", answer.Failure)
	case !answer.Passed() && verdict == nil && len(round.Unread) > 0:
		return fail("the advisor gave no usable verdict: %s", round.Unread[len(round.Unread)-1])
	case !answer.Passed():
		return fail("%s", tally(run, verdict))
	case slices.ContainsFunc(run.Undelivered(), func(n state.Note) bool { return n.Text != AuditRequest }):
		return fail("a note from the user came after the worker had started")
	case p.Standing && p.closing(run) == "" && !round.ByUser:
		return runner.Step{Event: p.betweenRounds(run)}
	case answer.MayLand():
		return p.land(run)
	}
	return certificate(run, answer)
}

// callsAdvisor spares the cost for a claim on red checks. Any other audit is there to say where the work stands.
func callsAdvisor(round *state.Round) bool {
	why := auditOf(round)
	return why != "" && (why != byClaim || len(state.Red(round.Checks)) == 0)
}

func metIn(verdict *state.Verdict) (met int) {
	if verdict != nil {
		for _, rule := range verdict.Rules {
			if rule.Met {
				met++
			}
		}
	}
	return met
}

func tally(run *state.Run, verdict *state.Verdict) string {
	words := fmt.Sprintf("%d of %s met", metIn(verdict), state.Plural(len(run.Rules()), "requirement"))
	if open := len(run.Ledger.Blockers()); open > 0 {
		words += ", " + state.Plural(open, "blocker") + " open"
	}
	return words
}

// certificate is the gate of a mission that has passed.
func certificate(run *state.Run, answer pass.Answer) runner.Step {
	round := run.Current()
	words := fmt.Sprintf("Certified: %s on snapshot %.7s (%s).%s", tally(run, round.Verdict), round.Made.Snapshot, round.Made.Size(), answer.Remarks())
	if queued := len(queuedFacts(run)); queued > 0 {
		words += fmt.Sprintf(" `loopgate docent` lists %s not in the docs.", state.Plural(queued, "queued fact"))
	}
	return runner.Step{Event: state.Gate{Kind: state.Review, Round: round.Number, Snapshot: round.Made.Snapshot, Text: words}}
}

func (p policy) betweenRounds(run *state.Run) state.Payload {
	if ended := p.ending(run); ended.Limit != "" {
		return ended
	}
	return state.RoundBegan{Round: len(run.Rounds) + 1}
}

// ending has no Limit while the mission may go on.
func (p policy) ending(run *state.Run) state.Ended {
	ended := state.Ended{Status: state.NoPass}
	switch stalled := stall(run); {
	case p.overdue(run):
		ended.Limit, ended.Text = state.PastDeadline, "the deadline passed at "+p.deadline(run).Local().Format(stampLayout)
	case len(run.Rounds) >= run.MaxRounds:
		ended.Limit, ended.Text = state.OutOfRounds, "the budget of "+state.Plural(allowedRounds(run), "round")+" ran out"
	case stalled != "":
		ended.Limit, ended.Text = state.OutOfProgress, "stalled: "+stalled
	}
	if round := run.Current(); round != nil && round.Failure != "" {
		ended.Text += fmt.Sprintf("; in round %d, %s", round.Number, round.Failure)
	}
	return ended
}

// running returns the last n rounds if each is so, and no person has had a say since the first of them began.
func running(run *state.Run, n int, is func(*state.Round) bool) []state.Round {
	first := len(run.Rounds) - n
	if first < run.Reopened || slices.ContainsFunc(run.Notes, func(n state.Note) bool { return n.Round > first }) {
		return nil
	}
	rounds := run.Rounds[first:]
	for i := range rounds {
		if rounds[i].ByUser || len(rounds[i].Decisions) > 0 || !is(&rounds[i]) {
			return nil
		}
	}
	return rounds
}

func idle(run *state.Run) bool {
	return running(run, idleRounds, func(r *state.Round) bool { return r.Made == nil || r.Made.Unchanged }) != nil
}

func stall(run *state.Run) string {
	claims := running(run, refusedClaims, func(r *state.Round) bool { return auditOf(r) == byClaim })
	switch {
	case idle(run):
		return fmt.Sprintf("the worker finished no change in %d rounds running", idleRounds)
	case claims != nil && metIn(claims[refusedClaims-1].Verdict) <= metIn(claims[0].Verdict):
		return fmt.Sprintf("%d claims running were refused, and met no more requirements", refusedClaims)
	case running(run, silentAudits, func(r *state.Round) bool { return r.Checked && callsAdvisor(r) && r.Verdict == nil }) != nil:
		return fmt.Sprintf("%d audits running gave no verdict", silentAudits)
	}
	return ""
}
