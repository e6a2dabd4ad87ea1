package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/cron"
	"loopgate/runner/research"
	"loopgate/runner/research/problem"
	"loopgate/specs"
)

type cronOptions struct {
	cron.Options
	run          cron.RunFlags
	problem      string
	search       cron.Search
	backlog      cron.Backlog
	labelled     bool
	step         string
	force, print bool
}

func (a *app) cronCommand() *cobra.Command {
	var o cronOptions
	command := &cobra.Command{
		Use:   "cron SLUG...",
		Short: "Write a GitHub Actions workflow for reports or labelled issues",
		Example: `  loopgate cron dep-bump --agent gemini --schedule '17 6 * * 1'
  loopgate cron dep-bump readme-sync --checker codex --budget '$2'
  loopgate cron --label agent --max-issues 3 --budget '$4'
  loopgate cron --research packing --islands 8 --agent claude,gemini`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && o.problem+o.step == "" && !command.Flags().Changed("label") {
				return errors.New("name the specs to schedule, or a label with --label; `loopgate spec` lists the specs")
			}
			return nil
		},
		RunE: func(command *cobra.Command, slugs []string) error {
			if o.Timeout == 0 {
				return cli.Usage(errors.New("a scheduled run needs a time limit; use a --timeout of 1m or more"))
			}
			if o.run.Budget != "" {
				if err := cli.BudgetFlag(new(*specs.Budget)).Set(o.run.Budget); err != nil {
					return cli.Usage(fmt.Errorf("--budget: %w", err))
				}
			}
			if len(slugs) > 0 {
				o.backlog.Slug = slugs[0]
			}
			if o.step != "" {
				return a.cronStep(command.Context(), o)
			}
			if o.labelled = command.Flags().Changed("label"); o.labelled && !command.Flags().Changed("schedule") {
				o.Schedule = cron.LabelSchedule
			}
			project, err := a.Project(command.Context())
			if err != nil {
				return err
			}
			workflow, err := o.workflow(project.Repo.Root, slugs)
			if err != nil {
				return cli.Usage(err)
			}
			return a.writeWorkflow(command.Context(), project.Repo.Root, workflow, o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.Schedule, "schedule", cron.DefaultSchedule, "when to run, as five cron fields in UTC; with --label, daily unless given")
	flags.StringVar(&o.run.Agent, "agent", "", "the agent for each role that a spec leaves open"+cli.AgentDefault)
	flags.StringVar(&o.run.Maker, "maker", "", "the maker, as agent or agent:model")
	flags.StringVar(&o.run.Checker, "checker", "", "the checker, as agent or agent:model")
	flags.StringVar(&o.run.Task, "task", "", "the answer for a spec that asks what to work on")
	flags.StringVar(&o.run.Base, "base", "", "the branch or tag to review against, such as origin/release")
	flags.StringVar(&o.run.Budget, "budget", "", cli.BudgetHelp)
	flags.DurationVar(&o.Timeout, "timeout", cron.DefaultTimeout, "how long each spec or issue may run")
	flags.StringVar(&o.Source, "source", "", "the git repository to build loopgate from, as URL or URL#REF (default: the repository variable LOOPGATE_SOURCE)")
	flags.StringSliceVar(&o.Secrets, "secret", nil, "the name of one more repository secret to pass to the agents")
	flags.StringVar(&o.Name, "name", "", "the workflow's name (default: its specs)")
	flags.StringVar(&o.backlog.Label, "label", "", "run each issue that a maintainer gave this `label` instead, and open a draft pull request for each pass")
	flags.Var(cli.JobsFlag(&o.backlog.Jobs), "jobs", "with --label, the most issues that are worked on at once (default 2)")
	flags.Var(cli.NumberFlag(&o.backlog.Most, cron.MostIssues), "max-issues", "with --label, the most issues that one run of the workflow takes, each under its own --budget (default 5)")
	flags.StringVar(&o.step, "step", "", "be this job of the workflow that --label writes: pick, run or publish")
	flags.Lookup("step").Hidden = true
	flags.StringVar(&o.problem, "research", "", "search on this problem's folder instead, with a job for each island")
	flags.Var(cli.CountFlag(&o.search.Islands, 1, problem.MostIslands), "islands", "how many islands --research runs (default 4)")
	flags.Var(cli.IterationsFlag(&o.search.Iterations), "max-loops", "the most iterations of each island (default: its share of the problem's)")
	flags.BoolVar(&o.print, "print", false, "print the workflow instead of writing it")
	flags.BoolVar(&o.force, "force", false, "replace a workflow that was edited")
	return command
}

func (a *app) writeWorkflow(ctx context.Context, root string, workflow cron.Workflow, o cronOptions) error {
	switch {
	case o.print && a.JSON:
		return cli.Usage(errors.New("--print gives YAML, so leave out --json"))
	case o.print:
		_, err := fmt.Fprint(a.Out, workflow.Text)
		return err
	}
	change, err := workflow.Write(root, o.force)
	if errors.Is(err, cron.ErrEdited) && a.Interactive() {
		if agreed, _ := a.Confirm(ctx, err.Error()+". Replace it?"); agreed {
			change, err = workflow.Write(root, true)
		}
	}
	switch {
	case errors.Is(err, cron.ErrEdited):
		return cli.Usage(fmt.Errorf("%w, so it is left as it is\nSee the new one with --print, write it beside the old with --name, or replace the old with --force", err))
	case err != nil:
		return err
	case a.JSON:
		return a.PrintJSON(struct {
			cron.Workflow
			Change cron.Change `json:"change"`
		}{workflow, change})
	}
	a.Say("%s: %s", workflow.Path, change)
	a.Say("Schedule: %s, next on %s", workflow.Schedule, workflow.Next.Format("Mon 2 Jan 2006 at 15:04 UTC"))
	for _, note := range workflow.Notes {
		a.Say("note: %s", note)
	}
	a.Say("\nBefore it can run:")
	if workflow.Source == "" {
		a.Say("  gh variable set LOOPGATE_SOURCE  # the git URL to build loopgate from, as URL or URL#REF")
	}
	for _, secret := range workflow.Secrets {
		remark := ""
		if secret.For != "" {
			remark = "  # for " + strings.Join(append([]string{secret.For}, secret.OneOf[1:]...), "; or ")
		}
		a.Say("  gh secret set %s%s", secret.OneOf[0], remark)
	}
	if o.labelled {
		a.Say("  under Settings, Actions, General, allow GitHub Actions to create pull requests")
	}
	a.Say("  commit the workflow and .loops/, and push them to the default branch")
	return nil
}

// cronPublishCommand is the workflow's last step. Under `cron`, its name could be taken for a spec's.
func (a *app) cronPublishCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cron-publish SLUG FOLDER",
		Short:   "Put a scheduled run's report in its GitHub issue; exit 1 unless it passed",
		Example: "  loopgate cron-publish dep-bump report",
		Hidden:  true,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			site, err := cron.SiteFrom(os.Getenv)
			if err != nil {
				return cli.Usage(err)
			}
			published, err := cron.Publish(command.Context(), site, args[0], args[1])
			switch {
			case err != nil:
			case a.JSON:
				err = a.PrintJSON(published)
			case published.Issue == 0:
				a.Say("%s: %s", published.Slug, published.Status)
			default:
				a.Say("%s: %s, in issue #%d", published.Slug, published.Status, published.Issue)
			}
			if err == nil && !published.Status.Good() {
				return cli.ExitNoPass
			}
			return err
		},
	}
}

