package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// The exit codes of a shell that could not start the command.
const (
	notExecutable = 126
	notFound      = 127
)

const supply = "install it with setup, or bring it in with copy, in .loops/config.yaml"

// projectChecks are those that an editing spec gets when it has none of its own.
func (e *exam) projectChecks() []specs.Check {
	if e.config.Checks != nil {
		return e.config.Checks
	}
	return specs.SurveyOf(e.root).Checks()
}

func (e *exam) hasRequiredCheck(spec specs.Spec) bool {
	if spec.Checks == nil {
		spec.Checks = e.projectChecks()
	}
	return slices.ContainsFunc(spec.Checks, func(c specs.Check) bool { return !c.Optional })
}

func (e *exam) tryChecks(ctx context.Context) {
	if e.configBroken {
		e.info("not tried, as the config is broken")
		return
	}
	shared := specs.Spec{Checks: e.projectChecks()}
	if len(shared.Checks) == 0 {
		e.miss(Warn, "the project has no checks, so a spec without its own passes on the checker's word alone",
			"add `checks: [YOUR TEST COMMAND]` to .loops/config.yaml")
	} else if e.config.Checks == nil {
		e.info("no checks are configured, so these are detected; `loopgate init` shows how to keep them")
	}
	tried := map[string]bool{}
	for _, spec := range append([]specs.Spec{shared}, e.specs...) {
		for _, check := range spec.Checks {
			if tried[check.Run] {
				continue
			}
			if tried[check.Run] = true; !e.try(ctx, spec, check) {
				return
			}
		}
	}
}

// try reports false after a fault that the next check would meet too.
func (e *exam) try(ctx context.Context, spec specs.Spec, check specs.Check) bool {
	name := "`" + check.Run + "`"
	if spec.Slug != "" {
		name += " of " + spec.Slug
	}
	if e.Quick {
		e.info(name + " was not tried (--quick)")
		return true
	}
	e.busy("running " + name + " in a workspace")
	result, err := e.project.TryCheckOf(ctx, spec, check)
	var setup *runner.SetupFailed
	switch {
	case ctx.Err() != nil:
		return false
	case errors.As(err, new(*runner.Untrusted)):
		what, fix := untrusted(err)
		e.miss(Warn, "not tried: "+what, fix)
		return false
	case errors.As(err, &setup):
		e.add(judgeSetup(setup))
		return false
	case err != nil:
		e.miss(Fail, "no check could be tried: "+err.Error(), "fix that cause, then run `loopgate doctor` again")
		return false
	}
	e.add(judge(name, spec.Slug != "", result))
	for _, doubt := range result.Doubts {
		what, fix, _ := strings.Cut(doubt, "; ")
		e.miss(Fail, name+" may not test the workspace's code: "+what, fix)
	}
	return true
}

func judgeSetup(setup *runner.SetupFailed) Finding {
	fix := "make it work in a fresh clone"
	if setup.ExitCode == notFound {
		fix = "install the program that is missing"
	}
	return explained(Finding{
		Status: Fail, Text: fmt.Sprintf("setup `%s` %s in a workspace", setup.Command, setup.Outcome()),
		Output: tail(setup.Output), Fix: fix + ", or change `setup` in .loops/config.yaml",
	}, setup.Hints)
}

func judge(name string, ofSpec bool, result state.CheckResult) Finding {
	f := Finding{Status: Fail, Text: name + " " + result.Outcome() + " in a workspace", Output: tail(result.Output)}
	switch {
	case result.Passed:
		return Finding{Status: OK, Text: fmt.Sprintf("%s, in %s", f.Text, result.Duration.Round(10*time.Millisecond))}
	case result.TimedOut:
		f.Fix = "raise the check's timeout, or use a command that does not wait or watch"
	case result.ExitCode == notFound || result.ExitCode == notExecutable:
		f.Text, f.Fix = name+" cannot run in a workspace: a program is missing or not executable", supply
	case ofSpec && result.Hints == nil:
		f.Status, f.Text = Info, f.Text+"; that is as expected if the spec's goal is to make it pass"
	default:
		f.Status, f.Fix = Warn, "make it pass, since a run has to; nothing points to the workspace as the cause"
	}
	if f.Status == Fail && result.Optional {
		f.Status = Warn
	}
	return explained(f, result.Hints)
}

// explained puts what is known of the cause in the place of general advice.
func explained(f Finding, hints []state.Hint) Finding {
	var causes, fixes []string
	for _, hint := range hints {
		causes, fixes = append(causes, hint.Text), append(fixes, hint.Fix)
	}
	if hints != nil {
		f.Text, f.Fix = f.Text+", where "+strings.Join(causes, ", and "), strings.Join(fixes, "; ")
	}
	return f
}

func untrusted(err error) (what, fix string) {
	branch := &runner.Untrusted{}
	errors.As(err, &branch)
	return "this branch changed " + branch.Subject() + " (" + strings.Join(branch.Commands, "; ") + ")",
		"read those changes; if you trust them, `loopgate run SLUG --trust` allows them"
}

// filler matches the lines that npm and pip print after the cause of a failure, and that would push it out.
var filler = text.Pattern(`^npm (notice|error$)|^\[notice\]|^\s*(note: This (error originates|is an issue)|hint: See above|error: subprocess-exited-with-error|` +
	`│ exit code: |╰─> See above|\[end of output\]|$)`)

func tail(output string) string {
	const mostLines, widest = 6, 200
	output, _, _ = strings.Cut(output, "\nnpm error Usage:") // pages of it follow the cause
	lines := slices.DeleteFunc(strings.Split(output, "\n"), filler().MatchString)
	lines = lines[max(0, len(lines)-mostLines):]
	for i := range lines {
		lines[i] = text.Head(lines[i], widest)
	}
	return strings.Join(lines, "\n")
}
