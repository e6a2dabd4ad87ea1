package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"loopgate/internal/proc"
	"loopgate/specs"
)

// workspace tells how the place where checks run differs from the checkout.
func (e *exam) workspace(ctx context.Context) {
	if e.configBroken {
		return
	}
	for _, spec := range e.specs {
		for _, hint := range e.project.IgnoredInputs(ctx, spec, e.config) {
			e.miss(Warn, spec.Slug+": "+hint.Text, hint.Fix)
		}
	}
	env := e.config.Env
	ci, chosen := env["CI"]
	if !chosen {
		ci = "true"
	}
	e.info(fmt.Sprintf("setup and checks get CI=%s, and each workspace has its own LOOPGATE_SLOT for ports and database names", cmp.Or(ci, `""`)))
	if name, chosen := env["COMPOSE_PROJECT_NAME"]; chosen && !strings.Contains(name, "LOOPGATE_") {
		e.miss(Warn, "env sets COMPOSE_PROJECT_NAME, so a check's `docker compose down -v` reaches every container and volume of that name",
			"remove it, or put ${LOOPGATE_SLOT} in it")
	} else if e.usesCompose() {
		e.info("Compose gets a project name of its own in each workspace, apart from your containers and volumes")
	}
	if len(env) > 0 {
		e.info("env sets " + strings.Join(env.Names(), ", "))
	}
	if e.config.Independent {
		e.info("runs check at the same time, as the config says that they are independent")
	} else {
		e.info("runs take turns at their checks; `independent: true` in the config lets them check at once")
	}
	dotFolder, serves := e.project.Surroundings()
	if serves && !e.Quick && e.config.Setup != "" {
		e.info("setup leaves a service running, which lives for as long as a run works")
	}
	red := slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Area == "checks" && f.Fix != "" })
	if dotFolder != "" && red {
		e.info("workspaces lie under " + dotFolder + ", and some file servers hide what is in a dot folder; XDG_CACHE_HOME moves them")
	}
	if proc.Sandbox() == "landlock" {
		e.info("Landlock bars new folders above your checkout, except those of common tools, such as ~/go and ~/.gradle")
	}
}

// usesCompose goes by the usual file names, and by the commands that a run would start.
func (e *exam) usesCompose() bool {
	files, _ := fs.Glob(os.DirFS(e.root), "*compose*.y*ml")
	checks := slices.Clone(e.projectChecks())
	for _, spec := range e.specs {
		checks = append(checks, spec.Checks...)
	}
	return len(files) > 0 || strings.Contains(e.config.Setup, "docker") ||
		slices.ContainsFunc(checks, func(check specs.Check) bool { return strings.Contains(check.Run, "docker") })
}
