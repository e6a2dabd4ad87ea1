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
	Background   string        `json:"background,omitempty"`
	Goal         string        `json:"goal"`
	Standing     bool          `json:"standing,omitempty"` // Goal is a purpose, which has no finish line
	Requirements []string      `json:"requirements"`
	Constraints  []string      `json:"constraints,omitempty"`
	References   []string      `json:"references,omitempty"`
	Deadline     time.Time     `json:"deadline,omitzero"`
	Checks       []specs.Check `json:"checks,omitempty"`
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
	"goals": "goals", "objective": "goals", "objectives": "goals",
	"success criteria": "criteria", "definition of done": "criteria", "done when": "criteria", "deliverables": "criteria", "acceptance scenarios": "criteria",
	"check": "checks", "checks": "checks",
}

// decoration is what stands around a section's name, as in "4. ✅ **Requirements** *(mandatory)*".
var decoration = text.Pattern(`^[^\pL]+|[\s*_]*\([^()]*\)[^\pL]*$|[^\pL\d]+$`)

var (
	qualified = text.Pattern(`^((?:[\pL-]+ ){1,2})(requirements|criteria|constraints)$`)
	// The words before a name may say that its section is not asked for, or that it is the main list.
	notAsked = text.Pattern(`(?:^| )(?:removed|dropped|rejected|deferred|future|optional|nice-to-have|out-of-scope) $|^non $`)
	mainList = text.Pattern(`^(?:(?:key|core|main|functional|product|feature|user|business|detailed|added|modified) )+$`)
)

// sectionOf also knows a title with a word before the name. "Key requirements" stand in for the mission, "system
// requirements" only add to it, and "future requirements" are not asked for.
func sectionOf(title string) string {
	switch match := qualified().FindStringSubmatch(title); {
	case match == nil || sectionNames[title] != "":
		return sectionNames[title]
	case notAsked().MatchString(match[1]):
		return "unwanted"
	case match[2] == "requirements" && !mainList().MatchString(match[1]):
		return "criteria"
	default:
		return match[2]
	}
}

func plainTitle(title string) string {
	return strings.ToLower(text.Line(decoration().ReplaceAllString(title, "")))
}

// withoutMarks gives a section's text, with its subheadings as plain lines.
func withoutMarks(lines []string) string {
	var out strings.Builder
	var fence mdfile.Fence
	for _, line := range lines {
		if _, _, is := heading([]string{line}, 0); !fence.Step(line) && is {
			line = strings.TrimLeft(line, "# ")
		}
		out.WriteString(line + "\n")
	}
	return strings.TrimSpace(out.String())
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
	start, err := a.readFrontMatter(file, lines)
	if _, placed := errors.AsType[*specs.Error](err); placed {
		return Anchor{}, err
	} else if err != nil {
		return fault(start, "%v", err)
	}
	body, err := split(file, lines, start)
	if err != nil {
		return Anchor{}, err
	}
	join := func(name string) string {
		return withoutMarks(body[name])
	}
	a.Background, a.Standing = join("background"), join("purpose") != ""
	a.Goal = cmp.Or(join("mission"), join("purpose"))
	_, titled := body["mission"]
	if !titled && a.Goal == "" {
		body["mission"] = slices.Concat(body[""], []string{"", "# What to reach"}, body["goals"])
		a.Goal, body["goals"] = strings.TrimSpace(join("")+"\n\n"+join("goals")), nil
	}
	a.readSections(body, titled)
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

// readSections finds what is audited. Requirements stand in for the mission's own text, and other criteria add to it.
func (a *Anchor) readSections(body map[string][]string, titled bool) {
	commands, others := checksIn(body["checks"])
	for _, command := range commands {
		a.Checks = append(a.Checks, specs.Check{Name: fmt.Sprintf("anchor-%d", len(a.Checks)+1), Run: command})
	}
	a.Requirements, a.Constraints, a.References = items(body["requirements"]), items(body["constraints"]), wordsOf(readEntries(body["references"]))
	criteria := slices.Concat(items(body["goals"]), items(body["criteria"]), others)
	if len(a.Requirements) == 0 && !a.Standing {
		statement, listed := askedIn(body["mission"], titled)
		// Past the limit, the lists are audited as part of the mission's text.
		if len(statement) > 0 && len(statement)+len(listed)+len(criteria)+len(a.Constraints) > mostRules {
			listed = nil
		}
		if len(listed)+len(criteria) > 0 || slices.ContainsFunc(readEntries(body["mission"]), func(e entry) bool { return e.aside }) {
			a.Requirements = slices.Concat(statement, listed)
		}
	}
	a.Requirements = append(a.Requirements, criteria...)
}

func normalise(source string) string {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ").Replace(source)
	return text.Clean(source)
}

// settings are what somebody may expect the front matter to set. Any other key is a label of some note-taking tool.
var settings = []string{"deadline", "checks", "budget", "rounds", "maxrounds", "agent", "maker", "checker", "land", "end", "requirements", "constraints"}

// readFrontMatter returns the first line after it or, with an error, the number of the line at fault.
func (a *Anchor) readFrontMatter(file string, lines []string) (int, error) {
	open := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }))
	fields, body, unclosed := mdfile.FrontMatter(lines[open:])
	if unclosed {
		return open + 1, errors.New("the front matter never ends; close it with a line of ---")
	}
	label, inChecks := false, false
	checks := make([]string, open+1+len(fields)) // blank but for the checks, so that an error names the right line
	for i, line := range fields {
		if inChecks = strings.HasPrefix(strings.ToLower(line), "checks:") || inChecks && strings.IndexAny(line+" ", " \t-#") == 0; inChecks {
			checks[open+1+i] = line
			continue
		}
		line, number := strings.TrimSpace(line), open+i+2
		key, value, keyed := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		switch {
		case key == "deadline":
			value, _, _ = strings.Cut(value, " #")
			var err error
			if a.Deadline, err = parseStamp(strings.Trim(value, " \t\"'“”‘’")); err != nil {
				return number, err
			}
		case label && strings.IndexAny(fields[i], " \t-") == 0:
		case keyed && !slices.Contains(settings, key) && (len(key) < 6 || specs.Nearest(key, settings[:3]) == ""):
			label = true
		case line != "" && line[0] != '#':
			return number, fmt.Errorf("%q is not a setting; the front matter takes only deadline and checks, and budgets are flags of `mission launch`", text.Head(key, 40))
		}
	}
	if yaml := strings.Join(checks, "\n"); strings.TrimSpace(yaml) != "" {
		config, err := specs.ParseConfig(file, []byte(yaml))
		a.Checks = config.Checks
		return open + body, err
	}
	return open + body, nil
}

