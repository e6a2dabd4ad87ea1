package workspace

import (
	"fmt"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// cannotInstall matches a Python set-up that lacks its tool, the venv module or a package index.
var cannotInstall = text.Pattern(`\b(uv|poetry|pdm|pipenv): (command )?not found|ensurepip is not available|No matching distribution found`)

// unusedEnvironment points a setup that cannot make a Python environment to the one that the user has.
func (w *Workspace) unusedEnvironment(result state.CheckResult) []state.Hint {
	if result.Command != w.Config.Setup || !cannotInstall().MatchString(result.Output) {
		return nil
	}
	own := specs.VirtualEnvironment(w.repo.Root)
	if own == "" {
		return nil
	}
	return []state.Hint{{
		Text: fmt.Sprintf("Python's packages cannot be installed, and your own %s is not used", own),
		Fix:  fmt.Sprintf("to use it, delete `setup` and name it in the checks, as with `%s/bin/python -m pytest`,%s", own, inConfig),
	}}
}
