package integrity

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

// delta is how a block of code changed, apart from layout and order.
type delta struct {
	lost  []stmt // removed or edited
	added []addition
	rows  int // new elements of tables
}

type addition struct {
	stmt
	early bool // existing code would have run after it
}

func (d *delta) absorb(other delta) {
	d.lost, d.added, d.rows = append(d.lost, other.lost...), append(d.added, other.added...), d.rows+other.rows
}

// comparer pairs old code with the new code it grew into. Once its effort is spent, or the work is canceled,
// whatever is not identical counts as edited.
type comparer struct {
	effort   int
	canceled func() bool
}

func (r *review) compare(old, next []stmt) delta {
	c := comparer{effort: 200 * size(old), canceled: r.canceled}
	return c.blocks(old, next, false)
}

func size(block []stmt) (total int) {
	stmt{{items: block}}.walk(func(stmt) bool {
		total++
		return true
	})
	return total
}

func (c *comparer) blocks(old, next []stmt, nested bool) delta {
	d, kept := c.pair(old, next, asserts)
	last := len(kept) - 1
	for last >= 0 && !kept[last] {
		last--
	}
	for i, s := range next {
		if !kept[i] {
			d.added = append(d.added, addition{s, nested || i < last})
		}
	}
	return d
}

// mostTried bounds the new items of one shape that an old item is compared with.
const mostTried = 24

// pair gives each old item an identical new one or, failing that, the one that it best grew into.
func (c *comparer) pair(old, next []stmt, exact func(stmt) bool) (d delta, kept []bool) {
	kept = make([]bool, len(next))
	places := map[uint64][]int{}
	for i, s := range next {
		places[s.key()] = append(places[s.key()], i)
	}
	became := make([]int, len(old))
	for i, s := range old {
		became[i] = -1
		if free := places[s.key()]; len(free) > 0 {
			became[i], kept[free[0]], places[s.key()] = free[0], true, free[1:]
		}
	}
	alike := map[uint64][]int{}
	for i, s := range next {
		if !kept[i] {
			for _, shape := range s.shapes() {
				alike[shape] = append(alike[shape], i)
			}
		}
	}
	previous := 0 // where the item before went, which is where to look first
	for i, s := range old {
		if became[i] < 0 {
			best, strict := delta{lost: []stmt{s}}, exact(s)
			for _, shape := range s.shapes() {
				list := alike[shape]
				from, _ := slices.BinarySearch(list, previous)
				for try := 0; try < min(len(list), mostTried) && len(best.lost) > 0 && c.effort > 0 && !c.canceled(); try++ {
					at := list[(from+try)%len(list)]
					if kept[at] {
						continue
					}
					if trial, ok := c.grew(s, next[at], strict); ok && (became[i] < 0 || len(trial.lost) < len(best.lost)) {
						best, became[i] = trial, at
					}
				}
			}
			d.absorb(best)
		}
		if became[i] >= 0 {
			previous, kept[became[i]] = became[i], true
		}
	}
	return d, kept
}

// shapes are two keys that a statement shares with what it may have grown into: one of all but its braces, and a
// wider one of its own words.
func (s stmt) shapes() [2]uint64 {
	narrow, wide := make(stmt, len(s)), make(stmt, len(s))
	for i, n := range s {
		narrow[i], wide[i] = n, n
		if n.kind == group || n.kind == literal {
			wide[i] = &node{kind: n.kind}
		}
		if n.kind == group {
			narrow[i] = &node{kind: group, text: n.text}
			for j := 0; j < len(n.items) && n.text != "{"; j++ {
				narrow[i].hash += n.items[j].shapes()[0]
			}
		}
	}
	return [2]uint64{narrow.key(), wide.key() + 1}
}

