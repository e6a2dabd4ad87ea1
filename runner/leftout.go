package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
)

// leftOut names what a run's first snapshot skipped, and its checks will have to do without.
func (p *Project) leftOut(skipped []git.Heavy, started state.Started) (notices []string) {
	checks := slices.Concat(started.Spec.Checks, started.Config.Checks)
	for _, heavy := range skipped {
		if !p.reachesEnvironment(checks, heavy.Path) {
			notices = append(notices, fmt.Sprintf("%s is left out of the run (%s); add it to .gitignore, and to copy or setup in the config if it is needed", heavy.Path, heavy.Why))
		}
	}
	return notices
}

// reachesEnvironment reports whether a folder is a virtual environment that is active or that a check names. Checks
// get a stand-in for such a one, whether git ignores it or not.
func (p *Project) reachesEnvironment(checks []specs.Check, folder string) bool {
	prefix := filepath.Join(p.Repo.Root, folder)
	if !fspath.Exists(filepath.Join(prefix, "pyvenv.cfg")) {
		return false
	}
	if active := os.Getenv("VIRTUAL_ENV"); active != "" && fspath.Resolve(active) == fspath.Resolve(prefix) {
		return true
	}
	named, err := regexp.Compile(`(^|[^\w.-])` + regexp.QuoteMeta(folder) + `/bin\b`) // a name may not be UTF-8
	return err == nil && slices.ContainsFunc(checks, func(check specs.Check) bool { return named.MatchString(check.Run) })
}
