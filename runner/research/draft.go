package research

import (
	"fmt"
	"os"
	"path"
	"strings"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/templates"
	"loopgate/specs"
)

const draftSlug = "draft-problem"

// Draft asks an agent for a new problem.
type Draft struct {
	Idea       string
	Name       string
	Dir        string // from the repository's root
	Iterations int
	Target     *float64
}

// Spec is an ordinary loop that writes the problem. Its check proves that the problem loads and measures its starting
// solution, a checker reads the evaluator, and the files reach the user only through the gate.
func (d Draft) Spec(root string) (specs.Spec, error) {
	spec := specs.Default()
	overrides, err := presets.PromptOverrides(root)
	if err != nil {
		return spec, err
	}
	self, err := os.Executable()
	if err != nil {
		return spec, err
	}
	example, err := templates.Files("custom", templates.Settings{})
	if err != nil {
		return spec, err
	}
	d.Idea = strings.TrimSpace(text.Clean(d.Idea))
	if spec.Goal, err = presets.Prompt("research-draft", overrides, struct {
		Draft
		Figure  string
		Example []templates.File
	}{d, figure(d.Target), example}); err != nil {
		return spec, err
	}
	check := fmt.Sprintf("%s research check %s --max-loops %d", quote(self), quote("./"+d.Dir), d.Iterations)
	if d.Target != nil {
		check += " --target=" + problem.Figure(*d.Target)
	}
	spec.Slug, spec.Autonomy, spec.Scope = draftSlug, specs.L2, []string{path.Join(d.Dir, "**")}
	spec.Checks = []specs.Check{{Name: "problem", Run: check}}
	spec.Rules = []string{
		"The tests fail a wrong solution, and the benchmark measures what was asked for",
		"The solution runs in a process of its own, and the score is worked out from its answers, never taken from it",
	}
	return spec, nil
}
