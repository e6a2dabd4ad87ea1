package agents

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
	"loopgate/internal/fspath"
)

// dependencyFolders lists the folders outside the workspace that hold the source of what the project uses. A tool's
// whole home is never one, since it may hold credentials.
func dependencyFolders(req Request) (folders []string) {
	uses := func(manifests ...string) bool {
		return req.Dir != "" && slices.ContainsFunc(manifests, func(name string) bool {
			below, _ := fs.Glob(os.DirFS(req.Dir), "*/"+name)
			return len(below) > 0 || exists(filepath.Join(req.Dir, name))
		})
	}
	add := func(base string, names ...string) {
		for _, name := range names {
			if path := filepath.Join(base, name); filepath.IsAbs(base) && exists(path) && !slices.Contains(folders, fspath.Resolve(path)) {
				folders = append(folders, fspath.Resolve(path))
			}
		}
	}
	ask := func(argv ...string) []string {
		stdout, _ := probe(context.Background(), argv...)
		return strings.Split(stdout, "\n")
	}
	if uses("go.mod") {
		if answer := ask("go", "env", "GOMODCACHE", "GOROOT"); len(answer) > 1 {
			add(answer[0], ".")
			add(answer[1], "src")
		}
	}
	if uses("pyproject.toml", "setup.py", "requirements.txt", "Pipfile") {
		for _, folder := range ask("python3", "-c", `import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\n")`) {
			add(folder, ".")
		}
	}
	if uses("Cargo.toml") {
		add(settings.Folder("CARGO_HOME", ".cargo"), "registry/src", "git/checkouts")
	}
	if uses("pom.xml", "build.gradle", "build.gradle.kts") {
		add(settings.Folder("", ".m2"), "repository")
		add(settings.Folder("GRADLE_USER_HOME", ".gradle"), "caches/modules-2")
	}
	if uses("Gemfile") {
		add(os.Getenv("GEM_HOME"), "gems")
		add(settings.Folder("", ""), ".gem/ruby", ".local/share/gem/ruby")
	}
	if uses("package.json", "pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "composer.json", "Gemfile") {
		// A review installs nothing, so the checkout's may be the only copy. A link, which a branch can bring, leads anywhere.
		for _, name := range settings.InstallFolders {
			if !exists(filepath.Join(req.Dir, name)) && !fspath.IsLink(filepath.Join(req.Checkout.Root, name)) {
				add(req.Checkout.Root, name)
			}
		}
	}
	return folders
}
