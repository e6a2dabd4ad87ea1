package long

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/grill"
	"loopgate/runner/mission"
	"loopgate/state"
	missionform "loopgate/tui/mission"
)

func (a *app) missionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mission",
		Short: "Work unattended from an anchor until an advisor certifies it",
		Long: `A mission works round after round from an anchor, with nobody watching. Only an
independent advisor's certificate ends it well. Follow it with docent, watch and
status, and steer it with note, pause and resume.`,
		Example: `  loopgate mission define
  loopgate mission launch fastapi --budget '$40' --detach`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.missionDefineCommand(), a.missionLaunchCommand(), &cobra.Command{
		Use:     "audit [RUN]",
		Short:   "Have a mission audited when its round ends",
		Example: "  loopgate mission audit fastapi",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(a.findMission, func(ctx context.Context, project *runner.Project, run *state.Run) (err error) {
			if err = project.Note(ctx, run.ID, mission.AuditRequest); err == nil {
				_, err = a.Report(project, run.ID)
			}
			return err
		}),
	})
	return command
}

type defineReport struct {
	Name     string         `json:"name"`
	Path     string         `json:"path"`
	Anchor   mission.Anchor `json:"anchor"`
	Warnings []string       `json:"warnings"`
}

func (a *app) missionDefineCommand() *cobra.Command {
	var answers mission.Answers
	var purpose string
	var force bool
	command := &cobra.Command{
		Use:   `define ["MISSION"]`,
		Short: "Write a mission's anchor by answering questions",
		Long: `Write a mission's anchor to .loops/missions/NAME.md.

On a terminal this opens an interview. With a flag, or with no terminal, it asks
nothing, and what the interview would have challenged is printed as warnings.`,
		Example: `  loopgate mission define
  loopgate mission define "Move the API to FastAPI" --deadline 8h \
    --requirement "pytest passes without Flask" --constraint "No URL changes"`,
		RunE: func(command *cobra.Command, args []string) error {
			answers.Goal = strings.TrimSpace(strings.Join(args, " "))
			if purpose != "" && answers.Goal != "" {
				return cli.Usage(fmt.Errorf("%q and --purpose both say what it is for; keep one", answers.Goal))
			} else if purpose != "" {
				answers.Goal, answers.Standing = purpose, true
			}
			project, err := a.Project(command.Context())
			if err != nil {
				return err
			}
			if a.Interactive() && command.Flags().NFlag() == 0 {
				return a.defineInForm(command.Context(), project, answers.Goal)
			}
			return a.defineByFlags(project, answers, force)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&purpose, "purpose", "", "a standing purpose with no finish line, as `text`, instead of a mission")
	flags.StringVar(&answers.Background, "background", "", "what the worker should know first, as `text`")
	flags.StringArrayVar(&answers.Requirements, "requirement", nil, "`text` that must be true at the end (repeatable)")
	flags.StringArrayVar(&answers.Constraints, "constraint", nil, "`text` that must hold all the way (repeatable)")
	flags.StringArrayVar(&answers.References, "reference", nil, "a `path` or URL to read (repeatable)")
	flags.StringVar(&answers.Deadline, "deadline", "", cli.DeadlineHelp)
	flags.StringVar(&answers.Name, "name", "", "the anchor's `name` (default: from the mission)")
	flags.BoolVar(&force, "force", false, "replace an anchor of the same name")
	return command
}

const savedAnchor = "Saved %s. Read it over, then start it with `loopgate mission launch %s`."

func (a *app) defineInForm(ctx context.Context, project *runner.Project, goal string) error {
	var outcome missionform.Outcome
	to := missionform.Route{Draft: mission.Draft(project.Store), Outcome: &outcome}
	if goal != "" && goal != to.Draft.Goal {
		to.Draft = mission.Answers{Goal: goal}
	}
	err := a.Browse(ctx, project, to)
	switch {
	case outcome.Drafted:
		a.Say("Your answers are kept as a draft. `loopgate mission define` goes on with it.")
	case outcome.Launch && err == nil:
		a.Say("Saved %s.", mission.PathOf(outcome.Saved))
		return a.launch(ctx, project, outcome.Saved, mission.Launch{AuditEvery: mission.DefaultAuditEvery}, false)
	case outcome.Saved != "":
		a.Say(savedAnchor, mission.PathOf(outcome.Saved), outcome.Saved)
	}
	return err
}

func (a *app) defineByFlags(project *runner.Project, answers mission.Answers, force bool) error {
	if strings.TrimSpace(answers.Goal) == "" {
		return cli.Usage(errors.New("there is no interview to ask in, so give the mission in quotes, or a --purpose"))
	}
	now := time.Now()
	name, err := answers.Save(project.Repo.Root, now, force)
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s already exists; edit it, choose another --name, or replace it with --force", mission.PathOf(name))
	}
	if err != nil {
		return cli.Usage(err)
	}
	report := defineReport{Name: name, Path: mission.PathOf(name), Warnings: []string{}}
	report.Anchor, _ = answers.Anchor(now) // it was good enough to save
	for i, rule := range report.Anchor.Rules() {
		if challenge := grill.ChallengeWish(rule); challenge != "" {
			report.Warnings = append(report.Warnings, fmt.Sprintf("R%d: %s", i+1, challenge))
		}
	}
	if a.JSON {
		return a.PrintJSON(report)
	}
	for _, warning := range report.Warnings {
		a.Warn("warning: " + warning)
	}
	a.Say(savedAnchor, report.Path, name)
	return nil
}

