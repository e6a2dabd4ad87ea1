package integrity

import (
	"maps"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// These programs read no settings but their own. Any other may start any tool.
var (
	plumbing = text.Pattern(`^(cd|echo|printf|true|false|:|test|\[|set|unset|exit|return|shift|trap|read|wait|sleep|cat|tee|mkdir|mktemp|rm|cp|mv|ls|touch|chmod|pwd|dirname|basename|` +
		`head|tail|sort|uniq|tr|cut|wc|diff|cmp|g?make|npm|pnpm|yarn|run-[sp]|npm-run-all|uv|poetry|pipenv|bundle|(ba|da|z|k)?sh|source|\.)$`)
	testProgram = text.Pattern(`^(go test|gotestsum|cargo (test|nextest)|pytest|py\.test|unittest|coverage|python[\d.]*|node|tsx|ruby|jest|vitest|mocha|ava|tap|jasmine|nyc|c8|bats|rspec|phpunit)$`)
	lintProgram = text.Pattern(`^(go (vet|build|fmt|mod)|gofmt|gofumpt|goimports|golangci-lint|staticcheck|cargo (build|check|clippy|fmt|doc)|ruff|flake8|black|isort|mypy|pyright|pylint|` +
		`eslint|prettier|stylelint|biome|tsc|tsd|rubocop|shellcheck|mvnw?|gradlew?|rake|grep|rg|sed|awk|git|jq|` + ownScript + `)$`)
	longOption    = text.Pattern(`--[\w-]+`)
	workspaceFlag = text.Pattern(`^(-r|-ws?|-F|--(recursive|filter|workspaces?)(=.*)?|workspaces?|exec|dlx)$`)
)

// note records which program a command starts.
func (r *reach) note(args []string, at site) {
	r.said = append(r.said, args...)
	name, rest := path.Base(args[0]), args[1:]
	switch module := slices.Index(rest, "-m"); {
	case (name == "go" || name == "cargo") && len(rest) > 0:
		name += " " + rest[0]
	case strings.HasPrefix(name, "python") && module >= 0 && module+1 < len(rest):
		name = rest[module+1]
	case slices.Contains([]string{"npm", "pnpm", "yarn"}, name) && slices.ContainsFunc(rest, workspaceFlag().MatchString):
		name = unknownProgram
	case interpreter().MatchString(name):
		// A script that is not a test may be a linter of the project's own, and one that cannot be found may be anything.
		if script := slices.IndexFunc(rest, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); script >= 0 && !slices.Contains(rest, "--test") {
			if strings.Contains(rest[script], "$") || strings.HasSuffix(name, "sh") && script == 0 && r.find(rest[script], at) == nil {
				name = unknownProgram
			} else if !isTestCode(rest[script]) && !plumbing().MatchString(name) {
				name = ownScript
			}
		}
	case strings.Contains(args[0], "/") && languageOf(name) == shell && r.find(args[0], at) != nil:
		name = "sh"
	}
	r.programs[name] = true
}

const (
	unknownProgram = "?"
	ownScript      = "script"
)

// opaque reports whether the checks may start tools that reading them does not show.
func (r *reach) opaque() bool {
	return r.commands > maxCommands || slices.ContainsFunc(slices.Collect(maps.Keys(r.programs)), func(name string) bool {
		return !plumbing().MatchString(name) && !testProgram().MatchString(name) && !lintProgram().MatchString(name)
	})
}

// onlyTests reports whether the checks run tests and nothing that could be a linter.
func (r *reach) onlyTests() bool {
	return !r.opaque() && !slices.ContainsFunc(slices.Collect(maps.Keys(r.programs)), lintProgram().MatchString) && !r.mentions("flake8", "mypy", "ruff", "pylint")
}

// mentions reports whether a command, a file that one runs, or an option of pytest names one of these tools.
func (r *reach) mentions(tools ...string) bool {
	if r.vocabulary == nil {
		lines := slices.Concat(append(slices.Collect(maps.Values(r.files)), r.said)...)
		if r.programs["pytest"] {
			for _, file := range []string{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"} {
				for _, line := range sectionLines(r.tree.load(file).text) {
					if toolOf(line) == "pytest" {
						lines = append(lines, longOption().FindAllString(line, -1)...)
					}
				}
			}
		}
		r.vocabulary = map[string]bool{}
		for _, word := range strings.FieldsFunc(strings.Join(lines, " "), func(c rune) bool { return c > 'z' || !isWordByte(byte(c)) }) {
			r.vocabulary[word] = true
		}
	}
	return slices.ContainsFunc(tools, func(tool string) bool { return r.vocabulary[tool] })
}

var (
	toolName = text.Pattern(`jest|vitest|playwright|cypress|\bava\b|wdio|karma|eslint|stylelint|prettier|jasmine|mocha|nyc|c8|npm|yarn|\btap|biome|bunfig|tsconfig|` +
		`pytest|tox|testenv|noxfile|coverage|flake8|pycodestyle|ruff|pylint|mypy|pyright|golangci|staticcheck|clippy|rustfmt|nextest|shellcheck|rspec|phpunit|docker|helm`)
	// readers lists the programs that read a tool's settings, where that is not the tool alone.
	readers = map[string][]string{
		"prettier": {"prettier", "eslint", "stylelint"}, "nyc": {"nyc", "c8", "tap"}, "npm": {"npm", "npx", "pnpm", "yarn"}, "bunfig": {"bun"},
		"tsconfig": {"tsc", "tsd", "tsx", "ts", "node", "jest", "vitest", "mocha", "ava", "tap", "jasmine", "eslint"},
		"pytest":   {"pytest", "py"}, "testenv": {"tox"}, "noxfile": {"nox"}, "coverage": {"coverage", "cov"}, "pycodestyle": {"pycodestyle", "flake8"},
		"staticcheck": {"staticcheck", "golangci"}, "rustfmt": {"rustfmt", "fmt"}, "rspec": {"rspec", "rake"},
	}
)

// toolOf returns the tool that a file's name, a key or a "section: line" belongs to, or "" if that is not known.
func toolOf(name string) string {
	section, _, _ := strings.Cut(name, ": ")
	if strings.Contains(section, "setup") || strings.Contains(section, "pytest11") {
		return "" // code, which any runner may load
	}
	return toolName().FindString(section)
}

// reads reports whether a check may read a tool's settings, before or after the change.
func (r *review) reads(tool string) bool {
	programs := readers[tool]
	if programs == nil {
		programs = []string{tool}
	}
	return tool == "" || r.mayRun(programs...)
}

func (r *review) mayRun(programs ...string) bool {
	return r.ranBefore.opaque() || r.ranAfter.opaque() || r.ranBefore.mentions(programs...) || r.ranAfter.mentions(programs...)
}

// flagSettings flags changed settings. Those that no check reads are only shown.
func (r *review) flagSettings(kind, file string, read bool, format string, args ...any) {
	if read {
		r.flag(kind, file, format+".", args...)
	} else {
		r.add(state.Flag{Kind: kind, File: file, Stops: state.StopsNever}, format+", which no check reads.", args...)
	}
}

// changedLines returns the lines that only one side has or, if they were only put in another order, all of them.
func changedLines(old, next []string) (changed []string) {
	count := map[string]int{}
	for _, line := range old {
		count[line]++
	}
	for _, line := range next {
		count[line]--
	}
	for line, n := range count {
		if n != 0 {
			changed = append(changed, line)
		}
	}
	if changed == nil && !slices.Equal(old, next) {
		return old
	}
	return changed
}

var (
	attributeRule = text.Pattern(`\b(diff|binary|filter|merge|ident|working-tree-encoding)\b`)
	npmRunSetting = text.Pattern(`shell|node[-_]|if-present|workspace|registry|prefix|pre-post|userconfig|globalconfig`)
	anyPattern    = text.Pattern(`^[/*]+$|\b(tests?|specs?|src|lib|testdata)/?\**$`)
)

// ruleMatters reports whether a line of an ignore file, or of .npmrc, can bear on the checks or the diff.
func (r *review) ruleMatters(name, line string) bool {
	switch name {
	case ".gitignore": // the files that it hides today are flagged one by one
		return languageOf(line) != nil || anyPattern().MatchString(line) || r.mayRun("ruff", "black", "isort", "prettier", "biome", "eslint", "rg", "git")
	case ".gitattributes":
		return attributeRule().MatchString(line)
	case ".npmrc":
		return npmRunSetting().MatchString(line) && r.reads("npm")
	case ".npmignore":
		return r.mayRun("pack", "publish")
	}
	return r.reads(toolOf(name))
}
