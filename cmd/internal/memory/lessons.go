package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/learn"
)

func (a *app) lessonsCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "lessons [ID]",
		Short:   "List this project's lessons, with their evidence and effect",
		Example: "  loopgate memory lessons\n  loopgate memory lessons --all --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			_, learner, err := a.learner(command.Context(), a.vault)
			if err != nil {
				return err
			}
			survey, err := learner.Survey(command.Context())
			if err != nil {
				return err
			}
			total := len(survey.Lessons)
			survey.Lessons = slices.DeleteFunc(survey.Lessons, func(s learn.Standing) bool {
				if len(args) > 0 {
					return !strings.EqualFold(s.ID, args[0])
				}
				return s.State == learn.Expired && !all
			})
			switch {
			case len(args) > 0 && len(survey.Lessons) == 0:
				return cli.Usage(fmt.Errorf("this project has no lesson %q; `loopgate memory lessons` lists them", args[0]))
			case a.JSON:
				return a.PrintJSON(survey)
			case total == 0:
				a.Say("no lessons yet; each finished run leaves one")
			}
			a.printLessons(survey)
			if hidden := total - len(survey.Lessons); hidden > 0 && len(args) == 0 {
				a.Say("%d expired; --all lists them", hidden)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&all, "all", false, "list the expired ones too")
	return command
}

func (a *app) printLessons(survey learn.Survey) {
	for _, damage := range survey.Damaged {
		a.Warn("left out " + damage)
	}
	for i, s := range survey.Lessons {
		if i > 0 {
			a.Say("")
		}
		a.Say("%s  %s  %s", s.ID, s.State, s.Text)
		if s.Target != "" && s.Change != "" {
			a.Say("  for %s: %s", s.Target, s.Change)
		}
		if s.AppliedAt != nil {
			a.Say("  %s", strings.TrimSuffix(fmt.Sprintf("applied %s, commit %.10s", s.AppliedAt.Local().Format(time.DateOnly), s.Commit), ", commit "))
		}
		if s.Why != "" {
			a.Say("  %s", s.Why)
		}
		for _, seen := range s.Sightings {
			a.Say("  - %s", strings.TrimSuffix(fmt.Sprintf("%s (%s); not counted: %s", seen.Run, seen.Source, seen.Discounted), "; not counted: "))
		}
		if s.Effect != nil {
			a.Say("  %s", strings.Join(s.Effect.Lines(), "\n  "))
		}
	}
	if slices.ContainsFunc(survey.Lessons, func(s learn.Standing) bool { return s.State == learn.Ready }) {
		a.Say("\nnext: loopgate memory improve")
	}
}
