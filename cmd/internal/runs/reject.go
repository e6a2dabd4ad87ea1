package runs

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) rejectCommand() *cobra.Command {
	var notes, places []string
	command := &cobra.Command{
		Use:   "reject [RUN] -m NOTE",
		Short: "Send the work back with a note, or answer an agent's question",
		Long: `Send the work back with a note, which becomes a rule for the checker to verify, or answer
the question that the run stopped on. This only records the note: resume runs the next round.

With --at, the note is a comment on those lines. Repeat the pair for several comments.`,
		Example: `  loopgate reject bug-hunt -m "cover the empty file too"
  loopgate reject --at a.go:41-44 -m "this leaks" --at b.go:7 -m "say why"`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			decision, err := rejection(project.Repo.Root, places, notes)
			if err != nil {
				return err
			}
			return project.Decide(ctx, id, decision)
		}),
	}
	command.Flags().StringArrayVarP(&notes, "message", "m", nil, "the `note` that says what should change")
	command.Flags().StringArrayVar(&places, "at", nil, "make the note a comment on `FILE:LINE`, or FILE:FIRST-LAST")
	return command
}

// rejection pairs each place with its note, in order.
func rejection(root string, places, notes []string) (runner.Decision, error) {
	decision := runner.Decision{Action: state.Reject}
	switch {
	case len(notes) == 0 || slices.Contains(notes, ""):
		return decision, cli.Usage(errors.New(`say what should change, with -m "NOTE"; to end the run instead, use abandon`))
	case len(places) == 0:
		decision.Note = strings.Join(notes, "\n\n")
		return decision, nil
	case len(places) != len(notes):
		return decision, cli.Usage(errors.New(`give each --at its own -m "NOTE"`))
	}
	var comments state.Comments
	for i, place := range places {
		comment, err := commentAt(root, place, notes[i])
		if err != nil {
			return decision, err
		}
		comments = append(comments, comment)
	}
	decision.Comments = &comments
	return decision, nil
}
