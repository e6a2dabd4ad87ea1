package vault

import (
	"cmp"
	"strings"

	"loopgate/internal/mdfile"
)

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
