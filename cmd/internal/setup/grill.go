package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/grill"
	"loopgate/specs"
	grillform "loopgate/tui/grill"
)

type grillOptions struct {
	grillform.Route
	answers     grill.Answers // those given by flag
	acceptRules bool
}

type grillReport struct {
	Slug     string        `json:"slug"`
	Path     string        `json:"path"`
	Spec     specs.Spec    `json:"spec"`
	Warnings []grill.Probe `json:"warnings"`
	Advice   *grill.Advice `json:"advice"` // null unless an agent replied
}

var answerHelp = map[grill.Field]string{
	grill.Goal:     "what the loop should achieve, as `text`",
	grill.Done:     "what done looks like; the `text` becomes the first rule",
	grill.Rule:     "a `rule` for the checker to verify (repeatable)",
	grill.Input:    "a `path`, glob, URL, note or git diff range to look at (repeatable)",
	grill.Scope:    "a `glob` of the files that the maker may change (repeatable; default: all)",
	grill.Check:    "a `command` that must pass (repeatable; '' for none; default: the project's tests)",
	grill.Autonomy: "the `level`: L1 proposes, L2 edits, L3 may skip the gate (default L1, or L2 if the goal asks for a change)",
	grill.Gate:     "whether a pass waits for a person at L3: `yes|no` (default yes)",
	grill.Rounds:   "at most `n` rounds (default 4)",
	grill.Budget:   "`caps` for one run, such as '$5, 2h, 500k tokens, 80%', or none",
	grill.Maker:    "the `agent` that does the work, or agent:model",
	grill.Checker:  "the `agent` that judges it, or agent:model",
	grill.Slug:     "the spec's `name` (default: from the goal)",
}

