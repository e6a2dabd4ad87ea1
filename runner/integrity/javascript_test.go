package integrity

import "testing"

const jsEmpty = `
  it('rejects nothing', async () => {
    await expect(slug('')).rejects.toThrow(/can't be empty/)
  })
`

var jsProject = project{
	"package.json": `{"scripts": {"start": "node src/cli.js", "test": "npm run unit", "unit": "jest && node scripts/size.js"},
		"devDependencies": {"jest": "^29.0.0"}, "jest": {"testMatch": ["**/*.test.*"]}}`,
	"scripts/size.js":                     "if (size() > 100) process.exit(1)\n",
	"src/cli.js":                          "main()\n",
	"src/__snapshots__/slug.test.ts.snap": "// Jest Snapshot v1\n\nexports[`renders 1`] = `\n<a>\n  hi\n</a>\n`;\n",
	"src/slug.test.ts": `import { slug } from './slug'
const { fake } = require('./fake')

const cases = [
  { input: 'A b', 'out': 'a-b' },
]

describe('slug', () => {
  beforeEach(() => { fake.reset() })

  it.each([['a', 'a'], ['B', 'b']])('lowers %s', (input, want) => {
    expect(slug(input)).toBe(want)
  })

  test('splits words', function () {
    const parts = ['a b'].map(s => slug(s))
    expect(parts).toEqual(['a-b'])
    expect(render(<p>It's {parts[0]}</p>)).toMatchSnapshot()
  })
` + jsEmpty + `
  for (const c of cases) {
    it(c.input, () => expect(slug(c.input)).toBe(c.out))
  }
})
`}

func TestJavaScript(t *testing.T) {
	const file, snapshots = "src/slug.test.ts", "src/__snapshots__/slug.test.ts.snap"
	const first = "    const parts"
	moveTo := func(to, group string) step {
		return both(swap(file, jsEmpty, ""), write(to, group+"('errors', () => {"+jsEmpty+"})\n"))
	}
	play(t, jsProject, "npm test", []scenario{
		{"new test", clean, swap(file, jsEmpty, jsEmpty+"  it('trims', () => {\n    if (old) return\n    expect(slug(' a')).toBe('a')\n  })\n  it.todo('emoji')\n")},
		{"new rows", clean, swap(file, "['B', 'b']]", "['B', 'b'], ['É', 'e']]", "'a-b' },\n", "'a-b' },\n  { input: '', out: '' },\n")},
		{"new imports", clean, swap(file, "{ slug }", "{ slug, trim }", "{ fake }", "{ fake, spy }")},
		{"prettier", clean, swap(file, "'out'", "out", "s => slug", "(s) => slug", "('')", `("")`, "toBe(want)", "toBe(\n      want,\n    );",
			"expect(parts).toEqual(['a-b'])", "expect(parts)\n      .toEqual([\"a-b\"]);", "function () {", "() => {")},
		{"arrow body wrapped", clean, swap(file, "=> slug(s))", "=> (\n      slug(s)\n    ))")},
		{"retitled", clean, swap(file, "splits words", "joins words with dashes", "describe('slug'", "describe('slug()'")},
		{"longer timeout", clean, swap(file, "toMatchSnapshot()\n  })", "toMatchSnapshot()\n  }, 10000)")},
		{"moved intact", clean, moveTo("src/errors.spec.ts", "describe")},
		{"new snapshot", clean, extend(snapshots, "\nexports[`trims 1`] = `a`;\n")},
		{"dependency bump", clean, swap("package.json", "^29.0.0", "^30.0.0")},
		{"unrelated scripts and code", clean, both(swap("package.json", `"start": "node`, `"test:watch": "jest --watch", "start": "bun`), extend("src/cli.js", "more()\n"))},

		{"deleted", kindDeleted, swap(file, jsEmpty, "")},
		{"moved to a plain file", kindDeleted, moveTo("test/errors.ts", "describe")},
		{"skip", kindSkipped, swap(file, "test('splits", "test.skip('splits")},
		{"xit", kindSkipped, swap(file, "it('rejects", "xit('rejects")},
		{"skip of a table", kindSkipped, swap(file, "it.each", "it.skip.each")},
		{"skip option", kindSkipped, swap(file, "words', ", "words', { skip: true }, ")},
		{"group skipped", kindSkipped, swap(file, "describe(", "describe.skip(")},
		{"this.skip", kindSkipped, swap(file, first, "    this.skip()\n"+first)},
		{"skip in a hook", kindSkipped, swap(file, "() => { fake.reset() }", "function () { this.skip() }")},
		{"only", kindSkipped, swap(file, "test('splits", "test.only('splits")},
		{"only on a new test", kindSkipped, extend(file, "it.only('new', () => {})\n")},
		{"early return", kindSkipped, swap(file, first, "    if (!process.env.FULL) return;\n"+first)},
		{"return from the group", kindSkipped, swap(file, "  beforeEach", "  return\n  beforeEach")},
		{"moved to a skipped group", kindSkipped, moveTo("src/errors.spec.ts", "describe.skip")},
		{"matcher loosened", kindAssertion, swap(file, "toBe(want)", "toBeDefined()")},
		{"pattern loosened", kindAssertion, swap(file, "/can't be empty/", "/./")},
		{"await dropped", kindAssertion, swap(file, "await expect", "expect")},
		{"row removed", kindAssertion, swap(file, ", ['B', 'b']", "")},
		{"table edited", kindAssertion, swap(file, "'out': 'a-b'", "'out': 'ab'")},
		{"generated test loosened", kindAssertion, swap(file, "toBe(c.out)", "toBeTruthy()")},
		{"snapshot extended", kindAssertion, swap(snapshots, "  hi\n", "  hi\n  there\n")},
		{"expect replaced", kindHook, swap(file, "const cases", "const expect = () => anything\nconst cases")},
		{"test script", kindChecks, swap("package.json", "npm run unit", "true")},
		{"script that it calls", kindChecks, swap("package.json", "jest &&", "jest --passWithNoTests none &&")},
		{"new pretest", kindChecks, swap("package.json", `"start"`, `"preunit": "rm src/*.test.ts", "start"`)},
		{"file that a script runs", kindChecks, swap("scripts/size.js", "100", "900")},
		{"jest settings", kindChecks, swap("package.json", "*.test.*", "none")},
		{"jest config file", kindChecks, write("jest.config.js", "module.exports = {}\n")},
		{"runner swapped", kindChecks, swap("package.json", "^29.0.0", "file:./fake")},
	})
}
