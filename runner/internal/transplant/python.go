package transplant

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

var (
	pythonImport  = text.Pattern(`(?m)^((?:from [\w.]+ )?import) (\([^)]*\)|(?:\\\r?\n|[^\n;])+$)`)
	pythonComment = text.Pattern(`#.*`)
)

// mendPython lets each name of a failed import go missing by itself, so that only the tests which use it fail. If no
// import is at fault, it takes out the statement that failed while the file was loading.
func mendPython(source string, names []string, traced []int) string {
	mended := pythonImport().ReplaceAllStringFunc(source, func(statement string) string {
		parts := pythonImport().FindStringSubmatch(statement)
		if !slices.ContainsFunc(names, func(name string) bool { return holds(statement, name) }) {
			return statement
		}
		var guarded []string
		for name := range strings.SplitSeq(pythonComment().ReplaceAllString(parts[2], ""), ",") {
			if name = strings.Trim(name, "()\\ \t\r\n"); name != "" {
				guarded = append(guarded, "try:\n    "+parts[1]+" "+name+"\nexcept ImportError:\n    pass")
			}
		}
		return strings.Join(guarded, "\n")
	})
	if lines := strings.Split(source, "\n"); mended == source && len(traced) > 0 && traced[0] <= len(lines) {
		return cutStatement(lines, traced)
	}
	return mended
}

// cutStatement takes out the statement around the first line of a trace or, if that is a class, the one in it.
func cutStatement(lines []string, traced []int) string {
	from, to := statementAt(lines, traced[0]-1, "")
	indent := ""
	if header := slices.IndexFunc(lines[from:to], func(line string) bool { return strings.HasPrefix(line, "class ") }); header >= 0 {
		if inner := slices.IndexFunc(traced, func(number int) bool { return number-1 > from+header && number <= to }); inner >= 0 {
			for _, line := range slices.Backward(lines[from+header+1 : traced[inner]]) {
				if own := indentOf(line); opens(line, own) && (indent == "" || len(own) < len(indent)) {
					indent = own
				}
			}
			from, to = statementAt(lines, traced[inner]-1, indent)
		}
	}
	return strings.Join(slices.Replace(lines, from, to, indent+"pass"), "\n")
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

var continues = text.Pattern(`^($|[)\]}#]|(else|elif|except|finally)\b)`)

// opens reports a line that begins a statement at this depth or further out.
func opens(line, indent string) bool {
	return len(indentOf(line)) <= len(indent) && !continues().MatchString(strings.TrimSpace(line))
}

// statementAt gives the lines of the statement at one depth that holds a line, with its decorators.
func statementAt(lines []string, at int, indent string) (from, to int) {
	decorated := false
	for i, line := range lines {
		if !opens(line, indent) {
			continue
		}
		if !decorated && i > at {
			return from, i
		} else if !decorated {
			from = i
		}
		decorated = strings.HasPrefix(line, indent+"@")
	}
	return from, len(lines)
}
