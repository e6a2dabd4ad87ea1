package setup

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/agents/install"
	"loopgate/cmd/internal/cli"
	"loopgate/runner/doctor"
	"loopgate/state"
	"loopgate/tui/layout"
)

func (a *app) doctorCommand() *cobra.Command {
	options := doctor.Options{Installs: func(root string) (problems []doctor.Problem) {
		for _, problem := range install.Audit(root) {
			problems = append(problems, doctor.Problem{Text: problem.Text, Fix: problem.Fix})
		}
		return problems
	}}
	var strict bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Score how ready this project is, with a fix for each miss",
		Long: `Score how ready this project is for a run, with a fix for each miss.

It runs the project's set-up command and checks in a private workspace, unless
--quick is given. It calls no model unless --probe is given.`,
		Example: `  loopgate doctor
  loopgate doctor --quick --strict`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !a.JSON {
				a.followExam(&options)
			}
			report, err := doctor.Examine(command.Context(), ".", options)
			if err == nil {
				err = a.printScore(report)
			}
			if err == nil && strict && !report.Ready {
				return cli.ExitNoPass
			}
			return err
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.Probe, "probe", false, "call each agent in use once, which spends a few tokens")
	flags.StringVar(&options.Agent, "agent", "", "the agent for roles that specs leave open, and the only one probed"+cli.AgentDefault)
	flags.BoolVar(&options.Quick, "quick", false, "do not run the set-up command or the checks")
	flags.BoolVar(&strict, "strict", false, "exit 1 if anything fails")
	return command
}

// followExam prints each finding as it comes, since a check may take minutes.
func (a *app) followExam(options *doctor.Options) {
	const eraseLine = "\r\x1b[K"
	area, erase := "", ""
	if a.Interactive() {
		erase = eraseLine
		options.Busy = func(what string) { fmt.Fprintf(a.Out, "%s  ...   %.70s", erase, what) }
	}
	options.Found = func(f doctor.Finding) {
		if fmt.Fprint(a.Out, erase); f.Area != area {
			area = f.Area
			a.Say("%s", area)
		}
		a.hang(fmt.Sprintf("  %-5s ", map[doctor.Status]string{doctor.OK: "ok", doctor.Warn: "warn", doctor.Fail: "FAIL", doctor.Info: "-"}[f.Status]), f.Text)
		for line := range strings.Lines(f.Output) {
			a.Say("        | %s", strings.TrimRight(line, "\n"))
		}
		if f.Fix != "" {
			a.hang("        fix: ", f.Fix)
		}
	}
}

// hang says a sentence after a lead. On a terminal it wraps, with the later lines indented to match.
func (a *app) hang(lead, sentence string) {
	width, _, err := term.GetSize(int(a.Out.Fd()))
	if err != nil || width < 2*len(lead) {
		a.Say("%s%s", lead, sentence)
		return
	}
	a.Say("%s", strings.Join(layout.Hang(lead, sentence, width), "\n"))
}

func (a *app) printScore(report doctor.Report) error {
	if a.JSON {
		return a.PrintJSON(report)
	}
	a.Say("\nReadiness: %d/100, with %s and %s.", report.Score, state.Plural(report.Failures, "failure"), state.Plural(report.Warnings, "warning"))
	for _, f := range report.Findings { // again, as the first ones have left a small window by now
		if f.Status == doctor.Fail {
			a.hang("  "+f.Area+": ", f.Text)
			a.hang("    fix: ", f.Fix)
		}
	}
	return nil
}
