package evidence

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/fspath"
	"loopgate/specs"
)

type files map[string]string

// outcomeOf traces one test of a project with its real runner. Edits are pairs of a text and its replacement.
func outcomeOf(t *testing.T, command string, before files, test string, edits ...string) string {
	t.Helper()
	if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil {
		t.Skip(err)
	}
	after := files{}
	probe := Probe{Root: fspath.Resolve(t.TempDir()), Dir: t.TempDir(), Tests: []string{test}}
	probe.Before, probe.After = func(file string) string { return before[file] }, func(file string) string { return after[file] }
	for name, source := range before {
		if after[name] = strings.NewReplacer(edits...).Replace(source); after[name] != source {
			probe.Files = append(probe.Files, name)
		}
		if err := os.WriteFile(filepath.Join(probe.Root, name), []byte(after[name]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	check, err := probe.Prepare(slices.Collect(maps.Keys(after)), specs.Check{Run: command})
	if err != nil {
		t.Fatal(err)
	}
	run := exec.Command("sh", "-c", check.Run)
	run.Dir = probe.Root
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	switch reached, certain := probe.Reached(); {
	case len(reached) > 0:
		return "runs it"
	case certain:
		return "proves nothing"
	}
	return "cannot tell"
}

// Each project's old test calls slug. Its new test is put where it says NEW.
func TestWhatANewTestRuns(t *testing.T) {
	type row struct {
		want  string
		edits []string
	}
	for _, project := range []struct {
		command, test string
		files         files
		rows          map[string]row
	}{
		{"go test -vet=off .", "slug TestNew", files{
			"go.mod":       "module slug\n\ngo 1.12\n",
			"slug.go":      "package slug\n\nconst dash = \"-\"\n\nfunc Slug(s string) string {\n\treturn s + dash\n}\n\n// MORE\n",
			"slug_test.go": "package slug\n\nimport \"testing\"\n\nfunc TestOld(*testing.T) { Slug(\"\") }\n\nfunc TestNew(*testing.T) { NEW }\n",
		}, map[string]row{
			"a new function":            {"runs it", []string{"// MORE", "func Twice() {}", "NEW", "Twice()"}},
			"a constant beside the fix": {"proves nothing", []string{"s + dash", "dash + s", "// MORE", "const Fixed = true", "NEW", "_ = Fixed"}},
		}},
		{"python3 -B -m unittest", "test_slug.Slug.test_new", files{
			"slug.py": "import sys\n\nDASH = '-'\nVERSION = 1\n\n\ndef slug(s):\n    s += DASH\n    s.strip()\n\n\n# MORE\nif __name__ == '__main__':\n    slug('')\n",
			"test_slug.py": "import subprocess, sys, unittest\nimport slug\n\n\nclass Slug(unittest.TestCase):\n" +
				"    def test_old(self):\n        slug.slug('')\n\n    def test_new(self):\n        NEW\n",
		}, map[string]row{
			"a fix":                     {"runs it", []string{"s += DASH", "s = DASH", "NEW", "slug.slug('')"}},
			"a last line deleted":       {"runs it", []string{"    s.strip()\n", "", "NEW", "slug.slug('')"}},
			"a fix in a constant":       {"runs it", []string{"'-'", "'_'", "NEW", "slug.slug('')"}},
			"in a subprocess":           {"runs it", []string{"s += DASH", "s = DASH", "NEW", "subprocess.run([sys.executable, 'slug.py'])"}},
			"a constant beside the fix": {"proves nothing", []string{"s += DASH", "s = DASH", "# MORE", "FIXED = True", "NEW", "slug.FIXED"}},
			"reading the source":        {"proves nothing", []string{"s += DASH", "s = DASH", "NEW", "open('slug.py').close()"}},
			"a comment and a docstring": {"proves nothing", []string{"    s += DASH", "    \"\"\"Fixed.\"\"\"\n    s += DASH  # fixed", "NEW", "slug.slug('')"}},
			"an unused value edited":    {"cannot tell", []string{"= 1", "= 2", "NEW", "slug.slug(str(slug.VERSION))"}},
		}},
		{"node slug.test.mjs", "slug.test.mjs > new", files{
			"slug.js":       "// é😀\nconst table = {\n  a: 1,\n}\nexports.slug = function (s) {\n  return table[s]\n}\n// MORE\n",
			"slug.test.mjs": "import { test } from 'node:test'\nimport lib from './slug.js'\n\ntest('old', () => { lib.slug('') })\ntest('new', () => { NEW })\n",
		}, map[string]row{
			"a new function":          {"runs it", []string{"// MORE", "exports.twice = (s) => s + s", "NEW", "lib.twice('')"}},
			"a new row of a table":    {"runs it", []string{"a: 1,", "a: 1,\n  b: 2,", "NEW", "lib.slug('b')"}},
			"typeof":                  {"proves nothing", []string{"// MORE", "exports.twice = (s) => s + s", "NEW", "typeof lib.twice; lib.slug('')"}},
			"only the old test calls": {"proves nothing", []string{"table[s]", "table[s] + s", "// MORE", "exports.fixed = true", "NEW", "lib.fixed"}},
		}},
	} {
		for name, row := range project.rows {
			t.Run(strings.Fields(project.command)[0]+"/"+name, func(t *testing.T) {
				t.Parallel()
				if got := outcomeOf(t, project.command, project.files, project.test, row.edits...); got != row.want {
					t.Errorf("got %q, want %q", got, row.want)
				}
			})
		}
	}
}

func TestFunctionsAreFoundByName(t *testing.T) {
	source := "export function slug(s: string): string {\n  return trim(s)\n}\nconst trim = async (s) => s\nclass Page {\n  constructor() {\n  }\n" +
		"  private title(): string {\n    title()\n  }\n}\nexport default (s) => s\nexport const fixed = true"
	for name, want := range map[string][]int{"slug": {1}, "exports.trim": {4}, "Page": {6}, "title": {8}, "_default": {12}, "fixed": nil, "": nil} {
		if got := declaring(source, name); !slices.Equal(got, want) {
			t.Errorf("%q: lines %v, want %v", name, got, want)
		}
	}
}

func TestOnlyNarrowsGoTests(t *testing.T) {
	dir, wanted := t.TempDir(), "package slug\n\nimport \"testing\"\n\nfunc TestNew(*testing.T) {}\n"
	for name, source := range (files{"go.mod": "module slug\n", "new_test.go": wanted, "old_test.go": strings.Replace(wanted, "New", "Newer", 1)}) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	narrowed := Only([]specs.Check{{Run: "go test -vet=off -v ."}}, []string{"new_test.go"}, func(string) string { return wanted })
	run := exec.Command("sh", "-c", narrowed[0].Run)
	run.Dir = dir
	if output, err := run.CombinedOutput(); err != nil || !strings.Contains(string(output), "PASS: TestNew ") || strings.Contains(string(output), "TestNewer") {
		t.Errorf("%v: %s", err, output)
	}
}
