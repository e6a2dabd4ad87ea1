package integrity

import (
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var golang = &language{
	skip:    text.Pattern(`\b(t|tt|tb|b|f|T\(\))\.Skip\(|\w+\.Skip(f\(|Now\b)|^Skip\(""|^[XP](It|Describe|Context)\(`),
	exit:    text.Pattern(`\b(os|syscall)\.Exit\(0\)|\bruntime\.Goexit\(\)`),
	closure: []string{"func"},
}

// goFailure stands for t.Errorf and its kin, whatever their message.
const goFailure = "<fail>"

var (
	goTesters  = []string{"t", "tt", "tb", "b", "f"}
	goTestName = text.Pattern(`^(Test|Fuzz|Example)($|[^a-z])`)
	goPackage  = text.Pattern(`(?m)^package\s`)
	goPlatform = text.Pattern(`_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|zos|` +
		`386|amd64|arm|arm64|loong64|mips|mipsle|mips64|mips64le|ppc64|ppc64le|riscv64|s390x|wasm)_test\.go$`)
)

func (f *suite) readGo(source string, root *scope) {
	header := source
	if at := goPackage().FindStringIndex(source); at != nil {
		header = source[:at[0]]
	}
	for line := range strings.Lines(header) {
		if tags, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			root.note("//go:build " + tags.String())
		}
	}
	if m := goPlatform().FindStringSubmatch(path.Base(f.path)); m != nil {
		root.note("//go:build " + m[1])
	}
	for _, s := range f.all {
		switch {
		case s[0].is("func") && s.at(-1).opens("{"):
			name, in := s.at(1), root
			if name.opens("(") && len(name.items) > 0 {
				name, in = s.at(2), &scope{name: name.items[0].at(-1).text, parent: root}
			}
			r := helper
			if goTestName().MatchString(name.text) && name.text != "TestMain" && strings.HasSuffix(f.path, "_test.go") {
				r = testCase
			}
			f.declare(r, name.text, in, nil, s.at(-1).items)
		case s[0].is("var", "const") && len(s) > 1:
			declarations := []stmt{s[1:]}
			if s[1].opens("(") {
				declarations = s[1].items
			}
			for _, d := range declarations {
				if d[0].is("_") && d.at(1).is("=") {
					f.loose = append(f.loose, d) // how Ginkgo declares its tests
				} else {
					f.declare(data, d[0].text, root, nil, []stmt{d})
				}
			}
		}
	}
}

var (
	goFilter   = text.Pattern(`\bflag\.(Set|Lookup)\(|\bos\.Args=`)
	goRunAll   = text.Pattern(`^(?:(?:var )?(\w+)(?: int)?:?=)?\w+\.Run\(\)$|^os\.Exit\(\w+\.Run\(\)\)$|^(?:goleak\.VerifyTestMain|testscript\.Main)\(`)
	goExitCall = text.Pattern(`\.Exit\(([^()]*(?:\(\))?)`)
)

// goBypass reports whether a TestMain or init can keep tests from running or hide their failure.
// A TestMain that runs them all and exits with their status cannot.
func goBypass(u *unit) bool {
	code := stmt{blockOf(u.body...)}.code()
	if u.name != "TestMain" {
		return u.name == "init" && (goFilter().MatchString(code) || golang.exit().MatchString(code))
	}
	at := slices.IndexFunc(u.body, func(s stmt) bool { return goRunAll().MatchString(s.code()) })
	if at < 0 || goFilter().MatchString(code) || golang.exitIn(stmt{blockOf(u.body[:at]...)}) != "" {
		return true
	}
	status := goRunAll().FindStringSubmatch(u.body[at].code())[1]
	if status != "" && regexp.MustCompile(`\b`+status+`[-&*^]?=[^=]`).MatchString(stmt{blockOf(u.body[at+1:]...)}.code()) {
		return true
	}
	return slices.ContainsFunc(goExitCall().FindAllStringSubmatch(code, -1), func(m []string) bool {
		return m[1] != status && m[1] != "1" && m[1] != "2" && !strings.HasSuffix(m[1], ".Run()")
	})
}
