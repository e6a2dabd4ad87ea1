package cron

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/recording"
	"loopgate/specs"
)

// Work runs the job's issue up to its gate, and saves the record however that goes. It fails unless the run passed.
// Driving is left to the caller, who shows it.
func (j Job) Work(ctx context.Context, project *runner.Project, slug string, flags RunFlags, timeout time.Duration, drive func(id string)) error {
	t, err := j.task()
	if err != nil {
		return err
	} else if t.Attempt != j.attempt {
		return errors.New("an issue is not run twice; delete loopgate's comment on it, and start the workflow anew")
	}
	secrets := text.NewMasker(os.Environ(), nil)
	explain := func(err error) error {
		return errors.Join(err, atomicfile.Write(j.troubleFile(), []byte(secrets.Mask(err.Error())), 0o644))
	}
	id, err := start(ctx, project, t, slug, flags, timeout)
	if err != nil {
		return explain(err)
	}
	drive(id)
	run, err := project.Store.Load(id)
	if err == nil {
		err = recording.Pack(context.WithoutCancel(ctx), project, run, j.record(), secrets)
	}
	if err != nil {
		return explain(err)
	}
	return requirePass(run)
}

func start(ctx context.Context, project *runner.Project, t task, slug string, flags RunFlags, timeout time.Duration) (id string, err error) {
	if loose, err := project.Repo.Uncommitted(ctx); err != nil {
		return "", err
	} else if len(loose) > 0 {
		return "", fmt.Errorf("an earlier step changed %s, which would be part of the pull request; have git ignore it, or write it outside the checkout", text.Few(loose))
	}
	spec, err := editingSpec(project.Repo.Root, slug)
	if err != nil {
		return "", err
	}
	budget, err := flags.capSpend(spec)
	if err != nil {
		return "", err
	}
	budget = runner.Overlay(budget, specs.Budget{Time: min(timeout, cmp.Or(budget.Time, timeout))})
	return project.Start(ctx, runner.Options{
		Spec: &spec, Task: t.Text, Issue: &t.Issue, Agent: flags.Agent, Maker: flags.Maker, Checker: flags.Checker, Budget: &budget,
		Land:  git.LandBranch, // nobody approves it here, and the config's mode might ask GitHub
		Trust: true,           // whoever can change .loops/ on this branch can change the workflow too
	})
}
