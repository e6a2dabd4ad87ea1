package checks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const longestFailure = 1500

// suite is one run of a project's tests.
type suite struct {
	passed, failed, skipped int
	failedParts             int      // of failed: subtests, which pytest counts only for as long as they fail
	failures                []string // names
	items                   []string // names, each with its cause if that is known
	detail                  strings.Builder
	crash                   string // why some tests never ran
}

func (s *suite) fail(name, cause, output string) {
	s.failures = append(s.failures, name)
	s.items = append(s.items, strings.TrimSuffix(name+": "+text.Head(strings.TrimSpace(cause), 4*longestItem), ": "))
	if output != "" && s.detail.Len() < outputLimit {
		fmt.Fprintf(&s.detail, "FAIL %s\n%s\n", name, text.Ends(strings.TrimRight(output, " \t\n"), longestFailure))
	}
}

// grade counts a test that was skipped or lost since the baseline as failed, so that removing one gains nothing.
func (s *suite) grade(_ specs.Score, ran state.CheckResult, standard *state.Score) (graded, error) {
	size := s.passed + s.failed
	g := graded{clean: s.failed == 0, detail: s.detail.String()}
	if size == 0 && s.crash == "" && standard != nil {
		g.Missing = standard.Size
	}
	switch {
	case s.crash != "":
		return g, errors.New(s.crash)
	case size == 0 && s.skipped > 0:
		return g, errors.New("every test was skipped")
	case size == 0:
		return g, errors.New("no test ran")
	case !ran.Passed && s.failed == 0:
		return g, fmt.Errorf("exit %d, though no test failed", ran.ExitCode)
	}
	g.Score = state.Score{Raw: float64(s.failed), Size: size - min(s.failedParts, s.failed), Skipped: s.skipped, Items: first(s.items)}
	if s.failed > 0 {
		g.causes = append(s.failures, strconv.Itoa(s.failed))
	}
	missing := 0
	if standard != nil {
		missing = max(0, s.skipped-standard.Skipped, standard.Size-g.Size)
	}
	g.Value, g.Missing = float64(s.passed)/float64(size+missing), missing
	g.Summary = fmt.Sprintf("%d of %s passed", s.passed, state.Plural(size+missing, "test"))
	if g.barred = missing > 0; g.barred {
		g.Summary += fmt.Sprintf("; %d skipped or gone since the baseline", missing)
	}
	g.worse = standard != nil && g.Raw > standard.Raw
	return g, nil
}

type goEvent struct{ Action, Package, Test, Output, FailedBuild string }

// goRun follows the events of `go test -json`. A key with no test stands for the package.
type goRun struct {
	suite
	open     map[[2]string]*text.Window
	failedIn map[string]bool
}

func readGoTest(report []byte, _ specs.Score) (reading, error) {
	r := &goRun{open: map[[2]string]*text.Window{}, failedIn: map[string]bool{}}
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
	switch event.Action {
	case "pass":
		r.passed++
	case "skip":
		r.skipped++
	default:
		r.failed++
		r.failedIn[event.Package] = true
		cause, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
		r.fail(name, cause, output)
		if strings.Contains("\n"+output, "\npanic: ") {
			r.crash = cmp.Or(r.crash, name+" panicked, so the tests after it never ran")
		}
	}
}

func (r *goRun) endPackage(event goEvent, output string) {
	if event.Action != "fail" {
		return
	}
	if event.FailedBuild != "" || strings.Contains(output, "[build failed]") {
		r.crash = cmp.Or(r.crash, event.Package+" does not build")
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
		r.crash = cmp.Or(r.crash, "the tests of "+event.Package+" crashed")
	}
}

var pytestTotals = text.Pattern(`^=* ?(no tests ran|\d{1,9} [a-z ]+(?:, \d{1,9} [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))? ?=*$`)

