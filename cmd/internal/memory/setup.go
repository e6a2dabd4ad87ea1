package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/state"
	"loopgate/state/vault"
)

func (a *app) setupCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "setup [PATH]",
		Short: "Make a vault, or adopt one",
		Long: `Add whatever a folder lacks of MEMORY.md, Inbox, Profiles, Daily, Knowledge and
Reflections, and remember it as your vault. Nothing is overwritten. Without
PATH or LOOPGATE_VAULT, it offers places, Obsidian's iCloud folder among them.`,
		Example: "  loopgate memory setup\n  loopgate memory setup ~/notes/work",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path, err := a.placeForVault(command.Context(), args, yes)
			if err != nil {
				return err
			}
			result, err := vault.Setup(command.Context(), path)
			if err != nil {
				return err
			}
			if now, err := vault.Find(); err != nil || now.Root != result.Root {
				a.Warn(vault.Env + " is set, and beats this choice until you unset it")
			}
			if a.JSON {
				return a.PrintJSON(result)
			}
			if result.Adopted {
				a.Say("Using the vault at %s as it is.", result.Root)
				a.Say("Notes with no #project/ mark count as general, so every project sees them.")
			} else {
				a.Say("Made a vault at %s.", result.Root)
			}
			if len(result.Created) > 0 {
				a.Say("Added %s", strings.Join(result.Created, ", "))
			}
			if result.Elsewhere > 0 {
				a.Say("Outside Knowledge, Daily, Inbox and Profiles: %s, which `loopgate memory search` finds for you, and no agent is given.", state.Plural(result.Elsewhere, "note"))
			}
			a.Say("Runs use it from now on. `loopgate install` gives it to your chats too.")
			return nil
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "take the first place offered, without asking")
	return command
}

func (a *app) placeForVault(ctx context.Context, args []string, yes bool) (string, error) {
	fromEnv := os.Getenv(vault.Env)
	if len(args) > 0 && args[0] == "" {
		return "", cli.Usage(errors.New("the path is empty; name a folder"))
	} else if len(args) > 0 {
		return args[0], nil
	} else if fromEnv != "" && fromEnv != "off" {
		path, err := vault.Chosen()
		return path, cli.Usage(err)
	}
	asking := a.Interactive() && !yes
	offers := slices.DeleteFunc(vault.Offers(runtime.GOOS), func(o vault.Offer) bool { return o.Uploads && !asking && !yes })
	if len(offers) == 0 {
		return "", cli.Usage(errors.New("there is no home folder; name a folder for the vault"))
	} else if !asking {
		return offers[0].Path, nil
	}
	for i, offer := range offers {
		a.Say("  %d  %s (%s)", i+1, offer.Path, offer.Why)
	}
	answer, more, err := a.ReadAnswer(ctx, "Where should the vault be? A number or a path [1]:")
	number, notNumber := strconv.Atoi(answer)
	isNumber := notNumber == nil
	switch {
	case err != nil:
		return "", err
	case !more || slices.Contains([]string{"n", "no", "q"}, strings.ToLower(answer)):
		return "", cli.Usage(errors.New("no place was chosen, so nothing was made"))
	case answer == "" || cli.IsYes(answer):
		return offers[0].Path, nil
	case !isNumber:
		return answer, nil
	case number < 1 || number > len(offers):
		return "", cli.Usage(fmt.Errorf("there is no place %d; give a number from the list, or a path", number))
	}
	return offers[number-1].Path, nil
}
