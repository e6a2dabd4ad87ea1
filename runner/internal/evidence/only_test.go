package evidence

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopgate/internal/soak"
	"loopgate/runner/checks"
	"loopgate/specs"
)

func TestOnlyNarrowsToNodeTestsThatStandAlone(t *testing.T) {
	sources := files{"shared.test.js": "export function suite () {}\n", "common.test.js": "module.exports = suite\n", "a_test.go": "func TestA() {}\n"}
	for names, want := range map[string]bool{
		"a.test.js src/b.spec.tsx": true, "a.test.js test/helper.js": false, "a.test.js __snapshots__/a.test.js.snap": false,
		"shared.test.js": false, "common.test.js": false, "a.test.js test_a.py": false, "a.test.js a_test.go": false,
	} {
		narrowed := Only([]specs.Check{{Run: "npm test"}}, strings.Fields(names), func(file string) string { return sources[file] })
		if got := narrowed[0].Run != "npm test"; got != want {
			t.Errorf("%s: %q", names, narrowed[0].Run)
		}
	}
}

func TestOnlyNarrowsJestAndVitest(t *testing.T) {
	if !soak.On() {
		t.Skip("it runs in a soak")
	}
	const added = "user-permissions [é].test.js" // -permission in a command keeps the hook out
	project := files{
		"package.json":       `{"jest": {"testMatch": ["**/*.test.js"]}}`,
		"app/" + added:       "test('new', () => { throw new Error('red') })\n",
		"app/old.test.js":    "test('old', () => {})\n",
		"app/cases.spec.cjs": "",
		"coverage.mjs":       emptyCoverage,
		"jest-order.cjs":     "module.exports = class { sort (tests) { return tests } cacheResults () {} }\n",
		"vitest.config.mjs":  "export default { test: { globals: true, include: ['**/*.test.js'] } }\n",
		"node/old.test.cjs":  "require('node:test')('old', () => {})\n",
		"node/new.test.cjs":  "require('node:test')('new', () => { throw new Error('red') })\n",
	}
	const narrowed, whole = "new failed", "new failed, old passed"
	for _, c := range []struct{ command, also, want string }{
		{"jest", "", narrowed},
		{"cd app && jest", "app/deleted.test.js", narrowed},
		{"jest", "app/cases.spec.cjs", whole},
		{"jest app/old", "", "old passed"},
		{"jest --coverage", "", whole},
		{"NODE_V8_COVERAGE=coverage jest", "", whole},
		{"jest --testSequencer ./jest-order.cjs", "", whole},
		{"vitest run", "", narrowed},
		{"vitest run", "app/cases.spec.cjs", whole},
		{"vitest run app/old", "", "old passed"},
		{"vitest run --no-isolate", "", whole},
		{"vitest run --coverage --coverage.provider=custom --coverage.customProviderModule=./coverage.mjs", "", whole},
		{"node --test node/*.cjs", "node/new.test.cjs", whole},
	} {
		t.Run(c.command+" "+c.also, func(t *testing.T) {
			t.Parallel()
			for _, program := range []string{"jest", "vitest"} {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip(err)
				}
			}
			dir := t.TempDir()
			for name, source := range project {
				file := filepath.Join(dir, name)
				if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			check := Only([]specs.Check{{Run: c.command}}, append(strings.Fields(c.also), "app/"+added), func(file string) string { return project[file] })[0]
			result, err := checks.Run(t.Context(), checks.Place{Dir: dir, Timeout: 5 * time.Minute, Script: func(check specs.Check) string { return check.Run }}, check)
			if err != nil {
				t.Fatal(err)
			}
			var ran []string
			for name, outcome := range result.Tests.Outcomes() {
				ran = append(ran, name[strings.LastIndex(name, " ")+1:]+" "+string(outcome))
			}
			slices.Sort(ran)
			if got := strings.Join(ran, ", "); got != c.want || result.Passed == strings.Contains(c.want, "failed") {
				t.Errorf("%s, with %q, want %q:\n%s", result.Outcome(), got, c.want, result.Output)
			}
		})
	}
}

// emptyCoverage stands in for Vitest's providers, which are packages of their own.
const emptyCoverage = `export default { getProvider: () => ({
  name: 'empty', initialize (ctx) { this.options = ctx.config.coverage }, resolveOptions () { return this.options },
  clean () {}, onAfterSuiteRun () {}, generateCoverage () {}, reportCoverage () {}
}) }
`
