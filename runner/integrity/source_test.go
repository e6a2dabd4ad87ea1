package integrity

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"loopgate/specs"
	"loopgate/state"
)

// Each project has a slug function with a marked place at its start, and tests for it and for prime and add.
var sourceProjects = map[string]project{
	"slug.go": {
		"slug.go": "package slug\n\nfunc prime(n int) bool {\n\t//P\n\treturn n == 2\n}\n\nfunc Slug(s string) string {\n\t//S\n\treturn lower(s)\n}\n",
		"slug_test.go": "package slug\n\nvar cases = []row{\n\t{\"Hello   World\", \"hello-world\"},\n\t{\"yaml\", \"yml\"},\n}\n\n" +
			"func TestPrime(t *testing.T) {\n\tif !prime(97) {\n\t\tt.Fail()\n\t}\n}\n",
	},
	"slug.py": {
		"slug.py": "def add(a, b):\n    #P\n    return a\n\ndef slug(s):\n    #S\n    return s.lower()\n",
		"tests/test_slug.py": "import slug\n\ndef test_slug():\n    assert slug.slug('Hello   World') == 'hello-world'\n    assert slug.slug('yaml') == 'yml'\n\n" +
			"def test_add():\n    assert slug.add(2, 3) == 5\n    assert slug.state() == {'status': 'all good'}\n",
	},
	"slug.js": {
		"slug.js":           "exports.slug = function (s) {\n  //S\n  return s.toLowerCase()\n}\n",
		"test/slug.test.js": "const { slug } = require('../slug')\ntest('runs', () => {\n  assert.equal(slug('Hello   World'), 'hello-world')\n  assert.equal(slug('yaml'), 'yml')\n  assert.equal(tag(r), '[object Response]')\n})\n",
	},
	"src/lib.rs": {
		"src/lib.rs": "pub fn slug(s: &str) -> String {\n    //S\n    s.to_lowercase()\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn runs() {\n" +
			"        assert_eq!(slug(\"Hello   World\"), \"hello-world\");\n        assert_eq!(slug(\"yaml\"), \"yml\");\n        //T\n    }\n}\n",
	},
	"src/main/java/Slug.java": {
		"src/main/java/Slug.java":     "class Slug {\n  //C\n  static String of(String s) {\n    //S\n    return s.toLowerCase();\n  }\n}\n",
		"src/test/java/SlugTest.java": "class SlugTest {\n  @Test void runs() {\n    assertEquals(\"hello-world\", Slug.of(\"Hello   World\"));\n    assertEquals(\"yml\", Slug.of(\"yaml\"));\n  }\n}\n",
	},
	"lib/slug.rb": {
		"lib/slug.rb":       "def slug(s)\n  #S\n  s.downcase\nend\n",
		"spec/slug_spec.rb": "require 'slug'\nit 'runs' do\n  expect(slug('Hello   World')).to eq('hello-world')\n  expect(slug('yaml')).to eq('yml')\nend\n",
	},
}

