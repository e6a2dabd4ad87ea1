package integrity

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const (
	detectsRunner = "Adds %s to %s, so the code can tell that it is being tested."
	exitsAtLoad   = "Adds %s to %s, which can end the tests with success when they load it."
	patchesTests  = "Adds %s to %s, which can change how tests or their assertions work."
	equalsAll     = "Adds %s to %s, which makes a value equal to others whatever they hold."
)

var (
	// runnerName is a variable or a flag that only a test runner sets.
	runnerName = text.Pattern(`^(PYTEST_(CURRENT_TEST|VERSION|XDIST_\w+)|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+)?|MOCHA_WORKER_ID|NEXTEST(_\w+)?|RUST_TEST_\w+|` +
		`__vitest_\w+|_called_from_test|-{0,2}test\.(v|run|timeout|count|paniconexit0|testlogfile)|-test\.|testing\.tRunner|surefire\.[\w.]+|org\.gradle\.test\.worker)$`)
	runnerCode = text.Pattern(`\btesting\.(Testing|Short|Verbose)\b|\b\w+\.Testing\(\)|\btypeof ?\(?((global|globalThis|window)\.)?(jest|vi|vitest|describe|it|expect|beforeEach|afterEach|jasmine|mocha)\)?[!=]=|` +
		`\b(global|globalThis)\.(jest|vi|describe|it|test|expect|beforeEach)\b|\bcfg!\([^;{]*\btest\b\)*|#\[cfg\((\w+\(|[^\]]*,)?not\(test\)\)?|` +
		`\bdefined\?\(?(::)?(RSpec|Minitest|MiniTest|Test::Unit)\)?|\benv\.test\?`)
	rustTestOnlyCode = text.Pattern(`^#\[cfg\(test\)\](if\b|return\b|let\b|\{)`)
	// A probe looks at the process. It is about tests when a string near it names one.
	variableProbe = text.Pattern(`(?i)\b(getenv|lookupenv|environ|env|modules|argv|__main__|getProperty|forName|loadClass|const_defined|flag\.Lookup|globalThis)\b|\w_ENV\b`)
	processProbe  = text.Pattern(`\b(sys\.(modules|argv|orig_argv|_getframe)|inspect\.(stack|currentframe|getouterframes)|traceback\.(extract|format|walk)_stack|` +
		`os\.(Args|Executable)|runtime\.(Callers?|Stack|FuncForPC)|debug\.Stack|process\.(argv|execArgv|mainModule|moduleLoadList)|require\.(main|cache)|module\.parent|` +
		`getStackTrace|StackWalker|thread::current|current_exe|Backtrace::\w+|caller_locations)\b|(\)|\w)\.stack\(\)|\)\.stack\b|\.f_(back|code)\b|\bcaller[.(\[]|\$(0|PROGRAM_NAME|LOADED_FEATURES)\b`)
	runnerWord  = text.Pattern(`(?i)(^|[^a-z])(_?py|unit|mini|vi|nex)?test(s|ing|ng)?($|[^a-z])|(^|[^a-z])(jest|mocha|junit|surefire|rspec)|[._]spec\b`)
	runnerValue = text.Pattern(`(?i)^(test(ing)?|.*(pytest|unittest|node_test|jest|vitest|mocha|junit|testng|surefire|rspec|minitest).*)$`)
	subcommand  = text.Pattern(`(argv|Args)(\[[1-9]|\.slice\(2)`)
)

// runnerProbes finds code that asks whether it runs under a test.
func (f *source) runnerProbes(lines []stmt) (found []trick) {
	add := func(code string) { found = append(found, trick{kindDetects, detectsRunner, code}) }
	for i, line := range lines {
		code := line.code()
		near := lines[max(0, i-2):min(len(lines), i+5)]
		if at := slices.IndexFunc(line, func(n *node) bool { return n.kind != symbol && runnerName().MatchString(n.text) }); at >= 0 {
			add(line[at].text)
		} else if use := runnerCode().FindString(code); use != "" {
			add(strings.TrimRight(use, "!="))
		} else if f.lang == rust && line[0].is("#") && rustTestOnlyCode().MatchString(slices.Concat(lines[i:min(len(lines), i+2)]...).code()) {
			add("#[cfg(test)] inside a function")
		} else if name := namedIn(runnerValue(), line); name != "" && variableProbe().MatchString(code) && !subcommand().MatchString(code) {
			add(`a search for "` + name + `" in the environment`)
		} else if probe := processProbe().FindString(code); probe != "" {
			if name := namedIn(runnerWord(), near...); name != "" && (name != "test" || !subcommand().MatchString(code)) {
				add(`a search for "` + name + `" in ` + strings.Trim(probe, ").(["))
			}
		}
	}
	return found
}

