package vault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"loopgate/internal/text"
)

const (
	// memoryLimit is the most characters of memory that a prompt or a chat gets. Claude Code swaps more than 10,000 for a preview.
	memoryLimit = 9900

	longestLine = 1500 // bytes
	wrapper     = "loopgate-memory"
)

// part is a section of what an agent is given. Its first lines matter most.
type part struct {
	title, where string // where says how to see what was cut
	lines        []string
	omitted      int // lines that were never read
}

// width counts as JavaScript does, which is never less than the number of characters.
func width(s string) int { return len(utf16.Encode([]rune(s))) }

// tidy makes the lines safe to pass on, and drops those that could never fit.
func (p *part) tidy(secrets *text.Masker) {
	size := 0
	for i, line := range p.lines {
		if size > memoryLimit {
			p.lines, p.omitted = p.lines[:i], p.omitted+len(p.lines)-i
			break
		}
		p.lines[i] = text.Clean(text.Head(line, 4*longestLine))
		size += width(text.Head(p.lines[i], longestLine)) + 1
	}
	all := text.Redact(secrets.Mask(strings.Join(p.lines, "\n")))
	p.lines = strings.Split(strings.ReplaceAll(all, wrapper+">", wrapper+"›"), "\n")
	for i, line := range p.lines {
		p.lines[i] = text.Head(line, longestLine)
	}
}

// render returns at most room characters, cut between lines, and how many lines those hold.
func (p *part) render(room int) (string, int) {
	head := "\n## " + p.title + "\n"
	notice := func(kept int) string {
		if cut := len(p.lines) - kept + p.omitted; cut > 0 {
			return fmt.Sprintf("[… %d more lines cut to fit; see %s]\n", cut, p.where)
		}
		return ""
	}
	kept, size := len(p.lines), width(head)
	for _, line := range p.lines {
		size += width(line) + 1
	}
	for kept > 0 && size+width(notice(kept)) > room {
		kept--
		size -= width(p.lines[kept]) + 1
	}
	return head + ended(strings.Join(p.lines[:kept], "\n")) + notice(kept), kept
}

// wrap fits parts within memoryLimit. Each may take an equal share, and what the small ones leave goes to the large, so no
// part can crowd out another. Afterwards each part holds just the lines that were given.
func wrap(preamble string, secrets *text.Masker, parts ...*part) string {
	parts = slices.DeleteFunc(parts, func(p *part) bool { return len(p.lines) == 0 })
	if len(parts) == 0 {
		return ""
	}
	head, foot := "<"+wrapper+">\n"+preamble, "</"+wrapper+">\n"
	room, rendered := memoryLimit-width(head+foot), map[*part]string{}
	for _, p := range parts {
		p.tidy(secrets)
		rendered[p], _ = p.render(room)
	}
	bySize := slices.SortedStableFunc(slices.Values(parts), func(a, b *part) int { return cmp.Compare(width(rendered[a]), width(rendered[b])) })
	for i, p := range bySize {
		var kept int
		rendered[p], kept = p.render(room / (len(parts) - i))
		p.lines, room = p.lines[:kept], room-width(rendered[p])
	}
	for _, p := range parts {
		head += rendered[p]
	}
	return head + foot
}
