package learn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/presets"
	"loopgate/state"
)

// kind is a sort of file that a lesson may add a line to. Nothing else can be a target.
type kind int

const (
	indexKind kind = iota
	specKind
	promptKind
	contextKind
	skillKind
	rulesKind
)

const (
	indexTarget   = "index"
	contextTarget = ".loops/CONTEXT.md"
	largestTarget = 256 << 10
	mostOffered   = 40
)

var allowed = []struct {
	kind    kind
	pattern string
	creates bool
	reach   string
}{
	{specKind, ".loops/specs/*.{yaml,yml,json}", false, "a rule of this spec, which the checker holds the maker to"},
	{contextKind, contextTarget, true, "what every run in this project is told"},
	{promptKind, ".loops/prompts/{maker,checker,job,scored-maker,mission-worker,plan,research}.md", true, "how that role works, whatever the spec"},
	{rulesKind, "{CLAUDE.md,AGENTS.md,GEMINI.md}", true, "an agent's rules, in the user's own chats too"},
	{rulesKind, "{.claude/CLAUDE.md,.github/copilot-instructions.md,.claude/rules/**/*.md,.cursor/rules/**/*.{md,mdc}}", false, "an agent's rules"},
	{skillKind, "{.claude,.agents,.cursor,.gemini,.codex,.opencode}/skills/*/SKILL.md", false, "the steps of that skill"},
}

// target is a place that passed the allow-list.
type target struct {
	kind    kind
	path    string
	creates bool
	opening string // of the file, if it has to be made
}

// in fits a target to a project. Claude reads AGENTS.md only while there is no CLAUDE.md, so a new one must import it,
// or one lesson would drop all of those rules.
func (t target) in(root string) target {
	if _, err := os.Stat(filepath.Join(root, "AGENTS.md")); err == nil && t.path == "CLAUDE.md" {
		t.opening = "@AGENTS.md\n"
	}
	return t
}

var errNoTarget = errors.New("it proposes no concrete change")

func targetOf(name string) (target, error) {
	switch name {
	case "", "none":
		return target{}, errNoTarget
	case indexTarget:
		return target{kind: indexKind, path: name}, nil
	}
	for _, entry := range allowed {
		if matches, _ := doublestar.Match(entry.pattern, name); matches && fs.ValidPath(name) && !strings.Contains(name, "/.git/") {
			return target{kind: entry.kind, path: name, creates: entry.creates}, nil
		}
	}
	return target{}, fmt.Errorf("%s is not among the files that a lesson may change", name)
}

// read returns the target's content, or nil if it is yet to be made.
func (t target) read(root string) ([]byte, fs.FileMode, error) {
	for folder := path.Dir(t.path); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(root, folder)); err == nil && !info.IsDir() {
			return nil, 0, fmt.Errorf("%s is a link or a file, and a lesson follows no link", folder)
		}
	}
	info, err := os.Lstat(filepath.Join(root, t.path))
	switch {
	case errors.Is(err, fs.ErrNotExist) && t.creates:
		return nil, 0o644, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, fmt.Errorf("%s: %w", t.path, fs.ErrNotExist)
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is not a regular file, and a lesson follows no link", t.path)
	case info.Size() > largestTarget:
		return nil, 0, fmt.Errorf("%s is over %d KiB", t.path, largestTarget>>10)
	}
	content, err := os.ReadFile(filepath.Join(root, t.path))
	if err == nil && t.kind == skillKind && strings.Contains(string(content), "# Written by loopgate (") {
		err = fmt.Errorf("%s is one of loopgate's own commands", t.path)
	}
	return append([]byte{}, content...), info.Mode().Perm(), err
}

// seed is what a file that is yet to be made starts from.
func (t target) seed() []byte {
	if t.kind != promptKind {
		return []byte(t.opening)
	}
	source, _ := presets.PromptSource(t.promptName()) // the allow-list names only built-in ones
	return source
}

func (t target) promptName() string { return strings.TrimSuffix(path.Base(t.path), ".md") }

// choice is a target as the reviewing agent is offered it.
type choice struct{ Name, Reach string }

func (l *Learner) choices(run *state.Run) []choice {
	root, own := l.project.Repo.Root, specFile(run)
	var choices []choice
	for _, entry := range allowed {
		names, _ := doublestar.Glob(os.DirFS(root), entry.pattern, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
		switch entry.kind {
		case specKind:
			names = slices.DeleteFunc(names, func(name string) bool { return name != own })
		case contextKind:
			names = []string{contextTarget}
		case promptKind:
			names = append(names, ".loops/prompts/maker.md", ".loops/prompts/checker.md")
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if _, _, err := (target{kind: entry.kind, path: name, creates: entry.creates}).read(root); err == nil && len(choices) < mostOffered {
				choices = append(choices, choice{name, entry.reach})
			}
		}
	}
	return append(choices, choice{indexTarget, "a standing lesson in the user's own memory, which is not shared with the team"})
}

// specFile is the path of a run's spec in the project, or "" for a preset.
func specFile(run *state.Run) string {
	if run == nil || run.Spec.Path == "" {
		return ""
	}
	return ".loops/specs/" + filepath.Base(run.Spec.Path)
}

// nameTarget reads the short ways of naming a target. It allows nothing: targetOf does that.
func nameTarget(said string, run *state.Run) string {
	said = strings.TrimPrefix(strings.Trim(said, "`\"' "), "./")
	switch strings.ToLower(said) {
	case "", "none":
		return ""
	case indexTarget, "memory.md":
		return indexTarget
	case "spec", "rules", "spec rules":
		if file := specFile(run); file != "" {
			return file
		}
		return contextTarget
	case "context", "context.md":
		return contextTarget
	}
	return said
}
