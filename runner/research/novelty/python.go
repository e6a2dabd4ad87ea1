package novelty

import (
	"slices"
	"strings"
)

// deepest bounds the nesting that is followed. Anything below it is kept as a flat list.
const deepest = 100

// pythonTree nests statements by indentation, and expressions by brackets and precedence. It accepts any text.
func pythonTree(statements [][]token) *tree {
	type level struct {
		block  *tree
		indent int
	}
	root := &tree{label: "module"}
	open := []level{{root, -1}}
	for _, statement := range statements {
		indent := len(statement[0].indent)
		for open[len(open)-1].indent >= indent || len(open) > deepest {
			open = open[:len(open)-1]
		}
		node, parent := pythonStatement(statement), open[len(open)-1].block
		parent.children = append(parent.children, node)
		open = append(open, level{node, indent})
	}
	return root
}

func isDocstring(statement []token) bool {
	if first := statement[0].text; len(statement) > 1 && (strings.EqualFold(first, "r") || strings.EqualFold(first, "u")) {
		statement = statement[1:]
	}
	return !slices.ContainsFunc(statement, func(t token) bool { return t.kind != quoted })
}

func nesting(t token) int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func pythonStatement(tokens []token) *tree {
	if tokens[len(tokens)-1].text == ":" && len(tokens) > 1 {
		tokens = tokens[:len(tokens)-1]
	}
	label := "statement"
	if slices.Contains(keywords, tokens[0].text) {
		label, tokens = tokens[0].text, tokens[1:]
	}
	terms, _ := bracketed(tokens, 0)
	return &tree{label, []*tree{expression(terms, 0)}}
}

// bracketed reads terms up to a closing bracket. Each pair of brackets becomes one term.
func bracketed(tokens []token, depth int) (terms []*tree, rest []token) {
	for len(tokens) > 0 {
		t := tokens[0]
		tokens = tokens[1:]
		switch {
		case nesting(t) < 0 && depth > 0:
			return terms, tokens
		case nesting(t) > 0 && depth < deepest:
			var inner []*tree
			inner, tokens = bracketed(tokens, depth+1)
			terms = append(terms, &tree{t.text, []*tree{expression(inner, 0)}})
		default:
			terms = append(terms, &tree{label: t.label()})
		}
	}
	return terms, nil
}

// precedence lists Python's separators and operators, loosest first.
var precedence = [][]string{
	{";"}, {"=", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "&=", "|=", "^=", "<<=", ">>=", "->"}, {"for"}, {","}, {":", ":="},
	{"if", "else"}, {"or"}, {"and"}, {"not"}, {"in", "is", "<", "<=", ">", ">=", "==", "!="}, {"|"}, {"^"}, {"&"},
	{"<<", ">>"}, {"+", "-"}, {"*", "/", "//", "%", "@"}, {"**"},
}

func expression(terms []*tree, level int) *tree {
	if len(terms) == 1 {
		return terms[0]
	}
	if level == len(precedence) {
		return &tree{"primary", terms} // a name with its calls, indexes and attributes
	}
	node, start := &tree{}, 0
	for i, term := range terms {
		if !slices.Contains(precedence[level], term.label) {
			continue
		}
		if i > start {
			node.children = append(node.children, expression(terms[start:i], level+1))
		}
		node.label, start = term.label, i+1
	}
	if start == 0 {
		return expression(terms, level+1)
	}
	if start < len(terms) {
		node.children = append(node.children, expression(terms[start:], level+1))
	}
	return node
}
