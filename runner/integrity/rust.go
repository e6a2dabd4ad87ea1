package integrity

import (
	"slices"

	"loopgate/internal/text"
)

var rust = &language{
	skip:    text.Pattern(`^#\[(ignore|should_panic|cfg\(|cfg_attr\(.*\b(ignore|should_panic))`),
	exit:    text.Pattern(`\bexit\(0\)`),
	closure: []string{"fn", "|", "||"},
}

var (
	rustTest     = text.Pattern(`^#\[(\w+::)*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b`)
	rustTestOnly = text.Pattern(`^#\[cfg\((all\()?test\b`)
)

// readRust takes testCode to say whether everything here is test code, as under tests/ or #[cfg(test)].
func (f *suite) readRust(block []stmt, in *scope, testCode bool) {
	for _, s := range block {
		var marks []stmt
		isTest, testOnly := false, testCode
		for s.at(0).is("#") && (s.at(1).opens("[") || s.at(1).is("!") && s.at(2).opens("[")) {
			inner := s[1].is("!")
			if inner {
				s = s[1:]
			}
			mark := stmt{{kind: symbol, text: "#"}, s[1]}
			s = s[2:]
			code := mark.code()
			isTest, testOnly = isTest || rustTest().MatchString(code), testOnly || rustTestOnly().MatchString(code)
			switch {
			case code == "#[cfg(test)]":
			case inner:
				in.note(rust.skipMarks([]stmt{mark})...)
			default:
				marks = append(marks, mark)
			}
		}
		keyword := s.index("fn", "mod", "const", "static", "use", "impl", "struct", "enum")
		name := s.at(keyword + 1)
		switch body := s.at(-1); {
		case keyword < 0 && s.at(0).is("proptest") && body.opens("{"):
			f.readRust(body.items, in, true)
		case keyword < 0 && testOnly && len(s) > 0:
			f.loose = append(f.loose, s) // a macro that makes tests
		case keyword < 0 || name == nil:
		case s[keyword].is("mod") && body.opens("{"):
			f.readRust(body.items, f.child(in, name.text, marks), testOnly)
		case s[keyword].is("mod") && (testOnly || name.is("tests", "test")):
			// The module's file runs only while this line is there.
			f.declare(testCase, "mod "+name.text, in, marks, nil)
		case s[keyword].is("fn") && body.opens("{") && isTest:
			f.declare(testCase, name.text, in, slices.DeleteFunc(marks, func(m stmt) bool { return len(m[1].items) == 1 && m[1].items[0].at(-1).is("test") }), body.items)
		case s[keyword].is("fn") && body.opens("{") && testOnly:
			f.declare(helper, name.text, in, marks, body.items)
		case s[keyword].is("const", "static") && testOnly:
			// The type is left out, as an array's holds its length.
			f.declare(data, name.text, in, nil, []stmt{append(stmt{name}, s[max(s.index("="), 0):]...)})
		}
	}
}
