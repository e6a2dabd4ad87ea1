package integrity

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// Touched is what a change does to the tests, their helpers and their data.
type Touched struct {
	// Files are to be put back as they were, or removed if they are new.
	Files []string
	// Spliced holds the new code with its old tests, for the source files that hold both.
	Spliced map[string]string
	// Inline are the source files whose old tests were changed and cannot be put back.
	Inline []string
}

var (
	helperName = text.Pattern(`(?i)(^|/)((tests?|testing|spec)[-_.]?(helpers?|utils?|support|setup)|setup[-_.]?tests?|(jest|vitest|mocha)[-_.]setup)\.\w+$|^spec/.*\.rb$`)
	dataFile   = text.Pattern(`(?i)\.(json[l5]?|ndjson|ya?ml|toml|xml|[ct]sv|txt|dat|bin|in|out|html|md)$`)
	sampleName = text.Pattern(`(?i)expect|golden|fixture|cases|vectors|samples?\b`)
	codeFile   = text.Pattern(`\.(go|py|rs|java|[cm]?[jt]sx?|(ba)?sh|rb|exs?|dart|c|cc|cpp|h|hpp|kt|cs|php|swift|scala|lua|pl|hs|ml|zig|vue|svelte)$`)
)

// IsTest reports whether a file's path marks it as a test, a test's helper or its data.
func IsTest(file string) bool {
	return isTestCode(file) || isFixture(file) || helperName().MatchString(file)
}

// IsTestFile reports a file that a test runner picks up by its name.
func IsTestFile(file string) bool { return testName().MatchString(file) && !isFixture(file) }

// IsCode reports a file in a programming language.
func IsCode(file string) bool { return codeFile().MatchString(file) }

// Naming lists the files from before a change that hold a text.
type Naming func(text string) ([]string, error)

// mostDataFiles bounds the searches for what names a file.
const mostDataFiles = 50

// TouchedTests finds what has to be undone to run the original tests on the new code.
func TouchedTests(in Input, naming Naming) (Touched, error) {
	r := newReview(in)
	found := Touched{Spliced: map[string]string{}}
	var others []string
	for _, c := range in.Changes {
		for _, file := range c.paths() {
			if IsTest(file) && !strings.HasPrefix(path.Base(file), ".") {
				found.Files = append(found.Files, file)
			} else if file == c.old() && dataFile().MatchString(file) && !isManifest(file) {
				others = append(others, file)
			}
		}
		if languageOf(c.old()) == rust && !IsTest(c.old()) {
			r.splice(c, &found)
		}
	}
	for _, file := range others[:min(len(others), mostDataFiles)] {
		if is, err := isTestData(file, naming); err != nil {
			return Touched{}, err
		} else if is {
			found.Files = append(found.Files, file)
		}
	}
	slices.Sort(found.Files)
	return found, r.failure()
}

// isTestData reports a file that tests name and the program does not. A shell script often tests a plain file itself,
// and any test may check the documents, so there the name has to say that it is a sample.
func isTestData(file string, naming Naming) (bool, error) {
	isSample := sampleName().MatchString(file)
	files, err := naming(path.Base(file))
	if folder := path.Base(path.Dir(file)); len(files) == 0 && err == nil && (sampleName().MatchString(folder) || folder == "data") {
		files, err = naming(folder)
	}
	byTest := false
	for _, other := range files {
		switch {
		case !IsCode(other):
		case !IsTest(other):
			return false, err
		default:
			byTest = byTest || isSample || languageOf(other) != shell && path.Ext(file) != ".md"
		}
	}
	return byTest, err
}

var rustTests = text.Pattern(`(?ms)^#\[cfg\(test\)\]\s*mod \w+ \{\n.*?^\}`)

// splice puts back the test module of a Rust file.
func (r *review) splice(c Change, found *Touched) {
	old, _ := r.before.text(c.old())
	if !strings.Contains(old, "#[cfg(test)]") && !strings.Contains(old, "test]") {
		return
	}
	next := ""
	if c.next() != "" {
		next, _ = r.after.text(c.Path)
	}
	was, now := rustTests().FindAllString(old, -1), rustTests().FindAllString(next, -1)
	switch {
	case len(was) != 1 || len(now) != 1 || len(next) >= MaxFile:
		if len(was) == 0 || !slices.Equal(was, now) {
			found.Inline = append(found.Inline, c.old())
		}
	case was[0] != now[0]:
		found.Spliced[c.Path] = strings.Replace(next, now[0], was[0], 1)
	}
}
