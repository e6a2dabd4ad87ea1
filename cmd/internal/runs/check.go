package runs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

type checkReport struct {
	Passed bool            `json:"passed"`
	Reward float64         `json:"reward"`
	Target float64         `json:"target,omitempty"`
	Checks []measureReport `json:"checks"`
}

type measureReport struct {
	state.CheckReport
	Output string       `json:"output,omitempty"`
	Doubts []string     `json:"doubts,omitempty"`
	Hints  []state.Hint `json:"hints,omitempty"`
}

func (a *app) checkCommand() *cobra.Command {
	var trust bool
	command := &cobra.Command{
		Use:   "check [SLUG]",
		Short: "Run a spec's checks, or the project's, once and score them",
		Long: `Run the checks as a run would, in a private copy of your tree. No agent is called.
Exit 0 means that every required check passed and that the reward reached the spec's target, if it has one.`,
		Example: `  loopgate check
  loopgate check bug-hunt --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			return a.check(ctx, project, args, trust)
		}),
	}
	command.Flags().BoolVar(&trust, "trust", false, cli.TrustHelp)
	return command
}

// specToCheck falls back on obsidian.yaml, and then on an editing spec with no checks of its own.
func specToCheck(root string, args []string) (specs.Spec, error) {
	if len(args) > 0 {
		return presets.Resolve(root, args[0])
	}
	config, err := specs.LoadConfig(root)
	if err != nil {
		return specs.Spec{}, err
	}
	if spec, err := specs.Load(root, specs.ObsidianSlug); config.Checks == nil && !errors.Is(err, specs.ErrNotFound) {
		return spec, err
	}
	spec := specs.Default()
	spec.Autonomy = specs.L2
	return spec, nil
}

func (a *app) check(ctx context.Context, project *runner.Project, args []string, trust bool) error {
	spec, err := specToCheck(project.Repo.Root, args)
	if err != nil {
		return cli.Usage(err)
	}
	a.WarnAll(spec.Warnings)
	a.Narrate(project)
	var results []state.CheckResult
	report := checkReport{Target: spec.Scoring.Target}
	spec, err = project.Measure(ctx, spec, trust, func(result state.CheckResult) {
		results = append(results, result)
		report.Checks = append(report.Checks, measureReport{state.CheckReport{
			Name: result.Name, Passed: result.Passed, Optional: result.Optional, Score: result.Score, Tests: result.Tests.Report(), Seconds: result.Duration.Round(time.Millisecond).Seconds(),
		}, result.Output, result.Doubts, result.Hints})
		if !a.JSON {
			printMeasured(&cli.Printer{Out: a.Out}, result)
		}
	})
	if err != nil {
		return err
	}
	report.Reward = checks.Reward(spec.Checks, results)
	report.Passed = len(state.Red(results)) == 0 && checks.Compare(report.Reward, report.Target) >= 0
	switch {
	case a.JSON:
		err = a.PrintJSON(report)
	case spec.Scored():
		a.Say("reward %s (target %s)", state.Points(report.Reward), state.Points(report.Target))
	case slices.ContainsFunc(spec.Checks, func(c specs.Check) bool { return c.Score.Reader != "" }):
		a.Say("reward %s", state.Points(report.Reward))
	}
	if err == nil && !report.Passed {
		return cli.ExitNoPass
	}
	return err
}

func printMeasured(p *cli.Printer, result state.CheckResult) {
	optional := ""
	if result.Optional {
		optional = " (optional)"
	}
	p.Line("check %s%s: %s in %s", result.Name, optional, result.Outcome(), result.Duration.Round(10*time.Millisecond))
	if result.Score == nil {
		p.Tests(result)
	}
	for _, doubt := range result.Doubts {
		p.Line("note: %s%s", state.DoubtLead, doubt)
	}
	for _, hint := range result.Hints {
		p.Line("note: in the workspace, %s; %s", hint.Text, hint.Fix)
	}
	if result.Score != nil && len(result.Score.Items) > 0 {
		for _, item := range result.Score.Items {
			p.Quote(item)
		}
	} else if !result.Passed {
		p.Quote(result.Why(1500))
	}
}
