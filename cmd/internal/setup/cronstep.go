package setup

import (
	"context"
	"errors"
	"fmt"
	"os"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
	"loopgate/runner/cron"
)

// cronStep is one job of the workflow that --label writes.
func (a *app) cronStep(ctx context.Context, o cronOptions) error {
	job, err := cron.JobFrom(os.Getenv)
	if err != nil {
		return cli.Usage(err)
	}
	job.Say = a.Say
	switch o.step {
	case "pick":
		return job.Pick(ctx, o.backlog)
	case "run":
		project, err := a.Project(ctx)
		if err != nil {
			return err
		}
		return job.Work(ctx, project, o.backlog.Slug, o.run, o.Timeout, func(id string) {
			if err := a.DriveInLines(ctx, project, id); !errors.As(err, new(cli.ExitCode)) { // the journal says how it ended
				a.Warn(fmt.Sprint(err))
			}
		})
	case "publish":
		repo, err := git.Open(ctx, ".")
		if err != nil {
			return err
		}
		return job.Propose(ctx, repo)
	}
	return cli.Usage(fmt.Errorf("there is no step %q; write the workflow again with `loopgate cron`", o.step))
}