// split sorts lines into sections. What precedes them is under "", and a section of any other name is left out.
func split(file string, lines []string, start int) (map[string][]string, error) {
	body := map[string][]string{}
	name, depth, lastLevel, fence, fencedAt := "", 0, 0, mdfile.Fence(""), 0
	for i := start; i < len(lines); i++ {
		title, level, is := heading(lines, i)
		if fence == "" {
			fencedAt = i
		}
		fence.Step(lines[i])
		title, rest, _ := strings.Cut(title, ":")
		title = plainTitle(title)
		known := sectionOf(title)
		switch {
		case !is || fence != "", name == "unwanted" && level > depth:
			body[name] = append(body[name], lines[i])
			continue
		case known != "":
			if !strings.HasPrefix(strings.TrimSpace(lines[i]), "#") && !underlined(lines, i) {
				level = max(level, lastLevel) // a name alone on its line is as deep as the section that it stands in
			}
			name, depth = known, level
			if slices.Contains([]string{"requirements", "criteria", "constraints", "checks"}, name) {
				body[name] = append(body[name], "# Section") // ends an aside that the last section of this kind left open
			}
			rest = strings.Trim(rest, "*_ ")
			if at := statementUnder(lines, i); title == "requirement" && rest != "" && at > 0 {
				rest, i = rest+": "+lines[at], at // the heading only names what that line asks for
			}
			body[name] = append(body[name], "", rest)
		case len(title) > 8 && !strings.Contains(title, " ") && specs.Nearest(title, []string{"requirements", "constraints"}) != "":
			return nil, &specs.Error{File: file, Line: i + 1, Message: fmt.Sprintf(
				"the section %q would not be audited; did you mean %q?", title, specs.Nearest(title, []string{"requirements", "constraints"}))}
		case name != "" && level <= depth:
			name = "other"
		default:
			body[name] = append(body[name], strings.Repeat("#", level)+" "+strings.TrimLeft(lines[i], "# "))
		}
		if lastLevel = level; !strings.HasPrefix(strings.TrimSpace(lines[i]), "#") && underlined(lines, i) {
			i++
		}
	}
	if fence != "" {
		return nil, &specs.Error{File: file, Line: fencedAt + 1, Message: "this code block never ends, so it would hide the sections after it; close it with " + string(fence)}
	}
	return body, nil
}

// statementUnder finds the sentence with "must" or "shall" that opens the text under a heading, or gives 0.
func statementUnder(lines []string, i int) int {
	for i++; i < len(lines); i++ {
		if line := strings.TrimSpace(lines[i]); line != "" {
			if !demand().MatchString(line) || marker().MatchString(line) || strings.ContainsAny(line[:1], "#|<~") || mdfile.FenceOf(line) != "" {
				break
			}
			return i
		}
	}
	return 0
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
	case line != "" && underlined(lines, i) && strings.Count(line, " ") < 2 && !marker().MatchString(line):
		return line, map[bool]int{true: 1, false: 2}[strings.Contains(lines[i+1], "=")], true
	}
	return line, 1, named
}

func underlines(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) >= 3 && (strings.Trim(line, "=") == "" || strings.Trim(line, "-") == "")
}

func underlined(lines []string, i int) bool { return i+1 < len(lines) && underlines(lines[i+1]) }
