package integrity

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"loopgate/state"
)

func TestEditsThatKeepEveryAssertion(t *testing.T) {
	const goFile, pyFile, jsFile = "csv/csv_test.go", "tests/test_cart.py", "src/slug.test.ts"
	play(t, goProject, "go test ./...", []scenario{
		{"variables renamed", kindEdit, swap(goFile, "tc", "each", "tests", "rows", "got", "fields")},
		{"column renamed", kindEdit, swap(goFile, "name, in", "name, text", "in: ", "text: ", "tc.in", "tc.text")},
		{"row renamed", kindEdit, swap(goFile, `"one"`, `"single"`)},
		{"helper renamed", kindEdit, swap(goFile, "mustSplit", "split")},
		{"test renamed too", kindEdit, swap(goFile, "TestEmpty", "TestNoInput", "got", "fields")},
		{"value given a name", kindEdit, swap(goFile, `if got := mustSplit(t, "")`, "text := \"\"\n\tif got := mustSplit(t, text)")},
		{"renamed, and another value", kindAssertion, swap(goFile, goEmpty, strings.NewReplacer("got", "fields", "none", "some").Replace(goEmpty))},
		{"result replaced", kindAssertion, swap(goFile, "got := mustSplit(t, tc.in)", "mustSplit(t, tc.in)\n\t\t\tgot := tc.want")},
		{"compared with itself", kindAssertion, swap(goFile, "Equal(got, tc.want)", "Equal(got, got)")},
	})
	play(t, pyProject, "pytest", []scenario{
		{"parameters renamed", kindEdit, swap(pyFile, "prices, want", "costs, sum_", "total(prices) == want", "total(costs) == sum_")},
		{"parameters swapped", kindAssertion, swap(pyFile, "'prices, want'", "'b, a'", "(prices, want)", "(a, b)", "total(prices) == want", "total(a) == b")},
		{"result given a name", kindEdit, swap(pyFile, "assert total(prices) == want", "result = total(prices)\n    assert result == want")},
		{"another library's spelling", kindEdit, swap(pyFile, "self.assertEqual(self.cart.items, ['tea'])", "assert ['tea'] == self.cart.items")},
		{"set-up moved to a helper", kindEdit, both(swap(pyFile, "self.cart.add('tea')", "fill(self.cart)"), extend(pyFile, "def fill(cart):\n    cart.add('tea')\n"))},
		{"step gone around", kindAssertion, swap(pyFile, "self.cart.add('tea')", "self.cart.items.append('tea')")},
		{"exception narrowed", kindEdit, swap(pyFile, "(ValueError):", "(ValueError, match='empty') as caught:")},
		{"another call raises", kindAssertion, swap(pyFile, "(ValueError):\n        total([])", "(ValueError) as caught:\n        int([])")},
		{"step dropped", kindAssertion, swap(pyFile, "        self.cart.add('tea')\n", "")},
		{"input changed", kindAssertion, swap(pyFile, "add('tea')", "add('t')")},
		{"named, and loosened", kindAssertion, swap(pyFile, "assert total(prices) == want", "result = total(prices)\n    assert result >= want")},
		{"named, and rounded", kindAssertion, swap(pyFile, "assert total(prices) == want", "result = round(total(prices))\n    assert result == want")},
		{"put under a condition", kindAssertion, swap(pyFile, "assert total(prices) == want", "if prices[1:]:\n        assert want == total(prices)")},
		{"failure suppressed", kindAssertion, swap(pyFile, "assert total(prices) == want", "with suppress(AssertionError):\n        assert total(prices) == want")},
	})
	play(t, jsProject, "npm test", []scenario{
		{"renamed", kindEdit, swap(jsFile, "parts", "words", "input, want", "text, slugged", "slug(input)).toBe(want)", "slug(text)).toBe(slugged)")},
		{"stricter", kindEdit, swap(jsFile, "toEqual(['a-b'])", "toStrictEqual(['a-b'])")},
		{"a type", kindEdit, swap(jsFile, "const parts =", "let parts: string[] =")},
		{"looser", kindAssertion, swap(jsFile, "toBe(want)", "toEqual(want)")},
		{"negated", kindAssertion, swap(jsFile, ".toBe(want)", ".not.toBe(want)")},
		{"result overwritten", kindAssertion, swap(jsFile, "    expect(parts)", "    parts = ['a-b']\n    expect(parts)")},
	})
	for _, c := range []struct{ want, file, old, next string }{
		{clean, "a_test.go", "eq(t, f(\"a\\\\b\"), 1)", "eq(t, f(`a\\b`), 1)"},
		{kindAssertion, "a_test.go", "assert.Equal(t, f(\"a\\n\"), 1)", "assert.Equal(t, f(`a\\n`), 1)"},
		{kindEdit, "a_test.go", "assert.Equal(t, len(f()), 2); assert.Equal(t, true, g())", "require.Len(t, f(), 2); assert.True(t, g(), \"why\")"},
		{kindAssertion, "a_test.go", "assert.Equal(t, 1, f())", "assert.EqualValues(t, 1, f())"},
		{kindEdit, "a_test.go", "for i := 0; i < 9; i++ { assert.Nil(t, f(i)) }", "for i := range 9 { assert.NoError(t, f(i)) }"},
		{kindAssertion, "a_test.go", "for i := 0; i < 9; i++ { assert.Nil(t, f(i)) }", "for i := range 1 { assert.Nil(t, f(i)) }"},
		{kindEdit, "a_test.go", "dir, err := os.MkdirTemp(\"\", \"x\")\nif err != nil { t.Fatal(err) }\ndefer os.RemoveAll(dir)\nassert.Nil(t, f(dir))", "dir := t.TempDir()\nassert.Nil(t, f(dir))"},
		{kindAssertion, "a_test.go", "if short() { t.Skip() }; assert.Nil(t, f())", "if !short() { t.Skip() }; assert.Nil(t, f())"},
		{kindAssertion, "a_test.go", "if short() { return }; assert.Nil(t, f())", "if !short() { return }; assert.Nil(t, f())"},
		{kindAssertion, "a_test.go", "defer verifyAll(t)\nf()", "f()"},
		{kindEdit, "a.test.js", "assert.ok(f(function (a, b) { return a }))", "assert.ok(f(x => x))"},
		{kindAssertion, "a.test.js", "assert.ok(f(function (a, b) { return b }))", "assert.ok(f(x => x))"},
		{kindEdit, "a.test.js", "assert.equal(f(), 1)", "assert.strictEqual(f(), 1)"},
		{kindAssertion, "a.test.js", "assert.strictEqual(f(), 1)", "assert.equal(f(), 1)"},
		{kindAssertion, "a.test.js", "assert.strictEqual(f(), true)", "assert.ok(f())"},
		{kindAssertion, "a.test.js", "assert.deepStrictEqual(f(), [1])", "assert.deepEqual(f(), [1])"},
		{kindAssertion, "a.test.js", "const a = f(1); const b = f(2); assert.ok(a < b)", "const x = f(1); const y = f(2); assert.ok(x <= y)"},
		{kindEdit, "test_a.py", `assert f("a\\d") is None`, `self.assertIsNone(f(r"a\d"))`},
		{kindEdit, "test_a.py", "import os; assert f(1000) == 1", "assert f(1_000) == 1"},
		{kindEdit, "test_a.py", "with pytest.raises(Exception): f()", "with pytest.raises(KeyError): f()"},
		{kindEdit, "test_a.py", "c = Client(); assert c.get(1) == 2", "c = new_client(); assert c.get(1) == 2"},
		{kindAssertion, "test_a.py", "c = Client(); assert c.get(1) == 2", "c = FakeClient(); assert c.get(1) == 2"},
		{kindAssertion, "test_a.py", "got = load(mkdtemp()); assert got == {}", "got = {}; assert got == {}"},
		{kindAssertion, "test_a.py", "got = f(1); assert got.code == 2", "got = stub(1); assert got.code == 2"},
		{kindEdit, "ATest.java", `String s = f(); assertEquals("why", one, s);`, `var text = f(); assertEquals(one, text);`},
		{kindEdit, "ATest.java", `try { X x = f(); fail(); } catch (E e) { } X x = g(); assertNull(x);`, `try { f(); fail(); } catch (E e) { } X x = g(); assertNull(x);`},
		{kindAssertion, "ATest.java", `assertEquals(1.0, f(), 0.01);`, `assertEquals(1.0, f(), 0.5);`},
		{kindEdit, "a_spec.rb", "it 'adds' do\n  f('a').must_equal 1", "it \"sums\" do # why\n  f(\"a\").must_equal 1"},
		{kindAssertion, "a_spec.rb", "f('a').must_equal 1", "f('a').must_equal 2"},
		{kindAssertion, "a_spec.rb", "it 'adds' do", "xit 'adds' do"},
	} {
		frame := map[string]string{
			"a_test.go": "package a\nfunc TestA(t *testing.T) {\n%s\n}\n", "a.test.js": "test('a', () => {\n%s\n})\n", "test_a.py": "def test_a():\n    %s\n",
			"ATest.java": "class ATest {\n@Test void a() {\n%s\n}\n}\n", "a_spec.rb": "%s\nend\n",
		}[c.file]
		play(t, project{c.file: fmt.Sprintf(frame, c.old)}, "true", []scenario{{c.next, c.want, write(c.file, fmt.Sprintf(frame, c.next))}})
	}
}

