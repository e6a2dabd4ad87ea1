package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/presets"
	"loopgate/specs"
	"loopgate/state"
)

func (a *app) specCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "spec [NAME]",
		Short:   "List the specs and presets, or copy a preset to edit it",
		Example: "  loopgate spec pr-review",
		Args:    cobra.MaximumNArgs(1),
		RunE: inStore(func(store *state.Store, args []string) error {
			if len(args) == 0 {
				return a.list(store, nil)
			}
			return a.copyPreset(store.Root, args[0])
		}),
	}
}

func (a *app) copyPreset(root, name string) error {
	own, err := specs.List(root)
	if err != nil {
		return cli.Usage(err)
	}
	if i := slices.IndexFunc(own, func(e specs.Entry) bool { return e.Slug == name }); i >= 0 {
		return a.reportCopy(name, own[i].Path, false)
	}
	source, found := presets.Source(name)
	if !found {
		return cli.Usage(fmt.Errorf("there is no preset %q; the presets are %s", name, strings.Join(presets.Names(), ", ")))
	}
	path := filepath.Join(root, ".loops", "specs", name+".yaml")
	if err := specs.SpecSchema.Create(path, source); err != nil {
		return err
	}
	return a.reportCopy(name, path, true)
}

func (a *app) reportCopy(slug, path string, created bool) error {
	switch {
	case a.JSON:
		return a.PrintJSON(struct {
			Slug    string `json:"slug"`
			Path    string `json:"path"`
			Created bool   `json:"created"`
		}{slug, path, created})
	case created:
		a.Say("Wrote %s. Edit it, then `loopgate run %s`.", path, slug)
	default:
		a.Say("%s already exists, and is left as it is.", path)
	}
	return nil
}
