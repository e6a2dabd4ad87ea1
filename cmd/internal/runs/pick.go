package runs

import (
	"context"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
)

// pick turns a race to a candidate, and has it judged. If it passes as it is and raises no new doubt, the result is the
// snapshot to approve. Otherwise that is empty, and the run has been reported as it stands.
func (a *app) pick(ctx context.Context, project *runner.Project, id string, number int) (snapshot string, err error) {
	turned, err := project.Pick(ctx, id, number)
	if err != nil {
		return "", err
	}
	run, err := project.Store.Load(id)
	if err != nil || !turned {
		return run.Tip, err
	}
	snapshot = run.Tip
	lines := &cli.Printer{Out: a.Out}
	if a.JSON {
		lines.Out = a.ErrOut
	}
	lines.Line("%s", run.Current().Why)
	run, err = project.Drive(ctx, id, &runner.Observer{Event: lines.Event, Output: lines.Output, Warn: a.Warn})
	lines.EndLine()
	if err != nil || runner.PickStands(run, snapshot) {
		return snapshot, err
	}
	a.Warn("your pick is not approved: it did not pass as it was, or there is a doubt for you to see")
	return "", a.Conclude(project, id)
}
