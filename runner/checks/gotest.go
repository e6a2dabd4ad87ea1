package checks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

type goEvent struct{ Action, Package, Test, Output, FailedBuild, ImportPath string }

// goRun follows the events of `go test -json`. A key with no test stands for the package.
type goRun struct {
	suite
	open     map[[2]string]*text.Window
	failedIn map[string]bool
	builds   map[string]string       // the compiler's errors, by import path
	ended    map[string][]state.Test // of the packages that still run
}

func newGoRun() *goRun {
	return &goRun{open: map[[2]string]*text.Window{}, failedIn: map[string]bool{}, builds: map[string]string{}, ended: map[string][]state.Test{}}
}

func readGoTest(report []byte, _ specs.Score) (reading, error) {
	r := newGoRun()
	events := 0
	for line := range bytes.Lines(report) {
		var event goEvent
		if json.Unmarshal(line, &event) == nil && event.Action != "" {
			events++
			r.take(event)
		}
	}
	if events == 0 {
		return nil, errors.New("there are no test events; run go test with -json")
	}
	unfinished := ""
	for key := range r.open {
		if key[1] == "" && (unfinished == "" || key[0] < unfinished) {
			unfinished = key[0]
		}
	}
	if unfinished != "" {
		r.crash = cmp.Or(r.crash, "the tests of "+unfinished+" never finished")
	}
	fmt.Fprintf(&r.detail, "%d passed, %d failed, %d skipped", r.passed, r.failed, r.skipped)
	return &r.suite, nil
}

func (r *goRun) take(event goEvent) {
	key, name := [2]string{event.Package, event.Test}, strings.TrimSpace(event.Package+" "+event.Test)
	output := r.open[key]
	switch event.Action {
	case "build-output":
		if len(r.builds[event.ImportPath]) < longestFailure && !strings.HasPrefix(event.Output, "# ") {
			r.builds[event.ImportPath] += event.Output
		}
		if r.detail.Len() < outputLimit {
			r.detail.WriteString(event.Output)
		}
	case "start", "run":
		r.open[key] = text.NewWindow(longestFailure)
	case "output":
		if output != nil && !strings.HasPrefix(event.Output, "=== ") && !strings.HasPrefix(strings.TrimSpace(event.Output), "--- ") {
			_, _ = output.Write([]byte(event.Output))
		}
	case "pass", "skip", "fail":
		delete(r.open, key)
		said := ""
		if output != nil {
			said = output.String()
		}
		if event.Test == "" {
			r.endPackage(event, said)
		} else {
			r.endTest(event, name, said)
		}
	}
}

func (r *goRun) endTest(event goEvent, name, output string) {
	test := state.Test{Name: name, Outcome: state.TestPassed}
	switch event.Action {
	case "pass":
		r.passed++
	case "skip":
		r.skipped++
		test.Outcome = state.TestSkipped
	default:
		test.Outcome, test.Message = state.TestFailed, output
		r.failed++
		r.failedIn[event.Package] = true
		cause, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
		r.fail(name, cause, output)
		if strings.Contains("\n"+output, "\npanic: ") {
			r.crash = cmp.Or(r.crash, name+" panicked, so the tests after it never ran")
		}
	}
	r.ended[event.Package] = append(r.ended[event.Package], test)
}

func (r *goRun) endPackage(event goEvent, output string) {
	// A test may run others that are meant to fail. The test binary then still ends with PASS.
	meant := event.Action != "fail" && !strings.Contains("\n"+output, "\nFAIL\n")
	for _, test := range r.ended[event.Package] {
		if !meant || test.Outcome != state.TestFailed {
			r.add(test.Name, test.Outcome, test.Message)
		}
	}
	delete(r.ended, event.Package)
	if event.Action != "fail" {
		return
	}
	if event.FailedBuild != "" || strings.Contains(output, "[build failed]") {
		r.crash = cmp.Or(r.crash, event.Package+" does not build")
		r.addBroken(event.Package, cmp.Or(r.builds[event.FailedBuild], output))
		return
	}
	died := !r.failedIn[event.Package] || strings.Contains("\n"+output, "\npanic: ")
	for key, said := range r.open {
		if key[0] == event.Package && !strings.HasPrefix(key[1], "Benchmark") { // a benchmark has no closing event
			died, output = true, key[1]+"\n"+said.String()+output
			delete(r.open, key)
		}
	}
	if died {
		r.fail(event.Package, "", output)
		r.addBroken(event.Package, output)
		r.crash = cmp.Or(r.crash, "the tests of "+event.Package+" crashed")
	}
}

var (
	goResult  = text.Pattern(`^\s*--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	goPackage = text.Pattern(`^(ok  |FAIL)\t(\S+)[\t ]`)
)

// readGoText reads what go test prints for people. Without -v, that names only the failures.
func readGoText(output string) *suite {
	r := newGoRun()
	var events []goEvent
	var running string
	for line := range strings.Lines(output) {
		if name, starts := strings.CutPrefix(line, "=== RUN   "); starts {
			running = strings.TrimSpace(name)
			events = append(events, goEvent{Action: "run", Test: running})
		} else if found := goResult().FindStringSubmatch(strings.TrimSuffix(line, "\n")); found != nil {
			events = append(events, goEvent{Action: strings.ToLower(found[1]), Test: found[2]})
		} else if line == "FAIL\n" || strings.HasPrefix(line, "panic: ") {
			events = append(events, goEvent{Action: "output", Output: line})
		} else if found := goPackage().FindStringSubmatch(line); found != nil {
			r.partial = r.partial || running == ""
			r.take(goEvent{Action: "start", Package: found[2]})
			end := goEvent{Action: map[string]string{"ok  ": "pass", "FAIL": "fail"}[found[1]]}
			for _, event := range append(events, goEvent{Action: "output", Output: line}, end) {
				event.Package = found[2]
				r.take(event)
			}
			events, running = nil, ""
		} else if running != "" {
			events = append(events, goEvent{Action: "output", Test: running, Output: line})
		}
	}
	return &r.suite
}