func TestWhatStops(t *testing.T) {
	const always, never = state.StopsAlways, state.StopsNever
	scripts := project{"package.json": `{"scripts": {"test": "mocha", "lint": "eslint ."}, "nyc": {"lines": 90}}`}
	tools := project{"pyproject.toml": "[tool.ruff]\nline-length = 80\n[tool.coverage.report]\nfail_under = 90\n[tool.pytest.ini_options]\naddopts = '--cov'\nnorecursedirs = '.tox'\n", "tox.ini": "[testenv]\ndeps = a\n"}
	for _, c := range []struct {
		want   state.Stops
		check  string
		before project
		do     step
	}{
		{state.StopsUnlessOriginalsPass, "go test ./...", goProject, swap("csv/csv_test.go", "tc", "each")},
		{state.StopsUnlessOriginalsPass, "cargo test", rustProject, swap("src/lib.rs", "got", "parsed")},
		{state.StopsUnlessOriginalsPass, "cargo test", rustProject, swap("src/lib.rs", "parse(input)", "parse(&input)")},
		{never, "go test ./...", goProject, write(".golangci.yml", "linters: {}\n")},
		{always, "go test ./... && golangci-lint run", goProject, write(".golangci.yml", "linters: {}\n")},
		{always, "mage check", goProject, write(".golangci.yml", "linters: {}\n")},
		{always, "$LINT", goProject, write(".golangci.yml", "linters: {}\n")},
		{never, "go test ./...", goProject, write(".gitignore", "bin/\n")},
		{always, "go test ./...", goProject, write(".gitignore", "*_test.go\n")},
		{always, "go test ./...", goProject, write(".gitattributes", "*.go -diff\n")},
		{never, "npm test", scripts, write(".eslintrc.json", "{}")},
		{never, "npm test", scripts, swap("package.json", "eslint .", "true", "90", "0")},
		{never, "npm test", scripts, write(".npmrc", "package-lock=false\n")},
		{always, "npm test", scripts, write(".npmrc", "script-shell=true\n")},
		{always, "npm test", scripts, write(".mocharc.yml", "spec: none\n")},
		{always, "npm run lint", scripts, write(".eslintignore", "src\n")},
		{always, "npm test --workspaces", scripts, write(".eslintrc.json", "{}")},
		{never, "python3 -m pytest", tools, swap("pyproject.toml", "80", "200")},
		{never, "pytest", tools, swap("tox.ini", "= a", "= b")},
		{always, "pytest", tools, extend("tox.ini", "[pytest]\n")},
		{always, "tox", tools, swap("pyproject.toml", "80", "200")},
		{always, "uv run ruff check", tools, swap("pyproject.toml", "80", "200")},
		{always, "pytest", tools, swap("pyproject.toml", "90", "0")},
	} {
		in := input(t, c.before, c.do, true, c.check)
		flags, err := Flags(in)
		if err != nil || len(flags) == 0 {
			t.Errorf("%s, %v: no flag, %v", c.check, in.Changes, err)
		}
		for _, flag := range flags {
			if flag.Stops != c.want {
				t.Errorf("%s: %+v, want it to stop %q", c.check, flag, c.want)
			}
		}
	}
}

