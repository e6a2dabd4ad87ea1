package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/state"
)

// One call can hold several answers: a Stop hook or the CLI makes the model go on, or its output is sent back.

// objection matches a verdict that is no pass, in JSON that may be malformed or inside a string.
var objection = text.Pattern(`(?i)verdict\\?["']\s*:\s*\\?["']\s*(fail|blocked)|"severity\\?"\s*:\s*\\?"blocker|"met\\?"\s*:\s*false`)

var errNoVerdict = errors.New("it held no verdict")

// questionOf is the latest question that a maker asked in any of its answers, or "".
func questionOf(reply agents.Reply, secrets *text.Masker) string {
	for _, message := range slices.Backward(reply.Messages()) {
		if question := readQuestion(text.Ends(secrets.Mask(message), longestMessage)); question != "" {
			return question
		}
	}
	return ""
}

// verdictOf reads the latest answer that holds a verdict. A pass stands only if no other answer objects.
func verdictOf(reply agents.Reply, makerSaid string, ledger state.Ledger, secrets *text.Masker) (state.Verdict, error) {
	messages := reply.Messages()
	at := len(messages) - 1
	verdict, err := readVerdict(reply.Structured, messages[at], makerSaid, ledger, secrets)
	for errors.Is(err, errNoVerdict) && at > 0 {
		at--
		verdict, err = readVerdict(nil, messages[at], makerSaid, ledger, secrets)
	}
	if errors.Is(err, errNoVerdict) {
		return verdict, cmp.Or(refusedObjection(reply, secrets), err)
	} else if err != nil || verdict.Verdict != state.Pass {
		return verdict, err
	}
	for i, message := range messages {
		if words := bareWords(message); i != at && (objection().MatchString(message) || words.fail || words.dissent) {
			return state.Verdict{}, fmt.Errorf("it said pass, and in the same call: %s", excerpt(message, secrets))
		}
	}
	if err := refusedObjection(reply, secrets); err != nil {
		return state.Verdict{}, fmt.Errorf("it said pass after %w", err)
	}
	return verdict, nil
}

// refusedObjection quotes a verdict against the work that the CLI sent back or dropped, so that the next checker can weigh it.
func refusedObjection(reply agents.Reply, secrets *text.Masker) error {
	if i := slices.IndexFunc(reply.Refused, objection().MatchString); i >= 0 {
		return fmt.Errorf("its verdict against the work was refused for its form, or dropped: %s", excerpt(reply.Refused[i], secrets))
	}
	return nil
}

// excerpt is a code span, since it goes into the next checker's prompt.
func excerpt(said string, secrets *text.Masker) string {
	return "`" + strings.ReplaceAll(text.Head(text.Line(secrets.Mask(said)), longestRemark/4), "`", "'") + "`"
}

// deniedOf says which tools a maker was not let use, or is "".
func deniedOf(reply agents.Reply, secrets *text.Masker) string {
	var tools []string
	for _, denial := range reply.Denied {
		if denial.Why != "" {
			denial.Tool += " (" + denial.Why + ")"
		}
		tools = append(tools, denial.Tool)
	}
	return secrets.Mask(strings.Join(tools, ", "))
}

// deniedRemark follows a sentence about rounds that got nowhere.
func deniedRemark(run *state.Run) string {
	for _, round := range slices.Backward(run.Rounds[max(0, len(run.Rounds)-unchangedLimit):]) {
		if round.Made != nil && round.Made.Denied != "" {
			return " The maker was denied " + round.Made.Denied + "."
		}
	}
	return ""
}