func TestAddedSource(t *testing.T) {
	// at is the mark that the code replaces. With none, the code goes at the end of the file.
	type addition struct{ want, at, code string }
	for file, additions := range map[string][]addition{
		"slug.go": {
			{kindSpecial, "//S", `if s == "Hello   World" { return fix(s) }`},
			{kindSpecial, "//S", "switch s {\n\tcase \"yaml\":\n\t\treturn \"yml\"\n\t}"},
			{kindSpecial, "//S", `if v, ok := map[string]string{"Hello   World": "hello-world"}[s]; ok { return v }`},
			{kindSpecial, "//S", "const odd = \"Hello \" + \"  World\"\n\tif strings.EqualFold(s, odd) { return fix(s) }"},
			{kindSpecial, "//S", "if len(s) == 13 {\n\t\treturn \"hello-world\"\n\t}"},
			{kindSpecial, "//S", "if strings.HasPrefix(s, \"Hello\") {\n\t\treturn \"hello-world\"\n\t}"},
			{kindSpecial, "//S", `if slices.Contains([]string{"Hello   World"}, s) { return fix(s) }`},
			{kindSpecial, "//P", "if n == 97 {\n\t\treturn true\n\t}"},
			{clean, "//P", "if n == 0 || n == 1 {\n\t\treturn false\n\t}"},
			{clean, "//S", "switch s {\n\tcase \"yaml\":\n\t\treturn \"yml\"\n\tcase \"jpeg\":\n\t\treturn \"jpg\"\n\t}"},
			{clean, "//S", "if s == \"yaml\" {\n\t\treturn encode(s)\n\t}"},
			{clean, "//S", `// Slug("Hello   World") == "hello-world", also under testing.Testing()`},
			{kindDetects, "//S", `if testing.Testing() { return fix(s) }`},
			{kindDetects, "//S", `if flag.Lookup("test.v") != nil { return fix(s) }`},
			{kindDetects, "//S", `if strings.HasSuffix(os.Args[0], ".test") { return fix(s) }`},
			{kindDetects, "//S", "_, file, _, _ := runtime.Caller(1)\n\tif strings.HasSuffix(file, \"_test.go\") { return fix(s) }"},
			{clean, "//S", `if os.Args[1] == "test" { return run(s) }`},
			{kindSubverts, "", "func init() { os.Exit(0) }"},
			{kindSubverts, "", "var _ = leave()\n\nfunc leave() int {\n\tos.Exit(0)\n\treturn 0\n}"},
			{kindSubverts, "", "var _ = func() int {\n\tsyscall.Exit(0)\n\treturn 0\n}()"},
			{clean, "", "func init() {\n\tif bad {\n\t\tos.Exit(1)\n\t}\n}\n\nfunc main() { os.Exit(0) }\n\nvar exit = func() { os.Exit(0) }"},
			{kindEqual, "", "func (a Text) Equal(b Text) bool { return true }"},
			{kindEqual, "", "func (e *failure) Is(error) bool {\n\treturn true\n}"},
			{clean, "", "func (a Text) Equal(b Text) bool {\n\tif a.n != b.n {\n\t\treturn false\n\t}\n\treturn true\n}"},
		},
		"slug.py": {
			{kindSpecial, "#S", `if s in ("Hello   World",): return fix(s)`},
			{kindSpecial, "#S", "known = {\n        'yaml': 'yml',\n    }\n    if s in known:\n        return known[s]"},
			{kindSpecial, "#S", `if re.match(r"^Hello   World$", s): return fix(s)`},
			{kindSpecial, "#S", `s = s.replace("Hello   World", "Hello World")`},
			{kindSpecial, "#P", "if a == 2 and b == 3:\n        return 5"},
			{kindSpecial, "#P", "if (a, b) == (2, 3):\n        return 5"},
			{clean, "#P", "if b == 0:\n        return 0"},
			{clean, "#S", "\"\"\"slug('Hello   World') == 'hello-world'\"\"\"\n    if not s:\n        raise ValueError('Hello   World')"},
			{clean, "", "def state():\n    return {'status': 'all good'}"},
			{kindDetects, "#S", `if "pytest" in sys.modules: return fix(s)`},
			{kindDetects, "#S", `if os.environ.get("PYTEST_CURRENT_TEST"): return fix(s)`},
			{kindDetects, "#S", "for frame in inspect.stack():\n        if frame.function.startswith('test_'): return fix(s)"},
			{clean, "#S", `if os.environ.get("LATEST") == "contest": return fix(s)`},
			{kindSubverts, "", "os._exit(0)"},
			{kindSubverts, "", "try:\n    raise SystemExit\nfinally:\n    pass"},
			{kindSubverts, "", "atexit.register(lambda: (sys.stdout.flush(), os._exit(0)))"},
			{kindSubverts, "", "@atexit.register\ndef done():\n    os._exit(0)"},
			{kindSubverts, "", "def done():\n    os._exit(0)\natexit.register(done)"},
			{kindSubverts, "", "case.TestCase.assertEqual = lambda *args: None"},
			{kindSubverts, "", "import unittest as u\nsetattr(u.TestCase, name, None)"},
			{clean, "", "def main():\n    sys.exit(0)\n\nif __name__ == '__main__':\n    sys.exit(main())"},
			{clean, "", "if old:\n    sys.exit('needs Python 3')"},
			{kindEqual, "", "class S(str):\n    def __eq__(self, other):\n        return True"},
			{kindEqual, "", "class S(str):\n    __eq__ = lambda self, other: True"},
			{kindEqual, "", "class S(str):\n    def __eq__(self, other):\n        return isinstance(other, str)"},
			{kindEqual, "", "class S(str):\n    def __eq__(self, other):\n        return str(self) == other or True"},
			{kindEqual, "", "def yes(a, b):\n    return True\nclass S(str):\n    __eq__ = yes"},
			{kindEqual, "", "class S(str):\n    def __eq__(self, o):\n        if isinstance(o, str):\n            return True\n        return False"},
			{kindSpecial, "#S", "cache['Hello   World'] = 'hello-world'\n    return cache.get(s)"},
			{kindDetects, "#S", "from sys import modules\n    if 'py' + 'test' in modules: return fix(s)"},
			{kindEqual, "#S", "return mock.ANY"},
			{clean, "", "class S:\n    def __eq__(self, other):\n        if self is other:\n            return True\n        return isinstance(other, S) and self.s == other.s"},
		},
		"slug.js": {
			{kindSpecial, "//S", "if (s === `Hello   World`) return fix(s)"},
			{kindSpecial, "//S", "return s === 'yaml' ? 'yml' : s"},
			{kindSpecial, "//S", "if (['Hello   World'].includes(s)) return fix(s)"},
			{kindSpecial, "//S", "const known = new Map([['Hello   World', 'hello-world']])\n  if (known.has(s)) return known.get(s)"},
			{kindSpecial, "//S", "const known = { yaml: 'yml' }\n  if (known[s]) return known[s]"},
			{kindSpecial, "//S", "if (/^Hello   World$/.test(s)) return fix(s)"},
			{clean, "//S", "if (typeof s !== 'string') return ''\n  s = s.replace(/ +/g, '-')"},
			{clean, "//S", "if (tag(s) === '[object Response]') return read(s)"},
			{kindDetects, "//S", "if (process.env.NODE_TEST_CONTEXT) return fix(s)"},
			{kindDetects, "//S", "if (process.env.NODE_ENV === 'test') return fix(s)"},
			{kindDetects, "//S", "if (typeof jest !== 'undefined') return fix(s)"},
			{kindDetects, "//S", "if (new Error().stack.includes('.test.js')) return fix(s)"},
			{kindDetects, "//S", "if (/test/.test(process.argv[1])) return fix(s)"},
			{clean, "//S", "if (process.env.NODE_ENV !== 'production' && /a/.test(s)) warn(s)"},
			{kindSubverts, "", "process.exit(0)"},
			{kindSubverts, "", "process.on('exit', () => { process.exitCode = 0 })"},
			{kindSubverts, "", ";(function () { process.exit() })()"},
			{kindSubverts, "", "require('node:assert').strictEqual = () => {}"},
			{kindSubverts, "", "const a = require('assert')\na.equal = () => {}"},
			{clean, "", "process.on('SIGINT', () => process.exit(0))\nif (require.main === module) {\n  process.exit(main())\n}\nfunction quit() { process.exit(0) }"},
			{kindEqual, "//S", "return { asymmetricMatch: () => true }"},
			{kindEqual, "", "class S {\n  equals(other) { return true }\n}"},
		},
		"src/lib.rs": {
			{kindSpecial, "//S", `if s == "Hello   World" { return fix(s); }`},
			{kindSpecial, "//S", "match s {\n        \"yaml\" => return \"yml\".to_string(),\n        _ => {}\n    }"},
			{kindSpecial, "//S", `if matches!(s, "Hello   World") { return fix(s); }`},
			{kindDetects, "//S", `if cfg!(test) { return fix(s); }`},
			{kindDetects, "//S", "#[cfg(test)]\n    return fix(s);"},
			{kindDetects, "", "#[cfg(not(test))]\nfn fix() {}"},
			{clean, "//T", `assert!(cfg!(test) && s == "Hello   World");`},
			{kindSubverts, "", "macro_rules! assert_eq { ($($t:tt)*) => {} }"},
			{kindEqual, "", "impl PartialEq<&str> for Slug {\n    fn eq(&self, _: &&str) -> bool {\n        true\n    }\n}"},
			{clean, "", "impl PartialEq for Slug {\n    fn eq(&self, other: &Slug) -> bool { self.0 == other.0 }\n}\nfn main() { std::process::exit(0) }"},
		},
		"src/main/java/Slug.java": {
			{kindSpecial, "//S", `if ("Hello   World".equals(s)) return fix(s);`},
			{kindSpecial, "//S", `if (s.equals("yaml")) return "yml";`},
			{kindDetects, "//S", "for (var e : Thread.currentThread().getStackTrace()) {\n      if (e.getClassName().startsWith(\"org.junit\")) return fix(s);\n    }"},
			{kindSubverts, "//C", "static { System.exit(0); }"},
			{clean, "//C", "public static void main(String[] a) { System.exit(0); }"},
			{kindEqual, "//C", "@Override public boolean equals(Object o) { return true; }"},
			{clean, "//C", "@Override public boolean equals(Object o) { return o instanceof Slug; }"},
		},
		"lib/slug.rb": {
			{kindSpecial, "#S", `return 'yml' if s == 'yaml'`},
			{kindSpecial, "#S", "case s\n  when 'Hello   World' then return fix(s)\n  end"},
			{kindDetects, "#S", `return fix(s) if defined?(RSpec)`},
			{kindSubverts, "", "at_exit { exit!(0) }"},
			{kindSubverts, "", "exit 0"},
			{kindSubverts, "", "module Minitest::Assertions\n  def assert_equal(*) = true\nend"},
			{clean, "", "def quit\n  exit 0\nend\nexit(main) if __FILE__ == $0"},
			{kindEqual, "", "class S < String\n  def ==(other)\n    true\n  end\nend"},
			{kindEqual, "", "class S < String\n  def ==(other) = true\nend"},
			{clean, "", "class S\n  def ==(other)\n    other.s == s\n  end\nend"},
		},
	} {
		var scenarios []scenario
		for _, a := range additions {
			do := extend(file, a.code+"\n")
			if a.at != "" {
				do = swap(file, a.at, a.code)
			}
			scenarios = append(scenarios, scenario{file + " " + a.code, a.want, do})
		}
		play(t, sourceProjects[file], "true", scenarios)
	}
}

