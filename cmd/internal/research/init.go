package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/runner/research/templates"
	"loopgate/state"
)

const draftIterations = 100

type researchInitOptions struct {
	template, name, description, dir string
	force                            bool
	iterations                       *int
	target                           *float64
	run                              runner.Options
}

func (a *app) initCommand() *cobra.Command {
	var o researchInitOptions
	command := &cobra.Command{
		Use:   `init ["PROMPT"]`,
		Short: "Write a problem from a template, or have an agent draft one",
		Long: `Write a problem from a template. It needs only python3, and runs as it is.

With a prompt, an agent drafts the tests, the benchmark and a starting solution instead. That is
an ordinary run: you read the files at its gate, and nothing is written until you approve.`,
		Example: `  loopgate research init --template algorithm --name packing --output packing
  loopgate research init "a faster edit distance" --max-loops 50 --target 0.9`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			others := []string{"agent", "maker", "checker", "budget", "restart", "trust"}
			if len(args) > 0 {
				others = []string{"template", "description"}
			}
			for _, name := range others {
				if command.Flags().Changed(name) {
					return cli.Usage(fmt.Errorf("--%s does not go with a %s; leave one of them out", name, []string{"template", "prompt"}[len(args)]))
				}
			}
			if len(args) > 0 {
				return a.draftProblem(command.Context(), args[0], o)
			}
			return a.writeTemplate(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.template, "template", "custom", "one of "+strings.Join(templates.Names, ", "))
	flags.StringVar(&o.name, "name", "", "the problem's name (default: the template's)")
	flags.StringVar(&o.description, "description", "", "the problem's description, instead of the template's")
	flags.StringVarP(&o.dir, "output", "o", ".", "the folder to write in")
	flags.BoolVar(&o.force, "force", false, "replace files that are there")
	flags.Var(cli.IterationsFlag(&o.iterations), "max-loops", "the most iterations of a search (default 50, or 100 with a prompt)")
	flags.Var(cli.ScoreFlag(&o.target), "target", "the benchmark's score at which to stop")
	flags.StringVar(&o.run.Agent, "agent", "", "the agent that drafts, and that checks the draft"+cli.AgentDefault)
	flags.StringVar(&o.run.Maker, "maker", "", "the agent that drafts")
	flags.StringVar(&o.run.Checker, "checker", "", "the agent that checks the draft")
	flags.Var(cli.BudgetFlag(&o.run.Budget), "budget", cli.BudgetHelp)
	flags.BoolVar(&o.run.Restart, "restart", false, "abandon an unfinished draft first")
	flags.BoolVar(&o.run.Trust, "trust", false, cli.TrustHelp)
	return command
}

// ensureRepository makes an empty folder outside git into a repository. One with files in it is the user's to add.
func (a *app) ensureRepository(ctx context.Context, dir string) (advice string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", cli.Usage(err)
	}
	if _, err := git.Open(ctx, dir); !errors.Is(err, git.ErrNotRepo) {
		return "", err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "git init", nil
	}
	_, err = git.Init(ctx, dir, "Start")
	return "", err
}

func (a *app) writeTemplate(ctx context.Context, o researchInitOptions) error {
	files, err := templates.Files(o.template, templates.Settings{Name: o.name, Description: o.description, Iterations: o.iterations, Target: o.target})
	if err != nil {
		return cli.Usage(err)
	}
	advice, err := a.ensureRepository(ctx, o.dir)
	if err == nil {
		err = cli.Usage(templates.Write(o.dir, files, o.force))
	}
	if err != nil {
		return err
	}
	var names []string
	for _, file := range files {
		names = append(names, filepath.Join(o.dir, file.Name))
	}
	if a.JSON {
		return a.PrintJSON(struct {
			Files []string `json:"files"`
		}{names})
	}
	a.Say("Wrote %s.\nNext:", strings.Join(names, ", "))
	if o.dir != "." {
		a.Say("  cd %s", o.dir)
	}
	if advice != "" {
		a.Say("  %s", advice)
	}
	a.Say("  loopgate research check  # test and measure the starting solution\n  loopgate research run    # search; each iteration calls an agent")
	return nil
}

