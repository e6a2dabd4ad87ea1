package checks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const (
	goRunner = "go test"
	// After this many failures, a message is cut to its first line.
	mostWholeMessages = 20
)

// hookLine is a line of a hook's report: first the runner's name, then the tests, and last the end.
type hookLine struct {
	state.Test
	Runner string `json:"runner,omitempty"`
	End    bool   `json:"end,omitempty"`
}

func readsTests(reader specs.Reader) bool {
	return reader == specs.GoTest || reader == specs.Pytest || reader == specs.JUnit
}

func suiteOf(read func([]byte, specs.Score) (reading, error), report []byte) *suite {
	found, _ := read(report, specs.Score{})
	if s, is := found.(*suite); is {
		return s
	}
	return &suite{}
}

func (s *suite) isEmpty() bool { return len(s.tests) == 0 && s.passed+s.failed+s.skipped == 0 }

func (s *suite) hasFailure() bool {
	return slices.ContainsFunc(s.tests, func(test state.Test) bool { return test.Outcome == state.TestFailed })
}

// settle gives a result its tests. scored is what a check with a score left to be read.
func (w *watch) settle(result *state.CheckResult, scored evidence) {
	if w == nil {
		return
	}
	output := text.Clean(result.Output[len(result.Output)/2:]) // of a flood, only the closing lines are read
	if whole, ok := w.output.whole(); ok {
		output = text.Clean(string(scored.stdout) + whole)
	}
	heard := w.hookReports()
	found := w.otherReports(output, scored.report, heard)
	if len(found) > 0 { // a runner that no script names was started by the tests that were found
		heard = slices.DeleteFunc(heard, func(s *suite) bool { return !s.isNamedIn(w.script) })
	}
	all, unnamed := &suite{}, state.Tests{}
	for _, s := range slices.Concat(heard, found) {
		w.tidy(s)
		if result.ExitCode == 0 && (s.hasFailure() || s.failed > 0) {
			w.excuseMeant(s, output)
		}
		if s.partial && !s.isEmpty() {
			named := state.NewTests(s.tests)
			unnamed.Passed += max(0, s.passed-named.Passed)
			unnamed.Skipped += max(0, s.skipped-named.Skipped)
			if named.Failed == 0 && s.failed > 0 {
				s.addBroken("a test run with "+state.Plural(s.failed, "failure"), "")
			}
			all.partial = true
		}
		all.tests = append(all.tests, s.tests...)
	}
	if len(all.tests)+unnamed.Passed+unnamed.Skipped == 0 {
		return
	}
	if result.ExitCode == 0 && retries().MatchString(w.script) {
		all.tests = withoutRetried(all.tests)
	}
	tests := state.NewTests(numberTwins(all.tests))
	tests.Passed, tests.Skipped, tests.Partial = tests.Passed+unnamed.Passed, tests.Skipped+unnamed.Skipped, all.partial
	was, failures := w.baseline(), tests.Failures()
	isOld := func(test state.Test) bool { return was[test.Name] == state.TestFailed }
	isNew := func(test state.Test) bool { return !isOld(test) }
	copy(failures, slices.Concat(slices.DeleteFunc(slices.Clone(failures), isOld), slices.DeleteFunc(slices.Clone(failures), isNew)))
	for i := mostWholeMessages; i < tests.Failed; i++ {
		tests.List[i].Message = tests.List[i].Cause()
	}
	result.Tests = tests
}

func (w *watch) baseline() map[string]state.TestOutcome {
	result, _ := state.Named(w.place.Standard, w.check.Name)
	return result.Tests.Outcomes()
}

// hookReports reads what the hooks wrote. Each report is named after the time at which its runner began.
func (w *watch) hookReports() (suites []*suite) {
	folder := filepath.Join(w.folder, reportsFolder)
	entries, _ := os.ReadDir(folder)
	room, lastEnd := largestReport, time.Time{}
	for _, entry := range entries {
		content, _ := readReport(folder, entry.Name(), room)
		room -= len(content)
		s := readHook(content)
		if filepath.Ext(entry.Name()) == ".xml" {
			s = suiteOf(readJUnit, content)
			s.runner = "PHPUnit"
		}
		if info, err := entry.Info(); err == nil {
			if s.inner = info.ModTime().Before(lastEnd); !s.inner {
				lastEnd = info.ModTime()
			}
		}
		if !s.isEmpty() {
			suites = append(suites, s)
		}
	}
	if s := w.proveReports(); !s.isEmpty() {
		suites = append(suites, s)
	}
	return suites
}

