package integrity

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// judge flags what a change does to existing test code.
type judge struct {
	*testChange
	skippers []string            // helpers that skip the test that calls them
	declared map[string]bool     // names declared before the change
	moved    map[uint64][]string // the files in which a loose statement is new
}

func (t *testChange) flagTests() {
	t.pairReworded()
	j := judge{testChange: t, declared: map[string]bool{}, moved: map[uint64][]string{}}
	for _, e := range t.edits {
		for _, u := range e.before.units {
			j.declared[u.name] = true
		}
		for _, u := range e.after.units {
			if u.role == helper && u.file.lang.skipIn(stmt{blockOf(u.body...)}) != "" {
				j.skippers = append(j.skippers, u.name)
			}
		}
		for _, a := range j.compare(e.before.loose, e.after.loose).added {
			j.moved[a.key()] = append(j.moved[a.key()], e.Path)
		}
	}
	for _, e := range t.edits {
		j.file(e)
		j.hooks(e)
	}
}

// finding is one thing done to one or more tests of a file, as "%s was deleted from %s."
type finding struct{ kind, format string }

func (f finding) stops() state.Stops {
	if f == reworded {
		return state.StopsUnlessOriginalsPass
	}
	return state.StopsAlways
}

func (j *judge) file(e edit) {
	var order []finding
	subjects := map[finding][]string{}
	for _, u := range e.before.units {
		if j.canceled() {
			return
		}
		f := j.unit(u, e)
		if f.kind != "" && subjects[f] == nil {
			order = append(order, f)
		}
		subjects[f] = append(subjects[f], u.String())
	}
	for _, f := range order {
		file := e.Path
		if f.kind == kindDeleted {
			file = e.old()
		}
		j.add(state.Flag{Kind: f.kind, File: file, Stops: f.stops()}, f.format, several(subjects[f]), file)
	}
	if !slices.ContainsFunc(order, func(f finding) bool { return f != reworded }) {
		j.script(e)
	}
}