// grew reports whether next has the shape of old. Blocks may differ, and the delta says how.
// Lists may gain elements unless exact is set: a longer table is more tests, but a longer expected value is another value.
func (c *comparer) grew(old, next stmt, exact bool) (delta, bool) {
	var d delta
	if c.effort--; len(old) != len(next) || c.effort < 0 {
		return d, false
	}
	for i, o := range old {
		n := next[i]
		switch {
		case o.kind != n.kind:
			return d, false
		case o.text != n.text:
			if exact || o.kind != literal || !textTable().MatchString(old[:i].code()) || !linesKept(o.text, n.text) {
				return d, false
			}
			d.rows++
		case o.hash == n.hash:
		case o.block || n.block:
			d.absorb(c.blocks(o.items, n.items, true))
		default:
			inner, ok := c.list(o, n, exact)
			if !ok {
				return d, false
			}
			d.absorb(inner)
		}
	}
	return d, true
}

// textTable ends just before a string that holds one case a line.
var textTable = text.Pattern(`(\.each|^textBlock=)$`)

func (c *comparer) list(old, next *node, exact bool) (delta, bool) {
	extra := len(next.items) - len(old.items)
	if extra < 0 || exact && extra > 0 {
		return delta{}, false
	}
	if !exact && !old.opens("(") {
		d, _ := c.pair(old.items, next.items, func(stmt) bool { return true })
		d.rows += extra
		return d, len(d.lost) == 0
	}
	// Order matters in arguments and in values.
	var d delta
	rest := old.items
	for _, item := range next.items {
		if len(rest) == 0 {
			break
		}
		if inner, ok := c.grew(rest[0], item, exact || asserts(item)); ok {
			d.absorb(inner)
			rest = rest[1:]
		}
	}
	d.rows += extra
	return d, len(rest) == 0
}

// linesKept reports whether next has every line of old, in order. Blank lines, indentation,
// alignment and a trailing comma do not count.
func linesKept(old, next string) bool {
	rest := contentLines(old)
	for _, line := range contentLines(next) {
		if len(rest) > 0 && rest[0] == line {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

func contentLines(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		if line = strings.TrimSuffix(strings.Join(strings.Fields(line), " "), ","); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

var (
	assertingCall = text.Pattern(`^_*(?i:assert|debug_assert|expect|require|verify|check|should|must)|^(fail|raises|Equal|DeepEqual|Diff)$`)
	expectedName  = text.Pattern(`^(?i:want|expected|golden)|^exp$`)
)

// asserts reports whether a statement itself, blocks aside, makes a comparison or states an expected value.
func asserts(s stmt) bool {
	if s.at(0).is("for") || s.index("struct") >= 0 {
		return false
	}
	if s.at(0).is("assert", "if", "throw", "raise", goFailure) || s.at(0).is("t") && s.at(2).is("is", "not", "deepEqual", "equal", "same") {
		return true
	}
	for i, n := range s {
		next := s.at(i + 1)
		if n.kind == word && (expectedName().MatchString(n.text) && !next.is(",") ||
			(next.opens("(") || next.is(".", "!")) && assertingCall().MatchString(n.text)) {
			return true
		}
	}
	return false
}

func holdsAssertion(s stmt) bool {
	return s.holds(func(inner stmt) bool { return !inner.at(0).is("if") && asserts(inner) })
}

var chatter = text.Pattern(`^((t|b|tb)\.(Logf?|Helper|Parallel)|console\.\w+|print|e?println!|dbg!|System\.(out|err)\.\w+)\(|^(pass|[a-z]?"")$`)

// matters is false for logging and docstrings, which a test may lose.
func (l *language) matters(s stmt) bool {
	if l == shell {
		return shellMatters(s)
	}
	return !chatter().MatchString(s.code()) || holdsAssertion(s)
}

// statesValue reports whether a helper's statement supplies cases or an expected value.
func statesValue(s stmt) bool {
	if s.at(0).is("return", "yield") && len(s) == 2 && s[1].isValue() {
		return true
	}
	// A table is a list of lists.
	return slices.ContainsFunc(s, func(n *node) bool {
		return !n.block && len(n.items) > 1 && !slices.ContainsFunc(n.items, func(row stmt) bool {
			return !row.at(-1).has(group) || row.at(-1).block || row.at(1).is(":", "=") && row[0].kind == word
		})
	})
}
