package race

import (
	"context"
	"slices"
	"time"

	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

const (
	// sureRounds is how many a candidate may take to get its checks green, once a rival has.
	sureRounds = 2
	// longestWait is how long a candidate may hold up its rivals for a usage limit.
	longestWait = 90 * time.Second
)

// candidate is an ordinary run that ends where it would call the checker or a person.
type candidate struct {
	runner.Review
	store *state.Store
}

func (c candidate) Prompt(ctx context.Context, e *runner.Engine, role state.Role) (string, error) {
	prompt, err := c.Review.Prompt(ctx, e, role)
	if err != nil || len(e.Run().Checks()) == 0 {
		return prompt, err
	}
	lead, err := presets.Prompt("race", e.Run().Prompts, nil)
	return lead + "\n" + prompt, err
}

func (c candidate) Next(run *state.Run) runner.Step {
	end := func(why string) runner.Step {
		return runner.Step{Event: state.Ended{Status: state.NoPass, Limit: state.OutOfProgress, Text: why}}
	}
	if run.Wait != nil && time.Until(run.Wait.Until) > longestWait {
		return runner.Step{Event: state.Paused{Cause: state.ByAgent, Text: run.Wait.Why, Fix: "resume once the limit has reset"}}
	}
	step := c.Review.Next(run)
	gate, waits := step.Event.(state.Gate)
	_, begins := step.Event.(state.RoundBegan)
	switch {
	case waits && gate.Kind != state.Review:
		return end(gate.Text)
	case waits, step.Phase == state.PhaseChecker, step.Phase == state.PhaseLand:
		return end("handed in to " + run.Outer)
	case begins && len(run.Rounds) >= sureRounds && c.rivalReady(run):
		return end(run.Current().Failure)
	}
	return step
}

func (c candidate) rivalReady(run *state.Run) bool {
	race, err := c.store.Load(run.Outer)
	return err == nil && slices.ContainsFunc(race.CandidateIDs(), func(id string) bool {
		rival, err := c.store.Load(id)
		return err == nil && ready(rival)
	})
}
