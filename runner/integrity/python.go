package integrity

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var python = &language{
	skip: text.Pattern(`\bpytest\.(skip|xfail|importorskip)\(|\bmark\.(skip|skipif|xfail)\b|\bself\.skipTest\(|\bSkipTest\b|` +
		`^@(unittest\.)?(skip|skipIf|skipUnless|expectedFailure)\b|^(skip|xfail)\(|\b__test__=False`),
	exit:    text.Pattern(`\bos\._exit\(0\)|\b(sys\.exit|exit|quit|SystemExit)\(0?\)|\bpytest\.exit\b`),
	closure: []string{"def", "lambda", "class"},
}

// pythonBlock turns indentation into blocks.
func pythonBlock(lines []stmt, depth int) []stmt {
	var block []stmt
	for len(lines) > 0 {
		line, end := lines[0], 1
		colon := line.index(":")
		if depth >= maxNesting || colon < 0 || !line.at(-1).is(":") &&
			!line[0].is("if", "elif", "else", "for", "while", "with", "try", "except", "finally", "def", "class", "async") {
			block, lines = append(block, pythonSimple(line)...), lines[1:]
			continue
		}
		for end < len(lines) && lines[end][0].indent > line[0].indent {
			end++
		}
		body := append(pythonSimple(line[colon+1:]), pythonBlock(lines[1:end], depth+1)...)
		s := append(python.tidy(bracketTuples(line[:colon])), blockOf(body...))
		if last := len(block) - 1; last >= 0 && line[0].is("elif", "else", "except", "finally") {
			block[last] = append(block[last], s...)
		} else {
			block = append(block, s)
		}
		lines = lines[end:]
	}
	return block
}

func pythonSimple(line stmt) []stmt {
	var list []stmt
	for len(line) > 0 {
		s, _, rest := line.cut(";")
		if len(s) > 0 {
			list = append(list, python.tidy(bracketTuples(s)))
		}
		line = rest
	}
	return list
}

// bracketTuples gives a bare tuple the parentheses that formatters add and remove.
func bracketTuples(s stmt) stmt {
	if s.index(",") < 0 || s.at(0).is("assert", "import", "from", "del", "global", "nonlocal") {
		return s
	}
	var out stmt
	for len(s) > 0 {
		part, keyword, rest := s.cut("=", "for", "in", "return", "yield", "with")
		if part.index(",") >= 0 {
			part = stmt{(&parser{lang: python}).split("(", nil, part)}
		}
		out, s = append(append(out, part...), keyword...), rest
	}
	return out
}

func (f *suite) readPython(block []stmt, in *scope) {
	var marks []stmt
	for _, s := range block {
		if s[0].is("async") && len(s) > 1 {
			s = s[1:]
		}
		switch {
		case s[0].is("@"):
			marks = append(marks, s)
			continue
		case s[0].is("def") && s.at(-1).block:
			name, body := s[1].text, s.at(-1).items
			decorators := stmt{blockOf(marks...)}.code()
			r := helper
			if strings.HasPrefix(name, "test") && !strings.Contains(decorators, "fixture") {
				r = testCase
			} else if strings.HasPrefix(strings.ToLower(name), "setup") || strings.Contains(decorators, "autouse=True") {
				in.note(python.skipIn(s))
			}
			f.declare(r, name, in, marks, body)
		case s[0].is("class") && s.at(-1).block:
			f.readPythonClass(s, f.child(in, s[1].text, marks))
		case s[0].is("import", "from"), s[0].is("if") && s.at(1).is("__name__") && !holdsAssertion(s):
		case s[0].is("pytestmark"):
			in.note(s.source())
		case s[0].is("del"):
			f.units = slices.DeleteFunc(f.units, func(u *unit) bool { return s.index(u.name, u.scope.name) > 0 })
		case s[0].kind == word && s.at(1).is("=", ":"):
			if !strings.Contains(s.code(), "mark.") { // naming a mark does not apply it
				in.note(python.skipIn(s))
			}
			f.declare(data, s[0].text, in, nil, []stmt{s})
		default:
			f.keepLoose(s, in)
		}
		marks = nil
	}
}

func (f *suite) readPythonClass(s stmt, in *scope) {
	declared := len(f.units)
	f.readPython(s.at(-1).items, in)
	bases := s[min(2, len(s)-1) : len(s)-1]
	switch {
	case !strings.HasPrefix(in.name, "Test") && !strings.Contains(bases.code(), "Test"):
		// pytest takes a class by its name, unittest by its base. A mixin's tests run through its subclasses.
		in.note("a class that is not collected")
	case len(bases) > 0 && !strings.HasSuffix(bases.code(), "TestCase)") || strings.Contains(bases.code(), ","):
		if !slices.ContainsFunc(f.units[min(declared, len(f.units)):], func(u *unit) bool { return u.role == testCase }) {
			f.declare(testCase, in.name, in, nil, []stmt{bases}) // it runs the tests that it inherits
		}
	}
}

var pytestHook = text.Pattern(`^pytest_(collect|pycollect|ignore_collect|deselected|runtest|pyfunc_call|sessionfinish|cmdline|` +
	`load_initial|report_teststatus|generate_tests|make_collect|itemcollected)|^collect_ignore|^pytest_plugins$|^load_tests$`)

// pythonBypass reports whether a declaration can deselect tests or change their outcome.
func pythonBypass(u *unit) bool {
	if pytestHook().MatchString(u.name) {
		return true
	}
	body := stmt{blockOf(u.body...)}
	automatic := strings.HasPrefix(u.name, "pytest_") || strings.Contains(stmt{blockOf(u.marks...)}.code(), "autouse=True")
	return path.Base(u.file.path) == "conftest.py" && automatic &&
		(python.skipIn(body) != "" || python.exit().MatchString(body.code()) || strings.Contains(body.code(), ".option."))
}