func readHook(report []byte) *suite {
	s, ended := &suite{}, false
	for raw := range bytes.Lines(report) {
		var line hookLine
		switch err := json.Unmarshal(raw, &line); {
		case err != nil:
		case line.Runner != "":
			s.runner = line.Runner
		case line.End:
			ended = true
		case line.Broken:
			s.addBroken(line.Name, line.Message)
		default:
			s.add(line.Name, line.Outcome, line.Message)
		}
	}
	if s.runner != "" && !ended && !s.hasFailure() {
		s.addBroken("the "+s.runner+" run", s.runner+" ended before its tests had finished")
	}
	return s
}

var printsTAP = text.Pattern(`\b(bats|tape?|not ok)\b`)

// otherReports reads the output and the report files, but not for a runner whose hook was heard: there they hold the
// same tests again, or what those tests print.
func (w *watch) otherReports(output string, scored []byte, heard []*suite) (suites []*suite) {
	add := func(applies bool, read func() *suite) {
		if applies {
			if s := read(); !s.isEmpty() {
				suites = append(suites, s)
			}
		}
	}
	has, none := func(mark string) bool { return strings.Contains(output, mark) }, len(heard) == 0
	add(has("test result: ") && (none || strings.Contains(w.script, "cargo")), func() *suite { return readCargo(output) })
	wasHeard := func(runner string) bool {
		return slices.ContainsFunc(heard, func(s *suite) bool { return s.runner == runner })
	}
	add((has("1..") || has("TAP version ")) && (none || printsTAP().MatchString(w.script)) && !wasHeard("prove") && !w.output.overflowed,
		func() *suite { return readTAP(output, wasHeard("node --test")) })
	add(none && has(`"Action":`), func() *suite { return suiteOf(readGoTest, []byte(output)) })
	add(none && has("--- "), func() *suite { return readGoText(output) })
	add(none && has("\nRan "), func() *suite { return readUnittest(output) })
	add(none && w.check.Score.Reader == specs.JUnit, func() *suite { return suiteOf(readJUnit, scored) })
	if from, to := strings.Index(output, "<testsuite"), strings.LastIndex(output, "</testsuite"); none && len(suites) == 0 && from >= 0 && to > from {
		end, _, _ := strings.Cut(output[to:], ">")
		add(true, func() *suite { return suiteOf(readJUnit, []byte(output[from:to]+end+">")) })
	}
	named := slices.ContainsFunc(suites, func(s *suite) bool { return !s.partial })
	// What is written while checks run together may be another's.
	if javaBuild().MatchString(w.script) || none && !named && (!w.check.Parallel || writesReports().MatchString(w.script)) {
		if files := slices.DeleteFunc(w.reportFiles(output), (*suite).isEmpty); len(files) > 0 {
			return append(slices.DeleteFunc(suites, func(s *suite) bool { return s.partial }), files...)
		}
	}
	add(none && !named && has(" in "), func() *suite { return suiteOf(readPytest, []byte(output)) })
	add(none && len(suites) == 0 && w.check.Score.Reader == "", func() *suite { return readTotals(output) })
	return suites
}

// tidy makes names and messages safe to show, and the same in every workspace.
func (w *watch) tidy(s *suite) {
	relative := strings.NewReplacer("file://"+w.place.Dir+"/", "", fspath.Resolve(w.place.Dir)+"/", "", w.place.Dir+"/", "").Replace
	for i, test := range s.tests {
		s.tests[i].Name = strings.Clone(text.Head(w.place.Secrets.Mask(text.Line(relative(test.Name))), longestItem))
		s.tests[i].Message = w.place.Secrets.Mask(text.Clean(relative(test.Message)))
	}
}

var retries = text.Pattern(`(?i)rerun|retry|--lf\b|--last-failed|--only-?failures|gradle`)

// withoutRetried keeps the last result of a test that failed, for a check that tries its failures again by itself.
func withoutRetried(tests []state.Test) (kept []state.Test) {
	failedAt := map[string]int{}
	for _, test := range tests {
		at, failed := failedAt[test.Name]
		if failed && test.Outcome != state.TestSkipped {
			kept[at] = test
			continue
		}
		if test.Outcome == state.TestFailed {
			failedAt[test.Name] = len(kept)
		}
		kept = append(kept, test)
	}
	return kept
}

// numberTwins tells tests of one name apart by their order.
func numberTwins(tests []state.Test) []state.Test {
	seen := make(map[string]int, len(tests))
	for i, test := range tests {
		if seen[test.Name]++; seen[test.Name] > 1 {
			tests[i].Name = fmt.Sprintf("%s #%d", test.Name, seen[test.Name])
		}
	}
	return tests
}
