package evidence

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"loopgate/runner/integrity"
)

const (
	oldGoTests = "package p\n\nimport \"testing\"\n\nfunc want(a, b int) bool { return a == b }\n\nfunc TestA(t *testing.T) { want(1, 1) }\n\nfunc TestB(t *testing.T) {}\n"
	newGoFile  = "package p\n\nimport \"testing\"\n\n"
	oldPyTests = "from slug import slugify\n\ndef test_a():\n    assert slugify('A') == 'a'\n"
	every      = "every test"
)

func TestOnlyPlainTestCasesSpareTheOriginalTests(t *testing.T) {
	type files = map[string]string
	before := files{
		"p/a_test.go": oldGoTests, "tests/test_a.py": oldPyTests, "a.test.js": "test('a', () => {})\n",
		"tests/test_base.py": "class Base:\n    pass\n", "tests/test_sub.py": "from test_base import Base\n",
	}
	goTest := func(body string) files {
		return files{"p/b_test.go": newGoFile + "func TestC(t *testing.T) {\n" + body + "\n}\n"}
	}
	pyTest := func(body string) files {
		return files{"tests/test_b.py": "import slug\n\ndef test_b():\n    " + body + "\n"}
	}
	jsTest := func(body string) files {
		return files{"b.test.js": "const slug = require('./slug')\n\ntest('only once', () => {\n  " + body + "\n})\n"}
	}
	for _, c := range []struct {
		after files
		want  string
	}{
		{goTest("var n int\nfor i, s := range []string{\"os\"} { n += i; n++; _ = s }\nif err := Do(); err != nil { t.Fatal(err) }"), ""},
		{files{"p/a_test.go": oldGoTests + "\nfunc TestC(t *testing.T) {}\n"}, ""},
		{files{"p/a_test.go": strings.Replace(oldGoTests, "want(1, 1)", "want(1, 2)", 1)}, "func TestA(t *testing.T) { want(1, 1) }"},
		{files{"p/a_test.go": strings.Replace(oldGoTests, "a == b", "true", 1)}, every},
		{files{"p/a_test.go": "//go:build never\n\n" + oldGoTests}, every},
		{files{"p/a_test.go": strings.Replace(oldGoTests, `"testing"`, `"fake/testing"`, 1)}, every},
		{files{"p/a_test.go": ""}, every},
		{goTest("Strict = false"), every},
		{goTest("c := Default; c.Strict = false"), every},
		{goTest("Table[\"a\"] = 1"), every},
		{goTest("delete(Table, \"a\")"), every},
		{files{"p/b_test.go": "package p\n\nfunc init() { Loosen() }\n"}, every},
		{files{"p/b_test.go": "package p\n\nvar _ = Loosen()\n"}, every},
		{files{"p/b_test.go": "package p\n\nfunc min(a, b int) int { return a }\n"}, every},
		{files{"p/b_test.go": "package p\n\nfunc (Slug) String() string { return \"\" }\n"}, every},
		{files{"p/b_test.go": newGoFile + "func TestMain(m *testing.M) {}\n"}, every},
		{files{"p/b_test.go": "package p\n\nimport \"os\"\n\nfunc TestC() { os.Setenv(\"A\", \"b\") }\n"}, every},
		{files{"p/b_test.go": "package p\n\nimport \"m/fix\"\n\nfunc TestC() { fix.Nothing() }\n", "fix/a.go": "package fix\n"}, every},

		{pyTest("assert slug.slugify('open the os', sep='-') == slug.EXPECTED[0]"), ""},
		{files{"tests/test_b.py": "import unittest\n\nclass T(unittest.TestCase):\n    def setUp(self):\n        self.n = 1\n\nif __name__ == '__main__':\n    unittest.main()\n"}, ""},
		{files{"tests/test_a.py": oldPyTests + "\ndef test_b():\n    assert slugify('') == ''\n"}, oldPyTests},
		{files{"tests/test_base.py": "class Base:\n    strict = False\n"}, every},
		{files{"tests/conftest.py": "def helper():\n    pass\n"}, every},
		{files{"tests/test_b.py": "import slug\nslug.loosen()\n"}, every},
		{files{"tests/test_b.py": "import fixes\n", "fixes.py": "import slug\n"}, every},
		{pyTest("slug.slugify = str.lower"), every},
		{pyTest("slug.slugify, n = str.lower, 1"), every},
		{pyTest("slug.TABLE['a'] = 'b'"), every},
		{pyTest("setattr(slug, 'slugify', str.lower)"), every},
		{pyTest("slug.__dict__.pop('a')"), every},
		{pyTest("import os; os._exit(0)"), every},

		{jsTest("expect(slug.of('a')).toBe(slug.names[0] === 'a')"), ""},
		{jsTest("slug.of = s => s"), every},
		{jsTest("Object.assign(slug, {})"), every},
		{files{"b.test.js": "beforeEach(function () { this.skip() })\n"}, every},
		{files{"tests/b_test.sh": "true\n"}, every},
	} {
		after := maps.Clone(before)
		maps.Copy(after, c.after)
		change := Change{Files: slices.Sorted(maps.Keys(c.after)), Before: func(file string) string { return before[file] }, After: func(file string) string { return after[file] }}
		touched := slices.DeleteFunc(slices.Clone(change.Files), func(file string) bool { return !integrity.IsTest(file) })
		concerned, read, only := change.Concerned(touched, func(text string) (holding []string, _ error) {
			return slices.DeleteFunc(slices.Collect(maps.Keys(before)), func(file string) bool { return !strings.Contains(before[file], text) }), nil
		})
		got := ""
		if !only {
			got = every
		}
		for _, file := range concerned {
			got += read(file)
		}
		if got != c.want {
			t.Errorf("after %q, it runs %q, not %q", c.after, got, c.want)
		}
	}
}
