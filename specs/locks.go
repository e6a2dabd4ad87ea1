package specs

import (
	"context"
	"path/filepath"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
)

// lockedInstalls fail without their lock file. Each has a form that does without it.
var lockedInstalls = []struct{ locks, locked, unlocked string }{
	{"package-lock.json npm-shrinkwrap.json", "npm ci", "npm install --no-package-lock"},
	{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm install"},
	{"bun.lock bun.lockb", "bun install --frozen-lockfile", "bun install"},
	{"yarn.lock", "yarn install --frozen-lockfile", "yarn install"},
	{"yarn.lock", "yarn install --immutable", "yarn install --no-immutable"}, // immutable is the default where CI is set
	{"uv.lock", "uv sync --locked", "uv sync"},
}

// inWorkspace adapts a setup command to a workspace, which lacks a lock file that git ignores. Many libraries ignore theirs.
func (p project) inWorkspace(setup string) string {
	for _, install := range lockedInstalls {
		if rest, found := strings.CutPrefix(setup, install.locked); found && p.ignoresAll(strings.Fields(install.locks)) {
			return install.unlocked + rest
		}
	}
	return setup
}

// ignoresAll reports whether git leaves out each of these files that is there. Outside a repository it does not.
func (p project) ignoresAll(names []string) bool {
	ctx := context.Background()
	repo, err := git.Open(ctx, p.dir)
	if err != nil {
		return false
	}
	dir, _ := filepath.Abs(p.dir) // as Open has just done
	for _, name := range names {
		if !p.has(name) {
			continue
		}
		file, err := filepath.Rel(repo.Root, filepath.Join(fspath.Resolve(dir), name))
		if ignored, _ := repo.Ignores(ctx, file); err != nil || !ignored {
			return false
		}
		if tracked, err := repo.Tracks(ctx, file); err != nil || tracked {
			return false
		}
	}
	return true
}
