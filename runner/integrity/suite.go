package integrity

import (
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// language is what differs between the test conventions that are understood.
type language struct {
	skip func() *regexp.Regexp // code that keeps a test from running or from failing
	exit func() *regexp.Regexp // code that ends the process with success
	// closure lists the tokens that start a nested function, whose return is its own.
	closure []string
}

type role byte

const (
	testCase role = iota
	helper        // a function
	data          // a variable or constant
)

// unit is a named declaration in test code.
type unit struct {
	role  role
	name  string
	scope *scope
	marks []stmt // decorators, attributes, annotations and modifiers
	body  []stmt
	file  *suite
}

// scope is a file, class, module or describe block.
type scope struct {
	name    string
	parent  *scope
	defined map[string]*unit
	skips   []string // what here can keep the tests inside from running
}

func (s *scope) path() string {
	if s.parent == nil {
		return ""
	}
	return s.parent.path() + "/" + s.name
}

// suite is the test code of one file.
type suite struct {
	path  string
	lang  *language
	units []*unit
	loose []stmt // what is in no declaration: hooks, loops that make tests, a plain script's assertions
	all   []stmt
}

func readSuite(path, source string) *suite {
	f := &suite{path: path, lang: languageOf(path)}
	root := &scope{}
	if f.lang == shell {
		f.readShell(source, root)
		return f
	}
	f.all = parse(f.lang, source)
	switch f.lang {
	case golang:
		f.readGo(source, root)
	case python:
		f.readPython(f.all, root)
	case javascript:
		f.readJavaScript(f.all, root)
	case rust:
		f.readRust(f.all, root, isTestCode(path))
	case java:
		f.readJava(f.all, root, false)
	}
	return f
}

func (f *suite) declare(r role, name string, in *scope, marks, body []stmt) {
	u := &unit{r, name, in, marks, body, f}
	if f.lang == python || f.lang == shell {
		// The later of two definitions replaces the earlier, though a variable's may build on it.
		if earlier := in.defined[name]; earlier != nil {
			if r == data && earlier.role == data {
				u.body = append(earlier.body, body...)
			}
			*earlier = *u
			return
		}
		if in.defined == nil {
			in.defined = map[string]*unit{}
		}
		in.defined[name] = u
	}
	f.units = append(f.units, u)
}

// keepLoose records a statement outside any declaration. One that skips or exits applies to its whole scope.
func (f *suite) keepLoose(s stmt, in *scope) {
	f.loose = append(f.loose, s)
	in.note(f.lang.skipIn(s), f.lang.exitIn(s))
}

func (s *scope) note(skips ...string) {
	for _, skip := range skips {
		if skip != "" {
			s.skips = append(s.skips, skip)
		}
	}
}

// child opens a scope under marks of its own.
func (f *suite) child(parent *scope, name string, marks []stmt) *scope {
	inner := &scope{name: name, parent: parent}
	inner.note(f.lang.skipMarks(marks)...)
	return inner
}

func (l *language) skipMarks(marks []stmt) []string {
	var found []string
	for _, mark := range marks {
		if l.skip().MatchString(mark.code()) {
			found = append(found, mark.source())
		}
	}
	return found
}

// skips lists everything on or around a test that can keep it from running.
func (u *unit) skips() []string {
	found := u.file.lang.skipMarks(u.marks)
	for s := u.scope; s != nil; s = s.parent {
		found = append(found, s.skips...)
	}
	return found
}

func (f *suite) tests() []*unit {
	return slices.DeleteFunc(slices.Clone(f.units), func(u *unit) bool { return u.role != testCase })
}

// caseName returns the title of a test that is a statement: t.Run("title", ...) or it("title", ...).
func caseName(s stmt) (string, bool) {
	call := s.at(-1)
	if !call.opens("(") || len(call.items) < 2 {
		return "", false
	}
	if !s.at(-2).is("Run", "test", "It") && !s[0].is("it", "test", "specify", "describe") {
		return "", false
	}
	return title(call.items[0]), true
}

func title(s stmt) string {
	if len(s) == 1 && s[0].kind == literal {
		return s[0].text
	}
	return s.source()
}

// skipIn returns the code in s that skips the surrounding test, or "". A subtest's skip is its own.
func (l *language) skipIn(s stmt) string {
	var found string
	s.walk(func(inner stmt) bool {
		if _, subtest := caseName(inner); subtest || found != "" {
			return false
		}
		found = l.skip().FindString(inner.outline().code())
		return true
	})
	return strings.Trim(found, "( ")
}

// outline is s without the content of its blocks.
func (s stmt) outline() stmt {
	outline := slices.Clone(s)
	for i, n := range s {
		if n.kind != group {
			continue
		}
		outline[i] = &node{kind: group, text: n.text}
		if !n.block {
			for _, item := range n.items {
				outline[i].items = append(outline[i].items, item.outline())
			}
		}
	}
	return outline
}

// exitIn returns the code in s that leaves the surrounding test without failing it, or "".
func (l *language) exitIn(s stmt) string {
	if _, subtest := caseName(s); subtest {
		return ""
	}
	if l == shell {
		return shellExit(s)
	}
	if call := l.exit().FindString(s.code()); call != "" {
		return call
	}
	return l.jumpIn(s, "return", "continue", "break")
}

func (l *language) jumpIn(s stmt, jumps ...string) string {
	if s.at(0).is("for", "while", "loop", "do", "switch", "select") {
		jumps = []string{"return"}
	}
	for i, n := range s {
		switch {
		case n.is(l.closure...):
			return ""
		case n.is(jumps...) && (i == 0 || !s[i-1].is(".")) && !s.at(i+1).is("Err", ":"):
			return n.text
		case n.opens("{"):
			for _, item := range n.items {
				if jump := l.jumpIn(item, jumps...); jump != "" {
					return jump
				}
			}
		}
	}
	return ""
}

// shown makes a name from the code fit in a sentence.
func shown(name string) string { return text.Head(text.Line(name), 60) }

func (u *unit) String() string {
	if strings.Contains(u.name, " ") || u.file.lang == javascript && u.role == testCase {
		return `"` + shown(u.name) + `"`
	}
	return shown(u.name)
}