func (a *app) missionLaunchCommand() *cobra.Command {
	var launch mission.Launch
	var detached bool
	command := &cobra.Command{
		Use:   "launch [NAME|FILE|TEXT]",
		Short: "Run a mission unattended",
		Long: `Run a mission from a saved anchor, a file (- for standard input) or a sentence.
With nothing, it takes the only anchor here.

Unless you say otherwise it gets ` + mission.Defaults() + `.`,
		Example: `  loopgate mission launch fastapi --budget '$40' --checker gemini --detach
  loopgate mission launch "Document every exported function" --deadline 2h`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			return a.launch(ctx, project, strings.Join(args, ""), launch, detached)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&launch.Agent, "agent", "", "the agent for both roles"+cli.AgentDefault)
	flags.StringVar(&launch.Maker, "maker", "", "the worker, as agent or agent:model")
	flags.StringVar(&launch.Checker, "checker", "", "the advisor, as agent or agent:model")
	flags.Var(cli.EffortFlag(&launch.Effort), "effort", cli.EffortHelp)
	flags.StringVar(&launch.Fallback, "fallback", "", "the agent that takes over a role whose own is out of quota or unavailable")
	flags.Var(cli.BudgetFlag(&launch.Budget), "budget", cli.BudgetHelp)
	flags.Var(cli.RoundsFlag(&launch.Rounds), "rounds", "the most rounds")
	flags.Var(cli.DeadlineFlag(&launch.Deadline), "deadline", "instead of the anchor's: "+cli.DeadlineHelp)
	flags.IntVar(&launch.AuditEvery, "audit-every", mission.DefaultAuditEvery, "audit after `n` rounds without one")
	flags.StringArrayVar(&launch.Checks, "check", nil, "a `command` that must pass, instead of the project's checks (repeatable)")
	flags.Var(cli.LandFlag(&launch.Land), "land", cli.LandHelp)
	flags.BoolVar(&launch.NoGate, "no-gate", false, "land a certified result without asking, unless it is flagged")
	flags.BoolVar(&launch.Pieces, "pieces", false, "merge each finished piece into the base branch as a transaction, without asking")
	flags.StringVar(&launch.Slug, "name", "", "the run's `name` (default: the anchor's)")
	flags.BoolVar(&launch.Restart, "restart", false, "abandon this mission's unfinished run first")
	flags.BoolVar(&launch.Trust, "trust", false, cli.TrustHelp)
	flags.BoolVar(&detached, "detach", false, cli.DetachHelp)
	return command
}

func (a *app) launch(ctx context.Context, project *runner.Project, given string, launch mission.Launch, detached bool) error {
	source, err := a.anchor(ctx, project, given)
	if err != nil {
		return cli.Usage(err)
	}
	options, err := mission.Prepare(project.Repo.Root, source, launch, time.Now())
	if err != nil {
		return cli.Usage(err)
	}
	id, err := a.Start(ctx, project, options)
	if err != nil {
		return err
	}
	run, err := project.Store.Load(id)
	if err != nil {
		return err
	}
	lines := mission.AsRead(run)
	if detached || a.Interactive() { // in lines, the run's first event says it
		lines = append(lines, mission.Terms(run))
	}
	for _, line := range lines {
		if a.JSON {
			a.Warn(line)
		} else {
			a.Say("%s", line)
		}
	}
	if detached {
		return a.DriveDetached(ctx, project, id)
	}
	return a.Drive(ctx, project, id)
}

func (a *app) anchor(ctx context.Context, project *runner.Project, given string) (mission.Source, error) {
	if given != "-" {
		return mission.Find(project.Repo.Root, given)
	}
	content, err := a.WordsOrStdin(ctx, given)
	return mission.Source{Text: content}, err
}

// findMission opens the mission that args name. With no name, it takes the one that is unfinished, or else the latest.
func (a *app) findMission(ctx context.Context, args []string) (*runner.Project, *state.Run, error) {
	project, err := a.Project(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(args) > 0 {
		id, err := project.Store.Resolve(args[0])
		if err != nil {
			return nil, nil, cli.Usage(err)
		}
		run, err := project.Store.Load(id)
		if err == nil && run.Policy != mission.Kind {
			err = fmt.Errorf("run %s is not a mission; `loopgate status %[1]s` says where it stands", id)
		}
		return project, run, cli.Usage(err)
	}
	runs, err := a.LoadRuns(project, false)
	var found *state.Run
	var open []string
	for _, run := range runs {
		if run.Policy == mission.Kind && !run.Status.Finished() {
			found, open = run, append(open, run.Spec.Slug)
		} else if run.Policy == mission.Kind && found == nil {
			found = run
		}
	}
	switch {
	case err != nil:
	case found == nil:
		err = cli.Usage(errors.New("no mission has run here; start with `loopgate mission define`"))
	case len(open) > 1:
		err = cli.Usage(fmt.Errorf("several missions are unfinished, so name one: %s", strings.Join(open, ", ")))
	}
	return project, found, err
}
