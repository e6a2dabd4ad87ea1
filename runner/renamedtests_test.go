package runner

import (
	"strings"
	"testing"

	"loopgate/runner/integrity"
	"loopgate/state"
)

func TestOnlyARenameThatKeepsItsAssertionsIsNoLostTest(t *testing.T) {
	const (
		python = "def test_old(n):\n    got = slug('A B')\n    assert got == 'a-b'\n\ndef test_other():\n    assert other()\n"
		rows   = "def test_old(items, want):\n    assert first(items) == want\n"
		golang = "func TestOld(t *testing.T) {\n\trows := []row{\n\t\t{\"two words\", \"A B\", \"a-b\"},\n\t}\n\tif !run(rows) {\n\t\tt.Fail()\n\t}\n}\n"
		js     = "describe('slug', () => {\n  it('joins words', () => {\n    expect(slug('A B')).toBe(\n      'a-b')\n  })\n})\n"
	)
	for _, c := range []struct {
		source   string
		edits    []string
		old, now string
		paired   bool
	}{
		{python, []string{"test_old", "test_new"}, "t.py::test_old", "t.py::test_new", true},
		{python, []string{"test_old", "test_new", "'", `"`}, "t.py::test_old[1.5]", "t.py::test_new[1.5]", true},
		{python, []string{"test_old", "test_new", "'a-b'\n", "'a-b'\n    assert got\n"}, "t.Case.test_old", "t.Case.test_new", true},
		{python, nil, "t.py::test_old", "u.py::test_old", true},
		{python, []string{"test_old", "test_new", " == 'a-b'", ""}, "t.py::test_old", "t.py::test_new", false},
		{python, []string{" == 'a-b'", ""}, "t.py::test_old", "u.py::test_old", false},
		{python, nil, "t.py::test_old[a]", "t.py::test_old[b]", false},
		{python, nil, "t.py::test_old[n0-a]", "t.py::test_old[n1-a]", true},
		{python, nil, "t.py::test_old[n0-a]", "t.py::test_old[n1-b]", false},
		{rows, []string{"items", "words"}, "t.py::test_old[items0-a]", "t.py::test_old[words0-a]", true},
		{rows, []string{"items", "words"}, "t.py::test_old[items0-a]", "t.py::test_old[words0-b]", false},
		{rows, []string{"test_old", "test_new", " == want", ""}, "t.py::test_old[items0-a]", "t.py::test_new[items0-a]", false},
		{python, nil, "t.py::test_old[py38]", "t.py::test_old[py39]", false},
		{golang, []string{"TestOld", "TestNew"}, "m TestOld", "m TestNew", true},
		{golang, []string{"TestOld", "TestNew"}, "m TestOld/#01", "m TestNew/#01", true},
		{golang, []string{"two words", "a pair"}, "m TestOld/two_words", "m TestOld/a_pair", true},
		{golang, []string{"two words", "a pair", "a-b", "a--b"}, "m TestOld/two_words", "m TestOld/a_pair", false},
		{js, []string{"'slug',", "'slugs',"}, "t.js > slug > joins words", "t.js > slugs > joins words", true},
		{js, []string{"joins words", "uses dashes"}, "t.js > slug > joins words", "t.js > slug > uses dashes", true},
		{js, []string{"joins words", "uses dashes", "a-b", "a--b"}, "t.js > slug > joins words", "t.js > slug > uses dashes", false},
		{"", nil, "example.com/old TestA", "example.com/new TestA", true},
		{"", nil, "t.js > style runs", "t.js > style other", false},
	} {
		changes := state.TestChanges{Gone: []state.Test{{Name: c.old, Outcome: state.TestPassed}}, New: []state.Test{{Name: c.now, Outcome: state.TestPassed}}}
		pairRenamed(t.Context(), &changes, integrity.Input{
			Changes: []integrity.Change{{Path: "t", Status: 'M'}},
			Before:  func(string) ([]byte, error) { return []byte(c.source), nil },
			After:   func(string) ([]byte, error) { return []byte(strings.NewReplacer(c.edits...).Replace(c.source)), nil },
		})
		if paired := len(changes.Gone) == 0; paired != c.paired {
			t.Errorf("%s to %s with %q: paired is %t", c.old, c.now, c.edits, paired)
		}
	}
}
