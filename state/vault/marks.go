package vault

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"loopgate/internal/mdfile"
)

// Marks are Obsidian tags that say whose a line, a section or a note is.
const (
	generalMark = "#general"
	projectMark = "#project/"
	aroundMarks = "()[],.;:!?*"
)

// mark is the tag that keeps text to this project.
func (p Project) mark() string { return projectMark + p.ID }

// startsProjectMark ignores case, as Obsidian does in tags.
func startsProjectMark(s string) bool {
	return len(s) >= len(projectMark) && s[0] == '#' && strings.EqualFold(s[:len(projectMark)], projectMark)
}

// unmarked disarms the marks in outside text, which must not choose its own audience.
func unmarked(s string) string {
	var out strings.Builder
	before := ' '
	for i, r := range s {
		isMark := strings.HasPrefix(s[i:], generalMark) || startsProjectMark(s[i:])
		if isMark && (unicode.IsSpace(before) || strings.ContainsRune(aroundMarks, before)) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		before = r
	}
	return out.String()
}

// audience is the marks on some text, joined by spaces. Text with none belongs to no project, so all may see it.
type audience string

func (p Project) audience(general bool) audience {
	if general {
		return generalMark
	}
	return audience(p.mark())
}

func (a audience) general() bool {
	return a == "" || a == generalMark || strings.Contains(string(a), " ") && slices.Contains(strings.Fields(string(a)), generalMark)
}

// sees accepts a project's bare name too, which is what a person would type.
func (p Project) sees(a audience) bool {
	if a.general() {
		return true
	}
	for mark := range strings.SplitSeq(string(a), " ") {
		if id := strings.TrimPrefix(mark, projectMark); p.owns(id) || strings.EqualFold(id, p.Name) {
			return true
		}
	}
	return false
}

// group makes one of the ways in which text can be general.
func (a audience) group() audience {
	if a.general() {
		return ""
	}
	return a
}

// suffix is what ends a line that is meant for this audience.
func (a audience) suffix() string {
	if a == "" {
		return ""
	}
	return " " + string(a)
}

func (a audience) with(mark string) audience {
	if a == "" {
		return audience(mark)
	}
	return audience(strings.TrimSpace(string(a) + " " + mark))
}

// cutMarks takes the marks out of a line. A project's counts anywhere. The general one counts only among the tags that
// end the line, since "ask in #general first" must not widen an audience.
func cutMarks(s string) (rest string, marks audience) {
	if !strings.Contains(s, "#") {
		return s, ""
	}
	indent := s[:len(s)-len(strings.TrimLeft(s, " \t"))]
	words := strings.Fields(s)
	tags := len(words)
	for tags > 0 && words[tags-1][0] == '#' {
		tags--
	}
	kept := words[:0]
	for i, word := range words {
		if mark := strings.Trim(word, aroundMarks); startsProjectMark(mark) {
			marks = marks.with(projectMark + mark[len(projectMark):])
		} else if word == generalMark && i >= tags {
			marks = marks.with(word)
		} else {
			kept = append(kept, word)
		}
	}
	if marks == "" {
		return s, ""
	}
	return indent + strings.Join(kept, " "), marks
}

// spreadMarks gives a project's mark to all of the paragraph or bullet that holds it, however an editor wrapped that.
// The general mark does not spread, since it would widen an audience.
func (n note) spreadMarks() {
	for i, l := range n.lines {
		if l.audience.general() {
			continue
		}
		for j := i; j > 0 && n.continues(j) && n.lines[j-1].audience == ""; j-- {
			n.lines[j-1].audience = l.audience
		}
		if next := i + 1; next < len(n.lines) && n.continues(next) {
			n.lines[next].audience = cmp.Or(n.lines[next].audience, l.audience)
		}
	}
}

// continues reports whether a line is more of the one above it.
func (n note) continues(i int) bool {
	isProse := func(l line) bool { return !l.blank() && l.level == 0 && !l.code }
	l := n.lines[i]
	if _, isBullet := l.bullet(); isBullet || !isProse(l) || !isProse(n.lines[i-1]) {
		return false
	}
	s := strings.TrimLeft(l.text, " \t")
	rest := strings.TrimLeft(s, "0123456789")
	numbered := rest != s && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
	return !numbered && !strings.HasPrefix(s, "|") && !strings.HasPrefix(s, "Related:")
}

// inheritMarks gives each line with none those of what it is indented beneath, else its section's, else the note's.
func (n note) inheritMarks() {
	type parent struct {
		depth    int
		audience audience
	}
	var above []parent
	for i := range n.lines {
		l := &n.lines[i]
		if !l.blank() {
			depth := mdfile.Indent(l.raw)
			for len(above) > 0 && above[len(above)-1].depth >= depth {
				above = above[:len(above)-1]
			}
			if l.audience != "" && l.level == 0 {
				above = append(above, parent{depth, l.audience})
			}
		}
		if l.audience == "" && len(above) > 0 {
			l.audience = above[len(above)-1].audience
		}
		if l.audience == "" && l.section >= 0 {
			l.audience = n.lines[l.section].audience
		}
		l.audience = cmp.Or(l.audience, n.audience)
	}
}
