package runner

import (
	"errors"
	"slices"

	"loopgate/internal/git"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// This file holds every policy to the pass rule. It acts when an event is written, and never on replay.

// overruled opens the notice that a policy asked for what the rule does not allow.
const overruled = "the engine overruled the run's policy: "

// record is how the engine and its policy write to the journal.
func (e *Engine) record(payloads ...state.Payload) error {
	for _, payload := range payloads {
		if err := e.admit(payload); err != nil {
			return err
		}
		if err := e.write(payload); err != nil {
			return err
		}
	}
	return nil
}

// write first brings the run's children to rest if the run is coming to rest, so that it counts all that they spent.
func (e *Engine) write(payload state.Payload) error {
	switch payload.(type) {
	case state.Gate, state.Ended:
		if err := e.stopChildren(); err != nil {
			return err
		}
	}
	defer e.account.post(e.run)
	return e.session.record(payload)
}

func (e *Engine) admit(payload state.Payload) error {
	switch event := payload.(type) {
	case state.Decided:
		return errors.New("the run's policy tried to decide for a person")
	case state.Gate:
		if event.Kind == state.Review {
			return e.require(false)
		}
	case state.Planned:
		if event.Landing.Mode != git.LandPR { // a transaction's is recorded once it has merged
			return e.RequirePass()
		}
	case state.Pushing:
		return e.RequirePass()
	case state.Ended:
		nothingToPass := e.run.Land == state.LandByPolicy || (e.run.Result() == nil && e.run.Tip == e.run.Base)
		if event.Status == state.Accepted && !nothingToPass {
			return e.RequirePass()
		}
	}
	return nil
}

// RequirePass must come before a policy's own step changes anything of the user's. Unless the run's work has passed,
// and any person who has to approve it has, its error takes the run to its gate or ends it.
func (e *Engine) RequirePass() error {
	if e.run.Landing != nil { // it was let through when it was planned
		return nil
	}
	return e.require(true)
}

func (e *Engine) require(toLand bool) error {
	answer := pass.Of(e.run)
	if !answer.Passed() {
		ended := state.Ended{Status: state.NoPass, Limit: state.OutOfProgress, Text: "nothing landed, since " + answer.Failure}
		return errors.Join(e.notice("%sthere is no pass", overruled), &halt{ended})
	}
	if !slices.Equal(answer.Exemptions, e.run.Current().Exemptions) {
		if err := e.write(state.Exempted{Exemptions: answer.Exemptions}); err != nil {
			return err
		}
	}
	if toLand && answer.Waits {
		return errors.Join(e.notice("%sa person has to approve this", overruled), &halt{reviewGate(e.run, answer)})
	}
	return nil
}
