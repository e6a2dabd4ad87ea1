package memory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/internal/text"
	"loopgate/runner/curate"
)

func (a *app) reviewCommand() *cobra.Command {
	var quick, stale, candidates bool
	var agent, from string
	command := &cobra.Command{
		Use:   "review",
		Short: "Find notes to promote, and stale, repeated or clashing ones",
		Long: `Read the agents' memory and rule files, and report by file and line. It changes nothing, and calls no agent
unless you name one. An agent's findings are kept only if their lines and quotations are in the files.`,
		Example: "  loopgate memory review\n  loopgate memory review --stale\n  loopgate memory review --agent claude",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			memory, err := agentMemory(from)
			if err != nil {
				return err
			}
			adviser, err := a.adviser(ctx, agent)
			if err != nil {
				return err
			}
			r := memory.Review(ctx)
			if adviser != nil {
				if err = memory.Judge(ctx, r, adviser); err != nil {
					err = fmt.Errorf("the review has only what code found: %w", err)
				}
			}
			switch {
			case a.JSON:
				return cmp.Or(a.PrintJSON(r), err)
			case stale || candidates:
				a.Say("%s", briefHealth(r.Health))
				if candidates {
					a.printCandidates(r.Candidates, len(r.Candidates))
				}
				if stale {
					a.printFindings("Stale", r.Stale)
				}
			default:
				a.printReview(r, quick)
			}
			a.WarnAll(r.Warnings)
			return err
		},
	}
	flags := command.Flags()
	flags.BoolVar(&quick, "quick", false, "only the counts, and what to do first")
	flags.BoolVar(&stale, "stale", false, "only stale entries")
	flags.BoolVar(&candidates, "candidates", false, "only notes that could be rules, and all of them")
	flags.StringVar(&from, "from", "", fromHelp)
	flags.StringVar(&agent, "agent", "", "also ask this agent for what takes judgement")
	return command
}

func (a *app) printReview(r *curate.Review, quick bool) {
	const few = 5
	a.Say("%s", briefHealth(r.Health))
	if !quick {
		a.printFindings("Secrets", r.Secrets)
		a.printFindings("Conflicts", r.Conflicts)
		a.printFindings("Stale", r.Stale)
		a.printFindings("Duplicates", r.Duplicates)
		a.printCandidates(r.Candidates, few)
		if len(r.Failures) > 0 {
			a.Say("\nRecurring failures (%d)", len(r.Failures))
		}
		for _, failure := range r.Failures[:min(len(r.Failures), few)] {
			a.printFailure(failure, "  ")
		}
	}
	if len(r.Actions) == 0 {
		a.Say("\nNothing needs doing.")
		return
	}
	a.Say("\nFirst")
	for i, action := range r.Actions {
		a.Say("  %d. %s", i+1, action)
	}
}

func (a *app) printFindings(title string, findings []curate.Finding) {
	const mostSpots = 6
	if len(findings) > 0 {
		a.Say("\n%s (%d)", title, len(findings))
	}
	for _, f := range findings {
		a.Say("  %s%s", f.Why, saidBy(f.Agent))
		for _, spot := range f.Entries[:min(len(f.Entries), mostSpots)] {
			a.printSpot("    ", spot)
		}
		if more := len(f.Entries) - mostSpots; more > 0 {
			a.Say("    and %d more", more)
		}
	}
}

func (a *app) printCandidates(all []curate.Candidate, mostWatched int) {
	watched := slices.DeleteFunc(slices.Clone(all), func(c curate.Candidate) bool { return c.Ready })
	ready := all[:len(all)-len(watched)]
	if len(ready) > 0 {
		a.Say("\nReady to be rules (%d)", len(ready))
	}
	for _, c := range ready {
		a.printSpot("  ", c.Spot)
		a.Say("    Score %d of 9; %s%s\n    %s", c.Score(), c.Why, saidBy(c.Agent), c.Command)
	}
	if len(watched) > 0 {
		a.Say("\nCould be rules, with more evidence (%d)", len(watched))
	}
	for _, c := range watched[:min(len(watched), mostWatched)] {
		if a.printSpot("  ", c.Spot); c.Agent != "" {
			a.Say("    %s%s", c.Why, saidBy(c.Agent))
		}
	}
	if more := len(watched) - mostWatched; more > 0 {
		a.Say("  and %d more, which --candidates lists", more)
	}
}

func (a *app) printSpot(indent string, spot curate.Spot) {
	const fewest = 40
	width := 80
	if columns, _, err := term.GetSize(int(a.Out.Fd())); err == nil && columns > 0 {
		width = columns
	}
	lead := indent + spot.String() + "  "
	a.Say("%s%s", lead, text.Head(spot.Text, max(fewest, width-len(lead))))
}

func saidBy(agent string) string {
	if agent == "" {
		return ""
	}
	return " (says " + agent + ")"
}