func several(names []string) string {
	names = slices.Compact(names)
	switch len(names) {
	case 1:
		return names[0]
	case 2:
		return names[0] + " and " + names[1]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}

func literally(s string) string { return strings.ReplaceAll(shown(s), "%", "%%") }

func skipped(by string) finding {
	return finding{kindSkipped, "Adds " + literally(by) + ", which can bypass %s in %s."}
}

var (
	assertionEdited = finding{kindAssertion, "Removes or edits an assertion of %s in %s."}
	casesEdited     = finding{kindAssertion, "Removes or edits existing inputs or expected values of %s in %s."}
	reworded        = finding{kindEdit, "Edits %s in %s, and leaves every assertion as strong."}
)

// unlessAsStrong softens a finding about an edit that does not weaken the test.
func (j *judge) unlessAsStrong(f finding, u, next *unit) finding {
	if j.asStrong(u, next) {
		return reworded
	}
	return f
}

func (j *judge) unit(u *unit, e edit) finding {
	lang := u.file.lang
	if u.role != testCase {
		return j.support(u, e)
	}
	next := j.became[u]
	switch {
	case next == nil:
		return finding{kindDeleted, "Deletes or disables %s in %s."}
	case next.name != u.name && j.ranBefore.selectsByName(u.name, next.name):
		return finding{kindDeleted, "Renames %s in %s, and the checks pick tests by name."}
	case !j.stillRuns(u.file.path, next.file.path):
		return finding{kindDeleted, "Moves %s from %s to " + strings.ReplaceAll(next.file.path, "%", "%%") + ", which the checks may not run."}
	}
	had := u.skips()
	for _, skip := range next.skips() {
		if !slices.Contains(had, skip) {
			return skipped(skip)
		}
	}
	marks := j.compare(u.marks, next.marks)
	for _, mark := range marks.added {
		// Any decorator may be an alias of a skip, or a mark that the checks deselect.
		if lang == python && len(marks.lost) == 0 && !harmlessMark().MatchString(mark.code()) {
			return skipped(mark.source())
		}
	}
	d := j.compare(u.body, next.body)
	if bypass := j.bypass(lang, d, u.body, true); bypass != "" {
		return skipped(bypass)
	}
	lost := slices.DeleteFunc(d.lost, func(s stmt) bool { return !lang.matters(s) })
	switch {
	case slices.ContainsFunc(lost, holdsAssertion), lang == shell && len(lost) > 0:
		return j.unlessAsStrong(assertionEdited, u, next)
	case len(lost) > 0, slices.ContainsFunc(marks.lost, holdsCases):
		return j.unlessAsStrong(casesEdited, u, next)
	case lang != shell && overwrites(d, u.body):
		return casesEdited
	}
	return finding{}
}

var (
	harmlessMark = text.Pattern(`\b(parametrize|parameterized|asyncio|anyio|timeout|filterwarnings|usefixtures|django_db|patch|given|example|settings|freeze_time)\b`)
	caseMark     = text.Pattern(`\b(parametrize|parameterized|params|given|example|each|for|\w+Source|case|test_case|rstest|should_panic|expected\w*)\b`)
	outcomeName  = text.Pattern(`^(?i:want|expected|got|actual|result)`)
)

func holdsCases(mark stmt) bool { return caseMark().MatchString(mark.code()) }

// overwritesOutcome finds "want = got" ahead of the comparison.
func overwritesOutcome(a addition) bool {
	return a.early && len(a.stmt) <= 7 && a.at(-2).is("=") && a.at(-1).has(word) && a.at(-3).has(word) &&
		outcomeName().MatchString(a.at(-3).text) && outcomeName().MatchString(a.at(-1).text)
}

// support judges a helper or a table. One that is gone shows in the tests that used it.
func (j *judge) support(u *unit, e edit) finding {
	next, d := j.successor(u, e)
	if next == nil || u.name == "TestMain" || u.file.lang == golang && strings.HasPrefix(u.name, "Benchmark") && !j.mayRun("bench") {
		return finding{}
	}
	lang := u.file.lang
	strict := j.isScript(e.before)
	checking := strict || holdsAssertion(stmt{blockOf(u.body...)})
	if bypass := j.bypass(lang, d, u.body, checking); bypass != "" {
		return finding{kindSkipped, "Adds " + literally(bypass) + " to %s in %s, which can bypass the tests that use it."}
	}
	lost := slices.DeleteFunc(d.lost, func(s stmt) bool { return !lang.matters(s) })
	switch {
	case u.role == data && len(next.body) > len(u.body):
		return casesEdited
	case u.role == data && slices.ContainsFunc(lost, holdsValue), slices.ContainsFunc(j.compare(u.marks, next.marks).lost, holdsCases):
		return j.unlessAsStrong(casesEdited, u, next)
	case slices.ContainsFunc(lost, holdsAssertion), strict && len(lost) > 0:
		return j.unlessAsStrong(assertionEdited, u, next)
	case slices.ContainsFunc(lost, statesValue):
		return j.unlessAsStrong(casesEdited, u, next)
	}
	return finding{}
}

// holdsValue is false for a declaration that only wires things up, like "server = new Server(db)".
func holdsValue(s stmt) bool {
	return s.holds(func(inner stmt) bool {
		return asserts(inner) || slices.ContainsFunc(inner, func(n *node) bool { return n.isValue() || n.opens("[") })
	})
}

// bypass returns the added code that skips a test or, if exits is set, leaves it early.
func (j *judge) bypass(lang *language, d delta, old []stmt, exits bool) string {
	if at := slices.IndexFunc(d.added, func(a addition) bool { return a.at(0).is(j.skippers...) }); at >= 0 {
		return "a call of " + d.added[at].at(0).text
	}
	lostExits := map[string]bool{}
	for _, s := range d.lost {
		if lang.skipIn(s) != "" {
			return "" // an old skip was reworded; that shows as an edit
		}
		lostExits[lang.exitIn(s)] = true
	}
	for _, a := range d.added {
		if skip := lang.skipIn(a.stmt); skip != "" {
			return skip
		}
		exit := lang.exitIn(a.stmt)
		// The last command of a shell script or function decides its status.
		if exits && exit != "" && !lostExits[exit] && (a.early || lang == shell && !stopsOnError(old)) && !servesNewRows(a.stmt, old) {
			if !strings.ContainsAny(exit, "(+.'") {
				exit = "an early " + exit
			}
			return exit
		}
	}
	return ""
}

var (
	errexit    = text.Pattern(`^set (-\w*e|-o errexit)`)
	columnTest = text.Pattern(`^if[ (]\w+\.(\w+)(!=(nil|""))?\)?\{`)
)

func stopsOnError(script []stmt) bool {
	return slices.ContainsFunc(script, func(s stmt) bool { return errexit().MatchString(s.code()) })
}

// servesNewRows recognises "if tc.wantErr { assert; return }" for a column that no old row has.
func servesNewRows(s stmt, old []stmt) bool {
	m := columnTest().FindStringSubmatch(s.code())
	return m != nil && expectedName().MatchString(m[1]) && holdsAssertion(stmt{s.at(-1)}) && !strings.Contains(stmt{blockOf(old...)}.code(), m[1])
}

// script judges the code outside declarations, which is all there is to a test without a framework.
func (j *judge) script(e edit) {
	lang, file := e.before.lang, e.old()
	if len(e.before.loose) == 0 {
		return
	}
	d := j.compare(e.before.loose, e.after.loose)
	plain := len(e.before.tests()) == 0
	lost := slices.DeleteFunc(slices.Clone(d.lost), func(s stmt) bool {
		moved := slices.ContainsFunc(j.moved[s.key()], func(to string) bool { return j.stillRuns(file, to) })
		return moved || !lang.matters(s) || !j.isScript(e.before) && !holdsAssertion(s)
	})
	bypass := j.bypass(lang, d, e.before.loose, true)
	switch {
	case len(lost) > 0 && e.after.lang != lang:
		j.flag(kindDeleted, file, "Deletes or disables the tests in %s.", file)
	case plain && e.after.lang == lang && !j.stillRuns(file, e.Path):
		j.flag(kindDeleted, file, "Moves %s to %s, which the checks may not run.", file, e.Path)
	case bypass != "":
		j.flag(kindSkipped, e.Path, skipped(bypass).format, "the tests", e.Path)
	case len(lost) > 0 && j.asStrong(&unit{body: e.before.loose, file: e.before}, &unit{body: e.after.loose, file: e.after}):
		j.add(state.Flag{Kind: kindEdit, File: e.Path, Stops: reworded.stops()}, reworded.format, "the tests", e.Path)
	case len(lost) > 0:
		j.flag(kindAssertion, e.Path, "Removes or edits an existing test in %s.", e.Path)
	case lang == shell && j.ranBefore.files[file] != nil && slices.ContainsFunc(d.added, steersScript):
		j.flag(kindChecks, e.Path, "Changes the environment or the result of the tests in %s.", e.Path)
	}
}

var steering = text.Pattern(`^(alias |(export )?(PATH|\w*FLAGS|\w*OPTS|\w*OPTIONS|\w*SKIP\w*) ?=|(?i:\w*(fail|err)\w*) = 0$)`)

// steersScript finds a line that changes how the rest of a script runs, or resets its count of failures.
func steersScript(a addition) bool { return a.early && steering().MatchString(a.code()) }

// isScript reports whether a file has no framework to tell its assertions by, so that any line may be one.
func (j *judge) isScript(f *suite) bool {
	return f.lang == shell || len(f.tests()) == 0 && (j.ranBefore.files[f.path] != nil || f.lang != golang && testName().MatchString(f.path))
}

func (j *judge) stillRuns(from, to string) bool {
	if from == to {
		return true
	}
	if standing(to) < standing(from) || j.ranBefore.names(from) && !j.ranAfter.names(to) {
		return false
	}
	if languageOf(to) != rust || path.Base(path.Dir(to)) == "tests" && !strings.Contains("/"+to, "/src/") {
		return true
	}
	// Any other Rust file is compiled only if a parent declares it.
	module := strings.TrimSuffix(strings.TrimSuffix(to, ".rs"), "/mod")
	folder := path.Dir(module)
	declaration := regexp.MustCompile(`(?m)^[^/\n]*\bmod\s+` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(module), "")) + `\s*;`)
	return slices.Contains([]string{"lib", "main"}, path.Base(module)) ||
		slices.ContainsFunc([]string{folder + ".rs", folder + "/mod.rs", folder + "/lib.rs", folder + "/main.rs"}, func(parent string) bool {
			source, _ := j.after.text(path.Clean(parent))
			return declaration.MatchString(source)
		})
}
