package integrity

import (
	"hash/maphash"
	"slices"
	"strings"
)

type kind byte

const (
	word kind = iota
	literal
	symbol
	group
)

// node is a token, or a bracketed group whose text is its opening bracket.
type node struct {
	kind    kind
	text    string
	newline bool // first on its line
	indent  int
	items   []stmt // of a group: its statements or list elements
	block   bool   // items are statements
	hash    uint64 // of items
}

// stmt is one statement, or one element of a list.
type stmt []*node

// is reports whether n is one of these words or symbols. It is false for nil.
func (n *node) is(texts ...string) bool {
	return n != nil && (n.kind == word || n.kind == symbol) && slices.Contains(texts, n.text)
}

func (n *node) opens(bracket string) bool { return n != nil && n.kind == group && n.text == bracket }

func (n *node) has(k kind) bool { return n != nil && n.kind == k }

// isValue reports whether n is a string or a number.
func (n *node) isValue() bool {
	return n.kind == literal || n.kind == word && n.text != "" && isDigit(n.text[0])
}

// at returns nil beyond either end. A negative index counts from the end.
func (s stmt) at(i int) *node {
	if i < 0 {
		i += len(s)
	}
	if i < 0 || i >= len(s) {
		return nil
	}
	return s[i]
}

func (s stmt) index(texts ...string) int {
	return slices.IndexFunc(s, func(n *node) bool { return n.is(texts...) })
}

// cut splits s around the first of these words or symbols. Without one, before is all of s.
func (s stmt) cut(texts ...string) (before, separator, after stmt) {
	if i := s.index(texts...); i >= 0 {
		return s[:i], s[i : i+1], s[i+1:]
	}
	return s, nil, nil
}

var seed = maphash.MakeSeed()

// key is equal for statements that differ only in layout.
func (s stmt) key() uint64 {
	var sum uint64
	for _, n := range s {
		sum = maphash.Comparable(seed, [4]uint64{sum, uint64(n.kind), maphash.String(seed, n.text), n.hash})
	}
	return sum
}

func newGroup(bracket string, block bool, items []stmt) *node {
	n := &node{kind: group, text: bracket, block: block, items: items}
	for _, item := range items {
		n.hash = maphash.Comparable(seed, [2]uint64{n.hash, item.key()})
	}
	return n
}

func blockOf(items ...stmt) *node { return newGroup("{", true, items) }

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// code spells a statement without layout, for matching. Strings are emptied, so that none can pass for code.
func (s stmt) code() string {
	var b strings.Builder
	s.write(&b, false)
	return b.String()
}

// source is code with its strings.
func (s stmt) source() string {
	var b strings.Builder
	s.write(&b, true)
	return b.String()
}

func (s stmt) write(b *strings.Builder, literals bool) {
	for i, n := range s {
		switch {
		case n.kind == group:
			b.WriteString(n.text)
			for j, item := range n.items {
				if j > 0 && n.block {
					b.WriteByte(';')
				} else if j > 0 {
					b.WriteByte(',')
				}
				item.write(b, literals)
			}
			b.WriteString(closers[n.text])
		case n.kind == literal && literals:
			b.WriteString(`"` + n.text + `"`)
		case n.kind == literal:
			b.WriteString(`""`)
		case i > 0 && n.kind == word && s[i-1].kind == word:
			b.WriteString(" " + n.text)
		default:
			b.WriteString(n.text)
		}
	}
}

// walk visits s and what is nested in it, except below a statement for which visit returns false.
func (s stmt) walk(visit func(stmt) bool) {
	if !visit(s) {
		return
	}
	for _, n := range s {
		for _, item := range n.items {
			item.walk(visit)
		}
	}
}

// holds reports whether s, or a statement nested in it, passes a test.
func (s stmt) holds(test func(stmt) bool) bool {
	return test(s) || slices.ContainsFunc(s, func(n *node) bool {
		return slices.ContainsFunc(n.items, func(item stmt) bool { return item.holds(test) })
	})
}
