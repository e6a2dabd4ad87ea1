package cmd

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the specs and presets, with each one's last verdict",
		Example: `  loopgate list
  loopgate list --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.list(command.Context()) },
	}
}

// storeHere is for the commands that also work outside git, where the current folder stands for the project.
func storeHere(ctx context.Context) (store *state.Store, inGit bool, err error) {
	project, err := runner.Open(ctx, ".")
	if err == nil {
		return project.Store, true, nil
	} else if !errors.Is(err, git.ErrNotRepo) {
		return nil, false, usage(err)
	}
	root, err := filepath.Abs(".")
	return state.NewStore(root, filepath.Join(root, ".git")), false, err
}

func (a *app) list(ctx context.Context) error {
	store, _, err := storeHere(ctx)
	if err != nil {
		return err
	}
	listings, err := presets.Catalog(store)
	if err != nil {
		return usage(err)
	} else if a.json {
		return a.printJSON(listings)
	}
	var rows [][]string
	for _, listing := range listings {
		source := "yours"
		if listing.Path == "" {
			source = "preset"
		}
		rows = append(rows, []string{text.Line(listing.Slug), source, string(listing.Autonomy), listing.Last.String()})
	}
	width, _, _ := term.GetSize(int(a.out.Fd())) // zero for a pipe
	for i, lead := range columns(rows) {
		about, _, _ := strings.Cut(listings[i].Goal, "\n")
		if about = text.Line(about); listings[i].Error != "" {
			about = "broken: " + text.Line(listings[i].Error)
		} else if width > 0 {
			about = text.Head(about, max(20, width-len(lead)-1))
		}
		a.say("%s%s", lead, about)
	}
	return nil
}
