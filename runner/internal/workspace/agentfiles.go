package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/specs"
)

// IncludeFile names, as .gitignore would, the ignored files that agent CLIs copy into a new worktree.
const IncludeFile = ".worktreeinclude"

const largestIncludeFile = 1 << 20

var globCharacters = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

func asPatterns(names []string) (patterns []string) {
	for _, name := range names {
		patterns = append(patterns, globCharacters.Replace(name))
	}
	return patterns
}

// Included returns a copy pattern for each path that the checkout's IncludeFile names.
func Included(ctx context.Context, repo *git.Repo) ([]string, error) {
	file := filepath.Join(repo.Root, IncludeFile)
	if _, absent := os.Stat(file); absent != nil {
		return nil, nil //nolint:nilerr // most projects have none
	}
	patterns, err := specs.ReadText(file, largestIncludeFile)
	if err != nil {
		return nil, err
	}
	names, err := repo.IgnoredMatching(ctx, file, patterns)
	return asPatterns(slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name+"/", ".loops/") })), err
}

// findAgentFiles notes the agents' own settings and rule files that git ignores. They are copied in like the config's.
func (w *Workspace) findAgentFiles(ctx context.Context) error {
	ignored, err := w.repo.IgnoredPaths(ctx)
	w.agentFiles = slices.DeleteFunc(ignored, func(name string) bool { return !agents.IsOwnFile(w.repo.Root, name) })
	return err
}

func (w *Workspace) copyPatterns() []string {
	return slices.Concat(w.Config.Copy, asPatterns(w.agentFiles))
}

// AgentFiles lists those files.
func (w *Workspace) AgentFiles() (names []string, err error) {
	err = eachCopy(w.repo.Root, asPatterns(w.agentFiles), func(name string, entry fs.DirEntry) error {
		if !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}
