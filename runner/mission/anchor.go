// Package mission is the policy for long unattended work: a worker goes round by round from a fixed anchor, and only
// an advisor's certificate ends it. See docs/missions.md.
// Layer: policies and tools.
package mission

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/specs"
)

const (
	largestAnchor = 64 << 10
	mostRules     = 100
)

// Anchor is what a mission is held to.
type Anchor struct {
	Background   string    `json:"background,omitempty"`
	Goal         string    `json:"goal"`
	Standing     bool      `json:"standing,omitempty"` // Goal is a purpose, which has no finish line
	Requirements []string  `json:"requirements"`
	Constraints  []string  `json:"constraints,omitempty"`
	References   []string  `json:"references,omitempty"`
	Deadline     time.Time `json:"deadline,omitzero"`
}

// Rules are what the advisor gives a status for. An anchor with no requirements has its goal as the only one.
func (a Anchor) Rules() []string {
	if len(a.Requirements) == 0 {
		return slices.Concat([]string{text.Line(a.Goal)}, a.Constraints)
	}
	return slices.Concat(a.Requirements, a.Constraints)
}

// Markdown is the anchor as a file.
func (a Anchor) Markdown() string {
	var parts []string
	if !a.Deadline.IsZero() {
		parts = append(parts, "---\ndeadline: "+a.Deadline.Format(time.RFC3339)+"\n---")
	}
	section := func(title, body string) {
		if body = strings.TrimSpace(body); body != "" {
			parts = append(parts, "# "+title+"\n\n"+body)
		}
	}
	list := func(items []string, from int) string {
		var out strings.Builder
		for i, item := range items {
			marker := "-"
			if from > 0 {
				marker = fmt.Sprintf("%d.", from+i)
			}
			fmt.Fprintf(&out, "%s %s\n", marker, text.Line(item))
		}
		return out.String()
	}
	section("Background", prose(a.Background))
	section(map[bool]string{false: "Mission", true: "Purpose"}[a.Standing], prose(a.Goal))
	section("Requirements", list(a.Requirements, 1))
	section("Constraints", list(a.Constraints, max(1, len(a.Requirements))+1))
	section("References", list(a.References, 0))
	return strings.Join(parts, "\n\n") + "\n"
}

// prose keeps an answer's lines from being read as the file's own headings.
func prose(answer string) string {
	lines := strings.Split(strings.TrimSpace(text.Clean(answer)), "\n")
	for i, line := range lines {
		if _, _, is := heading(lines[i:i+1], 0); is || underlines(line) || mdfile.FenceOf(line) != "" {
			lines[i] = `\` + strings.TrimSpace(line)
		}
	}
	return strings.Join(lines, "\n")
}

// sectionNames maps each accepted title to its section.
var sectionNames = map[string]string{
	"background": "background", "mission": "mission", "goal": "mission", "purpose": "purpose", "standing purpose": "purpose",
	"requirement": "requirements", "requirements": "requirements", "acceptance criteria": "requirements",
	"constraint": "constraints", "constraints": "constraints", "reference": "references", "references": "references",
}

// parseAnchor reads an anchor. Text with no known heading is all mission. Every fault is a *specs.Error.
func parseAnchor(file, source string) (Anchor, error) {
	fault := func(line int, format string, args ...any) (Anchor, error) {
		return Anchor{}, &specs.Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
	}
	if len(source) > largestAnchor {
		return fault(0, "is over %d KiB, and every round repeats it; move detail to files under References", largestAnchor>>10)
	}
	lines := strings.Split(normalise(source), "\n")
	var a Anchor
	start, err := a.readFrontMatter(lines)
	if err != nil {
		return fault(start, "%v", err)
	}
	body, err := split(file, lines, start)
	if err != nil {
		return Anchor{}, err
	}
	join := func(name string) string { return strings.TrimSpace(strings.Join(body[name], "\n")) }
	a.Background, a.Standing = join("background"), join("purpose") != ""
	a.Goal = cmp.Or(join("mission"), join("purpose"))
	if _, titled := body["mission"]; !titled && a.Goal == "" {
		a.Goal, body["mission"] = join(""), body[""]
	}
	a.Requirements, a.Constraints, a.References = items(body["requirements"]), items(body["constraints"]), items(body["references"])
	if len(a.Requirements) == 0 && !a.Standing {
		a.Requirements = numberedIn(body["mission"])
	}
	switch {
	case a.Standing && join("mission") != "":
		return fault(0, "has both a Mission and a Purpose; keep Mission for work that can be finished, or Purpose for work that cannot")
	case a.Goal == "":
		return fault(0, "says nothing to achieve; write it under `# Mission`, or run `loopgate mission define`")
	case len(a.Rules()) > mostRules:
		return fault(0, "has %d requirements and constraints, and an audit covers at most %d; split the mission", len(a.Rules()), mostRules)
	}
	return a, nil
}

// numberedIn reads the numbered list that a mission's own text may hold.
func numberedIn(lines []string) []string {
	var fence mdfile.Fence
	for i, line := range lines {
		if !fence.Step(line) && numbered().MatchString(line) {
			return items(lines[i:])
		}
	}
	return nil
}

func normalise(source string) string {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ").Replace(source)
	return text.Clean(source)
}

// labels are front matter that note-taking tools add, and that means nothing to a mission.
var labels = []string{"title", "tags", "aliases", "author", "date", "created", "updated"}

// readFrontMatter returns the first line after it or, with an error, the number of the line at fault.
func (a *Anchor) readFrontMatter(lines []string) (int, error) {
	open := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }))
	fields, body, unclosed := mdfile.FrontMatter(lines[open:])
	if unclosed {
		return open + 1, errors.New("the front matter never ends; close it with a line of ---")
	}
	label := false
	for i, line := range fields {
		line, number := strings.TrimSpace(line), open+i+2
		key, value, _ := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		switch {
		case key == "deadline":
			value, _, _ = strings.Cut(value, " #")
			var err error
			if a.Deadline, err = parseStamp(strings.Trim(value, " \t\"'“”‘’")); err != nil {
				return number, err
			}
		case slices.Contains(labels, key):
			label = true
		case line != "" && line[0] != '#' && (!label || line[0] != '-'):
			return number, fmt.Errorf("%q is not a setting; the front matter takes only deadline, and budgets are flags of `mission launch`", text.Head(key, 40))
		}
	}
	return open + body, nil
}