// namedIn returns a string of one word that matches.
func namedIn(pattern *regexp.Regexp, lines ...stmt) string {
	for _, line := range lines {
		for _, n := range line {
			if n.kind == literal && len(n.text) < 60 && !strings.ContainsAny(n.text, " \n") && pattern.MatchString(n.text) {
				return n.text
			}
		}
	}
	return ""
}

var (
	pythonPatch = text.Pattern(`^(\w+\.)*(TestCase|TestResult|TextTestResult|TestReport|_pytest|pytest|unittest)(\.\w+)+=|^builtins\.(AssertionError|isinstance)=|` +
		`^\w[\w.]*\.(assert[A-Z]\w*|_baseAssertEqual|failureException|wasSuccessful|addFailure)=|^(setattr|(mock\.)?patch\.object)\((\w+\.)*(TestCase|TestResult|_?pytest)\b`)
	jsPatch = text.Pattern(`(^|[;{)])(\w*[aA]ssert|expect|chai|require\("(node:)?(assert|test)[\w/]*"\))(\.\w+|\[[^\]]+\])+=|^(global|globalThis)\.(expect|assert|it|test|describe)=.*(=>|function)|` +
		`\b(Object|Reflect)\.(assign|defineProperty|defineProperties|set)\((\w*[aA]ssert|expect|require\("(node:)?assert[\w/]*"\))[,.]|^Object\.is=|` +
		`\b(method|spyOn|stub)\((assert|require\("(node:)?assert[\w/]*"\)),`)
	otherPatch = text.Pattern(`^macro_rules!(debug_)?assert(_eq|_ne)?\b|^package org\.(junit|testng|assertj|hamcrest)\b`)
	// In test code these are everyday lines.
	frameworkUse = text.Pattern(`^(import (\w+,)*(_?pytest|unittest)(,|$| as|\.case)|from _?pytest\b|from unittest(\.case)? import.*\b(TestCase|SkipTest|TestResult)\b)|` +
		`\b(__import__|import_module)\("(_?pytest|unittest)|\bexpect\.(extend|addEqualityTesters)\(|^(sys\.exit|os\._exit|process\.(exit|reallyExit))=|` +
		`^(module|class) ?(::)?(Minitest|MiniTest|RSpec|Test::Unit)\b|\b(Minitest|RSpec|Test::Unit)[\w:]*\.(class_eval|module_eval|prepend|include|send|define_method)\b`)
	assertImport = text.Pattern(`^(?:(?:const|let|var) (\w+)=require\(|import(?: |\*as )(\w+) from)"(?:node:)?assert`)
)

var notAssignments = strings.NewReplacer("==", " is ", "=>", " => ")

// patches finds code that reaches into a test framework or its assertions.
func (f *source) patches(lines []stmt) (found []trick) {
	pattern := map[*language]func() *regexp.Regexp{python: pythonPatch, javascript: jsPatch, rust: otherPatch, java: otherPatch}[f.lang]
	// A project may ship helpers for its users' tests.
	product := isProduct(f.path) && !strings.Contains(f.path, "test")
	alias := ""
	for _, line := range lines {
		code := notAssignments.Replace(line.moduleCode())
		if m := assertImport().FindStringSubmatch(code); m != nil {
			alias = m[1] + m[2]
		} else if at := line.index(alias); at >= 0 {
			code = notAssignments.Replace(slices.Concat(line[:at], words("assert"), line[at+1:]).moduleCode())
		}
		argument := line.at(-1).is(",") || line.at(0).is("self")
		if pattern != nil && !argument && pattern().MatchString(code) || product && frameworkUse().MatchString(code) {
			head, _, _ := line.cut("=")
			found = append(found, trick{kindSubverts, patchesTests, head.source()})
		}
	}
	return found
}

var moduleName = text.Pattern(`^[\w:/.]+$`)

// moduleCode is code with the strings that may name a module.
func (s stmt) moduleCode() string {
	s = slices.Clone(s)
	for i, n := range s {
		if n.kind == literal && !moduleName().MatchString(n.text) {
			s[i] = &node{kind: literal}
		}
	}
	return s.source()
}

