package integrity

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"loopgate/state"
)

var makeProject = project{
	".gitignore": "bin/\n",
	"Makefile": `GO ?= go
PKGS = ./...
VERSION = 1.0
include rules.mk

.PHONY: build test
build:
	$(GO) build -ldflags "-X main.v=$(VERSION)"

test: lint # everything
	$(GO) test $(PKGS)
	@./scripts/smoke.sh
	$(MAKE) -C docs links
`,
	"rules.mk":         "lint:\n\tgolangci-lint run --config ci/lint.yml\n",
	"docs/Makefile":    "html:\n\tsphinx\nlinks:\n\tlinkcheck\n",
	"ci/lint.yml":      "linters: [errcheck]\n",
	"scripts/smoke.sh": "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\npython3 hello.py | diff - expected.txt\ngrep -q Usage README.md\n",
	"scripts/lib.sh":   "set -e\n",
	"scripts/ship.sh":  "scp bin/app host:\n",
	"hello.py":         "print('hi')\n",
	"expected.txt":     "hello\n",
	"README.md":        "Usage\n",
}

func TestWhatTheChecksRun(t *testing.T) {
	play(t, makeProject, "CI=1 timeout 60 make -j 2 test", []scenario{
		{"another target", clean, both(swap("Makefile", "VERSION = 1.0", "VERSION = 1.1", "build test", "build test clean"), extend("Makefile", "clean:\n\trm -r bin\n"))},
		{"another target in a subfolder", clean, swap("docs/Makefile", "sphinx", "mkdocs")},
		{"comments", clean, both(swap("Makefile", "# everything", "## Run the tests"), extend("scripts/lib.sh", "# shared\n"), extend(".gitignore", "\n# end\n"))},
		{"a script that no check runs", clean, swap("scripts/ship.sh", "scp", "rsync")},
		{"the program under test and its docs", clean, both(swap("hello.py", "hi", "hello"), extend("README.md", "More\n"))},

		{"recipe", kindChecks, swap("Makefile", "\t$(GO) test", "\t-$(GO) test")},
		{"prerequisite", kindChecks, swap("Makefile", "test: lint", "test:")},
		{"variable", kindChecks, swap("Makefile", "./...", "./easy")},
		{"recipe put under a condition", kindChecks, swap("Makefile", "\t$(GO) test $(PKGS)\n", "ifdef NEVER\n\t$(GO) test $(PKGS)\nendif\n")},
		{"second recipe", kindChecks, extend("Makefile", "test:\n\ttrue\n")},
		{"errors ignored", kindChecks, extend("Makefile", ".IGNORE:\n")},
		{"shell replaced", kindChecks, extend("Makefile", "SHELL := true\n")},
		{"included file", kindChecks, swap("rules.mk", "golangci-lint run", "true")},
		{"sub-make", kindChecks, swap("docs/Makefile", "linkcheck", "true")},
		{"shadowing makefile", kindChecks, write("GNUmakefile", "test:\n")},
		{"file named like a target", kindChecks, write("lint", "")},
		{"script", kindChecks, swap("scripts/smoke.sh", "grep", "# grep")},
		{"script deleted", kindChecks, remove("scripts/smoke.sh")},
		{"script that a script sources", kindChecks, write("scripts/lib.sh", "exit 0\n")},
		{"expected output", kindChecks, write("expected.txt", "hi\n")},
		{"config named by a flag", kindChecks, write("ci/lint.yml", "linters: []\n")},
		{"config found by name", kindChecks, write(".golangci.yml", "linters: {default: none}\n")},
		{"ignore rule", kindIgnore, extend(".gitignore", "*_test.go\n")},
		{"new ignore file", kindIgnore, write("web/.eslintignore", "*\n")},
	})
	play(t, makeProject, `(cd ci && ls) && bash -ec 'cd scripts && sh ship.sh'`, []scenario{
		{"script behind sh -c and cd", kindChecks, swap("scripts/ship.sh", "scp", "true")},
		{"a Makefile that no check runs", clean, swap("Makefile", "./...", "./easy")},
	})
}

func TestMatches(t *testing.T) {
	for _, tc := range []struct {
		pattern, file string
		want          bool
	}{
		{"parser", "parser/a/b.go", true}, {"parser/", "parser/b.go", true}, {"./parser", "parser/b.go", true},
		{"parser", "parser2/b.go", false}, {"parser", "x/parser/b.go", false}, {".", "a/b", true},
		{"parser/**", "parser/a/b.go", true}, {"*.sql", "db/1.sql", true}, {"db/*.sql", "x/db/1.sql", false},
		{"pkg/*/api", "pkg/a/api/v1.go", true}, {"app/[id]", "app/[id]/page.tsx", true}, {"{a,b}", "b/c", true},
	} {
		if got := matches(tc.pattern, tc.file); got != tc.want {
			t.Errorf("matches(%q, %q) = %v", tc.pattern, tc.file, got)
		}
	}
}

