package curate

import (
	"slices"
	"strings"
	"unicode"
)

// categories are tried in order, causes before the symptoms that follow from them. The exit code has already said
// that the command failed: the words only sort it.
var categories = []struct{ name, signs string }{
	{"timeout", "command timed out|test timed out"},
	{"missing-command", "command not found|: not found|executable file not found|missing script|no rule to make target"},
	{"dependency", "modulenotfounderror|importerror|cannot find module|module not found|no required module provides|missing go.sum|eresolve|no matching distribution|unresolved import|could not resolve dependenc"},
	{"permission", "permission denied|eacces|operation not permitted|read-only file system"},
	{"network", "econnrefused|etimedout|enotfound|eaddrinuse|connection refused|could not resolve host|address already in use|network is unreachable|no such host|cannot connect to"},
	{"build", "syntaxerror|syntax error|: undefined|error ts|error[e|undefined reference|compilation failed|build failed|could not compile"},
	{"crash", "panic:|segmentation fault|core dumped|out of memory"},
	{"test", "--- fail|fail:|failed test|assertionerror|test failed|tests failed|test result: failed|fail "},
	{"missing-file", "no such file or directory|enoent|filenotfounderror"},
	{"runtime", "typeerror|referenceerror|valueerror|keyerror|attributeerror|nameerror|exception"},
	{"git", "fatal:|conflict ("},
	{"other", "error|err!|failed"},
}

// categorise names the kind of a failure, and picks the line of its output that shows it.
func categorise(code int, output string) (category, reason string) {
	lines, lower := strings.Split(output, "\n"), strings.Split(strings.ToLower(output), "\n")
	for _, c := range categories {
		signs := strings.Split(c.signs, "|")
		for i, line := range lower {
			if slices.ContainsFunc(signs, func(sign string) bool { return startsWord(line, sign) }) {
				return c.name, lines[i]
			}
		}
	}
	reason = lines[len(lines)-1]
	switch code {
	case 124:
		return "timeout", reason
	case 126:
		return "permission", reason
	case 127:
		return "missing-command", reason
	}
	return "other", reason
}

// startsWord is Contains, except that a sign in the middle of a word is none: FileNotFoundError holds ENOTFOUND.
func startsWord(line, sign string) bool {
	i := strings.Index(line, sign)
	return i == 0 || i > 0 && (sign[0] == ':' || !unicode.IsLetter(rune(line[i-1])))
}

// steady drops what differs between two sightings of one failure: times, line numbers, addresses, temporary names.
func steady(reason string) string {
	return strings.Join(slices.DeleteFunc(strings.FieldsFunc(reason, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }), " ")
}
