package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

// Problem is something amiss with a project's installs, and its cure.
type Problem struct {
	Text string `json:"text"`
	Fix  string `json:"fix"`
}

// Audit finds stale or missing chat commands, and gaps in the guard. It changes nothing. A project with no chat
// commands has no problem with them, and neither has a command that the user edited.
func Audit(root string) []Problem {
	j := newJob(root, true)
	installed, err := j.remembered()
	var problems []Problem
	if err != nil {
		what, _, _ := strings.Cut(err.Error(), "\n")
		problems = append(problems, Problem{text.Line(what), "correct or delete " + recordPath + ", then run `loopgate upgrade`"})
	}
	var guarded, open []string
	for _, tool := range tools {
		hasCommands := slices.Contains(namesOf(installed), tool.Name)
		if hasCommands {
			problems = append(problems, auditCommands(root, tool)...)
		}
		hasGuard, err := j.hasHook(tool, guardHook)
		if hasGuard {
			guarded = append(guarded, tool.Name)
		} else if hasCommands && tool.hooks.path != "" && err == nil {
			open = append(open, tool.Name)
		}
		if source, _ := j.read(tool.hooks.path); (hasCommands || hasGuard) && tool.hooks.hindrance(source) != "" {
			problems = append(problems, Problem{tool.hooks.hindrance(source), "change that in " + tool.hooks.path})
		}
	}
	problems = slices.Compact(problems) // a broken source is every tool's problem
	pushes := j.guardsPushes()
	if (len(installed) > 0 || len(guarded) > 0 || pushes) && !onPath() {
		problems = append(problems, Problem{offPath, "put the loopgate binary in a folder on PATH"})
	}
	const fix = "run `loopgate guard`"
	switch {
	case len(guarded) == 0 && !pushes:
		return append(problems, Problem{"the guard is off: nothing stops destructive git in your own agent chats", fix})
	case len(guarded) == 0:
		problems = append(problems, Problem{"the guard checks pushes, but is in no agent chat", fix})
	case len(open) > 0:
		problems = append(problems, Problem{"the guard is off in " + strings.Join(open, ", "), fix})
	}
	if !pushes {
		problems = append(problems, Problem{"the guard's pre-push hook is missing from this clone", fix})
	}
	return problems
}

func auditCommands(root string, tool Tool) (problems []Problem) {
	const fix = "run `loopgate upgrade`"
	j := newJob(root, true)
	if err := j.putCommands(tool, false); err != nil { // a rehearsal writes nothing, so the fault is in a source
		return []Problem{{text.Line(err.Error()), "correct or delete that file, then " + fix}}
	}
	counts := map[Action]int{}
	for _, change := range j.Changes {
		counts[change.Action]++
	}
	var faults []string
	if stale := counts[Updated] + counts[Removed]; stale > 0 {
		faults = append(faults, fmt.Sprintf("%d out of date", stale))
	}
	if counts[Created] > 0 {
		faults = append(faults, fmt.Sprintf("%d missing", counts[Created]))
	}
	if faults != nil {
		problems = append(problems, Problem{fmt.Sprintf("the chat commands for %s: %s", tool.Name, strings.Join(faults, ", ")), fix})
	}
	switch hooked, err := j.hasHook(tool, chatHook); {
	case err != nil:
		problems = append(problems, Problem{text.Line(err.Error()), "correct " + tool.hooks.path + ", then " + fix})
	case !hooked && tool.hooks.path != "" && faults == nil:
		problems = append(problems, Problem{tool.hooks.path + " lacks the hook that holds a chat to its role", fix})
	case hooked:
		for _, c := range tool.hooks.companions {
			if has, _ := j.hasHook(tool, c.kind); !has {
				problems = append(problems, Problem{tool.hooks.path + " lacks the hook that " + c.job, fix})
			}
		}
	}
	return problems
}

func (j *job) guardsPushes() bool {
	ctx := context.Background() // each git call has its own bound
	repo, err := git.Open(ctx, j.root)
	if err != nil {
		return false
	}
	hooks, _ := pushProtection.findGitHooks(ctx, repo) // none is found where git's hooks are off
	return slices.ContainsFunc(hooks, func(hook gitHook) bool {
		script, _ := j.read(hook.path)
		_, _, found := hook.around(script)
		return found && hook.runs()
	})
}
