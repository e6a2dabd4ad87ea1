package cron

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
)

const (
	largestName     = 80
	largestWorkflow = 1 << 20
)

// RunFlags are passed on to `loopgate run`.
type RunFlags struct{ Agent, Maker, Checker, Task, Base, Budget string }

// flag reaches its command through the environment, so that no value is part of a script.
type flag struct{ Name, Value string }

// Variable is the name that carries the value.
func (f flag) Variable() string { return "CRON_" + strings.ToUpper(f.Name) }

func (r RunFlags) given() []flag {
	all := []flag{{"agent", r.Agent}, {"maker", r.Maker}, {"checker", r.Checker}, {"task", r.Task}, {"base", r.Base}, {"budget", r.Budget}}
	return slices.DeleteFunc(all, func(f flag) bool { return f.Value == "" })
}

// agents names each agent that a run of the spec may call.
func (r RunFlags) agents(config specs.Config, spec specs.Spec) []string {
	maker, checker := config.Roles(spec, r.Agent)
	return append([]string{cmp.Or(r.Maker, maker, runner.DefaultAgent), cmp.Or(r.Checker, checker, runner.DefaultAgent)},
		strings.Fields(spec.Fallback+" "+cmp.Or(spec.Escalate, config.Escalate))...)
}

// Reports renders the workflow that runs each spec at L1 and keeps an issue up to date with its report.
func Reports(root string, slugs []string, run RunFlags, o Options) (Workflow, error) {
	config, err := specs.LoadProjectConfig(root)
	if err != nil {
		return Workflow{}, err
	}
	var names, refs, notes []string
	for _, slug := range slugs {
		spec, err := presets.Resolve(root, slug)
		if err != nil {
			return Workflow{}, err
		}
		if slices.Contains(names, spec.Slug) {
			continue
		}
		more, err := suitability(spec, run)
		if err != nil {
			return Workflow{}, err
		}
		names, notes = append(names, spec.Slug), append(notes, more...)
		refs = append(refs, run.agents(config, spec)...)
	}
	slices.Sort(names) // the same specs in another order are the same workflow
	f, err := newFrame(root, nameFor(names), o, refs)
	if err != nil {
		return Workflow{}, err
	}
	f.notes = slices.Concat(notes, f.notes, overlaps(root, f.path(), names))
	return f.render("reports.yml", struct {
		frame
		Slugs []string
		Flags []flag
	}{f, names, run.given()})
}

// suitability refuses what would fail on every run, and notes what would surprise.
func suitability(spec specs.Spec, run RunFlags) (notes []string, err error) {
	usesBase := slices.ContainsFunc(spec.Inputs, func(input string) bool {
		return strings.Contains(input, specs.BasePlaceholder) || input == specs.MainDiff
	})
	switch {
	case spec.Ask != "" && strings.TrimSpace(run.Task) == "":
		return nil, fmt.Errorf("%s needs a task: %s\nAnswer with --task TEXT", spec.Slug, text.Line(spec.Ask))
	case !usesBase && run.Base != "":
		return nil, fmt.Errorf("--base has no effect, since no input of %s holds %s; give it a workflow of its own", spec.Slug, specs.BasePlaceholder)
	case usesBase && run.Base == "":
		notes = append(notes, spec.Slug+" reads a diff from the default branch, which is empty on a schedule; name another start with --base, such as origin/release")
	}
	if spec.Autonomy.Edits() {
		notes = append(notes, fmt.Sprintf("%s is %s, but runs at L1 on a schedule: it reports, and changes nothing", spec.Slug, spec.Autonomy))
	}
	return notes, nil
}

// overlaps notes the other workflows, ours or loopAI's, that run one of these specs: each would be paid for.
func overlaps(root, own string, slugs []string) (notes []string) {
	files, _ := fs.Glob(os.DirFS(root), ".github/workflows/loop*.yml") // fails only for a bad pattern
	for _, file := range files {
		content, _ := specs.ReadText(filepath.Join(root, file), largestWorkflow)
		_, matrix, _ := strings.Cut(content, " spec: [")
		matrix, _, _ = strings.Cut(matrix, "\n")
		shared := slices.DeleteFunc(slices.Clone(slugs), func(slug string) bool {
			return path.Base(file) != "loopai-"+slug+".yml" && !strings.Contains(matrix, strconv.Quote(slug))
		})
		if file != own && len(shared) > 0 {
			notes = append(notes, fmt.Sprintf("%s also runs %s; delete it, unless you want both", text.Line(file), strings.Join(shared, ", ")))
		}
	}
	return notes
}

// nameFor joins slugs with a character that none holds, so that two sets never share a file.
func nameFor(slugs []string) string {
	name := strings.Join(slugs, "+")
	if len(name) > largestName && len(slugs) > 1 {
		return slugs[0] + "+" + text.Checksum(name)[:8]
	}
	return name
}
