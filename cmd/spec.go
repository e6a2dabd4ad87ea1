package cmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
)

type specReport struct {
	Slug      string      `json:"slug"`
	Path      string      `json:"path,omitempty"` // empty for a preset
	Autonomy  specs.Level `json:"autonomy,omitempty"`
	MaxRounds int         `json:"maxRounds,omitempty"`
	Goal      string      `json:"goal,omitempty"`
	Error     string      `json:"error,omitempty"`
}

func (a *app) specCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "spec [NAME]",
		Short: "List the specs and presets, or copy a preset to edit it",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			root := "."
			if project, err := runner.Open(command.Context(), root); err == nil {
				root = project.Repo.Root
			} else if !errors.Is(err, git.ErrNotRepo) {
				return usage(err)
			}
			own, err := specs.List(root)
			if err != nil {
				return usage(err)
			}
			if len(args) == 0 {
				return a.listSpecs(own)
			}
			return a.copyPreset(root, args[0], own)
		},
	}
}

func (a *app) listSpecs(own []specs.Entry) error {
	entries := slices.Clone(own)
	for _, name := range presets.Names() {
		if spec, _ := presets.Spec(name); !slices.ContainsFunc(own, func(e specs.Entry) bool { return e.Slug == name }) {
			entries = append(entries, specs.Entry{Slug: name, Spec: spec})
		}
	}
	var reports []specReport
	for _, entry := range entries {
		report := specReport{Slug: entry.Slug, Path: entry.Path, Autonomy: entry.Spec.Autonomy, MaxRounds: entry.Spec.MaxRounds, Goal: entry.Spec.Goal}
		if entry.Err != nil {
			report = specReport{Slug: entry.Slug, Path: entry.Path, Error: entry.Err.Error()}
		}
		reports = append(reports, report)
	}
	if a.json {
		return a.printJSON(reports)
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, report := range reports {
		source := "yours"
		if report.Path == "" {
			source = "preset"
		}
		about, _, _ := strings.Cut(report.Goal, "\n")
		if about = text.Head(text.Line(about), 90); report.Error != "" {
			about = "broken: " + text.Line(report.Error)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", text.Line(report.Slug), source, report.Autonomy, about)
	}
	return table.Flush()
}

func (a *app) copyPreset(root, name string, own []specs.Entry) error {
	if i := slices.IndexFunc(own, func(e specs.Entry) bool { return e.Slug == name }); i >= 0 {
		return a.reportCopy(name, own[i].Path, false)
	}
	source, found := presets.Source(name)
	if !found {
		return usage(fmt.Errorf("there is no preset %q; the presets are %s", name, strings.Join(presets.Names(), ", ")))
	}
	path := filepath.Join(root, ".loops", "specs", name+".yaml")
	if err := atomicfile.Create(path, source, 0o644); err != nil {
		return err
	}
	return a.reportCopy(name, path, true)
}

func (a *app) reportCopy(slug, path string, created bool) error {
	switch {
	case a.json:
		return a.printJSON(struct {
			Slug    string `json:"slug"`
			Path    string `json:"path"`
			Created bool   `json:"created"`
		}{slug, path, created})
	case created:
		a.say("Wrote %s. Edit it, then `loopgate run %s`.", path, slug)
	default:
		a.say("%s already exists, and is left as it is.", path)
	}
	return nil
}