// split sorts lines into sections. What precedes them is under "", and a section of any other name is left out.
func split(file string, lines []string, start int) (map[string][]string, error) {
	body := map[string][]string{}
	name, depth, fence, fencedAt := "", 0, mdfile.Fence(""), 0
	for i := start; i < len(lines); i++ {
		title, level, is := heading(lines, i)
		if fence == "" {
			fencedAt = i
		}
		fence.Step(lines[i])
		title, rest, _ := strings.Cut(title, ":")
		title = strings.ToLower(text.Line(strings.Trim(title, "*_ ")))
		known := sectionNames[title]
		switch {
		case !is || fence != "":
			body[name] = append(body[name], lines[i])
			continue
		case known != "":
			name, depth = known, level
			body[name] = append(body[name], strings.Trim(rest, "*_ "))
		case len(title) > 8 && specs.Nearest(title, []string{"requirements", "constraints"}) != "":
			return nil, &specs.Error{File: file, Line: i + 1, Message: fmt.Sprintf(
				"the section %q would not be audited; did you mean %q?", title, specs.Nearest(title, []string{"requirements", "constraints"}))}
		case name != "" && level <= depth:
			name = "other"
		case name == "requirements" || name == "constraints":
			body[name] = append(body[name], "") // a subheading only groups the items
		default:
			body[name] = append(body[name], strings.TrimLeft(lines[i], "# "))
		}
		if !strings.HasPrefix(strings.TrimSpace(lines[i]), "#") && i+1 < len(lines) && underlines(lines[i+1]) {
			i++
		}
	}
	if fence != "" {
		return nil, &specs.Error{File: file, Line: fencedAt + 1, Message: "this code block never ends, so it would hide the sections after it; close it with " + string(fence)}
	}
	return body, nil
}

// heading reads "# Title", a title with a line under it, or a section's name alone on a line.
func heading(lines []string, i int) (title string, level int, is bool) {
	line := strings.TrimSpace(lines[i])
	title = strings.TrimLeft(line, "#")
	level = len(line) - len(title)
	named := sectionNames[strings.ToLower(strings.Trim(title, "#*_: "))] != ""
	switch {
	case level > 0:
		return strings.Trim(title, "# \t"), level, named || strings.IndexAny(title, " \t") == 0
	// A sentence above a rule across the page is no title.
	case line != "" && i+1 < len(lines) && underlines(lines[i+1]) && strings.Count(line, " ") < 2 && !marker().MatchString(line):
		return line, map[bool]int{true: 1, false: 2}[strings.Contains(lines[i+1], "=")], true
	}
	return line, 1, named
}

func underlines(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) >= 3 && (strings.Trim(line, "=") == "" || strings.Trim(line, "-") == "")
}

var (
	numbered = text.Pattern(`^\s*(?:\(?\d+[.)]|[RC]\d+[.:)])\s`)
	marker   = text.Pattern(`^(\s*)(?:\(?\d+[.)]|[RC]\d+[.:)]|[-*+•–])\s+(?:\[[ xX]\]\s+)?`)
)

func startsSentence(line string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(line))
	return !unicode.IsLower(first)
}

// items reads a list. Nested lines belong to their item, and words that lead into the list go before each item. In
// prose, each line that starts afresh is an item.
func items(lines []string) []string {
	var found []string
	indent, gap, listed, lead := -1, true, false, ""
	for _, line := range lines {
		line = strings.ReplaceAll(line, "\t", "    ")
		match := marker().FindStringSubmatch(line)
		depth := len(line) - len(strings.TrimLeft(line, " "))
		switch {
		case strings.TrimSpace(line) == "" || underlines(line):
			gap = true
			continue
		case match != nil && (!listed || depth <= indent+1):
			if n := len(found); n > 0 && !listed && strings.HasSuffix(found[n-1], ":") {
				found, lead = found[:n-1], found[n-1]
			}
			found, indent, listed = append(found, text.Line(lead+" "+line[len(match[0]):])), depth, true
		case (gap && (!listed || depth <= indent)) || (!listed && startsSentence(line)):
			found, listed, lead = append(found, text.Line(line)), false, ""
		default:
			found[len(found)-1] = text.Line(found[len(found)-1] + " " + line)
		}
		gap = false
	}
	return slices.DeleteFunc(found, func(item string) bool { return item == "" })
}
