package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopgate/internal/text"
)

var (
	// installer matches the commands that read nothing of a project but its manifests.
	installer = text.Pattern(`^(\S*/)?(npm (ci|i|install)|(pnpm|yarn|bun) (i|install)|yarn$|go mod download|cargo fetch|bundle install|mix deps\.get|` +
		`(uv |python[\d.]* -m )?(pip[\d.]* (install|sync)|venv)|uv sync|(poetry|pdm|pipenv) (install|sync))( |$)`)
	readsNothing = text.Pattern(`^(corepack enable|cd|echo|true|mkdir|export)( |$)`)
	manifest     = text.Pattern(`(?i)(^|/)(go\.(mod|sum|work)|package\.json|npm-shrinkwrap\.json|[^/]*[-.]lock(b|file|\.json|\.yaml)?|pnpm-workspace\.yaml|` +
		`\.(npm|yarn|pnpm)[^/]*|bunfig\.toml|cargo\.toml|pyproject\.toml|setup\.(py|cfg)|pipfile|uv\.toml|\.[a-z]+-versions?|` +
		`gemfile|[^/]*\.gemspec|mix\.exs|composer\.json|pom\.xml)$|(?i)(requirements|constraints)[^.]*\.(txt|in)$`)
	// builtOnInstall matches the files from which installing a package builds something.
	builtOnInstall = text.Pattern(`\.(patch|prisma|gyp|c|cc|cpp|h|pyx|pxd|rs|tgz|whl)$`)
	// runsOnInstall matches a package.json whose installation runs the project's code, or copies a folder of it.
	runsOnInstall = text.Pattern(`"((pre|post)?install|(pre|post)?prepare|prepublish)"\s*:\s*"|"(file|portal):`)
	onlyHooks     = text.Pattern(`"prepare"\s*:\s*"(husky( install)?|simple-git-hooks|lefthook install)"`)
)

// setupInputs digests what the setup command may read of a snapshot. That is all of it, unless the command only installs.
func (w *Workspace) setupInputs(ctx context.Context, snapshot string) (r setupRecord, err error) {
	if w.Config.Setup == "" {
		return r, nil
	}
	named, _, onlyInstalls := readSetup(w.Config.Setup)
	isManifest := func(name string) bool {
		if path.Base(name) == "package.json" && onlyInstalls {
			content, _ := os.ReadFile(filepath.Join(w.Dir, name)) // the installer will say what is wrong with it
			onlyInstalls = !runsOnInstall().Match(onlyHooks().ReplaceAll(content, nil))
		}
		return manifest().MatchString(name) || slices.Contains(named, path.Base(name))
	}
	manifests, err := w.files.Fingerprint(ctx, snapshot, isManifest)
	if err != nil {
		return r, err
	}
	r.Manifests = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, w.Config.Setup, w.routes.Identity(), manifests)))
	sources, err := w.files.Fingerprint(ctx, snapshot, func(name string) bool {
		return !onlyInstalls || builtOnInstall().MatchString(name)
	})
	r.Inputs = r.Manifests + sources + w.copies + fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, w.slot, w.Config.Env)))
	return r, err
}

// readSetup reports whether a command installs packages, and whether that is all it does. Named are the installers' words.
func readSetup(command string) (named []string, installs, onlyInstalls bool) {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, false, false
	}
	onlyInstalls = true
	syntax.Walk(script, func(node syntax.Node) bool {
		if redirect, is := node.(*syntax.Redirect); is && redirect.Op == syntax.RdrIn {
			onlyInstalls = false
		}
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 {
			line := command[call.Args[0].Pos().Offset():call.End().Offset()]
			if !installer().MatchString(line) || strings.Contains(line, "*") {
				onlyInstalls = onlyInstalls && readsNothing().MatchString(line) && !strings.Contains(line, "*")
				return true
			}
			installs = true
			for _, word := range strings.Fields(line) {
				named = append(named, path.Base(strings.Trim(word, `"'`)))
			}
		}
		return true
	})
	return named, installs, onlyInstalls
}
