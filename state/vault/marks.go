package vault

import (
	"slices"
	"strings"
	"unicode"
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

// mayHoldMark spares most lines being split into words.
func mayHoldMark(s string) bool {
	for at := strings.IndexByte(s, '#'); at >= 0; at = strings.IndexByte(s, '#') {
		if startsProjectMark(s[at:]) || strings.HasPrefix(s[at:], generalMark) {
			return true
		}
		s = s[at+1:]
	}
	return false
}

// cutMarks takes the marks out of a line. A project's counts anywhere. The general one counts only among the tags that
// end the line, since "ask in #general first" must not widen an audience.
func cutMarks(s string) (rest string, marks audience) {
	if !mayHoldMark(s) {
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
