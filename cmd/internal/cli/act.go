package cli

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

// Body is what a command does, as cobra takes it.
type Body = func(command *cobra.Command, args []string) error

// With is the body of a command that first opens what its arguments name, such as a run with Find.
func With[T any](open func(context.Context, []string) (*runner.Project, T, error), do func(context.Context, *runner.Project, T) error) Body {
	return func(command *cobra.Command, args []string) error {
		project, opened, err := open(command.Context(), args)
		if err != nil {
			return err
		}
		return do(command.Context(), project, opened)
	}
}

// InProject is the body of a command that works on the project in the current folder.
func (a *App) InProject(do func(ctx context.Context, project *runner.Project, args []string) error) Body {
	return With(func(ctx context.Context, args []string) (*runner.Project, []string, error) {
		project, err := a.Project(ctx)
		return project, args, err
	}, do)
}

// Act is the body of a command that does one thing to a run, and then says where the run stands.
func (a *App) Act(do func(ctx context.Context, project *runner.Project, id string) error) Body {
	return With(a.Find, func(ctx context.Context, project *runner.Project, id string) (err error) {
		if err = do(ctx, project, id); err == nil {
			_, err = a.Report(project, id)
		}
		return err
	})
}
