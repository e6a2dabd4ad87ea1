package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/plan"
	"loopgate/specs"
)

func (a *app) planCommand() *cobra.Command {
	var options runner.Options
	var detached bool
	command := &cobra.Command{
		Use:   "plan GOAL|FILE",
		Short: "Split a goal into checked tasks, and run them one by one",
		Long: `Split a goal into tasks, each with its check, or take them from a Markdown checklist. You edit
and approve the list. Each task then runs on top of the last, with one retry, and the whole
waits at the gate. The other commands know the run as "plan", or by --slug.`,
		Example: `  loopgate plan "move the config from JSON to YAML"
  loopgate plan TODO.md --slug yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			project, err := a.project(command.Context())
			if err != nil {
				return err
			}
			list, err := readChecklist(args[0])
			if err = errors.Join(err, specs.ValidSlug(options.Slug)); err != nil {
				return usage(err)
			}
			if options, err = plan.Options(options, list); err != nil {
				return err
			}
			return a.run(command.Context(), project, options, detached)
		},
	}
	command.Flags().StringVar(&options.Slug, "slug", plan.Name, "a name for this plan, so that others can run beside it")
	startFlags(command, &options, &detached)
	return command
}

func readChecklist(goalOrFile string) (plan.Checklist, error) {
	info, _ := os.Stat(goalOrFile) // most goals name no file
	namesFile := strings.EqualFold(filepath.Ext(goalOrFile), ".md") && !strings.Contains(goalOrFile, " ")
	switch goal := strings.TrimSpace(text.Clean(goalOrFile)); {
	case goal == "":
		return plan.Checklist{}, errors.New("the goal is empty; say what the plan is for")
	case !namesFile && (info == nil || info.IsDir()):
		return plan.Checklist{Goal: goal}, nil
	}
	source, err := specs.ReadText(goalOrFile, plan.LargestChecklist)
	if err != nil {
		return plan.Checklist{}, err
	}
	list, err := plan.Parse(source)
	if err == nil && len(list.Tasks) == 0 {
		err = errors.New("every task is ticked, so there is nothing to do")
	}
	if err != nil {
		return list, fmt.Errorf("%s: %w", goalOrFile, err)
	}
	return list, nil
}
