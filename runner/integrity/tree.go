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

const maxNesting = 100

// parser nests tokens by bracket and splits them into statements. It needs no grammar and never fails.
type parser struct {
	lang   *language
	tokens []*node
}

func parse(lang *language, source string) []stmt {
	p := &parser{lang, tokenize(lang, source)}
	nodes := p.nest(0)
	if lang == python {
		return pythonStatements(nodes)
	}
	return p.statements(nodes)
}

func (p *parser) nest(depth int) stmt {
	var nodes stmt
	for len(p.tokens) > 0 {
		n := p.tokens[0]
		p.tokens = p.tokens[1:]
		if depth > 0 && n.is(")", "]", "}") {
			break
		}
		if depth < maxNesting && n.is("(", "[", "{") {
			inner := p.split(n.text, nodes.at(-1), p.nest(depth+1))
			inner.newline, inner.indent = n.newline, n.indent
			n = inner
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// split makes a group of statements or of list elements, whichever its content looks like.
func (p *parser) split(bracket string, before *node, nodes stmt) *node {
	if p.lang == golang && before.is("var", "const", "import", "type") || bracket == "{" && p.lang != python && p.isBlock(before, nodes) {
		return newGroup(bracket, true, p.statements(nodes))
	}
	var items []stmt
	for len(nodes) > 0 {
		end := nodes.index(",")
		if end < 0 {
			end = len(nodes)
		}
		item := nodes[:end:end]
		if p.lang == javascript && bracket == "{" && item.at(0).has(literal) && item.at(1).is(":") {
			item[0].kind = word // formatters add and remove the quotes of keys
		}
		if end > 0 {
			items = append(items, p.lang.tidy(item))
		}
		nodes = nodes[min(end+1, len(nodes)):]
	}
	return newGroup(bracket, false, items)
}

func (p *parser) isBlock(before *node, nodes stmt) bool {
	if before.opens("(") || before.is("=>", "->", "else", "try", "struct") ||
		nodes.at(0).is("if", "for", "return", "switch", "while") && !nodes.at(1).is(":") {
		return true
	}
	for i, n := range nodes {
		if n.is(";", ":=", "=", "fn", "void") || i > 0 && p.endsBetween(nodes[i-1], n) {
			return true
		}
	}
	return false
}

func (p *parser) statements(nodes stmt) []stmt {
	var list []stmt
	var current stmt
	flush := func() {
		// Whether a Go test goes on after a failure changes nothing about its verdict.
		afterFailure := len(list) > 0 && list[len(list)-1].at(0).is(goFailure) && current.at(0).is("return", "continue")
		if len(current) > 0 && !afterFailure {
			list = append(list, p.lang.tidy(current))
		}
		current = nil
	}
	for _, n := range nodes {
		if len(current) > 0 && p.endsBetween(current.at(-1), n) {
			flush()
		}
		if n.is(";") && (p.lang != golang || !current.at(0).is("if", "for", "switch")) {
			flush()
		} else {
			current = append(current, n)
		}
	}
	flush()
	return list
}

// endsBetween reports whether a statement ends here without a semicolon.
func (p *parser) endsBetween(last, next *node) bool {
	complete := last.kind != symbol || last.is("++", "--")
	if p.lang == golang {
		return next.newline && (complete || last.is(":") && next.kind == word)
	}
	starts := next.kind == word && !next.is("else", "catch", "finally", "as", "from", "of", "in", "satisfies", "instanceof") || next.is("@", "#")
	return starts && (last.opens("{") || p.lang == javascript && next.newline && complete)
}

// tidy removes what has no bearing on a test's verdict: spare parentheses and failure messages.
func (l *language) tidy(s stmt) stmt {
	if l == golang && s.at(0).is(goTesters...) && s.at(1).is(".") && s.at(2).is("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow") {
		return stmt{{kind: word, text: goFailure}}
	}
	if comma := s.index(","); l == python && s.at(0).is("assert") && comma > 0 {
		s = s[:comma]
	}
	tidied := make(stmt, 0, len(s))
	for i, n := range s {
		if n.opens("(") && !n.block && len(n.items) == 1 {
			opening := i == 0 || s[i-1].is("assert", "return", "in", "=", "==", "=>", ":", "async") || l == python && s[i-1].is("if", "with")
			if next := s.at(i + 1); opening && (next == nil || next.is("=>", ":", "==")) {
				tidied = append(tidied, n.items[0]...)
				continue
			}
		}
		tidied = append(tidied, n)
	}
	return tidied
}
