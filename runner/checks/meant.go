package checks

import (
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const runnerWord = `(pytest|unittest|go test|node --test|jest|vitest|cargo test|rspec|phpunit|bats|prove)\b`

var (
	// A script that negates a runner, or fails if the runner passes.
	expectsFailure = text.Pattern(`(?m)(^|[;&|("]|then|do)\s*@?! [^;&|\n]*` + runnerWord +
		`|\bif [^!;&|\n]*` + runnerWord + `[^;\n]*[;\n]\s*then\s+(echo [^;\n]*[;\n]\s*)?(exit [1-9]|false)` +
		`|` + runnerWord + `[^;\n]*(&& (\{ echo [^;]*; )?(exit [1-9]|false)|[;\n]\s*(\[|test) "?\$+\?"? (-ne 0|!= 0|-eq [1-9]|= [1-9])|\| grep -\w*q[^;\n]*(?i:fail|not ok))`)
	// Where a runner's output is sent, and how a script can judge that or the exit code.
	sentTo      = text.Pattern(runnerWord + `[^;&|>\n]*>>? *([\w./-]+)`)
	readsOutput = text.Pattern(`\b(e?grep|diff|cmp|awk|case)\b|\[\[? `)
	savesStatus = text.Pattern(`(\w+)="?\$+\?|\$\?"? *>[^&]`)
	// What cannot make a pass of a failure: a message, an exit with a saved code, and a condition with nothing left under it.
	remark      = text.Pattern(`(?m)\b(?:(?:echo|printf) (?:"[^"\n]*"|>&2|[^;&|>"\n])*|exit "?\$+\{?\w+\}?"? *)(;|$)`)
	emptyChoice = text.Pattern(`(?m)\bif (?:\[|test )[^;\n]*[;\s]+then[;\s]+(?:else[;\s]+)?fi\b|(?:\[|\btest )[^;&|\n]*(?:&&|\|\|) *(?:;|$)`)
	// A program of the project's own, and the sign that it looks at how another ended.
	ownProgram   = text.Pattern(`\b(?:python3?|node) (?:-\w )?([\w/.-]+\.(?:py|[cm]?js))\b`)
	judgesStatus = text.Pattern(`\b(returncode|status|exitCode)(\s*(!==?|===?|>)|,)\s*\d`)
	samplePath   = text.Pattern(`^/|^[^ :]*\b(_*fixtures?_*|testdata|samples?)/`)
	failureWord  = text.Pattern(`\b[1-9]\d* fail|\bfail [1-9]|\bFAIL(ED|URES)?\b`)
)

// excuseMeant is for a check that exits 0 although a runner reported failures. They stand, unless they come from a
// project that tests a runner: those count as skipped, like any test that is expected to fail. One that ran at the
// baseline is then flagged as skipped, so nothing can be hidden this way.
func (w *watch) excuseMeant(s *suite, output string) {
	// A script that keeps a runner's output to itself may be judging that output.
	kept := s.runner != "" && !s.isNamedIn(w.check.Run) && !s.showsFailure(output) && !w.ignoresRunner(s)
	meant := s.inner || kept || expectsFailure().MatchString(w.script) || !s.isNamedIn(w.script) && w.runsOwnJudge()
	was := w.baseline()
	for i, test := range s.tests {
		if test.Outcome == state.TestFailed && was[test.Name] != state.TestPassed && (meant || samplePath().MatchString(test.Name)) {
			s.tests[i], s.failed = state.Test{Name: test.Name, Outcome: state.TestSkipped}, 0
		}
	}
	if meant {
		s.failed = 0
	}
}

// ignoresRunner reports a script that cannot be judging a runner: it drops the exit code, and either has no command to
// read the output, or sends that where nothing reads it.
func (w *watch) ignoresRunner(s *suite) bool {
	script := emptyChoice().ReplaceAllString(remark().ReplaceAllString(w.script, "$1"), "")
	if usesStatus(script) {
		return false
	}
	unread := func(found []string) bool { return found[2] == "/dev/null" || strings.Count(w.script, found[2]) == 1 }
	return s.isNamedIn(w.script) && !readsOutput().MatchString(w.script) || slices.ContainsFunc(sentTo().FindAllStringSubmatch(w.script, 20), unread)
}

// usesStatus reports a script that writes an exit code to a file, or reads one back from a variable.
func usesStatus(script string) bool {
	return slices.ContainsFunc(savesStatus().FindAllStringSubmatch(script, 20), func(found []string) bool {
		return found[1] == "" || regexp.MustCompile(`(\$\{?|\(\(.*\b|\bexport )`+found[1]+`\b`).MatchString(script)
	})
}

func (s *suite) isNamedIn(script string) bool {
	return s.runner != "" && strings.Contains(script, strings.TrimPrefix(strings.ToLower(s.runner), "node "))
}

func (s *suite) showsFailure(output string) bool {
	i := slices.IndexFunc(s.tests, func(test state.Test) bool { return test.Outcome == state.TestFailed })
	return s.tests[i].Broken || strings.Contains(output, s.tests[i].Title()) || failureWord().MatchString(output)
}

func (w *watch) runsOwnJudge() bool {
	return slices.ContainsFunc(ownProgram().FindAllStringSubmatch(w.script, 20), func(found []string) bool {
		source, _ := readReport(w.place.Dir, found[1], 1<<20)
		return judgesStatus().Match(source) && (strings.Contains(string(source), "subprocess") || strings.Contains(string(source), "child_process"))
	})
}