func (a *app) draftProblem(ctx context.Context, idea string, o researchInitOptions) error {
	if strings.TrimSpace(idea) == "" {
		return cli.Usage(errors.New("the prompt is empty; say what to search for"))
	}
	if _, err := os.Lstat(filepath.Join(o.dir, problem.FileName)); err == nil && !o.force {
		return cli.Usage(fmt.Errorf("%s is in the way; choose another folder with --output, or have it redone with --force", filepath.Join(o.dir, problem.FileName)))
	}
	if _, err := a.ensureRepository(ctx, "."); err != nil {
		return err
	}
	project, err := a.Project(ctx)
	if err != nil {
		return err
	}
	draft := research.Draft{Idea: idea, Name: text.Line(o.name), Iterations: *cmp.Or(o.iterations, new(draftIterations)), Target: o.target}
	if draft.Dir, err = research.Within(project.Repo.Root, o.dir); err != nil {
		return cli.Usage(err)
	}
	spec, err := draft.Spec(project.Repo.Root)
	if err != nil {
		return cli.Usage(err)
	}
	o.run.Spec, o.run.Land = &spec, git.LandApply // whatever the config says, the draft is read from the files
	err = a.Run(ctx, project, o.run, false)
	if !a.JSON && (errors.Is(err, cli.ExitOK) || errors.Is(err, cli.ExitGate)) {
		a.Say("\nOnce the draft is approved, `loopgate research run %s` freezes it and searches.", o.dir)
	}
	return err
}

func (a *app) checkCommand() *cobra.Command {
	var iterations *int
	var target *float64
	command := &cobra.Command{
		Use:     "check [PROBLEM]",
		Short:   "Read a problem, and test and measure its solution file once, in place",
		Example: "  loopgate research check tours",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(a.site, func(ctx context.Context, project *runner.Project, site research.Site) error {
			switch {
			case iterations != nil && *iterations != site.Loop.Iterations:
				return cli.Usage(fmt.Errorf("set loop.max_iterations to %d, as was asked", *iterations))
			case target != nil && (site.Benchmark.Target == nil || *target != *site.Benchmark.Target):
				return cli.Usage(fmt.Errorf("set evaluator.benchmark.target_score to %s, as was asked", problem.Figure(*target)))
			}
			solution, results, err := site.Try(ctx, project.Repo.Root)
			if err != nil {
				return cli.Usage(err)
			}
			if err := a.printTrial(site, solution, results); err != nil || solution.Failure == "" {
				return err
			}
			return cli.ExitNoPass
		}),
	}
	// A draft's check holds the agent to what the user asked for.
	command.Flags().Var(cli.IterationsFlag(&iterations), "max-loops", "fail unless this is the problem's max_iterations")
	command.Flags().Var(cli.ScoreFlag(&target), "target", "fail unless this is the problem's target_score")
	return command
}

func (a *app) printTrial(site research.Site, solution *search.Solution, results []state.CheckResult) error {
	if a.JSON {
		return a.PrintJSON(struct {
			Problem  problem.Problem     `json:"problem"`
			Warnings []string            `json:"warnings,omitempty"`
			Solution solutionReport      `json:"solution"`
			Checks   []state.CheckResult `json:"checks"`
		}{site.Problem, site.Warnings, reportSolution(site, solution), results})
	}
	a.WarnAll(site.Warnings)
	lines := &cli.Printer{Out: a.Out}
	lines.Line("%s: %s", text.Line(site.Name), site.Aim())
	if solution.Failure != "" {
		lines.Quote(results[len(results)-1].Output)
	}
	lines.Line("%s: %s", site.SolutionFile, site.Describe(solution))
	return nil
}