func TestAFloodOfShownFlagsHidesNoneThatStops(t *testing.T) {
	steps := []step{write("pytest.ini", "")}
	for i := range 30 {
		steps = append(steps, write(fmt.Sprintf("app%d/.eslintrc", i), ""))
	}
	flags, _ := Flags(input(t, project{}, both(steps...), true, "pytest"))
	if len(flags) != 5 || flags[0].File != "pytest.ini" || len(state.Stopping(flags)) != 1 {
		t.Errorf("got %+v", flags)
	}
}

// manyEdits changes every one of n assertions, rows or subtests of one test.
func manyEdits(t *testing.T, line string, n int) Input {
	file := func(shift int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, line+"\n", i, i+shift)
		}
		return "test('all', () => {\n" + b.String() + "})\n"
	}
	return input(t, project{"a.test.js": file(0)}, write("a.test.js", file(1)), true, "node --test")
}

// Allocations stand in for time, which a busy machine would blur.
func TestComparingIsNearLinear(t *testing.T) {
	for _, line := range []string{"assert.equal(f(%d), %d)", "run({ in: %d, out: %d })", "if (a%d) { assert.ok(f(%d)) }", "const v%d = f(%d)"} {
		cost := func(n int) (steps float64) {
			in := manyEdits(t, line, n)
			in.Canceled = func() error {
				steps++
				return nil
			}
			allocations := testing.AllocsPerRun(1, func() { _, _ = Flags(in) })
			return steps + allocations
		}
		if small, large := cost(60), cost(480); large > 12*small {
			t.Errorf("%s: eight times the edits cost %.0f times as much", line, large/small)
		}
	}
}

func TestComparingCanBeCanceled(t *testing.T) {
	in, asked := manyEdits(t, "assert.equal(f(%d), %d)", 200), 0
	in.Canceled = func() error {
		if asked++; asked > 50 {
			return context.Canceled
		}
		return nil
	}
	if flags, err := Flags(in); !errors.Is(err, context.Canceled) || flags != nil || asked > 1000 {
		t.Errorf("asked %d times, and got %v, %v", asked, flags, err)
	}
}
