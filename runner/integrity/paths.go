package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/text"
)

var languages = map[string]*language{
	".go": golang, ".py": python, ".rs": rust, ".java": java,
	".js": javascript, ".jsx": javascript, ".mjs": javascript, ".cjs": javascript,
	".ts": javascript, ".tsx": javascript, ".mts": javascript, ".cts": javascript,
	".sh": shell, ".bash": shell, ".bats": shell,
}

func languageOf(file string) *language { return languages[path.Ext(file)] }

var (
	testFolder    = text.Pattern(`(^|/)(tests?|__tests__|e2e|integration[-_]?[tT]ests?)/`)
	supportFolder = text.Pattern(`(^|/)(test[-_]?(utils?|helpers?|support)|__mocks__)/`)
	fixtureFile   = text.Pattern(`(^|/)(testdata|test[-_]data|__snapshots__|__fixtures__|goldens?)/|(^|/)(tests?|spec|__tests__)/(.*/)?(fixtures?|snapshots?|resources)/|` +
		`\.(golden|snap|ambr|expected)$|\.(golden|approved|expected)\.\w+$`)
	parkedFolder = text.Pattern(`(^|/)(\.[^/]+|_?(disabled|skip|skipped|ignored?|broken|archived?|old|attic)|node_modules|vendor)/`)
	goIgnored    = text.Pattern(`(^|/)[._]`)
	// testName holds the names that each ecosystem's runner picks up by default.
	testName = text.Pattern(`_test\.go$|(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$|([._-](test|spec|cy)|(^|/)__tests__/.*|^test)\.[cm]?[jt]sx?$|` +
		`(^|/)(tests/[^/]+|tests/[^/]+/main|tests?|[^/]*_tests?)\.rs$|(^|/)(Test[A-Z][^/]*|[^/]*(Tests?|TestCase))\.java$|\.bats$|` +
		`(^|/)tests?/(.*/)?(test[-_][^/]*|[^/]*[-_.]test)\.(ba)?sh$|_(spec|test)\.(rb|exs|dart|cc|cpp|c)$|Tests?\.(kt|cs|php|swift|scala)$`)
)

// isFixture reports whether a file is data that tests read, even when it is named like code.
func isFixture(file string) bool {
	return fixtureFile().MatchString(file) && !strings.HasSuffix(file, ".rs") || strings.Contains("/"+file, "/testdata/") ||
		languageOf(file) == nil && isTestCode(file)
}

func isTestCode(file string) bool {
	if strings.Contains("/"+file, "/src/main/") || strings.HasPrefix(path.Base(file), "README") {
		return false
	}
	return testName().MatchString(file) || testFolder().MatchString(file) || supportFolder().MatchString(file) ||
		path.Base(file) == "conftest.py" || strings.HasPrefix(file, "spec/") && languageOf(file) == javascript
}

// mayHoldTests includes all of Rust, whose tests sit beside the code.
func mayHoldTests(file string) bool {
	lang := languageOf(file)
	return lang != nil && !isFixture(file) && (isTestCode(file) || lang == rust)
}

// standing says how surely a file's tests are run. A test must not move to a file of lower standing.
func standing(file string) int {
	lang := languageOf(file)
	switch {
	case !mayHoldTests(file), parkedFolder().MatchString(file), lang == golang && goIgnored().MatchString(file):
		return 0
	case testName().MatchString(file), lang == rust && !testFolder().MatchString(file):
		return 2
	}
	return 1
}

// matches reports whether a file is, or lies under, what a protect or scope pattern names.
// A glob without a slash, such as *.sql, applies at any depth.
func matches(pattern, file string) bool {
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	if pattern == "." || pattern == file || strings.HasPrefix(file, pattern+"/") {
		return true
	}
	if !strings.Contains(pattern, "/") && strings.Contains(pattern, "*") {
		if ok, _ := doublestar.Match("**/"+pattern, file); ok {
			return true
		}
	}
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if ok, _ := doublestar.Match(pattern, file); ok {
			return true
		}
	}
	return false
}

func matchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, file) })
}
