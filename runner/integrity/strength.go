package integrity

import (
	"maps"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// rewording is what an edit to one file did to names.
type rewording struct {
	before, after map[string]bool   // variables
	renamed       map[string]string // helpers and tables
	constants     map[string]stmt   // new ones
	helpers       map[string][]stmt // new ones
}

func (t *testChange) rewordingOf(old, next *suite) *rewording {
	if known := t.rewordings[[2]*suite{old, next}]; known != nil {
		return known
	}
	w := &rewording{map[string]bool{}, map[string]bool{}, map[string]string{}, map[string]stmt{}, map[string][]stmt{}}
	t.rewordings[[2]*suite{old, next}] = w
	old.lang.variables(old.all, w.before)
	next.lang.variables(next.all, w.after)
	content := func(u *unit) uint64 {
		return blockOf(renamed(u.body, nil, map[string]string{u.name: "_"})...).hash
	}
	had, has, fresh := map[string]bool{}, map[string]bool{}, map[uint64]string{}
	for _, u := range old.units {
		had[u.name] = true
	}
	for _, u := range next.units {
		if has[u.name] = true; u.role == testCase || had[u.name] {
			continue
		}
		fresh[content(u)], w.helpers[u.name] = u.name, u.body
		if u.role == data && len(u.body) == 1 && len(u.body[0]) == 3 && u.body[0][2].isValue() {
			w.constants[u.name] = next.lang.respell([]stmt{u.body[0][2:]})[0]
		}
	}
	for _, u := range old.units {
		if u.role != testCase && !has[u.name] && fresh[content(u)] != "" {
			w.renamed[u.name] = fresh[content(u)]
			delete(w.constants, w.renamed[u.name])
		}
	}
	// Using another of the file's tables or fixtures is no rename.
	for _, u := range slices.Concat(old.units, next.units) {
		if u.role != testCase && u.scope.parent == nil {
			delete(w.before, u.name)
			delete(w.after, u.name)
		}
	}
	return w
}

// align writes an old and a new block so that they are equal if only their spelling and their variables differ.
func (w *rewording) align(lang *language, old, next []stmt) (_, _ []stmt, names map[string]string) {
	old, next = renamed(lang.respell(old), nil, w.renamed), lang.respell(next)
	oneSided := func() (gone, fresh []string) {
		gone, had := namesIn(old, w.before)
		fresh, has := namesIn(next, w.after)
		return slices.DeleteFunc(gone, func(name string) bool { return has[name] > 0 || !w.before[name] }),
			slices.DeleteFunc(fresh, func(name string) bool { return had[name] > 0 || !w.after[name] })
	}
	gone, fresh := oneSided()
	if len(gone) != len(fresh) || len(w.constants) > 0 {
		old, next = inlined(old, gone, nil), inlined(next, fresh, w.constants)
		gone, fresh = oneSided()
	}
	names = map[string]string{}
	for i := range min(len(gone), len(fresh)) {
		names[gone[i]] = fresh[i]
	}
	return renamed(old, w.before, names), next, names
}

// asStrong reports whether an edited test still makes every claim that it made, about the same values.
// In doubt, it says no.
func (t *testChange) asStrong(u, next *unit) bool {
	lang := u.file.lang
	if lang == shell || lang != next.file.lang || len(t.ranBefore.filters) > 0 && !sameStrings(u, next) || t.canceled() {
		return false
	}
	w := t.rewordingOf(u.file, next.file)
	old, now, names := w.align(lang, u.body, next.body)
	marks := t.compare(renameParameters(renamed(lang.respell(u.marks), nil, w.renamed), names), renameParameters(lang.respell(next.marks), nil))
	d := t.compare(lang.asClaims(old, now))
	if slices.ContainsFunc(marks.lost, holdsCases) || overwrites(d, old) || slices.ContainsFunc(d.added, func(a addition) bool {
		return lang.skipIn(a.stmt) != "" || a.early && lang.exitIn(a.stmt) != ""
	}) {
		return false
	}
	if len(double().FindAllString(stmt{blockOf(now...)}.code(), -1)) > len(double().FindAllString(stmt{blockOf(old...)}.code(), -1)) {
		return false
	}
	cleanups := 0
	var setUp []stmt
	for _, s := range d.lost {
		switch code := s.code(); {
		case !lang.matters(s), s.at(0).is("use", "import", "from") && s.at(1).has(word):
		case isHousekeeping(s):
			cleanups++
		case cleanups > 0 && errorGuard().MatchString(code):
			cleanups--
		case holdsAssertion(s) || u.role == data || s.at(0).is("return", "yield"):
			return false
		default:
			setUp = append(setUp, s)
		}
	}
	return len(setUp) == 0 || w.onlySetUp(setUp, d.added, old)
}

// sameStrings is needed where a check picks tests by name, since any string may be the title of a subtest or a row.
func sameStrings(u, next *unit) bool {
	values := func(u *unit) []string { return valuesIn(stmt{blockOf(slices.Concat(u.marks, u.body)...)}) }
	return slices.Equal(values(u), values(next))
}

var identifier = text.Pattern(`\w+`)

// renameParameters follows a rename into @parametrize("a, b", ...).
func renameParameters(marks []stmt, names map[string]string) []stmt {
	for _, mark := range marks {
		call := mark.at(-1)
		if !mark.at(-2).is("parametrize") || len(call.items) == 0 {
			continue
		}
		var list []string
		for _, name := range identifier().FindAllString(call.items[0].source(), -1) {
			if next, ok := names[name]; ok {
				name = next
			}
			list = append(list, name)
		}
		mark[len(mark)-1] = newGroup("(", false, append([]stmt{words(list...)}, call.items[1:]...))
	}
	return marks
}

var (
	// housekeeping names the calls that wait, or make or remove scratch files.
	housekeeping = text.Pattern(`^([sS]leep|TempDir|TempFile|MkdirTemp|CreateTemp|mkdtemp(Sync)?|mkstemp|(Named)?Temporary(Directory|File)|isolated_filesystem|createTemp(Directory|File)|tempdir)$`)
	tidying      = text.Pattern(`^(func|Cleanup|addCleanup|after|Close|close|Remove(All)?|Name|Stop|cancel|rmtree|rmSync|unlink)$`)
	double       = text.Pattern(`(?i)mock|fake|stub|patch|spy|dummy`)
	errorGuard   = text.Pattern(`^if err!=nil\{<fail>\}$|^(require|assert)\.NoError\(t,err\)$`)
	// plainCall is a function through which an assertion still looks at the value itself.
	plainCall = text.Pattern(`^(?i:len|size|str(ing)?|to_?string|repr|list|set|sorted|type|isinstance|(deep)?equals?|diff|contains|includes|error|json|text|getvalue|read|bytes|unwrap|is_?(ok|err|empty)|` +
		`if|(?-i:to[A-Z]\w*)|\w*assert\w*|expect)$`)
)

func isHousekeeping(s stmt) bool {
	calls := callsIn(s)
	afterwards := s.at(0).is("defer") || s.index("Cleanup", "addCleanup", "after") > 0
	return len(calls) > 0 && !holdsAssertion(s) && !slices.ContainsFunc(calls, func(name string) bool {
		return !housekeeping().MatchString(name) && (!afterwards || !tidying().MatchString(name))
	})
}

// outcomes collects the variables whose own value an assertion looks at. The others set up what it calls.
func outcomes(block []stmt) map[string]bool {
	found := map[string]bool{}
	var look func(s stmt, top bool)
	look = func(s stmt, top bool) {
		for i, n := range s {
			method := s.at(i+1).is(".") && s.at(i+3).opens("(") && !plainCall().MatchString(s[i+2].text)
			if n.kind == word && !method {
				found[n.text] = true
			}
			own := top && i == 3 && s[1].is(".") // assert.Equal(...)
			call := i > 0 && s[i-1].kind == word && n.opens("(") && !plainCall().MatchString(s[i-1].text)
			if !n.block && (own || !call) {
				for _, item := range n.items {
					look(item, false)
				}
			}
		}
	}
	stmt{blockOf(block...)}.walk(func(s stmt) bool {
		if asserts(s) {
			look(s, true)
		}
		return true
	})
	return found
}

// targets lists the variables that a statement assigns to as a whole.
func targets(s stmt) (names []string) {
	head, sign, _ := s.cut("=", ":=")
	if sign == nil || head.index(".") >= 0 || head.at(-1).opens("[") && len(head) > 1 {
		return nil
	}
	head.walk(func(part stmt) bool {
		for _, n := range part {
			if n.kind == word && !n.is("_", "err") {
				names = append(names, n.text)
			}
		}
		return true
	})
	return names
}

// overwrites finds a new line that replaces a result, or its expected value, ahead of an old assertion.
func overwrites(d delta, old []stmt) bool {
	if slices.ContainsFunc(d.added, overwritesOutcome) {
		return true
	}
	if len(d.added) == 0 || slices.ContainsFunc(d.added, func(a addition) bool { return holdsAssertion(a.stmt) && len(targets(a.stmt)) == 0 }) {
		return false // a new case may use the same variables
	}
	assigned, looked := map[string]bool{}, outcomes(old)
	stmt{blockOf(old...)}.walk(func(s stmt) bool {
		for _, name := range targets(s) {
			assigned[name] = true
		}
		return true
	})
	replaced := map[string]int{}
	for _, s := range d.lost {
		for _, name := range targets(s) {
			replaced[name]++
		}
	}
	return slices.ContainsFunc(d.added, func(a addition) bool {
		if !a.early || !a.at(1).is("=") {
			return false
		}
		name := a.at(0).text
		replaced[name]--
		return replaced[name] < 0 && assigned[name] && looked[name]
	})
}

// onlySetUp reports whether lost statements were written another way. Their values have to be there still, a step has
// to be replaced and not dropped, and a result has to come from the same calls.
func (w *rewording) onlySetUp(lost []stmt, added []addition, old []stmt) bool {
	var pool []stmt
	helpers := maps.Clone(w.helpers)
	for _, a := range added {
		pool = append(pool, a.stmt)
		for _, name := range callsIn(a.stmt) {
			pool = append(pool, helpers[name]...)
			delete(helpers, name)
		}
	}
	values, forms, called, steps := map[string]int{}, map[string]bool{}, map[string]bool{}, 0
	for _, s := range pool {
		for _, v := range valuesIn(s) {
			values[v]++
		}
		forms[s.source()], forms["\x00"+s.code()] = true, true
		for _, name := range callsIn(s) {
			called[name] = true
		}
		if len(callsIn(s)) > 0 && !holdsAssertion(s) && !chatter().MatchString(s.code()) {
			steps++
		}
	}
	looked := outcomes(old)
	_, uses := namesIn(old, nil)
	checks := holdsAssertion(stmt{blockOf(old...)})
	return !slices.ContainsFunc(lost, func(s stmt) bool {
		names, calls := targets(s), len(callsIn(s)) > 0
		_, _, value := s.cut("=")
		unused := len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return uses[name] > 1 })
		switch {
		case forms[s.source()], unused && (!calls || forms[value.source()]):
			return false
		case !checks, slices.ContainsFunc(names, func(name string) bool { return looked[name] }), !calls && len(valuesIn(s)) > 0, forms["\x00"+s.code()]:
			return true
		case (unused || s.index("=") < 0) && slices.ContainsFunc(callsIn(s), func(name string) bool { return !called[name] }):
			return true // a call for its own sake may be the very thing that is tested
		}
		for _, v := range valuesIn(s) {
			if values[v]--; values[v] < 0 {
				return true
			}
		}
		if calls {
			steps--
		}
		return steps < 0 || len(pool) == 0
	})
}

func valuesIn(s stmt) (values []string) {
	s.walk(func(inner stmt) bool {
		for _, n := range inner {
			if n.isValue() || n.kind == word && truth().MatchString(n.text) {
				values = append(values, n.text)
			}
		}
		return true
	})
	return values
}

var titled = text.Pattern(`^(RSpec\.)?(it|describe|context|specify|test|scenario|feature)\(?""\)?(do|\{)$`)

// rubyLines is Ruby test code without its quotes, comments, titles and imports.
func rubyLines(source string) string {
	var lines []string
	for _, line := range rows(tokenize(ruby, source)) {
		if code := line.code(); titled().MatchString(code) {
			lines = append(lines, code)
		} else if !line[0].is("require", "require_relative") {
			lines = append(lines, line.source())
		}
	}
	return strings.Join(lines, "\n")
}