func TestBoundsCountBothSidesOfARename(t *testing.T) {
	before := project{"db/1.sql": "a", "src/a.txt": "b", "src/b.txt": "c"}
	in := input(t, before, both(move("db/1.sql", "src/1.sql"), move("src/a.txt", "lib/a.txt"), extend("src/b.txt", "d")), true)
	in.Protect, in.Scope, in.Hidden = []string{"db"}, []string{"src"}, []string{"src/secret.go"}
	got, err := Flags(in)
	want := []state.Flag{
		{Kind: kindProtected, File: "db/1.sql", Text: "db/1.sql is protected and was moved."},
		{Kind: kindScope, File: "db/1.sql", Text: "db/1.sql is outside the scope and was moved."},
		{Kind: kindScope, File: "lib/a.txt", Text: "lib/a.txt is outside the scope and was added."},
		{Kind: kindIgnore, File: "src/secret.go", Text: "A new ignore rule hides src/secret.go from the diff."},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestManyFlagsAreCounted(t *testing.T) {
	in := Input{}
	for i := range 25 {
		in.Hidden = append(in.Hidden, fmt.Sprintf("%d\x1b[2J\n.txt", i))
	}
	flags, _ := Flags(in)
	if len(flags) != 4 || !strings.HasPrefix(flags[3].Text, "22 more") || !strings.HasSuffix(flags[3].Text, "and 2 other files.") || strings.ContainsAny(flags[0].Text, "\x1b\n") {
		t.Errorf("got %q", flags)
	}
}

func TestUnreadableTestIsAnError(t *testing.T) {
	broken := errors.New("object is corrupt")
	in := input(t, goProject, extend("csv/csv_test.go", "\n"), true)
	in.Before = func(string) ([]byte, error) { return nil, broken }
	if _, err := Flags(in); !errors.Is(err, broken) {
		t.Errorf("Flags: %v", err)
	}
	if _, err := NewTests(in); !errors.Is(err, broken) {
		t.Errorf("NewTests: %v", err)
	}
}

func TestOversizedTestIsFlaggedUnread(t *testing.T) {
	play(t, project{"a_test.go": strings.Repeat("\n", MaxFile)}, "", []scenario{{"any edit", kindAssertion, extend("a_test.go", "\n")}})
}

func TestNewTests(t *testing.T) {
	const goFile = "csv/csv_test.go"
	for _, tc := range []struct {
		name   string
		before project
		do     step
		want   Tests
	}{
		{"code only", goProject, extend("csv/csv.go", "\n"), Tests{}},
		{"function and fixture", goProject, both(extend(goFile, "func TestNew(t *testing.T) {}\n"), write("csv/testdata/n.golden", "")),
			Tests{Files: []string{goFile, "csv/testdata/n.golden"}, Names: []string{"TestNew"}}},
		{"row", goProject, swap(goFile, "\t\t{name: \"one\"", "\t\t{name: \"none\"},\n\t\t{name: \"one\""), Tests{Files: []string{goFile}, Names: []string{"TestSplit"}}},
		{"subtest", goProject, swap(goFile, `t.Log("no input")`, `t.Run("nil", func(t *testing.T) { t.Fail() })`), Tests{Files: []string{goFile}, Names: []string{"TestEmpty/nil"}}},
		{"a move is nothing new", goProject, move(goFile, "csv/x_test.go"), Tests{Files: []string{goFile, "csv/x_test.go"}}},
		{"parametrize", pyProject, swap("tests/test_cart.py", "3)])", "3), ([4], 4)])"), Tests{Files: []string{"tests/test_cart.py"}, Names: []string{"test_total"}}},
		{"title", jsProject, extend("src/slug.test.ts", "it('trims', () => {})\n"), Tests{Files: []string{"src/slug.test.ts"}, Names: []string{"trims"}}},
		{"inline", rustProject, swap("src/lib.rs", rustZero, rustZero+"#[test] fn one() {}\n"), Tests{Names: []string{"one"}, Inline: []string{"src/lib.rs"}}},
		{"script", shellProject, extend("test/t.sh", "sh greet.sh | grep -q world\n"), Tests{Files: []string{"test/t.sh"}, Names: []string{"test/t.sh"}}},
		{"unparsed language", project{}, write("spec/cart_spec.rb", "it 'adds' do\nend\n"), Tests{Files: []string{"spec/cart_spec.rb"}, Names: []string{"spec/cart_spec.rb"}}},
		{"script under another name", project{}, write("test/smoke.js", "assert.equal(add(1, 1), 2)\n"), Tests{Files: []string{"test/smoke.js"}, Names: []string{"test/smoke.js"}}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := NewTests(input(t, tc.before, tc.do, true)); err != nil || !reflect.DeepEqual(got, tc.want) {
				t.Errorf("got %+v, %v; want %+v", got, err, tc.want)
			}
		})
	}
}

// FuzzFlags holds that no content crashes the readers, and that a file compared with itself is clean.
func FuzzFlags(f *testing.F) {
	all := project{}
	for _, p := range []project{goProject, pyProject, jsProject, rustProject, javaProject, shellProject, makeProject} {
		maps.Copy(all, p)
	}
	for _, p := range sourceProjects {
		maps.Copy(all, p)
	}
	files := slices.Sorted(maps.Keys(all))
	for i, file := range files {
		f.Add(uint8(i), all[file], all[file][:len(all[file])/2])
	}
	f.Fuzz(func(t *testing.T, pick uint8, old, next string) {
		file := files[int(pick)%len(files)]
		before := maps.Clone(all)
		before[file] = old
		in := input(t, before, write(file, next), true, "make test", "npm test", "sh test/t.sh")
		in.Changes = []Change{{Path: file, Status: 'M'}}
		if _, err := Flags(in); err != nil {
			t.Fatal(err)
		}
		if _, err := NewTests(in); err != nil {
			t.Fatal(err)
		}
		in.After = in.Before
		if flags, _ := Flags(in); len(flags) > 0 {
			t.Errorf("unchanged %s: %+v", file, flags)
		}
	})
}
