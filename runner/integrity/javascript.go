package integrity

import (
	"slices"

	"loopgate/internal/text"
)

var javascript = &language{
	skip: text.Pattern(`^\.(skip|skipIf|runIf|todo|failing|fails|fail|fixme)\b|^x(it|test|describe|context|specify)$|` +
		`\b(this|t|ctx|context|test|testInfo)\.(skip|todo|fixme)\(|^(skip|pending)\(|^\{(.*,)?(skip|todo|fails)([,}]|:[^f])`),
	exit:    text.Pattern(`\bprocess\.exit\(0?\)|\bprocess\.exitCode=0`),
	closure: []string{"function", "=>", "class"},
}

var (
	jsTest  = text.Pattern(`^[xf]?(it|test|specify)$`)
	jsGroup = text.Pattern(`^[xf]?(describe|context|suite)$`)
	// jsFocus silences other tests, so it counts even on a new one.
	jsFocus  = text.Pattern(`\b(it|test|describe|context|suite|specify)(\.\w+)?\.only\b|(?:^|[;{])(fit|fdescribe|FIt|FDescribe)\(""|\("",\{only:true`)
	jsImport = text.Pattern(`^import\b|=(await import|require)\(""\)|^""$|^(export )?(type|interface) `)
)

func (f *suite) readJavaScript(block []stmt, in *scope) {
	for _, s := range block {
		for len(s) > 1 && s[0].is("export", "default", "async", "await") {
			s = s[1:]
		}
		switch {
		case f.readJavaScriptCall(s, in), jsImport().MatchString(s.outline().code()):
		case s[0].is("function", "class") && s.at(-1).opens("{"):
			f.declare(helper, s[1].text, in, nil, s.at(-1).items)
		case s[0].is("const", "let", "var") && len(s) > 1:
			if arrow := s.index("=>", "function"); arrow >= 0 && s.at(-1).opens("{") {
				f.declare(helper, s[1].text, in, nil, s.at(-1).items)
			} else if arrow >= 0 {
				f.declare(helper, s[1].text, in, nil, []stmt{append(words("return"), s[arrow+1:]...)})
			} else {
				f.declare(data, s[1:2].code(), in, nil, []stmt{s[1:]})
			}
		default:
			f.keepLoose(s, in)
		}
	}
}

// readJavaScriptCall takes a statement like it.skip.each(rows)("title", options, function).
func (f *suite) readJavaScriptCall(s stmt, in *scope) bool {
	isTest, isGroup := jsTest().MatchString(s[0].text), jsGroup().MatchString(s[0].text)
	if s[0].kind != word || !isTest && !isGroup || !s.at(-1).opens("(") {
		return false
	}
	args := s.at(-1).items
	if len(args) < 2 {
		return false
	}
	var marks []stmt
	if s[0].text[0] == 'x' {
		marks = append(marks, s[:1])
	}
	for _, n := range s[1 : len(s)-1] {
		if n.is(".") || len(marks) == 0 {
			marks = append(marks, nil)
		}
		marks[len(marks)-1] = append(slices.Clip(marks[len(marks)-1]), n)
	}
	var body []stmt
	for _, arg := range args[1:] {
		switch arrow := arg.index("=>", "function"); {
		case arrow >= 0 && arg.at(-1).opens("{"):
			body = arg.at(-1).items
		case arrow >= 0 && arrow+1 < len(arg):
			body = []stmt{arg[arrow+1:]}
		case arg[0].opens("{"):
			marks = append(marks, arg)
		case body == nil:
			body = []stmt{arg}
		}
	}
	name := title(args[0])
	if isTest && s.index("describe") < 0 {
		f.declare(testCase, name, in, marks, body)
		return true
	}
	inner := f.child(in, name, marks)
	if s.index("each") >= 0 {
		f.declare(data, name, inner, nil, marks)
	}
	f.readJavaScript(body, inner)
	return true
}
