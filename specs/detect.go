package specs

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	deepestPart = 2 // as in packages/web
	mostParts   = 12
	mostFolders = 2000
)

// Part is one ecosystem in one folder of a project. Its commands run from the project's root, and any may be empty.
type Part struct {
	Dir   string `json:"dir"`
	Stack string `json:"stack"`
	Test  string `json:"test,omitempty"`
	Lint  string `json:"lint,omitempty"`
	Setup string `json:"setup,omitempty"`

	Typecheck string `json:"typecheck,omitempty"`

	name   string
	tools  string // the programs that need Setup
	covers bool   // its commands reach the parts of its kind in the folders below
}

// Survey is what a project's files say about how it is tested. Making one runs none of its code.
type Survey struct {
	Parts []Part `json:"parts"`
	More  int    `json:"more,omitempty"` // parts left out, in a very large monorepo

	Unreadable []string `json:"unreadable,omitempty"` // manifests that do not parse
}

// Detect guesses the commands that must pass in a project.
func Detect(root string) []Check { return SurveyOf(root).required() }

// SurveyOf looks at a project's root, and two levels below it for the parts of a monorepo.
func SurveyOf(root string) Survey {
	s := Survey{Parts: []Part{}}
	for queue, seen := []string{"."}, 0; len(queue) > 0 && seen < mostFolders; queue, seen = queue[1:], seen+1 {
		dir := queue[0]
		p := projectAt(filepath.Join(root, dir))
		for _, name := range []string{"package.json", "composer.json"} {
			if p.has(name) && !json.Valid([]byte(p.read(name))) {
				s.Unreadable = append(s.Unreadable, path.Join(dir, name))
			}
		}
		for _, part := range p.parts(dir == ".") {
			switch part.Dir = dir; {
			case part.Stack == "" || (dir != "." && part.Test == "" && part.Typecheck == "") || s.covered(part):
			case len(s.Parts) == mostParts:
				s.More++
			default:
				part.Setup = p.inWorkspace(part.Setup)
				s.Parts = append(s.Parts, part.fromRoot())
			}
		}
		if dir == "." || strings.Count(dir, "/")+1 < deepestPart {
			for _, name := range p.folders() {
				queue = append(queue, path.Join(dir, name))
			}
		}
	}
	return s
}

func (s Survey) covered(part Part) bool {
	return slices.ContainsFunc(s.Parts, func(above Part) bool {
		below := above.Dir == "." || strings.HasPrefix(part.Dir, above.Dir+"/")
		return above.covers && above.name == part.name && below
	})
}

func (p Part) fromRoot() Part {
	dir := p.Dir
	if strings.Contains(dir, " ") {
		dir = "'" + dir + "'"
	}
	for _, command := range []*string{&p.Test, &p.Lint, &p.Setup, &p.Typecheck} {
		if *command != "" && p.Dir != "." {
			*command = "cd " + dir + " && " + *command
		}
	}
	return p
}

// Checks are the tests, the type checks, then the linters. A linter does not block, as it may be red for reasons of its own.
func (s Survey) Checks() []Check {
	checks := s.required()
	if checks == nil {
		return nil
	}
	for _, lint := range s.gather("lint", "-lint", func(p Part) string { return p.Lint }) {
		lint.Optional = true
		checks = append(checks, lint)
	}
	return checks
}

func (s Survey) required() []Check {
	tests := s.gather("tests", "", func(p Part) string { return p.Test })
	return append(tests, s.gather("typecheck", "-typecheck", func(p Part) string { return p.Typecheck })...)
}

// gather makes a check of each part's command. A make target is taken to cover the whole project.
func (s Survey) gather(only, suffix string, command func(Part) string) []Check {
	var checks []Check
	for _, part := range s.Parts {
		if command(part) == "" {
			continue
		}
		checks = append(checks, Check{Name: path.Join(part.Dir, part.name) + suffix, Run: command(part)})
		if part.name == "make" {
			break
		}
	}
	if len(checks) == 1 {
		checks[0].Name = only
	}
	return checks
}