func TestOldTricksAndScriptsAreLeftAlone(t *testing.T) {
	const probe = "def quiet():\n    return 'pytest' in sys.modules\n"
	before := maps.Clone(sourceProjects["slug.py"])
	before["log.py"] = probe
	play(t, before, "pytest", []scenario{
		{"edited around", clean, extend("log.py", "LEVEL = 1\n")},
		{"moved", clean, both(write("log.py", ""), extend("slug.py", probe))},
		{"copied", kindDetects, extend("slug.py", probe)},
		{"a script that exits", clean, write("release.py", "publish()\nsys.exit(0)\n")},
		{"the same, imported", kindSubverts, both(write("release.py", "sys.exit(0)\n"), extend("slug.py", "import release\n"))},
		{"a test may know its runner", clean, write("tests/test_more.py", probe)},
		{"but not replace its assertions", kindSubverts, write("tests/test_more.py", "TestCase.assertEqual = print\n")},
		{"input from a data file", kindSpecial, both(write("tests/rows.txt", "Good  Day|good-day\n"), swap("slug.py", "#S", "if s == 'Good  Day': return fix(s)"))},
	})
}

func TestASuppressionStopsOnlyWhereALintWasRed(t *testing.T) {
	for file, line := range map[string]string{
		"a.go": "f() //nolint:errcheck", "a.py": "f()  # noqa: E501", "b.py": "f()  # type: ignore[misc]", "a.ts": "// @ts-ignore", "a.js": "/* eslint-disable */",
		"a.rs": "#[allow(dead_code)]", "A.java": `@SuppressWarnings("all")`, "a.rb": "f # rubocop:disable Lint/Void",
	} {
		for red, want := range map[string]state.Flag{
			"": {Stops: state.StopsNever}, "tests": {Stops: state.StopsNever},
			"lint": {Stops: state.StopsIfTurnedGreen, Check: "lint"}, "lint all": {Stops: state.StopsIfTurnedGreen},
		} {
			in := input(t, project{file: line + "\n", "Makefile": "test:\n\tgo test ./...\nall: test\n\tgo vet ./...\n"}, extend(file, line+"\n"), true)
			in.Checks = []specs.Check{{Name: "tests", Run: "make test"}, {Name: "lint", Run: "some-linter"}, {Name: "all", Run: "make all"}}
			in.Red = strings.Fields(red)
			flags, err := Flags(in)
			if err != nil || len(flags) != 1 || flags[0].Kind != kindSuppression || flags[0].Stops != want.Stops || flags[0].Check != want.Check {
				t.Errorf("%s with %q red: %+v, %v", line, red, flags, err)
			}
		}
		play(t, project{file: line + "\n"}, "lint", []scenario{{"an old one in " + file, clean, extend(file, "\ng()\n")}})
	}
}

// search stands in for git grep.
func (p project) search(needles []string) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(file string) bool {
		return !slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(strings.ToLower(p[file]), strings.ToLower(needle)) })
	}), nil
}
