package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/specs"
)

// Install gives each tool its commands, the project's own among them, and its hooks, or brings them up to date.
// A file that the user has edited is kept, unless force is set: it is then moved to a backup.
func Install(root string, chosen []Tool, force bool) (Report, error) {
	return perform(root, func(j *job) error {
		known, err := j.remembered()
		if err != nil {
			return err
		}
		j.Tools = namesOf(chosen)
		for _, tool := range chosen {
			if err := errors.Join(j.putCommands(tool, force), j.putHook(tool, chatHook)); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(j.Changes, func(c Change) bool { return c.Action == Kept }) {
			j.note("`loopgate upgrade --force` replaces the kept files too, and leaves each as a .bak file")
		}
		j.noteCodexPrompts()
		j.notePath()
		return j.remember(slices.Concat(known, chosen))
	})
}

// Uninstall takes away what Install gave, apart from edited files. The guard stays.
func Uninstall(root string, chosen []Tool) (Report, error) {
	return perform(root, func(j *job) error {
		known, err := j.remembered()
		if err != nil {
			return err
		}
		j.Tools = namesOf(chosen)
		guarded := false
		for _, tool := range chosen {
			if err := errors.Join(j.sweep(tool, nil, false), j.dropHook(tool, chatHook)); err != nil {
				return err
			}
			has, _ := j.hasHook(tool, guardHook)
			guarded = guarded || has
		}
		if guarded {
			j.note("the guard is still on; `loopgate guard --remove` turns it off")
		}
		return j.remember(slices.DeleteFunc(known, func(t Tool) bool { return slices.Contains(j.Tools, t.Name) }))
	})
}

func (j *job) putCommands(tool Tool, force bool) error {
	customs, err := j.customs()
	if err != nil {
		return err
	}
	files := tool.files(customs...)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := j.putCommand(path, stamp(files[path]), force); err != nil {
			return err
		}
	}
	return j.sweep(tool, files, force)
}

// inspect reads a command file as git or an editor may have saved it again. One that cannot be read is the user's.
func (j *job) inspect(path string) (string, author) {
	content, _ := specs.ReadText(j.abs(path), largestFile)
	return content, authorOf(content)
}

func (j *job) putCommand(path, wanted string, force bool) error {
	content, by := j.inspect(path)
	why := ""
	switch {
	case !j.exists(path):
	case content == wanted:
		j.record(path, Unchanged, "")
		return nil
	case by == byLoopAI:
		why = "it was loopAI's"
	case by == byLoopgate:
	case !force:
		j.record(path, Kept, keptBecause(by))
		return nil
	default:
		if err := j.backUp(path); err != nil {
			return err
		}
	}
	return j.write(path, wanted, 0o644, why)
}

func keptBecause(by author) string {
	if by == byLoopgateThenUser {
		return "you edited it"
	}
	return "it is your own, or loopAI's with your edits"
}

func (j *job) backUp(path string) error {
	backup := path + ".bak"
	for n := 2; j.exists(backup); n++ {
		backup = fmt.Sprintf("%s.%d.bak", path, n)
	}
	j.record(backup, Created, "your version")
	return j.rename(path, backup)
}

// present lists the files that lie where the tool's commands do, or used to.
func (j *job) present(tool Tool) []string {
	var paths []string
	for _, pattern := range []string{tool.commands, tool.subagents, tool.former} {
		if pattern != "" {
			found, _ := fs.Glob(os.DirFS(j.root), pattern) // fails only for a bad pattern
			paths = append(paths, found...)
		}
	}
	return paths
}

// sweep removes the unedited commands that are not among wanted.
func (j *job) sweep(tool Tool, wanted map[string]string, force bool) error {
	for _, path := range j.present(tool) {
		_, by := j.inspect(path)
		loopAIs := slices.Contains(strings.Fields(loopAISums), path)
		var err error
		switch {
		case wanted[path] != "":
		case by.unedited():
			err = j.remove(path)
		case by == byUser && !loopAIs: // a command of the user's own
		case force:
			err = j.backUp(path)
		default:
			j.record(path, Kept, keptBecause(by))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteCodexPrompts only tells of loopAI's files in the home folder, since other projects may still use them.
func (j *job) noteCodexPrompts() {
	home, _ := os.UserHomeDir()
	if slices.Contains(j.Tools, "codex") && j.exists(filepath.Join(home, ".codex", "prompts", "loop-engineer.md")) {
		j.note("~/.codex/prompts/loop-*.md are loopAI's and serve all your projects, so they stay; delete them when none needs them")
	}
}

const offPath = "loopgate is not on PATH, so the chat commands fail and the hooks let everything through"

func onPath() bool {
	_, err := exec.LookPath("loopgate")
	return err == nil
}

func (j *job) notePath() {
	if !onPath() {
		j.note(offPath)
	}
}