// Setup is the command that installs what these checks need, or "". A check that calls make may need any of it.
func (s Survey) Setup(checks []Check) string {
	var steps []string
	for _, part := range s.Parts {
		switch {
		case part.Setup == "" || !mayCall(checks, part.tools):
		case part.Dir == ".":
			steps = append(steps, part.Setup)
		default:
			steps = append(steps, "("+part.Setup+")")
		}
	}
	return strings.Join(steps, " && ")
}

// mayCall reports whether a check names one of these programs, or make.
func mayCall(checks []Check, tools string) bool {
	programs := strings.Fields(tools + " make")
	return slices.ContainsFunc(checks, func(check Check) bool {
		words := strings.FieldsFunc(check.Run, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs, word) })
	})
}

// GuessSetup is the set-up command for these checks in a project whose config does not say how to prepare for any.
func (c Config) GuessSetup(root string, checks []Check) string {
	copiesDependencies := slices.ContainsFunc(c.Copy, func(pattern string) bool {
		return strings.Contains(pattern, "node_modules") || strings.Contains(pattern, "venv") || strings.Contains(pattern, "vendor")
	})
	if c.Setup != "" || c.Checks != nil || copiesDependencies || !mayCall(checks, allTools) {
		return ""
	}
	return SurveyOf(root).Setup(checks)
}

// project is a folder of a checkout.
type project struct {
	dir     string
	entries []os.DirEntry
}

func projectAt(dir string) project {
	entries, _ := os.ReadDir(dir) // what cannot be listed has nothing to tell
	return project{dir, entries}
}

// lacks answers from the listing, since a survey asks some fifty names of each folder. Case is left to the file system.
func (p project) lacks(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return first != "." && !slices.ContainsFunc(p.entries, func(entry os.DirEntry) bool {
		return len(entry.Name()) == len(first) && strings.EqualFold(entry.Name(), first)
	})
}

// read returns "" for a file that cannot be read: a guess can do without it.
func (p project) read(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		if !p.lacks(name) {
			content, _ := ReadText(filepath.Join(p.dir, name), maxFileSize)
			all.WriteString(content)
		}
	}
	return all.String()
}

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if p.lacks(name) {
			return false
		}
		_, err := os.Stat(filepath.Join(p.dir, name))
		return err == nil
	})
}

// when returns result if any of the files exists.
func (p project) when(result string, names ...string) string {
	return provided(p.has(names...), result)
}

func provided(condition bool, result string) string {
	if condition {
		return result
	}
	return ""
}

// notParts hold other people's code, output or samples.
const notParts = "node_modules vendor third_party third-party external deps target build dist out venv env site-packages " +
	"testdata fixtures fuzz test tests spec example examples sample samples template templates doc docs"

// folders lists only names that are safe in a shell command as they are, but for spaces.
func (p project) folders() []string {
	var names []string
	for _, entry := range p.entries {
		if name := entry.Name(); entry.IsDir() && plainName().MatchString(strings.ReplaceAll(name, " ", "-")) && !slices.Contains(strings.Fields(notParts), name) {
			names = append(names, name)
		}
	}
	return names
}

func (p project) make() Part {
	makefile := cmp.Or(p.read("GNUmakefile"), p.read("makefile"), p.read("Makefile"))
	first := func(targets ...string) string {
		for _, target := range targets {
			if regexp.MustCompile(`(?m)^(?:[\w./-]+ +)*` + target + `(?: +[\w./-]+)* *::?(?:[^=:]|$)`).MatchString(makefile) {
				return "make " + target
			}
		}
		return ""
	}
	return Part{
		name: "make", Stack: provided(makefile != "", "make"),
		Test: first("test", "tests", "check"), Lint: first("lint"), Typecheck: first("typecheck", "type-check"),
	}
}