func readPytest(report []byte, _ specs.Score) (reading, error) {
	s := &suite{}
	totals, teardowns := "", 0
	for line := range strings.Lines(text.Clean(string(report))) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		name, cause, _ := strings.Cut(rest, " - ")
		switch heading := strings.Trim(line, "_! "); {
		case strings.HasPrefix(line, "=") && strings.Contains(line, " short test summary info "):
			s.failures, s.items, s.failedParts = nil, nil, 0 // before this, such lines were a test's own output
		case word == "FAILED" || word == "ERROR":
			s.fail(name, cause, "")
		case strings.HasPrefix(word, "SUBFAILED"):
			name, cause, _ = strings.Cut(strings.TrimPrefix(line, "SUBFAILED"), " - ")
			s.fail(name, cause, "")
			s.failedParts++
		case strings.HasPrefix(line, "_") && strings.HasPrefix(heading, "ERROR at teardown of "):
			teardowns++
		case strings.HasPrefix(line, "_") && strings.HasPrefix(heading, "ERROR collecting "):
			s.crash = strings.TrimPrefix(heading, "ERROR collecting ") + " could not be collected"
		case strings.HasPrefix(line, "!!!") && !strings.HasPrefix(heading, "stopping after") && heading != "" && strings.HasSuffix(line, "!!!"):
			s.crash = cmp.Or(s.crash, "pytest stopped early: "+heading)
		default:
			if found := pytestTotals().FindStringSubmatch(line); found != nil {
				totals = found[1]
			}
		}
	}
	if totals == "" {
		return nil, errors.New("there is no closing line from pytest; it needs to run with at most one -q")
	}
	for part := range strings.SplitSeq(totals, ", ") {
		digits, outcome, _ := strings.Cut(part, " ")
		n, _ := strconv.Atoi(digits)
		switch outcome {
		case "passed", "xpassed":
			s.passed += n
		case "failed", "error", "errors":
			s.failed += n
		case "skipped", "xfailed":
			s.skipped += n
		}
	}
	s.passed = max(0, s.passed-teardowns) // such a test is counted twice
	return s, nil
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Class    string       `xml:"classname,attr"`
	Name     string       `xml:"name,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  *struct{}    `xml:"skipped"`
}

// readJUnit counts the cases, since producers disagree on what a suite's totals mean.
func readJUnit(report []byte, _ specs.Score) (reading, error) {
	decoder := xml.NewDecoder(strings.NewReader(text.Clean(string(report))))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	s, suites := &suite{}, 0
	for {
		token, err := decoder.Token()
		if start, is := token.(xml.StartElement); is && start.Name.Local == "testcase" {
			var c junitCase
			err = decoder.DecodeElement(&c, &start)
			s.count(c)
		} else if is && strings.HasPrefix(start.Name.Local, "testsuite") {
			suites++
		}
		switch {
		case errors.Is(err, io.EOF) && suites == 0:
			return nil, errors.New("there is no JUnit XML; write it to $LOOPGATE_REPORT, or name its file in report")
		case errors.Is(err, io.EOF):
			return s, nil
		case err != nil:
			return nil, fmt.Errorf("the report is not whole JUnit XML: %w", err)
		}
	}
}

func (s *suite) count(c junitCase) {
	name := strings.TrimSpace(c.Class + " " + c.Name)
	switch faults := append(c.Failures, c.Errors...); {
	case len(faults) > 0 && faults[0].Message == "collection failure":
		s.fail(name, "", faults[0].Text)
		s.crash = name + " could not be collected"
	case len(faults) > 0:
		cause, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(faults[0].Message, faults[0].Text)), "\n")
		// pytest lists a failed test again if its teardown fails too.
		if !strings.HasPrefix(cause, "failed on teardown") || len(s.failures) == 0 || s.failures[len(s.failures)-1] != name {
			s.failed++
			s.fail(name, cause, cmp.Or(faults[0].Text, cause))
		}
	case c.Skipped != nil || c.Status == "notrun" || c.Status == "disabled":
		s.skipped++
	default:
		s.passed++
	}
}
