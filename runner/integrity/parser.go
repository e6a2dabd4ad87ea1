package integrity

const maxNesting = 48

// parser nests tokens by bracket and splits them into statements. It needs no grammar and never fails.
type parser struct {
	lang   *language
	tokens []*node
}

func parse(lang *language, source string) []stmt { return parseTokens(lang, tokenize(lang, source)) }

func parseTokens(lang *language, tokens []*node) []stmt {
	p := &parser{lang, tokens}
	nodes := p.nest(0)
	switch lang {
	case python:
		return pythonBlock(rows(nodes), 0)
	case ruby:
		return rubyBlock(rows(nodes), 0)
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
		item, _, rest := nodes.cut(",")
		if p.lang == javascript && bracket == "{" && item.at(0).has(literal) && item.at(1).is(":") {
			item[0].kind = word // formatters add and remove the quotes of keys
		}
		if len(item) > 0 {
			items = append(items, p.lang.tidy(item))
		}
		nodes = rest
	}
	return newGroup(bracket, false, items)
}

func (p *parser) isBlock(before *node, nodes stmt) bool {
	if before.opens("(") || before.is("=>", "->", "else", "try", "struct") ||
		nodes.at(0).is("if", "for", "return", "switch", "while") && !nodes.at(1).is(":") {
		return true
	}
	for i, n := range nodes {
		if n.is(";", ":=", "=", "fn", "void") || i > 0 && p.endsBetween(nodes[:i], n) {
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
		if len(current) > 0 && p.endsBetween(current, n) {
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
func (p *parser) endsBetween(current stmt, next *node) bool {
	last := current.at(-1)
	complete := last.kind != symbol || last.is("++", "--")
	if p.lang == golang {
		return next.newline && (complete || last.is(":") && next.kind == word)
	}
	if last.is("else") || last.opens("(") && current.at(-2).is("if", "for", "while") {
		return false // a body without braces follows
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
		last := len(tidied) - 1
		switch {
		case n.opens("(") && !n.block && len(n.items) == 1 && l.spare(tidied.at(-1), n.items[0], s.at(i+1)):
			tidied = append(tidied, n.items[0]...)
		case l != python || !tidied.at(-1).has(literal) || len(tidied[last].text) > 10_000:
			tidied = append(tidied, n)
		case n.kind == literal: // adjacent strings are one
			tidied[last] = &node{kind: literal, text: tidied[last].text + n.text}
		case !n.is("b", "f", "r", "u") || !s.at(i+1).has(literal):
			tidied = append(tidied, n)
		}
	}
	return tidied
}

// spare reports whether the parentheses around inner neither make a call nor change what binds first.
func (l *language) spare(before *node, inner stmt, after *node) bool {
	keyword := before.is("assert", "return", "throw", "yield", "await", "async", "in") ||
		l == python && before.is("if", "elif", "else", "while", "for", "with", "except", "raise", "del", "not", "and", "or")
	if before != nil && !keyword && (before.kind != symbol || before.is(".", ">", "!")) {
		return false
	}
	loose := func(operators ...string) bool { return len(inner) > 1 && inner[1:].index(operators...) >= 0 }
	switch {
	case before.is("*", "/", "%", "-") || after.is("*", "/", "%", ".") || after.has(group) && !after.opens("{"):
		return !loose("+", "-", "==", "!=", "||", "&&", "or", "and", "?", "if")
	case before.is("not"):
		return !loose("or", "and")
	case before.is("&&", "and", "==", "!=") || after.is("&&", "and", "==", "!="):
		return !loose("||", "or", "?", "if")
	}
	return true
}
