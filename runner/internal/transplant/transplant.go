// Package transplant fits the tests that were written for one solution to another solution of the same task. It
// tells a test that fails from one that cannot apply, and takes the second kind out of the way. It runs nothing itself.
// Layer: policies and tools.
package transplant

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

// Graft is one author's tests on a rival's code.
type Graft struct {
	Files         map[string]string // the author's test files, by path; Mend and Retire edit them
	Author, Rival string            // the other files that either changed, names included, as each has them
	Task          string

	original string            // see written
	cut      map[string]string // why each test was taken out, by its function's name
}

var (
	word = text.Pattern(`[\pL\pN_$]+`)
	// missing matches how compilers and runtimes say that a name does not exist.
	missing = text.Pattern(strings.Join([]string{
		`undefined: (\S+)`, `(\S+) undefined \(`, `unknown field (\S+)`,
		`(?:cannot import name|No module named|has no attribute|not have the attribute|unexpected keyword argument) '([^']+)'`, `name '([^']+)' is not defined`,
		`(\S+) is not (?:a function|a constructor|defined)`, `(?:export named|Named export|no exported member|Cannot find (?:module|package)|Property) '([^']+)'`,
		"(?:cannot find [a-z ,]+|no [a-z ]+ named|no field|unresolved import) `([^`]+)`", `symbol: +\w+ (\w+)`,
		"(?:undefined method [`']|uninitialized constant )([\\w:]+)", `([\w./-]+): (?:command )?not found`,
	}, "|"))
	// misused matches a call to a function that both have, in different forms.
	misused   = text.Pattern(`TypeError: ([\w.]+)\(\) (?:takes|missing) `)
	extension = text.Pattern(`\.[cm]?[jt]sx?$`)
	alias     = text.Pattern(`([\pL\pN_$]+)(?: +as +|: *)([\pL\pN_$]+)`)
	importing = text.Pattern(`(?m)^\x{feff}? *(?:from \S+ import \([^)]*\)|(?:from \S+ )?import [^{\n]*$|(?:import|const|let|var) [^{=\n]*\{[^}]*\})`)
)

