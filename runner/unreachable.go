package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// missingTool matches how shells, Python, pytest, Go, Cargo and npm say that a program or a plug-in is not installed.
var missingTool = text.Pattern(`(?m)([^\s:]+): (?:command )?not found$|command not found: (\S+)|([^\s:]+): No such file or directory$|` +
	`No module named '?([\w.]+)|unrecognized arguments: (--[\w-]+)|no such (?:tool|command|subcommand):? ["` + "`" + `]?([\w-]+)|Missing script: "?([\w:-]+)`)

// lackedTool names the program for want of which a check measured nothing, if that is why.
func lackedTool(check specs.Check, result state.CheckResult) string {
	if result.Passed || (result.Score != nil && !result.Score.Broken) {
		return ""
	}
	words := strings.FieldsFunc(check.Run, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()=\"'", r) })
	for _, match := range missingTool().FindAllStringSubmatch(result.Output, -1) {
		tool := cmp.Or(match[1:]...)
		switch at := slices.Index(words, tool); {
		case strings.HasPrefix(tool, "./") && !strings.Contains(tool, "/.") && !strings.Contains(tool, "node_modules"): // the maker's to write
		case match[3] != "" && result.ExitCode != 127: // a file, not a program
		case match[4] != "" && (at < 1 || words[at-1] != "-m"): // an import, perhaps of what the maker is to write
		case at >= 0, result.Score != nil && result.LacksProgram():
			return tool
		}
	}
	return ""
}

// pauseIfUnreachable stops a scored run at its baseline if checks that cannot run keep it from its target. It does so
// once, since the maker may be meant to bring the tool.
func (e *Engine) pauseIfUnreachable(results []state.CheckResult) error {
	if !e.run.Spec.Scored() {
		return nil
	}
	var causes []string
	var ideal []state.CheckResult
	required := false
	for _, check := range e.run.Spec.Checks {
		result, _ := state.Named(results, check.Name)
		tool := lackedTool(check, result)
		if ideal = append(ideal, state.CheckResult{Name: check.Name, Passed: tool == ""}); tool != "" {
			causes = append(causes, fmt.Sprintf("the check %s cannot run, since %s is not installed", check.Name, text.Line(tool)))
			required = required || !check.Optional
		}
	}
	most, target := checks.Reward(e.run.Spec.Checks, ideal), e.run.Spec.Scoring.Target
	why := fmt.Sprintf("the reward can be at most %s, and the target is %s", state.Points(most), state.Points(target))
	if len(causes) == 0 || (checks.Compare(most, target) >= 0 && !required) {
		return nil
	} else if required {
		why = "no attempt can be green"
	}
	told := len(e.run.Notices)
	if err := e.notice("the target cannot be reached: %s", why); err != nil || len(e.run.Notices) == told {
		return err
	}
	return pause(state.BySetup, strings.Join(causes, "; ")+", so "+why,
		"install it and resume; or mend the check and "+e.startAfresh()+". If the maker is to bring it, just resume")
}
