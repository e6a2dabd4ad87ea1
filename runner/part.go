package runner

import (
	"context"
	"strings"

	"loopgate/runner/internal/landing"
	"loopgate/state"
)

// approvedPart turns the part that a decision picks into a snapshot. It is nil for the whole.
func (s *session) approvedPart(ctx context.Context, d Decision) (*state.Approval, error) {
	if d.Part == nil {
		return nil, nil
	}
	if d.Force {
		return nil, refuse("no check has run on a part, so --force cannot go with one")
	}
	if why := s.WhyNoPart(s.run); why != "" {
		return nil, refuse("%s", why)
	}
	part, err := landing.Pick(ctx, s.Repo, s.run, *d.Part)
	if err != nil {
		return nil, &Refusal{err}
	}
	return part, nil
}

// WhyNoPart says why a run's work lands only as a whole, or is empty if a part can.
func (p *Project) WhyNoPart(run *state.Run) string {
	switch {
	case !run.Spec.Autonomy.Edits():
		return "a report changes no file, so it has no part to pick"
	case run.InPlace:
		return "this run works in your checkout: take back there what you do not want, and approve again"
	}
	const whole = "this kind of run lands whole or not at all; reject it with a note to have something left out"
	if run.NoMaker || run.Spec.Measured || run.Land == state.LandByPolicy {
		return whole
	}
	approved := *run
	approved.Approved = true
	if policy, err := p.policyFor(run); err != nil || policy.Next(&approved).Do != nil {
		return whole
	}
	return ""
}

// holdPart brings the run back to its gate, where the whole can still be approved.
func (e *Engine) holdPart(red []string, flags []state.Flag) error {
	why := "required checks are red: " + strings.Join(red, ", ") + ". Approve another part, or the whole."
	if len(red) == 0 {
		why = "the checks pass, but " + flags[0].String() + ". Approve the same part again to land it all the same."
	}
	return e.record(gate(e.run, state.Review, "Nothing has landed. On the work without "+e.run.Part.Without()+", "+why))
}
