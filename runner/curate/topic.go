package curate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

const longestReasoned = 40 // lines; a longer file with one "Why" is a document

var reasonLabel = text.Pattern(`^(?:\*\*|#+ )?(?:Why|How to apply)(?:\*\*|:|：|$)`)

// topic is what is known of a topic file as a whole.
type topic struct {
	noteType    string // Claude's: feedback, project, reference or user
	description string
	single      bool   // it is one rule with its reasons, and no collection of notes
	whole       *entry // all of its text; nil if it has no entry
}

func (s *source) readTopic() {
	if len(s.entries) == 0 {
		return
	}
	texts := mdfile.Texts(s.lines)
	s.noteType, s.description = frontField(texts[:s.Body], "type"), frontField(texts[:s.Body], "description")
	if s.noteType == "" && strings.HasPrefix(filepath.Base(s.path), "feedback_") && strings.Count(s.content(), "**Why") < 2 {
		s.noteType = "feedback"
	}
	reasons := slices.DeleteFunc(slices.Clone(texts), func(line string) bool { return !reasonLabel().MatchString(line) })
	s.single = s.noteType == "feedback" || len(reasons) > 0 && len(reasons) <= 2 && s.Body > 0 && len(texts) <= longestReasoned
	first := s.entries[0]
	if s.whole = first; len(s.entries) == 1 && !s.single {
		return
	}
	b := rulefile.Block{Start: s.Body, End: len(texts)}
	for rulefile.IsBlank(texts[b.Start]) {
		b.Start++
	}
	for rulefile.IsBlank(texts[b.End-1]) {
		b.End--
	}
	s.whole = &entry{Block: b, source: s, statement: first.statement}
	s.whole.prose, s.whole.code = rulefile.Divide(texts[b.Start:b.End])
}

// frontField reads one field at any depth. Each is read alone, since Claude's frontmatter is often not valid YAML.
func frontField(frontmatter []string, key string) string {
	for i, line := range frontmatter {
		value, found := strings.CutPrefix(strings.TrimSpace(line), key+":")
		if !found {
			continue
		}
		for _, next := range frontmatter[i+1:] {
			if mdfile.Indent(next) <= mdfile.Indent(line) {
				break
			}
			value += "\n" + next
		}
		var decoded string
		if yaml.Unmarshal([]byte(value), &decoded) != nil || !strings.ContainsAny(strings.TrimSpace(value + " x")[:1], `"'>|`) {
			decoded = value
		}
		return text.Line(decoded)
	}
	return ""
}

// wholeNotes puts a topic's whole text in place of its index line, and of any part of a single note.
func (m *Memory) wholeNotes(entries []*entry) (result []*entry) {
	for _, e := range entries {
		if s := m.sourceAt(e.pointee()); s != nil && s.whole != nil {
			e = s.whole
		} else if e.source.single {
			e = e.source.whole
		}
		if !slices.Contains(result, e) {
			result = append(result, e)
		}
	}
	return result
}

// spansTopic reports the entry that readTopic made of a whole file.
func (e *entry) spansTopic() bool { return e == e.source.whole && e != e.source.entries[0] }

// ruleLines is an entry's text, fit to become one list item. A whole note's headings turn bold, or they would end the item.
func (e *entry) ruleLines() []string {
	lines, s := e.texts(), e.source
	if !e.spansTopic() {
		return lines
	}
	for _, h := range slices.Backward(s.Headings) {
		at, height := h.At-e.Start, 1
		if !strings.HasPrefix(strings.TrimSpace(lines[at]), "#") {
			height = 2 // it is underlined
		}
		lines = slices.Replace(lines, at, at+height, "**"+strings.ReplaceAll(h.Title, "**", "")+"**")
	}
	opening := strings.TrimSpace(lines[0])
	if rulefile.IsItem(opening) && len(s.entries) > 1 || reasonLabel().MatchString(opening) || mdfile.FenceOf(opening) != "" || strings.IndexAny(opening, "|<") == 0 {
		name := strings.TrimSuffix(filepath.Base(s.path), filepath.Ext(s.path))
		return append([]string{cmp.Or(s.description, name), ""}, lines...)
	}
	return lines
}

// takeOut removes an entry. A topic file that holds nothing else goes too, and so does its line in the index.
func (m *Memory) takeOut(e *entry) (edits []edit, warnings []string) {
	s := e.source
	if e != s.whole || fspath.IsLink(s.path) || !e.spansTopic() && strings.Contains(s.content(), "<!--") {
		return []edit{e.removal()}, nil
	}
	for _, other := range m.entries {
		name := filepath.Base(s.path)
		switch {
		case edits == nil && other.pointee() == s.path && other.onlyPoints():
			edits = append(edits, other.removal())
		case other.source != s && other.isNote() && (hasWord(other.prose, name) || strings.Contains(other.prose, "[["+strings.TrimSuffix(name, ".md")+"]]")):
			warnings = append(warnings, fmt.Sprintf("%s still names %s", m.spot(other), name))
		}
	}
	if edits == nil && !e.spansTopic() {
		return []edit{e.removal()}, nil
	}
	const most = 3
	return append(edits, edit{Edit: rulefile.Edit{Count: len(s.lines)}, file: s.file, whole: true}), warnings[:min(len(warnings), most)]
}

// onlyPoints reports an index line with no second link, sub-item or code, which would be lost with it.
func (e *entry) onlyPoints() bool {
	return strings.Count(e.prose, ".md)") <= 1 && e.code == "" && !slices.ContainsFunc(e.texts()[1:], rulefile.IsItem)
}