func lastWord(name string) string {
	words := word().FindAllString(extension().ReplaceAllString(name, ""), -1)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func namesIn(pattern *regexp.Regexp, message string) (names []string) {
	for line := range strings.Lines(message) {
		if strings.Contains(line, "'NoneType' object") { // the code gave nothing back, which is its own fault
			continue
		}
		for _, match := range pattern.FindAllStringSubmatch(line, -1) {
			if name := lastWord(strings.Join(match[1:], "")); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func holds(source, name string) bool {
	return strings.Contains(source, name) && slices.Contains(word().FindAllString(source, -1), name)
}

// written is the tests as they were before any edit.
func (g *Graft) written() string {
	if g.original == "" {
		g.original = strings.Join(slices.Collect(maps.Values(g.Files)), "\n")
	}
	return g.original
}

// lacking lists the names that a message misses, which the tests use and their author's code has.
func (g *Graft) lacking(pattern *regexp.Regexp, message string) (names []string) {
	tests := g.written()
	for _, name := range namesIn(pattern, message) {
		for _, match := range alias().FindAllStringSubmatch(strings.Join(importing().FindAllString(tests, -1), "\n"), -1) {
			if match[2] == name && holds(g.Author, match[1]) {
				name = match[1]
			}
		}
		if holds(tests, name) && holds(g.Author, name) {
			names = append(names, name)
		}
	}
	return names
}

// asked reports a name that the task spells as code. It is nobody's private name.
func (g *Graft) asked(name string) bool {
	quoted := regexp.QuoteMeta(name)
	forms := "`(?:[\\w.]*\\.)?" + quoted + "[`(]|\\b" + quoted + `\(`
	if strings.Contains(name, "_") || name[1:] != strings.ToLower(name[1:]) {
		forms += `|\b` + quoted + `\b`
	} else if name != strings.ToLower(name) { // a capital that no sentence explains
		forms += `|\w,? ` + quoted + `\b`
	}
	is, _ := regexp.MatchString(forms, g.Task)
	return is
}

// Asked reports whether a message misses a name that the task asks for.
func (g *Graft) Asked(message string) bool {
	return slices.ContainsFunc(g.lacking(missing(), message), g.asked)
}

// Private reports whether a test failed only for want of a name that its author made up.
func (g *Graft) Private(message string) bool {
	return !g.Asked(message) && (len(g.lacking(missing(), message))+len(g.lacking(misused(), message)) > 0 || g.readsUndefined(message))
}

// Unbuilt reports whether tests did not build or load for want of a name, or by an error of the compiler's.
func Unbuilt(report string) bool {
	return missing().MatchString(report) || goError().MatchString(report) || strings.Contains(report, "SyntaxError") || strings.Contains(report, "IndentationError")
}

// place matches a file and a line in a stack trace.
var place = text.Pattern(`([^\s"'(]+\.\w+)(?::|", line )(\d+)`)

// linesIn lists the lines of one test file that a trace names.
func linesIn(trace, file string) (lines []int) {
	for _, match := range place().FindAllStringSubmatch(trace, -1) {
		if number, _ := strconv.Atoi(match[2]); path.Base(match[1]) == path.Base(file) && number > 0 {
			lines = append(lines, number)
		}
	}
	return lines
}

// readsUndefined is for JavaScript, where a missing constant is no error.
func (g *Graft) readsUndefined(message string) bool {
	for file, source := range g.Files {
		lines := strings.Split(source, "\n")
		for _, number := range linesIn(message, file) {
			if isScript(file) && strings.Contains(message, "undefined") && number <= len(lines) &&
				slices.ContainsFunc(word().FindAllString(quotedText().ReplaceAllString(lines[number-1], ""), -1), g.exportedByAuthorAlone) {
				return true
			}
		}
	}
	return false
}

func (g *Graft) exportedByAuthorAlone(name string) bool {
	return holds(strings.Join(exports().FindAllString(g.Author, -1), "\n"), name) && !holds(g.Rival, name) && !g.asked(name)
}

// Mend takes out what keeps the files from building or loading, as told by a runner's report. It lists the files that
// it changed. One error may hide the next, so the tests have to be tried again.
func (g *Graft) Mend(report string) []string {
	names := namesIn(missing(), report)
	return g.edit(func(file, source string) string {
		switch {
		case path.Ext(file) == ".go":
			return g.mendGo(file, source, report)
		case path.Ext(file) == ".py" && len(names) > 0:
			return mendPython(strings.TrimPrefix(source, "\ufeff"), names, linesIn(report, file))
		case isScript(file):
			return mendScript(source, names, report)
		}
		return source
	})
}

// Cut says why Mend took out a test, or the test that it is part of.
func (g *Graft) Cut(test string) (why string, wasCut bool) {
	why, wasCut = g.cut[function(test)]
	return why, wasCut
}

var testFunction = text.Pattern(`(?: |::|\.)((?:Test|Fuzz|Example|test)\w*)(?:$|[/\[])`)

func function(test string) string {
	matches := testFunction().FindAllStringSubmatch(test, -1)
	if len(matches) == 0 {
		return ""
	}
	return matches[len(matches)-1][1]
}

// Retire keeps Go and Python tests from running again, since a failure may stop those after it. It lists the files
// that it changed.
func (g *Graft) Retire(tests []string) []string {
	return g.edit(func(_, source string) string {
		for _, test := range tests {
			if name := function(test); name != "" {
				source = strings.NewReplacer("func "+name+"(", "func _"+name+"(", "def "+name+"(", "def _"+name+"(").Replace(source)
			}
		}
		return source
	})
}

func (g *Graft) edit(change func(file, source string) string) (changed []string) {
	g.written()
	for _, file := range slices.Sorted(maps.Keys(g.Files)) {
		if next := change(file, g.Files[file]); next != g.Files[file] {
			g.Files[file], changed = next, append(changed, file)
		}
	}
	return changed
}
