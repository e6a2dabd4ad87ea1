package cmd

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/runner/learn"
)

func (a *app) memoryLessonsCommand() *cobra.Command {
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
				return usage(fmt.Errorf("this project has no lesson %q; `loopgate memory lessons` lists them", args[0]))
			case a.json:
				return a.printJSON(survey)
			case total == 0:
				a.say("no lessons yet; each finished run leaves one")
			}
			a.printLessons(survey)
			if hidden := total - len(survey.Lessons); hidden > 0 && len(args) == 0 {
				a.say("%d expired; --all lists them", hidden)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&all, "all", false, "list the expired ones too")
	return command
}

func (a *app) printLessons(survey learn.Survey) {
	for _, damage := range survey.Damaged {
		a.warn("left out " + damage)
	}
	for i, s := range survey.Lessons {
		if i > 0 {
			a.say("")
		}
		a.say("%s  %s  %s", s.ID, s.State, s.Text)
		if s.Target != "" && s.Change != "" {
			a.say("  for %s: %s", s.Target, s.Change)
		}
		if s.AppliedAt != nil {
			a.say("  %s", strings.TrimSuffix(fmt.Sprintf("applied %s, commit %.10s", s.AppliedAt.Local().Format(time.DateOnly), s.Commit), ", commit "))
		}
		if s.Why != "" {
			a.say("  %s", s.Why)
		}
		for _, seen := range s.Sightings {
			a.say("  - %s", strings.TrimSuffix(fmt.Sprintf("%s (%s); not counted: %s", seen.Run, seen.Source, seen.Discounted), "; not counted: "))
		}
		if s.Effect != nil {
			a.say("  %s", strings.Join(s.Effect.Lines(), "\n  "))
		}
	}
	if slices.ContainsFunc(survey.Lessons, func(s learn.Standing) bool { return s.State == learn.Ready }) {
		a.say("\nnext: loopgate memory improve")
	}
}
