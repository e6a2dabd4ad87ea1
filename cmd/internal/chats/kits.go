package chats

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/agents/install"
	"loopgate/agents/kits"
	"loopgate/cmd/internal/cli"
)

func (a *app) kitsCommand() *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:   "kits",
		Short: "Offer packs of specs and chat commands",
		Long: `Offer packs of specs and chat commands, one at a time, each with the files that it would
write and the commands that it would run. With no terminal, only list them.`,
		Example: `  loopgate kits
  loopgate kits --from ../team-kits`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			root, all, err := loadKits(command.Context(), from, nil)
			if err != nil {
				return err
			}
			if a.Interactive() {
				return a.offerKits(command.Context(), root, all, false, false)
			}
			return a.listKits(root, all)
		},
	}
	add, show := a.kitsAddCommand(&from), a.kitsShowCommand(&from)
	for _, each := range []*cobra.Command{command, add, show} {
		each.Flags().StringVar(&from, "from", "", "a folder or git `URL` that holds a kits.yaml, with #REF for a branch or tag")
	}
	command.AddCommand(show, add, a.kitsRemoveCommand())
	return command
}

func (a *app) kitsAddCommand(from *string) *cobra.Command {
	var yes, dryRun bool
	command := &cobra.Command{
		Use:   "add NAME...",
		Short: "Add kits to this project, after showing what they would do",
		Example: `  loopgate kits add grow --dry-run
  loopgate kits add build accountability --yes`,
		Args: namesKits,
		RunE: func(command *cobra.Command, names []string) error {
			root, picked, err := loadKits(command.Context(), *from, names)
			if err != nil {
				return err
			}
			return a.offerKits(command.Context(), root, picked, yes, dryRun)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "add them without asking")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only show what they would do")
	return command
}

func (a *app) kitsShowCommand(from *string) *cobra.Command {
	return &cobra.Command{
		Use:     "show NAME",
		Short:   "Print a kit's specs and chat commands in full",
		Example: "  loopgate kits show accountability",
		Args:    cobra.MatchAll(namesKits, cobra.ExactArgs(1)),
		RunE: func(command *cobra.Command, names []string) error {
			_, picked, err := loadKits(command.Context(), *from, names)
			if err != nil {
				return err
			} else if a.JSON {
				return a.PrintJSON(picked[0].Texts())
			}
			a.printKitTexts(picked[0])
			return nil
		},
	}
}

func (a *app) kitsRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Remove a kit's files, apart from those that you edited",
		Example: "  loopgate kits remove grow",
		Args:    cobra.MatchAll(namesKits, cobra.ExactArgs(1)),
		RunE: func(command *cobra.Command, names []string) error {
			store, _, err := cli.StoreHere(command.Context())
			if err != nil {
				return err
			}
			return a.ReportFiles(kits.Remove(store.Root, names[0]))
		},
	}
}

func namesKits(_ *cobra.Command, names []string) error {
	if len(names) == 0 {
		return errors.New("name a kit; `loopgate kits --plain` lists them")
	}
	return nil
}

// loadKits returns the project's root, and the kits named or else all.
func loadKits(ctx context.Context, from string, names []string) (string, []kits.Kit, error) {
	store, _, err := cli.StoreHere(ctx)
	if err != nil {
		return "", nil, err
	}
	all, err := kits.Load(ctx, from)
	if err == nil && names != nil {
		all, err = kits.Pick(all, names)
	}
	return store.Root, all, cli.Usage(err)
}

func (a *app) listKits(root string, all []kits.Kit) error {
	offers, width := []kits.Offer{}, 0
	for _, kit := range all {
		offer, err := kit.Offer(root)
		if err != nil {
			return cli.Usage(err)
		}
		offers, width = append(offers, offer), max(width, len(kit.Name))
	}
	if a.JSON {
		return a.PrintJSON(offers)
	}
	for _, offer := range offers {
		if offer.State == kits.Refused {
			offer.Description = offer.Error
		}
		a.Say("%-*s  %-9s  %s", width, offer.Name, offer.State, offer.Description)
	}
	a.Say("\n`loopgate kits add NAME --dry-run` shows what one would write and run.")
	return nil
}

func (a *app) offerKits(ctx context.Context, root string, all []kits.Kit, yes, dryRun bool) (err error) {
	offers, unasked := []kits.Offer{}, false
	for i := 0; i < len(all) && err == nil; i++ {
		offer, offerErr := all[i].Offer(root)
		if offerErr != nil {
			return cli.Usage(offerErr)
		}
		if !a.JSON {
			a.printOffer(offer, i == 0)
		}
		switch {
		case offer.State != kits.Available || dryRun:
		case !yes && !a.Interactive():
			unasked = true
		default:
			offer.State, err = a.settleKit(ctx, root, all[i], offer, yes)
		}
		offers = append(offers, offer)
	}
	if a.JSON {
		err = errors.Join(err, a.PrintJSON(offers))
	}
	if unasked {
		return cli.Usage(errors.New("nothing was added, since there is no terminal to ask at; agree with --yes"))
	}
	return err
}

func (a *app) settleKit(ctx context.Context, root string, kit kits.Kit, offer kits.Offer, yes bool) (kits.State, error) {
	for !yes {
		answer, err := a.Ask(ctx, fmt.Sprintf("Add %s? [y/N, or v to view its files]", kit.Name))
		switch strings.ToLower(answer) {
		case "v":
			a.printKitTexts(kit)
		case "y", "yes":
			yes = true
		default:
			return kits.Declined, err
		}
	}
	if err := kit.Add(ctx, root, a.ErrOut); err != nil {
		return kits.Available, err
	}
	if !a.JSON {
		a.Say("Added %s. Try:\n  %s", kit.Name, strings.Join(offer.Use, "\n  "))
	}
	return kits.Added, nil
}

func (a *app) printOffer(offer kits.Offer, first bool) {
	if !first {
		a.Say("")
	}
	switch offer.State {
	case kits.Present:
		a.Say("%s is present already, so it is skipped.", offer.Name)
		return
	case kits.Refused:
		a.Say("%s is refused: %s", offer.Name, offer.Error)
		return
	}
	a.Say("%s (%s): %s\n  Files", offer.Name, offer.Source, offer.Description)
	for _, file := range offer.Files {
		if file.Action == install.Kept {
			a.Say("    keeps   %s (%s)", file.Path, file.Why)
		} else {
			a.Say("    writes  %s", file.Path)
		}
	}
	for i, run := range offer.Runs {
		if i == 0 || run.When != offer.Runs[i-1].When {
			a.Say("  Runs %s", run.When)
		}
		a.Say("    $ %s", strings.ReplaceAll(strings.TrimRight(run.Command, "\n"), "\n", "\n    > "))
	}
	for _, note := range offer.Notes {
		a.Say("  note: %s", note)
	}
	for _, warning := range offer.Warnings {
		a.Say("  WARNING: %s", warning)
	}
}

func (a *app) printKitTexts(kit kits.Kit) {
	for _, file := range kit.Texts() {
		a.Say("%s\n  | %s\n", file.Path, strings.ReplaceAll(strings.TrimSuffix(file.Content, "\n"), "\n", "\n  | "))
	}
}
