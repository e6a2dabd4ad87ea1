package vault

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// inboxHint opens a new inbox.
const inboxHint = "One bullet for each thought. `loopgate memory triage` sorts them."

var (
	numbered = text.Pattern(`^\d+[.)] +`)
	// boldLabel has nothing after it, or only the path of a note.
	boldLabel = text.Pattern(`^\*\*[^*:]{1,40}(?::\*\*|\*\*:)( +\x60[^\x60]+\.md\x60)?$`)
	// inboxWords are those in which an inbox says what it is for.
	inboxWords = text.Pattern(`(?i)\b(?:inbox|triage|captur\w+|items?|bullets?|thoughts?|here|(?:per|a|each) line)\b`)
)

// inboxItem reads what starts at a line of inbox.md: an item's first line, or "" for what is no item, and the line after it.
// While no item has come, prose about the inbox itself is none.
func (n note) inboxItem(i int, opening bool) (first string, end int) {
	l, s := n.lines[i], strings.TrimSpace(n.lines[i].text)
	if l.code || l.level > 0 || s == "" {
		return "", i + 1
	} else if item, is := l.bullet(); is {
		return item, n.nestedEnd(i, i+1)
	} else if end := n.commentEnd(i); end > i {
		return "", end
	}
	below := line{}
	if i+1 < len(n.lines) {
		below = n.lines[i+1]
	}
	_, aboveList := below.bullet()
	end = n.wrappedEnd(i)
	prose := n.joined(i, end)
	opening = opening && l.section >= 0 && n.lines[l.section].level == 1
	switch {
	case opening && emphasised(n.joined(i, n.paragraphEnd(i))):
		return "", n.paragraphEnd(i)
	case opening && s[0] == '>':
		return "", i + 1
	case s == inboxHint, opening && strings.HasSuffix(prose, ".") && len(inboxWords().FindAllString(prose, 3)) > 1:
		return "", end
	case n.onlyLabels(i), s[0] == '|', onlyTags(s), strings.Trim(s, "-*_=+> ") == "", isPlaceholder(bare(s)),
		strings.HasPrefix(below.raw, "==="), aboveList && !below.indented() && strings.HasSuffix(strings.TrimRight(s, "*_"), ":"):
		return "", i + 1
	case s[0] == '>':
		for end = i + 1; end < len(n.lines) && strings.HasPrefix(n.lines[end].raw, ">"); {
			end++
		}
		return s, end
	}
	return s[len(numbered().FindString(s)):], n.nestedEnd(i, end)
}

// onlyLabels reports a bold label with nothing to it, or one that opens a section by naming the note that it belongs to.
func (n note) onlyLabels(i int) bool {
	l := n.lines[i]
	label := boldLabel().FindStringSubmatch(strings.TrimSpace(l.text))
	if label == nil || n.nestedEnd(i, i+1) > i+1 {
		return false
	}
	return label[1] == "" || l.section >= 0 && n.lines[l.section].level > 1 &&
		!slices.ContainsFunc(n.lines[l.section+1:i], func(above line) bool { return !above.blank() })
}

// wrappedEnd is the line after sentences that an editor wrapped: full lines that break off, and a last one that ends.
// Any other line stands alone.
func (n note) wrappedEnd(start int) int {
	const narrowest, widest = 60, 125
	for i, end := start, n.paragraphEnd(start); i < end; i++ {
		s := strings.TrimSpace(n.lines[i].text)
		if first, _ := utf8.DecodeRuneInString(s); i > start && unicode.IsUpper(first) {
			break
		} else if strings.HasSuffix(s, ".") {
			return i + 1
		} else if width(s) < narrowest || width(s) > widest {
			break
		}
	}
	return start + 1
}

// nestedEnd is the line after an item whose own lines end at below, and all that is indented further than it.
func (n note) nestedEnd(start, below int) int {
	end := n.itemEnd(below - 1)
	for i := below; i < end; i++ {
		if !n.lines[i].blank() && mdfile.Indent(n.lines[i].raw) <= mdfile.Indent(n.lines[start].raw) {
			return i
		}
	}
	return end
}

// commentEnd is the line after the HTML or Obsidian comment that takes up line i, or i if there is none.
func (n note) commentEnd(i int) int {
	for opening, closing := range map[string]string{"<!--": "-->", "%%": "%%"} {
		rest, opens := strings.CutPrefix(strings.TrimSpace(n.lines[i].raw), opening)
		for end := i; opens && end < len(n.lines); end++ {
			if end > i {
				rest = n.lines[end].raw
			}
			if _, after, closes := strings.Cut(rest, closing); closes && strings.TrimSpace(after) == "" {
				return end + 1
			} else if closes {
				return end
			}
		}
	}
	return i
}

func emphasised(s string) bool {
	return len(s) > 2 && (s[0] == '*' || s[0] == '_') && s[1] != s[0] && s[len(s)-1] == s[0]
}
