package curate

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

const (
	manifestCommits = 50
	removalCommits  = 2000
	historyPatience = 5 * time.Second
)

var (
	// One alternative each for package.json, go.mod, Python, Cargo or Poetry, and a Gemfile.
	dependencyLine = text.Pattern(`^"([@\w./-]+)":\s*"[~^]?\d+\.|^(?:require )?([\w./-]+) v\d\S*$|^"?([\w.-]+)(?:\[[\w,]+\])?\s*[=~><]=|^([\w-]+) = (?:\{ *version = )?"\^?\d|^gem ["']([\w-]+)`)

	// Pathspecs for git grep.
	programFiles = []string{":!*.md", ":!*.mdx", ":!*.mdc", ":!*.txt", ":!*.rst", ":!*.jsonl", ":!*.log", ":!docs"}
	toolFiles    = []string{"*.lock", "*-lock.json", "*-lock.yaml", "*Dockerfile*", ".github/workflows", ".pre-commit-config.yaml", "*mise.toml", ".tool-versions", "*.nix"}
)

// history is what git knows that a project once had. Outside git it is empty.
type history struct {
	repo    *git.Repo
	removed map[string]string // files, and the new names of those that moved
	former  pathIndex         // those files and their folders
	cut     string            // the lines taken out of manifests and Makefiles, each after a line break
	dropped []string          // dependencies
	answers map[string]bool   // of mentions
}

func readHistory(ctx context.Context, repo *git.Repo, manifests []string, declared string) history {
	h := history{repo: repo, former: pathIndex{}, answers: map[string]bool{}}
	if repo == nil {
		return h
	}
	ctx, cancel := context.WithTimeout(ctx, historyPatience)
	defer cancel()
	// With less history, less is known to be gone.
	lines, _ := repo.RemovedLines(ctx, manifests, manifestCommits)
	h.cut = "\n" + strings.Join(lines, "\n")
	h.removed, _ = repo.RemovedPaths(ctx, removalCommits)
	h.former = indexPaths(slices.Sorted(maps.Keys(h.removed)))
	for _, line := range lines {
		parts := dependencyLine().FindStringSubmatch(strings.ToLower(line))
		if parts == nil {
			continue
		}
		name := strings.Join(parts[1:], "")
		// A package such as pre-commit-uv brings the tool that it is named after.
		kept := hasWord(declared, name) || hasWord(strings.ReplaceAll(declared, name+"-", name+" "), name) && strings.Contains(name, "-")
		if !among(name, "version node npm pnpm yarn python edition rust-version") && !kept && !slices.Contains(h.dropped, name) {
			h.dropped = append(h.dropped, name)
		}
	}
	return h
}

// mentions reports whether some of these files have a word. If git cannot tell, they may.
func (h history) mentions(ctx context.Context, word string, files []string) bool {
	if h.repo == nil {
		return false
	}
	key := files[0] + " " + word
	if _, asked := h.answers[key]; !asked {
		ctx, cancel := context.WithTimeout(ctx, historyPatience)
		defer cancel()
		found, err := h.repo.Mentions(ctx, word, files...)
		h.answers[key] = found || err != nil
	}
	return h.answers[key]
}

// onlyEmptied reports a former folder that held no code and did not move. Git forgets an empty one, such as that for drafts.
func (h history) onlyEmptied(name string) bool {
	_, isFile := h.removed[name]
	moved := 0
	for file, now := range h.removed {
		if rest, inside := strings.CutPrefix(file, name+"/"); inside && isSource(file) {
			return false
		} else if inside && strings.HasSuffix(now, "/"+rest) {
			moved++
		} else if inside {
			moved--
		}
	}
	return !isFile && moved <= 0
}

// successor is where a former path has moved to, or else the one path that has its name now.
func (inv *inventory) successor(name string) string {
	const mostMoves = 10
	for moved, n := inv.removed[name], 0; moved != "" && n < mostMoves; moved, n = inv.removed[moved], n+1 {
		if inv.byName.has(moved) {
			return moved
		}
	}
	if others := inv.byName[path.Base(name)]; len(others) == 1 {
		return others[0]
	}
	return ""
}
