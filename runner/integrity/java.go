package integrity

import (
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var java = &language{
	skip: text.Pattern(`^@([\w.]+\.)?(Disabled\w*|Enabled\w+|Ignore|Tag|Category)\b|^@Test\(.*\b(enabled=false|expected\w*=)|` +
		`\b(assume(True|False|That|NotNull)|assumingThat|Assumptions\.abort|new (SkipException|TestAbortedException))\(|^(private|static|abstract)$`),
	exit:    text.Pattern(`\bSystem\.exit\(0\)|\.halt\(0\)`),
	closure: []string{"->", "new", "class"},
}

var (
	javaTest  = text.Pattern(`^@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property)\b`)
	javaSetUp = text.Pattern(`^@Before`)
)

// readJava takes junit3 to say whether methods are tests by their name alone.
func (f *suite) readJava(block []stmt, in *scope, junit3 bool) {
	for _, s := range block {
		marks, s := javaMarks(s)
		marked := func(pattern *regexp.Regexp) bool {
			return slices.ContainsFunc(marks, func(m stmt) bool { return pattern.MatchString(m.code()) })
		}
		class, equals := s.index("class", "interface"), s.index("=")
		parameters := slices.IndexFunc(s, func(n *node) bool { return n.opens("(") })
		switch {
		case equals > 0:
			f.declare(data, s[equals-1].text, in, nil, []stmt{s[equals-1:]})
		case !s.at(-1).opens("{"):
		case class >= 0:
			nested := slices.ContainsFunc(marks, func(m stmt) bool { return m.at(-1).is("Nested") })
			inner := f.child(in, s[class+1].text, slices.DeleteFunc(marks, func(m stmt) bool { return m[0].is("static") }))
			if in.parent != nil && !nested {
				inner.note("an inner class without @Nested")
			}
			f.readJava(s.at(-1).items, inner, s.index("TestCase") >= 0)
		case parameters > 0:
			name, r := s[parameters-1].text, helper
			if marked(javaTest()) || junit3 && strings.HasPrefix(name, "test") {
				r = testCase
			} else if marked(javaSetUp()) {
				in.note(java.skipIn(s))
			}
			f.declare(r, name, in, marks, s.at(-1).items)
		}
	}
}

// javaMarks takes the annotations and the modifiers that bear on running off the front of a declaration.
func javaMarks(s stmt) (marks []stmt, rest stmt) {
	for {
		end := 1
		switch {
		case s.at(0).is("public", "protected", "final"):
			s = s[1:]
			continue
		case s.at(0).is("private", "static", "abstract"):
		case s.at(0).is("@") && s.at(1).has(word):
			for end = 2; s.at(end).is(".") && s.at(end+1).has(word); {
				end += 2
			}
			if s.at(end).opens("(") {
				end++
			}
		default:
			return marks, s
		}
		marks, s = append(marks, s[:end]), s[end:]
	}
}
