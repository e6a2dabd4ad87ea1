package setup

import (
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/state"
	"loopgate/tui/layout"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the specs and presets, with each one's last verdict",
		Example: `  loopgate list
  loopgate list --json`,
		Args: cobra.NoArgs,
		RunE: inStore(a.list),
	}
}

func (a *app) list(store *state.Store, _ []string) error {
	listings, err := presets.Catalog(store)
	if err != nil || a.JSON {
		return a.Result(listings, cli.Usage(err))
	}
	var rows [][]string
	for _, listing := range listings {
		source := "yours"
		if listing.Path == "" {
			source = "preset"
		}
		rows = append(rows, []string{text.Line(listing.Slug), source, string(listing.Autonomy), listing.Last.String()})
	}
	width, _, _ := term.GetSize(int(a.Out.Fd())) // zero for a pipe
	for i, lead := range layout.Columns(rows) {
		about, _, _ := strings.Cut(listings[i].Goal, "\n")
		if about = text.Line(about); listings[i].Error != "" {
			about = "broken: " + text.Line(listings[i].Error)
		} else if width > 0 {
			about = text.Head(about, max(20, width-len(lead)-1))
		}
		a.Say("%s%s", lead, about)
	}
	return nil
}
