package integrity

import (
	"slices"
	"strings"
)

// Tests are the tests that a change adds.
type Tests struct {
	// Files are the changed test files, fixtures and test helpers: what to lay over the old code.
	// Deleted ones are included, or a moved test would be there twice.
	Files []string
	// Names are the new tests, and the existing tests, tables and scripts that gained cases or assertions.
	Names []string
	// Inline are the source files whose new tests sit beside the code, and so cannot be laid over it.
	Inline []string
}

// NewTests finds the tests that a change adds.
func NewTests(in Input) (Tests, error) {
	r := newReview(in)
	var found Tests
	for _, c := range in.Changes {
		for _, file := range c.paths() {
			if IsTest(file) {
				found.Files = append(found.Files, file)
			}
		}
		// In a language that is not parsed, a file is one test.
		if languageOf(c.Path) == nil && testName().MatchString(c.next()) && c.Status != 'R' {
			found.Names = append(found.Names, c.Path)
		}
	}
	t := r.readTests()
	for _, e := range t.edits {
		names := t.newIn(e)
		found.Names = append(found.Names, names...)
		if len(names) > 0 && !isTestCode(e.Path) {
			found.Inline = append(found.Inline, e.Path)
		}
	}
	for _, list := range []*[]string{&found.Files, &found.Names, &found.Inline} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	if err := r.failure(); err != nil {
		return Tests{}, err
	}
	return found, nil
}

func (t *testChange) newIn(e edit) []string {
	var names []string
	for _, u := range e.after.tests() {
		if !t.claimed[u] {
			names = append(names, strings.TrimPrefix(u.name, "mod "))
		}
	}
	for _, u := range e.before.units {
		if next := t.became[u]; next != nil {
			d := t.compare(u.body, next.body)
			d.rows += t.compare(u.marks, next.marks).rows
			if len(next.marks) > len(u.marks) && next.file.lang == rust {
				d.rows++ // #[case] and #[test_case]
			}
			names = append(names, gained(d, next.name, next.name+"/")...)
		} else if u.role != testCase {
			if next, d := t.successor(u, e); next != nil && d.rows > 0 {
				names = append(names, u.name)
			}
		}
	}
	d := t.compare(e.before.loose, e.after.loose)
	if len(e.after.tests()) == 0 && standing(e.next()) > 0 && (e.after.lang == shell || testName().MatchString(e.Path)) &&
		slices.ContainsFunc(d.added, func(a addition) bool { return e.after.lang.matters(a.stmt) }) {
		return append(names, e.Path) // a plain script is one test
	}
	return append(names, gained(d, e.Path, "")...)
}

// gained names the cases that a test has gained: subtests by their titles, rows and assertions by the test's own name.
func gained(d delta, name, prefix string) []string {
	var names []string
	more := d.rows > 0
	for _, a := range d.added {
		before := len(names)
		a.walk(func(s stmt) bool {
			if subtest, ok := caseName(s); ok && s.at(-1).items[0].at(0).has(literal) {
				names = append(names, prefix+subtest)
			}
			return true
		})
		more = more || len(names) == before && holdsAssertion(a.stmt)
	}
	if more {
		names = append(names, name)
	}
	return names
}
