package mission

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// This file turns the lines of an anchor's section into what is audited one by one.

var (
	marker      = text.Pattern(`^(\s*)(?:\(?\d+[.)]|[RC]\d+[.:)]|[-*+•–])\s+(?:\[[ xX~/-]\]\s+)?`)
	tableRule   = text.Pattern(`^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)+\|?\s*$`)
	headingLine = text.Pattern(`(?m)^#+ `)
	comment     = text.Pattern(`(?ms)^[ \t]*<!--.*?-->[ \t]*$`)
	// aside matches the title of a list that informs, and asks for nothing.
	aside = text.Pattern(`(?i)^[\W\d]*(?:\w+[ -]){0,2}(?:traps?|pitfalls?|gotchas?|notes?|hints?|tips?|background|context|examples?|references?|` +
		`resources|links|reading|see also|ideas|options|alternatives(?: considered)?|questions|risks|assumptions|history|glossary|contents|entities|status|why|` +
		`out of scope|non-goals|not in scope|future work|already done|done so far|what (?:we|I) know)\W*$`)
	// work matches a heading over things to do, and demand a list item that asks for something.
	work   = text.Pattern(`(?i)\b(?:tasks?|to ?do|left|remaining|features|scope|what to|what changes|requirements?)\b`)
	demand = text.Pattern(`(?i)\b(?:must|shall|should)\b|^\s*\S+\s+\[ \]`)
	// step matches the word that opens a part of a scenario, and outcome a scenario that has come to its "then".
	step    = text.Pattern(`(?i)^[*_]*(given|when|then|and|but)[*_:]*\s`)
	outcome = text.Pattern(`(?i)\bthen\b`)
	// plainLead matches words that lead into a list, and add nothing to its items.
	plainLead = text.Pattern(`(?i)^\W*(?:do (?:both|these|this|all of these|the following)|tasks|steps|to ?do)\W*$`)
)

// entry is a list item, a table's row, or a sentence or paragraph of prose.
type entry struct {
	lead, text string // lead is the words that lead into its list
	listed     bool
	aside      bool
	demands    bool // it is an open box, or under a heading over things to do
}

func (e entry) String() string { return text.Line(e.lead + " " + e.text) }

// section gathers entries. Nested lines and code belong to their item, and in prose each line that starts afresh is one.
type section struct {
	entries     []entry
	lead        string
	indent      int
	gap, listed bool
	asideLevel  int      // of the subheading that began an aside, or 0
	overWork    bool     // the last subheading is over things to do, or lies under one that is
	workLevel   int      // of that one, or 0
	columns     []string // of the table under way
}

func readEntries(lines []string) []entry {
	lines = strings.Split(comment().ReplaceAllString(strings.Join(lines, "\n"), ""), "\n")
	s, fence := section{gap: true}, mdfile.Fence("")
	for i, line := range lines {
		line = strings.ReplaceAll(line, "\t", "    ")
		title, level, isHeading := heading([]string{line}, 0)
		switch {
		case fence.Step(line):
			s.extend(line)
		case strings.TrimSpace(line) == "" || underlines(line):
			s.gap, s.columns = true, nil
			continue
		case isHeading:
			s.subheading(title, level)
			continue
		case s.columns != nil && tableRule().MatchString(line):
		case s.columns != nil:
			s.row(cells(line))
		case strings.Contains(line, "|") && i+1 < len(lines) && tableRule().MatchString(lines[i+1]):
			s.openList()
			s.columns = cells(line)
		default:
			s.line(line)
		}
		s.gap = false
	}
	return slices.DeleteFunc(s.entries, func(e entry) bool { return e.text == "" })
}

// subheading only groups the items under it, unless it marks them as an aside.
func (s *section) subheading(title string, level int) {
	if level <= s.asideLevel {
		s.asideLevel = 0
	}
	if s.asideLevel == 0 && aside().MatchString(title) {
		s.asideLevel = level
	}
	if level <= s.workLevel {
		s.workLevel = 0
	}
	s.overWork = s.workLevel > 0 || work().MatchString(title)
	if s.workLevel == 0 && s.overWork && level > 1 { // a document's title says nothing of its sections
		s.workLevel = level
	}
	s.gap, s.listed, s.lead, s.columns = true, false, "", nil
	s.entries = append(s.entries, entry{}) // so that nothing above it leads into a list below
}

func (s *section) line(line string) {
	match, depth := marker().FindString(line), mdfile.Indent(line)
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(line))
	switch {
	case !strings.ContainsAny(match, "0123456789[") && s.goesOnWith(strings.TrimSpace(line[len(match):])): // a number or a box stands alone
		s.extend(line[len(match):])
	case match != "" && (!s.listed || depth <= s.indent+1):
		s.openList()
		s.indent = depth
		s.add(line[len(match):])
		added := &s.entries[len(s.entries)-1]
		added.demands = s.overWork || demand().MatchString(line)
		added.aside = added.aside || strings.Contains(match, "[-]") // cancelled
	case (s.gap && (!s.listed || depth <= s.indent)) || (!s.listed && !unicode.IsLower(first)):
		s.listed, s.lead = false, ""
		s.add(line)
	default:
		s.extend(line)
	}
}

