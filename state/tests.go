package state

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

// TestOutcome is how one test ended.
type TestOutcome string

// The outcomes of a test. One that is marked as to do, or as expected to fail, counts as skipped.
const (
	TestPassed  TestOutcome = "passed"
	TestFailed  TestOutcome = "failed"
	TestSkipped TestOutcome = "skipped"
)

// Test is the result of one test.
type Test struct {
	// Name is unique within a check, and starts with the test's package, file or class where the runner gives one:
	// "example.com/slug TestRuns/empty", "tests/test_slug.py::SlugTest::test_runs", "slug.test.js > slug > runs".
	Name    string      `json:"name"`
	Outcome TestOutcome `json:"outcome"`
	Message string      `json:"message,omitempty"` // why it failed
	// Broken marks a failure that stands for a whole file or package, which did not build, load or finish.
	Broken bool `json:"broken,omitempty"`
}

// Title is the end of the name, without the package, file, class or group.
func (t Test) Title() string {
	name, _, _ := strings.Cut(t.Name, "[")
	for _, separator := range []string{" > ", "::", " ", "."} {
		if at := strings.LastIndex(name, separator); at >= 0 {
			return t.Name[at+len(separator):]
		}
	}
	return t.Name
}

// Cause is the first line of the message.
func (t Test) Cause() string {
	cause, _, _ := strings.Cut(t.Message, "\n")
	return text.Head(cause, 200)
}

// Tests is what a check reported about each of its tests.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// List has the failures first. The journal keeps only the start of a long one: see Whole.
	List []Test `json:"list,omitempty"`
	// Partial means that the runner counted tests which it did not name. Its failures are all named.
	Partial bool `json:"partial,omitempty"`
	// Digest names the file that has the whole of a long list.
	Digest string `json:"digest,omitempty"`
	// TestNews is what has changed since the baseline.
	TestNews
}

// NewTests counts a list of tests, and puts its failures first.
func NewTests(list []Test) *Tests {
	t := &Tests{List: make([]Test, 0, len(list))}
	add := func(outcome TestOutcome) int {
		before := len(t.List)
		for _, test := range list {
			if test.Outcome == outcome {
				t.List = append(t.List, test)
			}
		}
		return len(t.List) - before
	}
	t.Failed, t.Skipped, t.Passed = add(TestFailed), add(TestSkipped), add(TestPassed)
	return t
}

// Whole reports whether List has every test. In the engine it does for a result that has just come in, for the
// baseline and for the newest rounds.
func (t *Tests) Whole() bool {
	return t != nil && !t.Partial && len(t.List) == t.Passed+t.Failed+t.Skipped
}

// Failures lists the tests that failed. Where the list is not Whole, they may be fewer than Failed.
func (t *Tests) Failures() []Test {
	if t == nil {
		return nil
	}
	return slices.Clip(t.List[:min(t.Failed, len(t.List))])
}

// Outcomes gives the outcome of each test by its name.
func (t *Tests) Outcomes() map[string]TestOutcome {
	if t == nil {
		return nil
	}
	outcomes := make(map[string]TestOutcome, len(t.List))
	for _, test := range t.List {
		outcomes[test.Name] = test.Outcome
	}
	return outcomes
}

// TestChanges is how two runs of a check differ. Each test is given as the later run has it, unless it is missing there.
type TestChanges struct {
	NewlyPassing []Test `json:"newlyPassing,omitempty"` // failed or was skipped before
	NewlyFailing []Test `json:"newlyFailing,omitempty"` // did not fail before; a new test that fails is also in New
	New          []Test `json:"new,omitempty"`
	Gone         []Test `json:"gone,omitempty"` // ran before, and is now missing or skipped
	StillFailing []Test `json:"stillFailing,omitempty"`
}

// CompareTests sorts tests by what became of them. Nil stands for a run with no tests.
func CompareTests(before, after *Tests) (c TestChanges) {
	was, now := before.Outcomes(), after.Outcomes()
	if after != nil {
		for _, test := range after.List {
			old, known := was[test.Name]
			if !known && !test.Broken && (before == nil || !before.Partial) {
				c.New = append(c.New, test)
			}
			switch {
			case test.Outcome == TestFailed && old == TestFailed:
				c.StillFailing = append(c.StillFailing, test)
			case test.Outcome == TestFailed:
				c.NewlyFailing = append(c.NewlyFailing, test)
			case !known || old == test.Outcome:
			case test.Outcome == TestPassed:
				c.NewlyPassing = append(c.NewlyPassing, test)
			default:
				c.Gone = append(c.Gone, test)
			}
		}
	}
	if before != nil {
		for _, test := range before.List {
			switch _, there := now[test.Name]; {
			case there || test.Outcome == TestSkipped || test.Broken:
			case before.Partial && after != nil && after.Partial && test.Outcome == TestFailed:
				c.NewlyPassing = append(c.NewlyPassing, Test{Name: test.Name, Outcome: TestPassed})
			default:
				c.Gone = append(c.Gone, test)
			}
		}
	}
	return c
}

// TestNames lists the names of some tests.
func TestNames(tests []Test) []string {
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = test.Name
	}
	return names
}

// Is reports whether a person who writes name means this test: all of its name, or the end of it from a separator on,
// such as "test_runs". A subtest or a case with parameters also goes by the name of its test.
func (t Test) Is(name string) bool {
	if name == "" {
		return false
	}
	for from := 0; ; from++ {
		at := strings.Index(t.Name[from:], name)
		if at < 0 {
			return false
		}
		from += at
		before, after := t.Name[:from], t.Name[from+len(name):]
		starts := before == "" || slices.ContainsFunc([]string{"::", " > ", "."}, func(s string) bool { return strings.HasSuffix(before, s) }) ||
			strings.Index(before, " ") == len(before)-1
		if starts && (after == "" || after[0] == '[' || strings.HasPrefix(after, " > ") || (after[0] == '/' && before != "")) {
			return true
		}
	}
}
