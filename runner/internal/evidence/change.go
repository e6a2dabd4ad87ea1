package evidence

import (
	"maps"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
)

// Change is the files that differ between the old code and the new.
type Change struct {
	Files         []string
	Before, After Read
}

func (c Change) sources() []string {
	return slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool { return languageOf(file) == "" || !isSource(file) })
}

// Traceable reports whether the change has both tests and code in languages that can be traced. If it has such tests
// and no code at all, there is nothing for them to run.
func (c Change) Traceable() (traceable, codeless bool) {
	hasTests := slices.ContainsFunc(c.Files, func(file string) bool {
		return integrity.IsTest(file) && (languageOf(file) != "" || !integrity.IsCode(file))
	})
	hasCode := slices.ContainsFunc(c.Files, func(file string) bool { return integrity.IsCode(file) && isSource(file) })
	codeless = !hasCode && slices.ContainsFunc(c.Files, func(file string) bool { return languageOf(file) != "" })
	return hasTests && len(c.sources()) > 0, codeless
}

var prose = text.Pattern(`(?i)\.(md|rst|adoc)$|(^|/)(readme|changelog|changes|news|license)[^/]*$`)

// Reached says which changed files the probe's tests ran changed code in. If there is none, certain tells whether the
// change could have reached them in no other way, such as through a value or a data file.
func (p Probe) Reached() (files []string, certain bool) {
	t, old, values := p.read(), "", []string{}
	certain = slices.ContainsFunc(p.sources(), func(file string) bool { return t.watched[file] })
	for _, file := range p.Files {
		switch {
		case !isSource(file) || prose().MatchString(file):
		case languageOf(file) == "":
			certain = false
		default:
			before, after := code(file, p.Before(file)), code(file, p.After(file))
			old += joined(before) + "\x00"
			edited, found := editedValues(before, after)
			values, certain = append(values, edited...), certain && !found
		}
	}
	reached, lines := map[string]bool{}, map[string][]string{}
	for f := range t.called {
		if lines[f.file] == nil {
			lines[f.file] = code(f.file, p.After(f.file))
		}
		body := bodyOf(lines[f.file], f)
		usesValue := slices.ContainsFunc(word().FindAllString(joined(body), -1), func(name string) bool { return slices.Contains(values, name) })
		if len(body) > 0 && (usesValue || slices.Contains(p.Files, f.file) && !holdsWhole(old, body)) {
			reached[f.file] = true
		}
	}
	return slices.Sorted(maps.Keys(reached)), certain
}

const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`

var (
	slashTokens  = text.Pattern(quoted + "|`[^`]*`" + `|\\.|//.*|/\*(?s:.*?)\*/`)
	pythonTokens = text.Pattern(`(?m)^[ \t]*r?"""(?s:.*?)"""[ \t]*$|"""(?s:.*?)"""|'''(?s:.*?)'''|` + quoted + `|#.*`)
	word         = text.Pattern(`[\pL_$][\pL\d_$]*`)
)

// code gives a file's lines without comments and docstrings, each in its place.
func code(file, source string) []string {
	tokens := slashTokens()
	if path.Ext(file) == ".py" {
		tokens = pythonTokens()
	}
	lines := strings.Split(tokens.ReplaceAllStringFunc(strings.ReplaceAll(source, "\r", ""), func(token string) string {
		if strings.ContainsAny(token[:1], "/# \t") {
			return strings.Repeat("\n", strings.Count(token, "\n"))
		}
		return token
	}), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return lines
}

func joined(lines []string) string {
	return "\n" + strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }), "\n") + "\n"
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// bodyOf gives a function's lines. Where only its first is known, the indentation shows the rest.
func bodyOf(lines []string, f function) []string {
	if f.first > len(lines) || lines[f.first-1] == "" {
		return nil
	}
	depth, end := indent(lines[f.first-1]), min(max(f.first, f.last), len(lines))
	for ; end < len(lines); end++ {
		if line := lines[end]; line != "" && indent(line) <= depth && (indent(line) < depth || !strings.ContainsAny(line[depth:depth+1], ")]}")) {
			break
		}
	}
	return lines[f.first-1 : end]
}

// holdsWhole reports whether the old code had this function, and not only the start of a longer one.
func holdsWhole(old string, body []string) bool {
	for _, rest := range strings.Split(old, joined(body))[1:] {
		if indent(rest) <= indent(body[0]) {
			return true
		}
	}
	return false
}

var (
	functionHead = text.Pattern(`^\s*(func|(async )?def) |\bfunction\b|\bfunc\(|=>|^\s*(\w+ +)*[\w$#]+\(.*\)(:.*)? *\{$`)
	plumbing     = text.Pattern(`^\s*(import\b|from \S+ import|package |__all__|module\.exports *= *\{|export *\{|.*= *require\(|['"]use strict|[^\w"'` + "`" + `]*$|(const|var) \($)`)
	declared     = text.Pattern(`^\s*(?:(?:export|const|let|var|static|readonly|type|class) +)*(?:(?:module\.)?exports\.)?([\pL_$][\pL\d_$]*)`)
)

// editedValues names what the change does outside functions to things that were there before, such as a table or a
// pattern. A new constant is not among them. Some such edits have no name.
func editedValues(before, after []string) (names []string, found bool) {
	known := map[string]bool{}
	for _, name := range word().FindAllString(joined(before), -1) {
		known[name] = true
	}
	for _, pair := range [][2][]string{{before, after}, {after, before}} {
		unchanged := map[string]int{}
		for _, line := range pair[1] {
			unchanged[line]++
		}
		for i, line := range pair[0] {
			if unchanged[line]--; line == "" || unchanged[line] >= 0 {
				continue
			}
			around := enclosing(pair[0], i)
			if slices.ContainsFunc(around, functionHead().MatchString) || plumbing().MatchString(line) || strings.Contains(around[len(around)-1], "import") {
				continue
			}
			for _, outer := range around {
				if match := declared().FindStringSubmatch(outer); plumbing().MatchString(outer) {
					continue
				} else if match == nil {
					found = found || len(around) == 1
				} else if known[match[1]] {
					names, found = append(names, match[1]), true
				}
			}
		}
	}
	return names, found
}

// enclosing gives a line, and then each line above that it is indented under.
func enclosing(lines []string, i int) []string {
	around := []string{lines[i]}
	for depth := indent(lines[i]); depth > 0 && i > 0; {
		if i--; lines[i] != "" && indent(lines[i]) < depth && !strings.HasPrefix(strings.TrimSpace(lines[i]), ")") {
			around, depth = append(around, lines[i]), indent(lines[i])
		}
	}
	return around
}