// goesOnWith reports the next step of the scenario under way. By itself, "WHEN it starts" can be neither met nor unmet.
func (s *section) goesOnWith(words string) bool {
	if len(s.entries) == 0 {
		return false
	}
	last := s.entries[len(s.entries)-1].text
	switch first, next := stepOf(last), stepOf(words); {
	case first != "given" && first != "when":
		return false
	case next == "when":
		return first == "given" && !outcome().MatchString(last)
	default:
		return next != "" && next != "given"
	}
}

func stepOf(words string) string {
	if match := step().FindStringSubmatch(words); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

func (s *section) openList() {
	if n := len(s.entries); n > 0 && !s.listed {
		last := s.entries[n-1].text
		if strings.HasSuffix(strings.TrimRight(last, "*_"), ":") || aside().MatchString(last) {
			s.entries, s.lead = s.entries[:n-1], last
		}
	}
	s.listed = true
}

func (s *section) add(words string) {
	e := entry{lead: s.lead, text: text.Line(words), listed: s.listed, aside: s.asideLevel > 0 || aside().MatchString(s.lead)}
	e.demands = s.overWork
	if plainLead().MatchString(e.lead) {
		e.lead = ""
	}
	s.entries = append(s.entries, e)
}

func (s *section) extend(line string) {
	if len(s.entries) == 0 || s.entries[len(s.entries)-1] == (entry{}) {
		s.add(line)
		return
	}
	last := &s.entries[len(s.entries)-1]
	last.text = text.Line(last.text + " " + line)
}

// row reads as "Command: export; Must do: write CSV".
func (s *section) row(values []string) {
	var named []string
	for i, value := range values {
		if i < len(s.columns) && s.columns[i] != "" && value != "" {
			value = s.columns[i] + ": " + value
		}
		if value != "" {
			named = append(named, value)
		}
	}
	s.add(strings.Join(named, "; "))
}

func cells(row string) (values []string) {
	for cell := range strings.SplitSeq(strings.Trim(strings.TrimSpace(strings.ReplaceAll(row, `\|`, "\x00")), "|"), "|") {
		values = append(values, strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|")))
	}
	return values
}

func wordsOf(entries []entry) (all []string) {
	for _, e := range entries {
		all = append(all, e.String())
	}
	return all
}

// items reads a section of which every line is asked for.
func items(lines []string) []string {
	return wordsOf(slices.DeleteFunc(readEntries(lines), func(e entry) bool { return e.aside }))
}

const (
	longestStatement = 600
	fewHeadings      = 3
)

// askedIn reads a mission's own text. Its prose is one requirement, so that no list can stand in for it, and each item
// of a list is another. In a document of many sections with none called Mission, most lists only describe.
func askedIn(lines []string, titled bool) (statement, listed []string) {
	var prose []entry
	document := !titled && len(headingLine().FindAllString(strings.Join(lines, "\n"), -1)) > fewHeadings
	for _, e := range readEntries(lines) {
		if !e.aside && e.listed && (!document || e.demands || demand().MatchString(e.text)) {
			listed = append(listed, e.String())
		} else if !e.aside {
			prose = append(prose, e)
		}
	}
	if words := strings.Join(wordsOf(prose), " "); len(words) > longestStatement {
		statement = []string{fmt.Sprintf("All that the anchor's mission says, including: %s", text.Head(words, longestStatement/2))}
	} else if words != "" {
		statement = []string{words}
	}
	return statement, listed
}

var (
	quotedCommand = text.Pattern("^(?:[\\w -]{1,30}: )?`([^`]+)`(?: (?:must )?(?:pass|passes|succeeds?|exits? (?:with )?0|is green|is clean))?\\.?$")
	englishWord   = text.Pattern(`\b(?:the|that|sure|is|are|should|must)\b|\s(?:no|above|below|at least|without|stays|passes|succeeds)(?:\s|\.?$)`)
)

// checksIn reads a section of checks. Each line of a code block is a command, as is an item that is nothing else. The
// other items are for the advisor.
func checksIn(lines []string) (commands, others []string) {
	var rest []string
	fence, continued := mdfile.Fence(""), ""
	for _, line := range lines {
		wasOpen := fence != ""
		if !fence.Step(line) {
			rest = append(rest, line)
			continue
		}
		switch line = strings.TrimPrefix(strings.TrimSpace(line), "$ "); {
		case !wasOpen || fence == "" || line == "" || line[0] == '#':
		case strings.HasSuffix(line, `\`):
			continued += strings.TrimSuffix(line, `\`)
		default:
			commands, continued = append(commands, continued+line), ""
		}
	}
	for _, e := range readEntries(rest) {
		program, _, _ := strings.Cut(e.text, " ")
		_, unknown := exec.LookPath(program)
		switch match := quotedCommand().FindStringSubmatch(e.text); {
		case e.aside || !e.listed && strings.HasSuffix(e.text, ":"):
		case match != nil:
			commands = append(commands, match[1])
		case (unknown == nil || strings.HasPrefix(program, "./")) && !englishWord().MatchString(e.text):
			commands = append(commands, e.text)
		default:
			others = append(others, e.String())
		}
	}
	return commands, others
}
