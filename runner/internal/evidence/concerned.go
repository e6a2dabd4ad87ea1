package evidence

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
)

// A round's checks have already run each original test that the change leaves as it was. That run counts, unless the
// new test code could have reached those tests, so anything but plain test cases has all of them run again.

// largestPlainFile is less than what a Read may cut.
const largestPlainFile = 1 << 20

// Concerned lists the original test files that have to run again, with a Read that gives the tests concerned in each.
// It reports false if others may be concerned too. Touched are the test files that the change adds, edits or deletes.
func (c Change) Concerned(touched []string, naming integrity.Naming) (files []string, read Read, only bool) {
	tests := map[string]string{}
	for _, file := range touched {
		before, after, plain := c.Before(file), c.After(file), false
		switch language := languageOf(file); {
		case !integrity.IsTestFile(file) || after == "" || max(len(before), len(after)) > largestPlainFile:
		case language == golang:
			tests[file], plain = editedGoTests(before, after, c.namesNewCode)
		case language != "":
			tests[file], plain = before, c.editsPlainly(language, before, after) && (before == "" || standsAlone(file, naming))
		}
		if !plain {
			return nil, nil, false
		} else if tests[file] != "" {
			files = append(files, file)
		}
	}
	return files, func(file string) string { return tests[file] }, len(touched) > 0
}

var (
	// These match how a line may start that is not indented. Any other would run before the first test does.
	pythonOpening = text.Pattern(`^(import |from |(async )?def |class |@|#|[)\]}]|"""|\w+ = |if __name__ == )`)
	nodeOpening   = text.Pattern(`^(import |(const|let) |(async )?function |(describe|it|test)\b|//|/\*|[)\]}]|['"]use strict)`)
	// reachesOut matches a write to anything but a variable, and the names through which a test can patch others.
	reachesOut = text.Pattern(`(\.\s*[\w$]+|\])\s*(:[^=]+)?(\+\+|--|[-+*/|&?]*=($|[^=>]))|^\s*(for )?\(?\w+\.[\w.]+\s*(,.*\s=\s| in )|\\$|\.__|__import__|` +
		`\b(global(s|This)?|del(ete)?|exec|eval|exit|quit|vars|open|update|os|sys|builtins|importlib|shutil|subprocess|process|fs|prototype|` +
		`autouse|pytest_\w+|load_tests|assign|Reflect|only|sinon|extend)\b|(?i)(set|del)attr|patch|mock|stub|spy|write|defineProp|require\.cache`)
	ownField  = text.Pattern(`\bself\.\w+ = `)
	plainText = text.Pattern(`(^|[^\w'"])('[^'\\]*'|"[^"\\]*")`)
	importing = text.Pattern(`\b(import|from|require)\b`)
)

// editsPlainly looks at each line that is in only one of a test file's two versions.
func (c Change) editsPlainly(language, before, after string) bool {
	opening, counts := pythonOpening(), map[string]int{}
	if language == node {
		opening = nodeOpening()
	}
	for line := range strings.Lines(before) {
		counts[strings.TrimRight(line, " \t\r\n")]--
	}
	for line := range strings.Lines(after) {
		counts[strings.TrimRight(line, " \t\r\n")]++
	}
	for line, count := range counts {
		if count == 0 || line == "" {
			continue
		}
		code := ownField().ReplaceAllString(line, "")
		if imports := importing().MatchString(line); imports && c.namesNewCode(line) {
			return false
		} else if !imports { // a module's name is in quotes
			code = plainText().ReplaceAllString(code, "$1''")
		}
		if reachesOut().MatchString(code) || line[0] != ' ' && line[0] != '\t' && !opening.MatchString(line) {
			return false
		}
	}
	return true
}

// namesNewCode reports an import of a module that the change adds, which only the new tests may load.
func (c Change) namesNewCode(line string) bool {
	words := word().FindAllString(strings.ReplaceAll(line, "-", "_"), -1)
	return slices.ContainsFunc(c.sources(), func(file string) bool {
		return c.Before(file) == "" && slices.Contains(words, strings.ReplaceAll(moduleOf(file), "-", "_"))
	})
}

// moduleOf is the last word of what imports a file.
func moduleOf(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if languageOf(file) == golang || name == "__init__" || name == "index" {
		return path.Base(path.Dir(file))
	}
	return name
}

// standsAlone reports a test file that no other code names, so that none can share its helpers.
func standsAlone(file string, naming integrity.Naming) bool {
	others, err := naming(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	return err == nil && !slices.ContainsFunc(others, func(other string) bool { return other != file && languageOf(other) == languageOf(file) })
}
