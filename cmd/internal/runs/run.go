package runs

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/presets"
	"loopgate/runner"
)

func (a *app) runCommand() *cobra.Command {
	var options runner.Options
	var detached bool
	var pull pullChoice
	var each string
	var issues issueChoice
	var fromIssues bool
	command := &cobra.Command{
		Use:   `run SLUG|"TASK"`,
		Short: "Run a task, a spec or a preset: maker, checks, checker, gate",
		Example: `  loopgate run "rename isError to isErr"
  loopgate run pr-review --maker claude --checker gemini
  loopgate run pr-review --pr 7 --post
  loopgate run --fix pr-review
  loopgate run bug-hunt --task "export drops the last row" --budget '$5'
  loopgate run --issue 12 15 --land draft-pr
  loopgate run --each tasks.md --jobs 4 --budget '$20'`,
		Args: func(command *cobra.Command, args []string) error {
			fromIssues = command.Flags().Changed("issue") || command.Flags().Changed("label")
			if pull.post && pull.name == nil {
				return errors.New("--post posts a review on a pull request; name that with --pr N")
			} else if len(options.Only) > 0 && options.Fix == "" {
				return errors.New("--only chooses among the findings of a review; name that with --fix RUN")
			} else if !fromIssues && (len(args) > 1 || len(args) == 0 && options.Fix == "" && each == "" && pull.name == nil) {
				return errors.New("name one spec to run, or give one task in quotes; `loopgate spec` lists the specs")
			}
			return nil
		},
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			if len(args) == 0 && options.Fix != "" {
				args = []string{presets.Task}
			} else if len(args) == 0 && pull.name != nil {
				args = []string{"pr-review"}
			}
			if fromIssues {
				return a.runIssues(ctx, project, options, issues, args, detached)
			} else if each != "" {
				return a.runEach(ctx, project, options, each, args, detached)
			}
			if options.Slug = args[0]; strings.ContainsFunc(strings.TrimSpace(args[0]), unicode.IsSpace) {
				if options.Task != "" {
					return cli.Usage(errors.New("the task is given twice; leave out --task, or name a spec before it"))
				}
				options.Slug, options.Task = presets.Task, args[0]
			}
			var err error
			if options.Reviewed, err = pull.fetch(ctx, project); err != nil {
				return err
			}
			return a.Run(ctx, project, options, detached)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.Task, "task", "", "which bug or feature to work on")
	flags.StringVar(&options.Name, "name", "", "what to call the run (default: from the task's words)")
	flags.StringVar(&each, "each", "", "queue a run for each item of this `file` that is not ticked, all under one --budget")
	flags.StringArrayVar(&issues.numbers, "issue", nil, "queue a run for the GitHub issue of each of these `numbers`")
	flags.StringVar(&issues.label, "label", "", "queue a run for each open GitHub issue with this `label`")
	flags.Var(cli.JobsFlag(&options.Jobs), "jobs", "the most runs that work at once (default: the config's, else 2 in a queue)")
	flags.StringVar(&options.Fix, "fix", "", "make a task of the findings of this `review`, with their proofs as its checks")
	flags.StringSliceVar(&options.Only, "only", nil, "with --fix, the `ids` of the findings (default: all but those that their proofs speak against)")
	flags.StringVar(&options.Base, "base", "", "the branch to review against (default: the repository's default branch)")
	flags.Var(cli.RoundsFlag(&options.Rounds), "rounds", "the most rounds, instead of the spec's maxRounds")
	flags.BoolVar(&options.InPlace, "in-place", false, "work in the checkout itself, where nothing is reverted")
	flags.BoolVar(&options.ReportOnly, "report-only", false, "run at L1, whatever the spec says")
	flags.BoolVar(&options.Prove, "prove", false, "let the checker's commands and proofs run where they otherwise would not, as at L1")
	flags.Var(cli.NumberFlag(&options.Tries, runner.MostCandidates), "tries", "race this many tries of each maker, and take the best")
	cli.StartFlags(command, &options, &detached)
	pull.addFlags(command)
	flags.Lookup("maker").Usage += "; several, as in claude,codex, make a race"
	command.MarkFlagsMutuallyExclusive("fix", "each", "issue", "label")
	command.MarkFlagsMutuallyExclusive("task", "issue", "label")
	return command
}