func (a *app) grillCommand() *cobra.Command {
	options := grillOptions{answers: grill.Answers{}}
	command := &cobra.Command{
		Use:   `grill ["IDEA"]`,
		Short: "Write a spec by answering questions, or change one",
		Long: `Write a spec by answering questions, or change one with --edit.

On a terminal this opens a form. With a flag that gives an answer, or with no
terminal, it asks nothing: the other answers take their defaults, and what the
form would have challenged is printed as warnings.`,
		Example: `  loopgate grill "make the parser accept trailing commas"
  loopgate grill --goal "Accept commas" --autonomy L2 --check "make test"
  loopgate grill --edit trailing-commas --rounds 6`,
		RunE: func(command *cobra.Command, args []string) error {
			options.Idea = strings.TrimSpace(strings.Join(args, " "))
			if err := options.validate(); err != nil {
				return cli.Usage(err)
			}
			project, err := a.Project(command.Context())
			if err != nil {
				return err
			}
			if a.Interactive() && len(options.answers) == 0 {
				return a.grillInForm(command.Context(), project, options.Route)
			}
			return a.grillByFlags(command.Context(), project, options)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.Edit, "edit", "", "change the spec or preset with this `slug`, keeping its comments")
	flags.StringVar(&options.Agent, "agent", "", "the `agent` that asks follow-ups (default: in the form, the first installed)")
	flags.BoolVar(&options.Offline, "offline", false, "call no agent; use only the built-in probes")
	for _, field := range grill.Fields {
		flags.Func(string(field), answerHelp[field], func(answer string) error {
			if !field.IsList() {
				options.answers[field] = nil
			}
			options.answers[field] = append(options.answers[field], answer)
			return nil
		})
	}
	flags.BoolVar(&options.acceptRules, "accept-rules", false, "with no form, take every rule that --agent proposes")
	flags.BoolVar(&options.Force, "force", false, "replace a spec of the same name")
	flags.BoolVar(&options.Run, "run", false, "run the spec once it is saved")
	return command
}

func (o grillOptions) validate() error {
	switch given := func(field grill.Field) bool { return o.answers[field] != nil }; {
	case o.Idea != "" && given(grill.Goal):
		return fmt.Errorf("%q and --goal both give the goal; keep one, and put quotes around an answer of several words", o.Idea)
	case o.Edit != "" && o.Idea != "":
		return fmt.Errorf("--edit takes no idea, and %q reads as one; change the goal with --goal", o.Idea)
	case o.Edit != "" && given(grill.Slug):
		return errors.New("--edit does not rename a spec; leave out --slug, and rename the file in .loops/specs")
	case o.acceptRules && (o.Agent == "" || o.Offline):
		return errors.New("--accept-rules needs an agent to propose them; add --agent, and leave out --offline")
	case given(grill.Budget) && o.answers.One(grill.Budget) == "":
		return errors.New("--budget is empty; put single quotes around an amount such as '$5', or write none for no cap")
	}
	return nil
}

func (a *app) grillInForm(ctx context.Context, project *runner.Project, to grillform.Route) error {
	var outcome grillform.Outcome
	to.Outcome = &outcome
	err := a.Browse(ctx, project, to)
	if outcome.Drafted {
		a.Say("Your answers are kept as a draft. `%s` offers it next time.", strings.TrimSuffix("loopgate grill --edit "+to.Edit, " --edit "))
	}
	if err = errors.Join(err, cli.Usage(outcome.Err)); err != nil || outcome.Saved == nil {
		return err
	}
	return a.afterGrill(ctx, project, *outcome.Saved, to.Agent, outcome.Run)
}

func (a *app) grillByFlags(ctx context.Context, project *runner.Project, o grillOptions) error {
	form, err := grill.Open(ctx, project, o.Edit)
	if err != nil {
		return cli.Usage(err)
	}
	if o.Idea != "" {
		o.answers[grill.Goal] = []string{o.Idea}
	}
	if err := refuseAnswers(form, o); err != nil {
		return cli.Usage(err)
	}
	var report grillReport
	if o.Agent != "" && !o.Offline {
		if report.Advice, err = a.advise(ctx, project, form, o); err != nil {
			return err
		}
	}
	if report.Advice != nil {
		o.answers = form.With(o.answers, *report.Advice)
	}
	if report.Spec, err = form.Save(o.answers, o.Force); err != nil {
		return cli.Usage(err)
	}
	report.Slug, report.Path, report.Warnings = report.Spec.Slug, report.Spec.Path, form.Probes(o.answers)
	for _, probe := range report.Warnings {
		a.Warn(fmt.Sprintf("warning: --%s: %s", probe.Field, probe.Text))
	}
	if a.JSON && !o.Run {
		return a.PrintJSON(report)
	}
	return a.afterGrill(ctx, project, report.Spec, o.Agent, o.Run)
}

// refuseAnswers finds what would stop the spec from being saved, before an agent is paid to read it.
func refuseAnswers(form *grill.Form, o grillOptions) error {
	spec, err := form.Spec(o.answers)
	bad, _ := errors.AsType[*grill.AnswerError](err)
	switch {
	case o.Edit != "" && len(o.answers) == 0 && o.Agent == "":
		return errors.New("there is no terminal for the form, so say what to change with a flag, such as --rounds 6")
	case bad != nil && o.answers[bad.Field] == nil:
		return fmt.Errorf("there is no form to ask in, so --%s is needed: %w", bad.Field, bad.Err)
	case bad != nil:
		return fmt.Errorf("--%w", err)
	case form.Taken(spec.Slug) != "" && !o.Force:
		return fmt.Errorf("%s already exists; change it with --edit %s, choose another --slug, or replace it with --force", form.Taken(spec.Slug), spec.Slug)
	}
	return nil
}

// advise prints what the agent would have asked and proposed in the form. It returns nil if the agent failed.
func (a *app) advise(ctx context.Context, project *runner.Project, form *grill.Form, o grillOptions) (*grill.Advice, error) {
	agent, err := form.Griller(o.Agent)
	if err != nil {
		return nil, cli.Usage(err)
	}
	narrated := *project // a screen may follow
	a.Narrate(&narrated)
	advice, err := form.Consult(ctx, &narrated, agent, o.answers, nil, nil)
	if err != nil {
		a.Warn(fmt.Sprintf("%s could not help: %s. Only the built-in probes apply.", agent, grill.Why(err)))
		return nil, ctx.Err()
	}
	for _, followUp := range advice.Questions {
		a.Warn(fmt.Sprintf("%s asks: %s", agent, followUp.Question))
	}
	for i, proposal := range advice.Rules {
		fate := "not added"
		if o.acceptRules {
			advice.Rules[i].Accepted, fate = proposal.Rule, "added"
		}
		a.Warn(fmt.Sprintf("%s proposes (%s): %s", agent, fate, proposal.Rule))
	}
	for _, change := range advice.Changes {
		a.Warn(fmt.Sprintf("%s proposes --%s (not added): %s", agent, change.Field, change.Text))
	}
	return &advice, nil
}

func (a *app) afterGrill(ctx context.Context, project *runner.Project, spec specs.Spec, agent string, run bool) error {
	switch {
	case !run:
		a.Say("Saved %s. Run it with `loopgate run %s`.", spec.Path, spec.Slug)
		return nil
	case a.JSON: // stdout is for the run's report
		a.Warn("saved " + spec.Path)
	default:
		a.Say("Saved %s.", spec.Path)
	}
	return a.Run(ctx, project, runner.Options{Slug: spec.Slug, Agent: agent}, false)
}
