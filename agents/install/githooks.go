package install

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
)

const (
	// asideSuffix has no dot, since some interpreters choose by a file's extension.
	asideSuffix = "-before-loopgate"
	handOver    = `if [ -x "$0` + asideSuffix + `" ]; then exec "$0` + asideSuffix + `" "$@"; fi` + "\n"
)

// gitHook is where one of a repository's hooks is, and what to put in it.
type gitHook struct {
	path          string
	owner         string // the loopgate command that adds it
	opening, body string
	sourced       bool // husky runs it with sh, whatever its mode and first line
}

func (s protection) findGitHooks(ctx context.Context, repo *git.Repo) (hooks []gitHook, _ error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("core.hooksPath is %s, which turns git's hooks off; unset it, or make it a folder", dir)
	}
	for _, name := range slices.Sorted(maps.Keys(s.blocks)) {
		hooks = append(hooks, gitHookIn(repo, dir, name, s.owner, s.blocks[name]))
	}
	return hooks, nil
}

func gitHookIn(repo *git.Repo, dir, name, owner, format string) gitHook {
	blockStart := "# >>> loopgate " + owner
	if owner != "guard" { // it has several hooks, which may be links to one script
		blockStart += " " + name
	}
	p := gitHook{owner: owner, opening: blockStart + "\n"}
	// Husky writes its _ folder afresh at each install, and runs the scripts beside it. It knows no refHook.
	if name != refHook && filepath.Base(dir) == "_" && (filepath.Base(filepath.Dir(dir)) == ".husky" || fspath.Exists(dir+"/husky.sh")) {
		dir, p.sourced = filepath.Dir(dir), true
	}
	p.path = filepath.Join(dir, name)
	var conditions string
	if fspath.IsLink(p.path) { // other hooks may be links to the same script
		conditions = `[ "${0##*/}" = ` + name + ` ] && `
	}
	common := fspath.Resolve(repo.CommonDir)
	if real := fspath.Resolve(p.path); !strings.HasPrefix(real, fspath.Resolve(repo.Root)+"/") && !strings.HasPrefix(real, common+"/") {
		// Other repositories use this script too.
		p.opening = blockStart + " for " + common + "\n"
		conditions += `[ "$(git rev-parse --git-common-dir)" -ef ` + text.ShellQuote(common) + ` ] && `
	}
	p.body = fmt.Sprintf(format, conditions)
	return p
}

func (p gitHook) closing() string   { return "# <<< loopgate " + p.owner + "\n" }
func (p gitHook) newScript() string { return "#!/bin/sh\n# Made by `loopgate " + p.owner + "`.\n" }
func (p gitHook) block() string     { return p.opening + p.body + p.closing() }

// around returns what comes before and after our block.
func (p gitHook) around(script string) (before, after string, found bool) {
	before, rest, _ := strings.Cut(script, p.opening)
	_, after, found = strings.Cut(rest, p.closing())
	return before, after, found
}

func (p gitHook) runs() bool {
	info, err := os.Stat(p.path)
	return err == nil && (p.sourced || info.Mode()&0o100 != 0)
}

// isShell reports whether sh or a relative reads the script. git gives one with no #! line to sh.
func isShell(script string) bool {
	first, _, _ := strings.Cut(script, "\n")
	interpreter, named := strings.CutPrefix(first, "#!")
	if !named {
		return !strings.Contains(script, "\x00")
	}
	return slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, filepath.Base(word))
	})
}

// preamble is the length of what must stay first: the #! line, and the line with which husky 5 to 8 starts the
// script over, which would judge the push twice.
func preamble(script string) (length int) {
	offset := 0
	for line := range strings.Lines(script) {
		restarts := strings.HasPrefix(line, ". ") && strings.Contains(line, "_/husky.sh")
		if offset += len(line); strings.HasSuffix(line, "\n") && (restarts || offset == len(line) && strings.HasPrefix(line, "#!")) {
			length = offset
		}
	}
	return length
}

func (j *job) putGitHook(p gitHook) error {
	script, err := j.read(p.path)
	if err != nil && !p.runs() { // one that runs and is too large to read is a program
		return err
	}
	const added = "added the guard"
	before, after, found := p.around(script)
	switch {
	case found && !p.runs():
		return fmt.Errorf("%s holds the guard, but git ignores it; make it executable with chmod +x", p.path)
	case found && before+p.block()+after == script:
		j.record(p.path, Unchanged, "")
		return nil
	case found:
		return j.write(p.path, before+p.block()+after, 0o755, "")
	case strings.Contains(script, p.opening):
		return fmt.Errorf("%s has the start of the guard's block but not its end; delete what is left of the block", p.path)
	case !j.exists(p.path):
		return j.write(p.path, p.newScript()+p.block(), 0o755, "")
	case err == nil && p.runs() && (p.sourced || isShell(script)):
		at := preamble(script)
		return j.write(p.path, script[:at]+p.block()+script[at:], 0o755, added)
	case j.exists(p.path + asideSuffix):
		return fmt.Errorf("%s is in the way; it is the hook that the guard once moved aside, so merge it into %s or delete it", p.path+asideSuffix, p.path)
	}
	why := "your hook, which now runs after the guard"
	if !p.runs() {
		why = "your hook, which is not executable and so still does not run"
	}
	j.record(p.path+asideSuffix, Created, why)
	if err := j.rename(p.path, p.path+asideSuffix); err != nil {
		return err
	}
	return j.write(p.path, p.newScript()+p.block()+handOver, 0o755, added)
}

func (j *job) dropGitHook(p gitHook) error {
	script, _ := j.read(p.path) // what cannot be read holds no block of ours
	before, after, found := p.around(script)
	switch rest := before + after; {
	case !found:
		return nil
	case rest == p.newScript()+handOver && j.exists(p.path+asideSuffix):
		j.record(p.path, Updated, "your hook is back in its place")
		return j.rename(p.path+asideSuffix, p.path)
	case (rest == p.newScript() || rest == p.newScript()+handOver) && !j.isLink(p.path):
		return j.remove(p.path)
	default:
		return j.write(p.path, rest, 0o755, "took out the guard")
	}
}
