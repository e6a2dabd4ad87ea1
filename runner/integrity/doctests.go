package integrity

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

var (
	doctestFiles   = []string{".py", ".md", ".rst", ".txt"}
	pytestSettings = []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"}
	doctestOption  = text.Pattern(`(?m)^[^#\n]*--doctest-(modules|glob)`)
)

// flagDoctests flags an expected output that a Python doctest has lost. Such tests sit in the source, so their originals
// cannot be run. Since examples are also edited as documents, it stops a run only if a check needed it.
func (r *review) flagDoctests() {
	if !slices.ContainsFunc(r.Changes, func(c Change) bool { return mayHoldDoctests(c.old()) }) || !r.runsDoctests() {
		return
	}
	kept := map[string]int{}
	for _, c := range r.Changes {
		for _, output := range doctestOutputs(r.after, c.next()) {
			kept[output]++
		}
	}
	for _, c := range r.Changes {
		lost := slices.DeleteFunc(doctestOutputs(r.before, c.old()), func(output string) bool {
			kept[output]--
			return kept[output] >= 0
		})
		if len(lost) > 0 {
			r.add(state.Flag{Kind: kindAssertion, File: c.old(), Stops: state.StopsIfTurnedGreen}, "A doctest in %s no longer expects %s.", c.old(), shown(lost[0]))
		}
	}
}

func mayHoldDoctests(file string) bool { return slices.Contains(doctestFiles, path.Ext(file)) }

func (r *review) runsDoctests() bool {
	return slices.ContainsFunc(r.ranBefore.said, func(word string) bool { return strings.Contains(word, "doctest") }) ||
		slices.ContainsFunc(pytestSettings, func(file string) bool { return doctestOption().MatchString(r.before.load(file).text) })
}

// doctestOutputs lists the lines that a file's examples expect, without their spacing.
func doctestOutputs(in *tree, file string) (outputs []string) {
	if !mayHoldDoctests(file) {
		return nil
	}
	content, _ := in.text(file)
	inExample := false
	for line := range strings.Lines(content) {
		line = strings.Join(strings.Fields(line), " ")
		closes := strings.HasSuffix(line, `"""`) || strings.HasSuffix(line, "'''") || line == "```"
		if closes {
			line = line[:len(line)-3]
		}
		if strings.HasPrefix(line, ">>>") {
			inExample = true
		} else if inExample && line != "" && !strings.HasPrefix(line, "...") {
			outputs = append(outputs, line)
		}
		inExample = inExample && line != "" && !closes
	}
	return outputs
}
