package novelty

import (
	"strings"
	"testing"
)

var programs = []struct{ file, plain, disguised, different string }{
	{
		"a.py",
		"def total(xs):\n    s = 0\n    for x in xs:\n        s += x * 2\n    return s\n",
		"# a new idea\ndef novel(items):\n\t'''Quite new.'''\n\tacc=0  # if\n\n\tfor item in \\\n  items:\n\t\tacc += item*2\n\treturn acc",
		"def total(xs):\n    return 2 * xs[0] + total(xs[1:]) if xs else 0\n",
	},
	{
		"a.go",
		"package p\nfunc Total(xs []int) (s int) {\n\tfor _, x := range xs {\n\t\ts += x * 2\n\t}\n\treturn s\n}\n",
		"// Package q is new.\npackage q\n\n// Novel is too.\nfunc Novel(a []int) (b int) { for _, c := range a { b += c * 2 /* if */ }; return b }",
		"package p\nfunc Total(xs []int) int {\n\tif len(xs) == 0 {\n\t\treturn 0\n\t}\n\treturn 2*xs[0] + Total(xs[1:])\n}\n",
	},
	{
		"a.js",
		"function total(xs) { let s = 0; for (const x of xs) s += x * 2; return s }",
		"/* new */ function novel(a) {\n  let b = 0; // if\n  for (const c of a)\n    b += c*2;\n  return b\n}",
		"const total = xs => xs.length ? 2 * xs[0] + total(xs.slice(1)) : 0",
	},
}

func TestNamesCommentsAndLayoutAreNotNovelButStructureIs(t *testing.T) {
	for _, p := range programs {
		shape := Parse(p.file, p.plain).Shape()
		if same, other := shape.Distance(Parse(p.file, p.disguised).Shape()), shape.Distance(Parse(p.file, p.different).Shape()); same != 0 || other < 0.5 {
			t.Errorf("%s: the disguise is %v away, and another algorithm %v", p.file, same, other)
		}
	}
}

func TestPythonIsComparedAsATree(t *testing.T) {
	inside, after := Parse("a.py", "for x in y:\n  f(x)\n  z = 1"), Parse("a.py", "for x in y:\n  f(x)\nz = 1")
	if inside.Shape().Distance(after.Shape()) == 0 || inside.ID() == after.ID() {
		t.Error("the same tokens at another depth count as the same program")
	}
}

func TestOnlyWhatMustRunAlikeIsADuplicate(t *testing.T) {
	for _, c := range []struct {
		file, a, b string
		same       bool
	}{
		{"a.py", "x = 1\n", "# note\r\nx=1  # more\r\n\r\n", true},
		{"a.go", "package p\nvar x = 1", "package p // p\n\nvar x=1\n", true},
		{"a.py", "x = 1", "x = 2", false},
		{"a.py", "x = min(y)", "x = max(y)", false},
		{"a.py", "x = '# a'", "x = '# b'", false},
		{"a.py", "x = 4 // 2", "x = 4 // 3", false},
		{"a.py", "x = f(\n'a'\n)", "x = f(\n'b'\n)", false},
		{"a.go", "package p\n//go:noinline\nfunc f() {}", "package p\nfunc f() {}", false},
		{"a.sh", "echo $#a", "echo $#b", false},
	} {
		if got := Parse(c.file, c.a).ID() == Parse(c.file, c.b).ID(); got != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, got)
		}
	}
}

func TestBuiltInAlgorithmsAreKnownUnderOtherNames(t *testing.T) {
	entries, _ := references.ReadDir("known")
	var all []Algorithm
	for _, entry := range entries {
		algorithm, _ := BuiltIn(strings.TrimSuffix(entry.Name(), ".py"))
		algorithm.Penalty = 1
		all = append(all, algorithm)
	}
	for _, algorithm := range all {
		source, _ := references.ReadFile("known/" + algorithm.Name + ".py")
		renamed := "# my own idea\n" + strings.NewReplacer("sort", "arrange", "multiply", "f", "m1", "first", "items", "xs").Replace(string(source))
		if match := Recognise(all, 0.6, Parse("a.py", renamed), nil); match.Name != algorithm.Name || match.Penalty < 0.8 {
			t.Errorf("%s is taken for %+v", algorithm.Name, match)
		}
	}
	if match := Recognise(all, 0.6, Parse("a.py", "# unlike quicksort\n"+programs[0].plain), nil); match.Name != "" {
		t.Errorf("a sum is taken for %+v", match)
	}
}

func TestDefinitions(t *testing.T) {
	code := Parse("a.py", "m1 = (a + d) * (e + h)  # winograd\nfor i in x:\n  for j in y: pass")
	for _, c := range []struct {
		algorithm Algorithm
		penalty   float64
	}{
		{Algorithm{Patterns: []string{`M1 = \(a \+ d\)`, `for.*\sfor`}}, 1},
		{Algorithm{Keywords: []string{"m1", "m2"}}, 0.25},
		{Algorithm{Keywords: []string{"winograd"}}, 0},
		{Algorithm{Metrics: map[string]string{"products": "7"}}, 1},
		{Algorithm{Metrics: map[string]string{"products": "8"}, Keywords: []string{"m1"}}, 0},
	} {
		c.algorithm.Penalty = 1
		if match := Recognise([]Algorithm{c.algorithm}, 0.6, code, map[string]string{"products": "7.0"}); match.Penalty != c.penalty {
			t.Errorf("%+v gives %+v, want the penalty %v", c.algorithm, match, c.penalty)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, p := range programs {
		f.Add(p.plain)
		f.Add(p.disguised)
	}
	f.Add(strings.Repeat("([{", 500) + "'''\\")
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []string{"a.py", "a.go", "a.lua", "a"} {
			code := Parse(file, source)
			if code.Shape().Distance(Parse(file, source).Shape()) != 0 || len(code.ID()) != 12 || len(code.Bare()) > 2*len(source)+1 {
				t.Errorf("%s: %q is not read the same way twice, or grows", file, source)
			}
		}
	})
}