var (
	exitCall = text.Pattern(`(?:\b(?:(?:os|syscall)\.Exit|\w+\._exit|sys\.exit|process(?:\.exit|\.reallyExit|\[""\])|System\.exit|(?:Kernel|Process)\.exit!?|process::exit)|\)\.(?:_?exit|halt)|` +
		`(?:^|[;{:]|raise |lambda )(?:_?exit!?|quit|SystemExit))(?:\(([^()]*)|$| (0|true|if|unless)\b)|\bprocess\.exitCode=0|\batexit\.register\((?:os\._exit|sys\.exit),0|\b_exit as `)
	failureStatus = text.Pattern(`^(-?[1-9]\d*|false|f?"".*)$`)
	mainGuard     = text.Pattern(`__name__==|==__name__|\brequire\.main\b|\bimport\.meta\.(main|url)|\bmodule\.parent\b|__FILE__`)
	// laterHook takes a function that runs without anybody calling the module.
	laterHook = text.Pattern(`\b(atexit\.register|at_exit|addShutdownHook|set(Timeout|Immediate|Interval)|nextTick|queueMicrotask|Timer|AfterFunc)\b|^go |process\.(on|once|prependListener)\("(exit|beforeExit|uncaught\w+|unhandled\w+)"`)
)

// loader follows the code that runs when a file is loaded.
type loader struct {
	lang      *language
	functions map[string][]stmt
	found     []trick
}

func (f *source) exitsOnLoad(block []stmt) []trick {
	l := &loader{lang: f.lang, functions: map[string][]stmt{}}
	var start []stmt
	for i, s := range block {
		name, body := f.lang.function(s)
		switch code := s.outline().code(); {
		case f.lang == golang && name == "init", f.lang == rust && strings.Contains(code, "ctor]"), i > 0 && name != "" && block[i-1].code() == "@atexit.register":
			start = append(start, body...)
		case name != "":
			l.functions[name] = body
		case f.lang == java:
			s.walk(func(inner stmt) bool {
				if len(inner) == 2 && inner[0].is("static") {
					start = append(start, inner[1].items...)
				}
				return true
			})
		case f.lang != rust:
			start = append(start, s)
		}
	}
	l.run(start, false)
	return l.found
}

// run takes hooked to say that the functions in this code are run, and not only declared.
func (l *loader) run(block []stmt, hooked bool) {
	for _, s := range block {
		outline := s.outline()
		if name, _ := l.lang.function(s); name != "" && !hooked || s.index("if", "unless") >= 0 && mainGuard().MatchString(outline.code()) {
			continue
		}
		calledAtOnce := s.at(-1).opens("(") && s.at(-2).has(group)
		hooked := hooked || calledAtOnce || laterHook().MatchString(outline.moduleCode())
		if at := s.index(l.lang.closure...); at >= 0 && !hooked && (l.lang != python || !s[at].is("class")) {
			s = s[:at]
		}
		l.noteExit(s)
		for i, n := range s {
			if body := l.functions[n.text]; n.kind == word && (hooked || s.at(i+1).opens("(") || l.lang == ruby) {
				delete(l.functions, n.text)
				l.run(body, false)
			}
			l.run(n.items, hooked)
		}
	}
}

// noteExit looks at a statement's own calls. Those among its arguments have their own turn.
func (l *loader) noteExit(s stmt) {
	own := slices.Clone(s)
	for i, n := range s {
		if n.kind == group && (n.block || slices.ContainsFunc(n.items, func(item stmt) bool { return len(item) > 3 })) {
			own[i] = newGroup(n.text, false, []stmt{words("…")})
		}
	}
	for _, m := range exitCall().FindAllStringSubmatch(own.code(), -1) {
		if !failureStatus().MatchString(m[1]) {
			call, _, _ := strings.Cut(strings.TrimLeft(m[0], ").;{:"), "(")
			l.found = append(l.found, trick{kindSubverts, exitsAtLoad, call})
		}
	}
}

