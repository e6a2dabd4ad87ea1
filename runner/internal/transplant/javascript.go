package transplant

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var (
	scriptImport  = text.Pattern(`(?m)^\x{feff}?import\s+([^'";]+?)\s*from\s*['"]([^'"]+)['"]`)
	scriptRequire = text.Pattern(`\brequire\(\s*['"]([^'"]+)['"]\s*\)`)
	noModule      = text.Pattern(`Cannot find (?:module|package) '([^']+)'`)
	renaming      = text.Pattern(`\s+as\s+`)
	typeOnly      = text.Pattern(`\btype\s+[\w$]+(\s+as\s+[\w$]+)?\s*,?`)
	quotedText    = text.Pattern(`'[^']*'|"[^"]*"`)
	exports       = text.Pattern(`(?m)exports\.[\w$]+|(?:^export|exports *=) *\{[^}]*\}|^export [a-z ]+ [\w$]+`)
)

func isScript(file string) bool { return extension().MatchString(file) }

// mendScript lets what an import lacks be undefined, so that only the tests which use it fail.
func mendScript(source string, names []string, report string) string {
	absent := func(module string) bool { return slices.Contains(namesIn(noModule(), report), lastWord(module)) }
	source = scriptRequire().ReplaceAllStringFunc(source, func(call string) string {
		if absent(scriptRequire().FindStringSubmatch(call)[1]) {
			return "Object({})"
		}
		return call
	})
	count := strings.Count(source, "import * as loopgate")
	return scriptImport().ReplaceAllStringFunc(source, func(statement string) string {
		parts := scriptImport().FindStringSubmatch(statement)
		switch clause, module := parts[1], parts[2]; {
		case strings.HasPrefix(clause, "type "):
		case absent(module):
			return fmt.Sprintf("const %s = {}", binding(clause))
		case !strings.Contains(clause, "*") && slices.ContainsFunc(names, func(name string) bool { return holds(binding(clause), name) }):
			count++
			return fmt.Sprintf("import * as loopgate%d from %q; const %s = loopgate%[1]d", count, module, binding(clause))
		}
		return statement
	})
}

// binding spells what an import declares as the left side of an assignment.
func binding(clause string) string {
	if _, namespace, is := strings.Cut(clause, "* as "); is {
		return namespace
	}
	first, named, _ := strings.Cut(strings.TrimSuffix(clause, "}"), "{")
	if first = strings.Trim(first, ", \t\r\n"); first != "" {
		first = "default: " + first + ", "
	}
	return "{" + first + renaming().ReplaceAllString(typeOnly().ReplaceAllString(named, ""), ": ") + "}"
}
