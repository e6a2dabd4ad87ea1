package long

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/agents"
	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/mission"
	"loopgate/state"
)

func (a *app) docentCommand() *cobra.Command {
	var agent string
	command := &cobra.Command{
		Use:   `docent [RUN] ["QUESTION"]`,
		Short: "Say how a mission is going, or answer a question about it",
		Long: `Say how a mission is going, from its journal and with no agent. With a question,
a read-only agent answers from the record and cites rounds. Neither touches the run.`,
		Example: `  loopgate docent
  loopgate docent fastapi "why did it drop the session middleware?"`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			var question string
			// A run's name has no space and no question mark.
			if n := len(args); n == 2 || (n == 1 && strings.ContainsAny(args[0], " ?")) {
				args, question = args[:n-1], strings.TrimSpace(args[n-1])
			}
			project, run, err := a.findMission(command.Context(), args)
			if err != nil {
				return err
			}
			if question != "" {
				return a.askDocent(command.Context(), project, run, cmp.Or(agent, run.Spec.Checker), question)
			}
			progress, err := mission.ProgressOf(run, time.Now())
			if err != nil || a.JSON {
				return a.Result(progress, err)
			}
			var out strings.Builder
			printProgress(&cli.Printer{Out: &out}, run, progress)
			_, err = fmt.Fprint(a.Out, project.Secrets(run.Config).Mask(out.String()))
			return err
		},
	}
	command.Flags().StringVar(&agent, "agent", "", "the agent that answers (default: the mission's advisor)")
	return command
}

func (a *app) askDocent(ctx context.Context, project *runner.Project, run *state.Run, agent, question string) error {
	a.Narrate(project)
	answer, err := mission.Ask(ctx, project, run, agent, question)
	if failure, is := errors.AsType[*agents.Failure](err); is {
		a.Warn(strings.TrimSpace(project.Secrets(run.Config).Mask(fmt.Sprintf("%s gave no answer: %s\n%s", agent, failure.Message, failure.Fix))))
		return cli.ExitPaused
	} else if err != nil || a.JSON {
		return a.Result(answer, cli.Usage(err))
	}
	p := &cli.Printer{Out: a.Out}
	p.Line("%s, on %s as of round %d:", agent, run.ID, len(run.Rounds))
	p.Quote(answer.Text)
	if answer.Warning != "" {
		a.Warn("warning: " + answer.Warning)
	}
	return nil
}

func printProgress(p *cli.Printer, run *state.Run, progress mission.Progress) {
	p.Line("%s: %s", run.ID, cli.Standing(run))
	p.Line("  %s: %s", map[bool]string{false: "mission", true: "purpose"}[progress.Standing], text.Head(text.Line(progress.Goal), 300))
	item := func(name, words string) {
		if words != "" {
			p.Line("  %s: %s", name, words)
		}
	}
	item("ending", progress.Ending)
	item("why", progress.Reason)
	item("deadline", progress.TimeLeft)
	item("budget", run.Caps())
	item("change", progress.Change)
	item("red checks", strings.Join(progress.RedChecks, ", "))
	section := func(count int, format string, args ...any) {
		if count > 0 {
			p.Line("")
			p.Line(format, args...)
		}
	}
	if progress.Audits == 0 {
		section(1, "Requirements")
	} else {
		section(1, "Requirements, as of audit %d in round %d", progress.Audits, progress.AuditedIn)
	}
	for _, requirement := range progress.Requirements {
		p.Line("  R%d %s: %s", requirement.Number, requirement.Status, requirement.Text)
		p.Quote(requirement.Evidence)
	}
	section(len(progress.Findings), "Open findings")
	for _, entry := range progress.Findings {
		p.Line("  %s (since round %d)", entry.Finding, entry.Raised)
	}
	section(len(progress.Recent), "The last rounds, in the worker's words")
	for _, round := range progress.Recent {
		p.Line("  round %d: %s", round.Round, cmp.Or(round.Said, "no report"))
		if round.Outcome != "" {
			p.Line("    %s", round.Outcome)
		}
	}
	section(len(progress.Notes), "The worker's notes")
	p.Quote(progress.Notes)
	section(len(progress.Assumptions)+len(progress.Questions), "Decided without you")
	for _, line := range append(progress.Questions, progress.Assumptions...) {
		p.Line("  %s", line)
	}
	section(len(progress.Pieces), "Pieces")
	for _, line := range progress.Pieces {
		p.Line("  %s", line)
	}
	section(len(progress.Facts), "Facts that are not in the docs yet")
	for _, fact := range progress.Facts {
		p.Line("  %s (round %d): %s", fact.ID, fact.Round, fact.Text)
	}
}