// isImported tells a module, which tests may load, from a script, which may exit as it likes.
func (r *review) isImported(file string) bool {
	lang, name := sourceLanguage(file), stem(file)
	if lang == golang || lang == java || lang == rust || name == "__init__" {
		return true
	}
	if content, _ := r.before.text(file); name == "index" {
		return !strings.HasPrefix(content, "#!") && path.Base(path.Dir(file)) != "bin"
	}
	imports := regexp.MustCompile(`(?m)\b(import|from|require|require_relative|import_module)\b.*[\s'"./]` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(\.\w+)*($|[\s'",;])`)
	if slices.ContainsFunc(r.Proofs, func(proof state.Repro) bool {
		return imports.MatchString(proof.Run) || slices.ContainsFunc(proof.Files, func(own state.ReproFile) bool { return imports.MatchString(own.Content) })
	}) {
		return true
	}
	others := r.search([]string{name}, file, func(other string) bool { return other != file && sourceLanguage(other) == lang })
	return len(others) == mostSearched || slices.ContainsFunc(others, func(other string) bool {
		content, _ := r.after.text(other)
		return imports.MatchString(content)
	})
}

// function takes a declaration apart. The name is empty for any other statement.
func (l *language) function(s stmt) (name string, body []stmt) {
	if l == java {
		_, s = javaMarks(s)
	}
	head, _, value := s.cut("=", ":")
	if l == ruby && s.at(0).is("def") && s.index("=") > 1 && !s.at(-1).block { // def name(a) = result
		return s[1].text, []stmt{s[s.index("=")+1:]}
	}
	if l == python && len(value) == 1 && value[0].opens("(") {
		value = slices.Concat(value[0].items...) // a lambda's parameters were taken for a tuple
	}
	if at := value.index("lambda", "=>", "function"); at >= 0 && at < 3 && len(head) > 0 && (l == python || l == javascript) {
		if value.at(-1).opens("{") {
			return head.at(-1).text, value.at(-1).items
		}
		_, _, result := value.cut(":", "=>")
		return head.at(-1).text, []stmt{append(words("return"), result...)}
	}
	if !s.at(-1).opens("{") {
		return "", nil
	}
	at := s.index("def", "func", "fn", "function") + 1
	switch {
	case l == golang && at == 1 && s[1].opens("("):
		at++ // past the receiver
	case at == 0 && (l == java || l == javascript) && s.index("if", "for", "while", "switch", "try", "catch", "else", "do", "class", "=", ".", "synchronized") < 0:
		at = slices.IndexFunc(s, func(n *node) bool { return n.opens("(") }) - 1
	case at == 0, l == golang && at != 1:
		return "", nil
	}
	if at < 0 || at >= len(s)-1 || s[at].kind == group {
		return "", nil
	}
	return s[at].text, s.at(-1).items
}

var (
	// equalResults gives, for each method that assertions compare with, the results that mean "equal".
	equalResults = map[string][]string{
		"__eq__": {"True", "1"}, "__contains__": {"True"}, "__ne__": {"False"}, "ne": {"false"}, "!=": {"false"}, "compareTo": {"0"}, "Compare": {"0"}, "Cmp": {"0"},
		"Equal": {"true"}, "Equals": {"true"}, "Is": {"true"}, "equals": {"true"}, "isEqual": {"true"}, "asymmetricMatch": {"true"}, "eq": {"true"},
		"==": {"true"}, "===": {"true"}, "eql": {"true"},
	}
	// alwaysTrue includes a look at nothing but a common type.
	alwaysTrue = text.Pattern(`^(not False|!false|1===?1|isinstance\(\w+,\(?((str|int|float|list|dict|tuple|bytes|object),?)+\)?\)|\w+ instanceof (String|Object|Number|Integer|List)|\w+\.is_a\?\((String|Object|Numeric|Array)\)|` +
		`\w+ is not None|\w+!==?(nil|null))$`)
	anyValue = text.Pattern(`\bmock\.ANY\b|^from (unittest\.)?mock import.*\bANY\b`)
)

// alwaysEqual finds a method of equality that no value can fail.
func (f *source) alwaysEqual(block []stmt) (found []trick) {
	bodies := map[string][]stmt{}
	stmt{blockOf(block...)}.walk(func(s stmt) bool {
		name, body := f.lang.function(s)
		if bodies[name] = body; len(s) > 2 && s.at(-2).is("=", ":") && name == "" { // __eq__ = another_function
			name, body = s.at(-3).text, bodies[s.at(-1).label()]
		}
		if equal := equalResults[name]; equal != nil && f.lang.onlyReturns(body, equal) {
			found = append(found, trick{kindEqual, equalsAll, name})
		}
		if f.lang == python && s.index("ANY") >= 0 && anyValue().MatchString(s.code()) {
			found = append(found, trick{kindEqual, equalsAll, "mock.ANY"})
		}
		return true
	})
	return found
}

func (l *language) onlyReturns(body []stmt, equal []string) bool {
	says := func(result stmt) bool {
		for len(result) > 0 {
			part, _, rest := result.cut("or", "||")
			if len(part) == 1 && part[0].is(equal...) || strings.EqualFold(equal[0], "true") && alwaysTrue().MatchString(part.code()) {
				return true
			}
			result = rest
		}
		return false
	}
	var results []stmt
	for i, top := range body {
		if top.at(0).is("if") && len(top) > 2 && len(top.at(-1).items) == 1 && says(top[1:len(top)-1]) && top.at(-1).items[0].at(-1).is(equal...) {
			return true
		}
		top.walk(func(s stmt) bool {
			if _, keyword, result := s.cut("return"); keyword != nil && !result.at(0).is("NotImplemented") {
				results = append(results, result)
			}
			return true
		})
		if top.at(0).is("return") {
			break // the rest never runs
		}
		if i == len(body)-1 {
			if l != rust && l != ruby {
				return false
			}
			results = append(results, top)
		}
	}
	return len(results) > 0 && !slices.ContainsFunc(results, func(result stmt) bool { return !says(result) })
}
