package doctor

import (
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// Validity is the output of `config validate`.
type Validity struct {
	Valid    bool     `json:"valid"`
	Specs    []string `json:"specs"` // those that can run
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

// Validate reads the config, the prompts, and the specs named or else all. It runs nothing.
func Validate(root string, slugs []string) Validity {
	report := Validity{Specs: []string{}, Errors: []string{}, Warnings: []string{}}
	passes := func(err error) bool {
		if err != nil {
			report.Errors = append(report.Errors, err.Error())
		}
		return err == nil
	}
	config, err := specs.LoadConfig(root)
	configured := passes(err) && passes(runner.ValidateRoles(config))
	prompts, err := presets.PromptOverrides(root)
	if passes(err) {
		passes(runner.TryPrompts(state.Started{Prompts: prompts}))
	}
	var entries []specs.Entry
	for _, slug := range slugs {
		spec, err := presets.Resolve(root, slug)
		entries = append(entries, specs.Entry{Slug: slug, Spec: spec, Err: err})
	}
	if len(slugs) == 0 {
		entries, err = specs.List(root)
		passes(err)
	}
	for _, entry := range entries {
		report.Warnings = append(report.Warnings, entry.Spec.Warnings...)
		if passes(entry.Err) && configured && passes(runner.Validate(root, entry.Spec, config)) {
			report.Specs = append(report.Specs, entry.Slug)
		}
	}
	report.Valid = len(report.Errors) == 0
	return report
}
