package runs

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/handoff"
)

func (a *app) batonCommand() *cobra.Command {
	var options handoff.Options
	command := &cobra.Command{
		Use:   "baton [RUN]",
		Short: "Write a handoff document for a run",
		Long: `Write .loops/handoffs/SLUG.md, from which someone else can take up a run. Its facts
come from the journal, and an agent adds the prose. A file that you edited is kept.`,
		Example: `  loopgate baton bug-hunt
  loopgate baton --offline`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.document(command.Context(), args, options, handoff.Baton)
		},
	}
	a.proseFlags(command, &options)
	return command
}

func (a *app) proseFlags(command *cobra.Command, options *handoff.Options) {
	command.Flags().StringVar(&options.Agent, "agent", "", "the agent that writes the prose (default: the run's maker)")
	command.Flags().BoolVar(&options.Offline, "offline", false, "call no agent; write the journal's facts only")
	options.Asking = func(agent string) { fmt.Fprintf(a.ErrOut, "Asking %s for the prose...\n", text.Line(agent)) }
}

type documentWriter func(context.Context, *runner.Project, string, handoff.Options) (handoff.Written, error)

func (a *app) document(ctx context.Context, args []string, options handoff.Options, write documentWriter) error {
	project, id, err := a.Look(ctx, args)
	if err != nil {
		return err
	}
	a.Narrate(project)
	written, err := write(ctx, project, id, options)
	if err != nil || a.JSON {
		return a.Result(written, err)
	}
	a.printWritten(written)
	return nil
}

func (a *app) printWritten(written handoff.Written) {
	if written.Warning != "" {
		a.Warn(written.Warning)
	}
	for _, path := range written.Kept {
		a.Say("%s was edited or written elsewhere, and is left as it is.", path)
	}
	a.Say("Wrote %s.", written.Path)
}
