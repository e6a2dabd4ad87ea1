package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/state"
)

// pairTests takes out each missing test and a new one that share a key. A new test stands in for one old one at most.
func pairTests(changes *state.TestChanges, oldKeys, newKeys func(state.Test) []string) {
	waiting := map[string][]int{}
	for i, test := range changes.New {
		if test.Outcome != state.TestSkipped && len(changes.Gone) > 0 {
			for _, key := range newKeys(test) {
				waiting[key] = append(waiting[key], i)
			}
		}
	}
	taken := map[string]bool{}
	changes.Gone = slices.DeleteFunc(changes.Gone, func(test state.Test) bool {
		return test.Outcome != state.TestSkipped && slices.ContainsFunc(oldKeys(test), func(key string) bool {
			for ; len(waiting[key]) > 0; waiting[key] = waiting[key][1:] {
				if name := changes.New[waiting[key][0]].Name; !taken[name] {
					taken[name] = true
					return true
				}
			}
			return false
		})
	})
	changes.New = slices.DeleteFunc(changes.New, func(test state.Test) bool { return taken[test.Name] })
}

// generatedID matches what a run puts into a name: a time, an address, a hash, a temporary folder.
var generatedID = text.Pattern(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]{6,}|\d\d:\d\d:\d\d[.\d]*|/tmp/[^\s/\]]+|[0-9a-f]{9,}`)

func withoutIDs(name string) string { return generatedID().ReplaceAllString(name, "#") }

// pairRenamed pairs the tests that were renamed or moved, and kept what they assert. It reads any language, by
// finding a test's title in the changed files and taking the lines that are indented under it.
func pairRenamed(ctx context.Context, changes *state.TestChanges, input integrity.Input) {
	var before, after declarations
	for _, change := range input.Changes {
		if ctx.Err() != nil {
			return
		}
		if old, err := input.Before(cmp.Or(change.OldPath, change.Path)); err == nil {
			before.read(string(old))
		}
		if now, err := input.After(change.Path); err == nil {
			after.read(string(now))
		}
	}
	// A test that the change did not touch may still get another name, from its module or its group.
	pairTests(changes, before.keys, after.keys)
	// A renamed test may also have gained assertions.
	const mostCompared = 200
	if len(changes.Gone) > mostCompared {
		return
	}
	olds := make([]oldTest, len(changes.Gone))
	for i, old := range changes.Gone {
		olds[i].bodies, olds[i].rest = before.find(old)
	}
	grown := func(test state.Test) (keys []string) {
		bodies, rest := after.find(test)
		for i, old := range changes.Gone {
			if slices.ContainsFunc(bodies, olds[i].heldBy) && rest == olds[i].rest {
				keys = append(keys, old.Name)
			}
		}
		return keys
	}
	pairTests(changes, func(test state.Test) []string { return []string{test.Name} }, grown)
}

// declarations are the lines of some files, under each title that may be declared there.
type declarations map[string][][]string

var (
	declaredTitle = text.Pattern("(?:func|def|fn|function|void|fun)\\s+(\\w+)|\"([^\"]+)\"|'([^']+)'|`([^`]+)`")
	assertsWord   = text.Pattern(`(?i)assert|expect|require\.|should|raises|throws|\bt\.\w+|\bif\b|\bis\(|\bok\(`)
	titleBreaks   = strings.NewReplacer("_", " ")
	sameQuotes    = strings.NewReplacer("'", `"`, " ", "", "\t", "", ";", "")
)

func (d *declarations) read(source string) {
	const longestBody = 300
	if *d == nil {
		*d = declarations{}
	}
	lines := strings.Split(source, "\n")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for i, line := range lines {
		found := declaredTitle().FindStringSubmatch(line[:min(len(line), 500)])
		if found == nil {
			continue
		}
		title := strings.Join(found[1:], "")
		body := []string{sameQuotes.Replace(strings.Replace(line, title, "", 1))}
		for _, inner := range lines[i+1 : min(len(lines), i+longestBody)] {
			if bare := strings.TrimSpace(inner); bare != "" && bare != "{" {
				if indent(inner) <= indent(line) {
					break
				}
				body = append(body, sameQuotes.Replace(bare))
			}
		}
		title = titleBreaks.Replace(title)
		(*d)[title] = append((*d)[title], body)
	}
}

// find gives the bodies of the innermost part of a test's name that is declared here, and the rest of the name after it.
func (d declarations) find(test state.Test) (bodies [][]string, rest string) {
	name := test.Name
	if at := strings.LastIndex(name, " #"); at >= 0 && strings.Trim(name[at+2:], "0123456789") == "" {
		name = name[:at]
	}
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], "/[(") {
		for start := range end {
			if start == 0 || strings.IndexByte(" :./", name[start-1]) >= 0 {
				if bodies = d[titleBreaks.Replace(name[start:end])]; bodies != nil {
					return bodies, name[end:]
				}
			}
		}
	}
	return nil, test.Title()
}

// keys are the same for two tests that assert the same on the same case.
func (d declarations) keys(test state.Test) (keys []string) {
	const mostTwins = 20
	bodies, rest := d.find(test)
	for _, body := range bodies[:min(len(bodies), mostTwins)] {
		row := withoutRow(rest, body)
		keys = append(keys, row+"\n"+strings.Join(assertions(body), "\n"))
		if row != rest { // The function keeps its name, so the comparison of test code judges its assertions.
			keys = append(keys, strings.TrimSuffix(test.Name, rest)+row)
		}
	}
	if bodies == nil {
		return []string{rest}
	}
	return keys
}

var numberedValue = text.Pattern(`\b[A-Za-z_]\w*\d\b`)

// withoutRow blanks the first part of a pytest case such as [items2-a], where items is a parameter of the test. It
// changes when a row is added above it, or the parameter is renamed.
func withoutRow(rest string, body []string) string {
	if !strings.HasPrefix(rest, "[") || !strings.HasPrefix(body[0], "def(") && !strings.HasPrefix(body[0], "asyncdef(") {
		return rest
	}
	signature, _, _ := strings.Cut(strings.Join(body, ""), ")")
	parameters := strings.FieldsFunc(signature, func(r rune) bool { return strings.ContainsRune("(,:=", r) })
	return numberedValue().ReplaceAllStringFunc(rest, func(id string) string {
		if name := strings.TrimRight(id, "0123456789"); slices.Contains(parameters[1:], name) {
			return "#"
		}
		return id
	})
}

type oldTest struct {
	bodies [][]string
	rest   string
}

// heldBy reports whether a new body has all of the test's assertions.
func (o oldTest) heldBy(body []string) bool {
	return len(o.bodies) == 1 && !slices.ContainsFunc(assertions(o.bodies[0]), func(line string) bool { return !slices.Contains(body, line) })
}

// assertions runs from a body's first assertion to its end, since the values that one expects may follow on other
// lines. A body with none that can be told, such as a row of a table, counts whole.
func assertions(body []string) []string {
	return body[1+slices.IndexFunc(body[1:], assertsWord().MatchString):]
}

func hasWord(s, word string) bool {
	for _, after := range strings.Split(s, word)[1:] {
		if word != "" && (after == "" || strings.IndexByte(" ,.\"'`", after[0]) >= 0) {
			return true
		}
	}
	return false
}