// workflow renders the reports of specs, the runs of labelled issues, or the islands of a search.
func (o cronOptions) workflow(root string, slugs []string) (cron.Workflow, error) {
	switch {
	case o.problem == "" && (o.search.Islands != nil || o.search.Iterations != nil):
		return cron.Workflow{}, errors.New("--islands and --max-loops go with --research")
	case !o.labelled && o.backlog.Jobs+o.backlog.Most > 0:
		return cron.Workflow{}, errors.New("--jobs and --max-issues go with --label")
	case o.labelled && (len(slugs) > 1 || o.problem+o.run.Task+o.run.Base != ""):
		return cron.Workflow{}, errors.New("--label takes at most one spec, and no --task, --base or --research: each issue is the task")
	case o.labelled:
		return cron.Labelled(root, o.backlog, o.run, o.Options)
	case o.problem == "":
		return cron.Reports(root, slugs, o.run, o.Options)
	case len(slugs) > 0 || o.run.Checker+o.run.Task+o.run.Base != "":
		return cron.Workflow{}, errors.New("--research takes no spec, --checker, --task or --base; give specs a workflow of their own")
	}
	site, err := research.Locate(root, o.problem)
	if err != nil {
		return cron.Workflow{}, err
	}
	o.search.Agents = strings.FieldsFunc(cmp.Or(o.run.Maker, o.run.Agent), func(r rune) bool { return r == ',' })
	o.search.Budget = o.run.Budget
	return cron.Research(root, site, o.search, o.Options)
}
