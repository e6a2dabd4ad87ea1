package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// A failure from before the run may have nothing to do with its task. This file asks the user, instead of paying a
// maker round after round, and takes the answer.

var (
	notItsTask = text.Pattern(`(?i)(\bout(side)?( of)?|\bbeyond|(\bnot|n't)( part of| within| in| something| covered by)?)[ -](my |the |this |its |our )?(task|scope|goal|job)\b`)
	wasThere   = text.Pattern(`(?i)\b(pre-?existing|already (fail|broke|red))`)
	unrelated  = text.Pattern(`(?i)\b(unrelated|not related|nothing to do with)\b`)
	aboutFault = text.Pattern(`(?i)\b(fail|error|red\b|broken)`)
	lastWord   = text.Pattern(`[^\s:./>]+$`)
)

// mentions reports whether words name one of the failing tests.
func mentions(words string, failures []state.OldFailure) bool {
	return slices.ContainsFunc(failures, func(failure state.OldFailure) bool {
		name, _, _ := strings.Cut(failure.Test.Name, "[")
		if _, title, nested := strings.Cut(name, " > "); nested {
			return strings.Contains(words, title[strings.LastIndex(" > "+title, " > "):])
		}
		name = lastWord().FindString(name)
		return name != "" && slices.Contains(strings.FieldsFunc(words, func(r rune) bool { return strings.ContainsRune(" \n\t`'\",.:;()/", r) }), name)
	})
}

// disowns reports whether a maker says that the failures are outside its task.
func disowns(message string, failures []state.OldFailure) bool {
	return notItsTask().MatchString(message) || slices.ContainsFunc(strings.Split(message, "\n"), func(line string) bool {
		return unrelated().MatchString(line) && (aboutFault().MatchString(line) || mentions(line, failures))
	})
}

// asksOnlyOfOld reports a maker's question that the checks, and then a waiver, will answer.
func asksOnlyOfOld(run *state.Run, round *state.Round) bool {
	old, alone := run.OldFailures(), true
	if round.Checked {
		old, alone = run.OldFailuresIn(round.Checks)
		if slices.ContainsFunc(round.Decisions, func(d state.Decided) bool { return d.Failure != "" }) && len(state.Red(round.Checks)) == 0 {
			return true
		}
	}
	question := round.Made.Question
	return alone && len(old) > 0 && disowns(question, old) && (aboutFault().MatchString(question) || mentions(question, old))
}

// askToWaive returns the text of a gate, or "" while a maker may yet mend the old failures.
func askToWaive(run *state.Run, round *state.Round) string {
	old, alone := run.OldFailuresIn(round.Checks)
	if !alone || !round.Checked || round.Closed {
		return ""
	}
	why := "The maker says that this is outside its task."
	if round.Made.Question != "" {
		why = "The maker asks: " + round.Made.Question
	} else if !disowns(round.Made.Message, old) {
		switch {
		case !besideTheJob(run, old):
			return ""
		case wasThere().MatchString(round.Made.Message):
			why = "The maker has mended other failures, and left this."
		case stoodLastRound(run, round, old):
			why = "Other failures are mended, and this has stood for two rounds."
		default:
			return ""
		}
	}
	return fmt.Sprintf("All that is still red failed before the run too: %s. %s Waive it, and the checker judges the work; or reply, and the maker goes on.",
		text.Few(state.OldFailureNames(old)), why)
}

// besideTheJob reports old failures that the job does not name, and that are left after others were mended.
func besideTheJob(run *state.Run, old []state.OldFailure) bool {
	job := slices.Concat(run.Rules(), []string{run.Spec.Goal, run.Task})
	if run.Focus != nil {
		job = append(job, run.Focus.Goal)
	}
	return len(old) < len(run.OldFailures()) && !mentions(strings.Join(job, "\n"), old)
}

// stoodLastRound reports that just these were left in the round before too.
func stoodLastRound(run *state.Run, round *state.Round, old []state.OldFailure) bool {
	if len(run.Rounds) < 2 {
		return false
	}
	last := run.Rounds[len(run.Rounds)-2]
	before, alone := run.OldFailuresIn(last.Checks)
	return alone && len(last.Decisions) == 0 && !round.ByUser && slices.Equal(state.OldFailureNames(before), state.OldFailureNames(old))
}

// waivesOld tells a name from the id of a finding.
func waivesOld(run *state.Run, name string) bool {
	return run.Ledger.Find(name) == nil && slices.ContainsFunc(run.OldFailures(), func(f state.OldFailure) bool { return f.Is(name) })
}

// waiveOld has the last work checked again if that is all that it lacked, so no maker is paid for it.
func (s *session) waiveOld(ctx context.Context, name string) error {
	if s.Store.Successor(s.run) != "" || s.run.Status.Finished() && s.run.Status != state.NoPass {
		return refuse("run %s is over: %s", s.run.ID, s.run.Reason())
	}
	round := s.run.Current()
	wasRed := round != nil && round.Closed && len(state.Red(round.Checks)) > 0
	if err := s.record(state.Decided{Action: state.Waive, Failure: name}); err != nil {
		return err
	}
	if !wasRed || len(state.Red(round.Checks)) > 0 || s.run.Gate == nil && s.run.Status != state.NoPass {
		return nil
	}
	if s.run.Status == state.NoPass {
		if err := s.record(state.Extended{}); err != nil {
			return err
		}
	}
	_, err := s.recheck(ctx, true)
	return err
}

// noteUnusedKnownFailures catches a mistyped name, where an old failure that it may have meant is left unwaived.
func (s *session) noteUnusedKnownFailures(baseline state.Checked) error {
	run := state.Run{Started: s.run.Started, Baseline: &baseline}
	left, names := run.OldFailures(), slices.Concat(run.Spec.KnownFailures, run.Config.KnownFailures)
	run.Spec.KnownFailures, run.Config.KnownFailures = nil, nil
	if names = slices.DeleteFunc(names, func(name string) bool { return waivesOld(&run, name) }); len(names) == 0 || len(left) == 0 {
		return nil
	}
	return s.notice("knownFailures names %s, which did not fail before the run; what did is %s", text.Few(names), text.Few(state.OldFailureNames(left)))
}
