package integrity

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopgate/internal/text"
)

var shell = &language{skip: text.Pattern(`(^|&&|\|\|)(skip|startSkipping)\b`)}

// parseShell returns nil for a script that is not Bash or Bats.
func parseShell(source string) *syntax.File {
	// The parser recurses without a limit.
	nesting := 0
	for _, opener := range []string{"(", "{", "&&", "|", "if", "do", "case"} {
		nesting += strings.Count(source, opener)
	}
	if nesting > 20_000 {
		return nil
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBats)).Parse(strings.NewReader(source), "")
	if err != nil {
		return nil
	}
	return file
}

func (f *suite) readShell(source string, root *scope) {
	file := parseShell(source)
	if file == nil {
		for _, line := range contentLines(source) {
			if line[0] != '#' {
				f.loose = append(f.loose, words(strings.Fields(line)...))
			}
		}
		return
	}
	for _, s := range file.Stmts {
		switch command := s.Cmd.(type) {
		case *syntax.TestDecl:
			f.declare(testCase, shellWord(command.Description), root, nil, shellBody(command.Body))
		case *syntax.FuncDecl:
			if command.Name == nil {
				continue
			}
			r := helper
			if strings.HasPrefix(command.Name.Value, "test") {
				r = testCase
			}
			f.declare(r, command.Name.Value, root, nil, shellBody(command.Body))
		default:
			f.loose = append(f.loose, shellStatement(s))
		}
	}
}

func words(texts ...string) stmt {
	var s stmt
	for _, text := range texts {
		if text != "" {
			s = append(s, &node{kind: word, text: text})
		}
	}
	return s
}

func shellBody(s *syntax.Stmt) []stmt {
	if block, ok := s.Cmd.(*syntax.Block); ok {
		return shellBlock(block.Stmts).items
	}
	return []stmt{shellStatement(s)}
}

func shellBlock(list []*syntax.Stmt) *node {
	var items []stmt
	for _, s := range list {
		items = append(items, shellStatement(s))
	}
	return blockOf(items...)
}

// shellStatement gives a shell command the shape that statements of the other languages have.
func shellStatement(s *syntax.Stmt) stmt {
	var out stmt
	if s.Negated {
		out = words("!")
	}
	switch c := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		for _, assign := range c.Assigns {
			out = append(out, shellAssignment(assign)...)
		}
		out = append(out, words(shellWords(c.Args)...)...)
	case *syntax.BinaryCmd:
		out = slices.Concat(out, shellStatement(c.X), stmt{{kind: symbol, text: c.Op.String()}}, shellStatement(c.Y))
	case *syntax.Block:
		out = append(out, shellBlock(c.Stmts))
	case *syntax.Subshell:
		out = append(append(out, words("subshell")...), shellBlock(c.Stmts))
	case *syntax.IfClause:
		for clause := c; clause != nil; clause = clause.Else {
			out = append(append(out, words("if", stmt{shellBlock(clause.Cond)}.source())...), shellBlock(clause.Then))
		}
	case *syntax.WhileClause:
		out = append(append(out, words("while", stmt{shellBlock(c.Cond)}.source())...), shellBlock(c.Do))
	case *syntax.CaseClause:
		var arms []stmt
		for _, arm := range c.Items {
			arms = append(arms, stmt{wordList(shellWords(arm.Patterns)), shellBlock(arm.Stmts)})
		}
		out = append(append(out, words("case", shellWord(c.Word))...), blockOf(arms...))
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			out = append(append(out, words("for", loop.Name.Value)...), wordList(shellWords(loop.Items)), shellBlock(c.Do))
		} else {
			out = append(out, words(shellText(c))...)
		}
	default:
		out = append(out, words(strings.Fields(shellText(c))...)...)
	}
	for _, r := range s.Redirs {
		out = append(out, words(r.Op.String()+shellWord(r.Word))...)
		if r.Hdoc == nil {
			continue
		}
		// A here-document is a table when a loop reads it, and otherwise one value.
		lines := contentLines(shellText(r.Hdoc))
		if out.at(0).is("while") {
			out = append(out, wordList(lines))
		} else {
			out = append(out, &node{kind: literal, text: strings.Join(lines, "\n")})
		}
	}
	if s.Background {
		out = append(out, words("&")...)
	}
	if len(out) == 0 {
		return words(":")
	}
	return out
}

func shellAssignment(a *syntax.Assign) stmt {
	if a.Name == nil {
		return nil
	}
	s := words(a.Name.Value, "=")
	if a.Value != nil {
		return append(s, words(shellWord(a.Value))...)
	}
	if a.Array == nil {
		return s
	}
	var values []*syntax.Word
	for _, element := range a.Array.Elems {
		if element.Value != nil {
			values = append(values, element.Value)
		}
	}
	return append(s, wordList(shellWords(values)))
}

func shellWords(list []*syntax.Word) []string {
	var texts []string
	for _, w := range list {
		texts = append(texts, shellWord(w))
	}
	return texts
}

func wordList(texts []string) *node {
	var items []stmt
	for _, text := range texts {
		items = append(items, words(text))
	}
	return newGroup("[", false, items)
}

func shellText(n syntax.Node) string {
	var b strings.Builder
	_ = syntax.NewPrinter(syntax.Minify(true)).Print(&b, n) // the node came from the parser
	return b.String()
}

// shellWord spells a word without its quotes.
func shellWord(w *syntax.Word) string {
	return cmp.Or(shellParts(w.Parts), `""`)
}

func shellParts(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(p.Value)
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(shellParts(p.Parts))
		default:
			b.WriteString(shellText(&syntax.Word{Parts: []syntax.WordPart{p}}))
		}
	}
	return b.String()
}

var shellSuccess = text.Pattern(`(?:^|[;{&| ])((?:exit|return)(?: 0| 77)?|set \+e|set \+o errexit|exec true)(?:$|[;}&|])`)

// shellExit returns the command in s that ends a script with success, or stops failures from ending it.
func shellExit(s stmt) string {
	if s.at(0).is("trap") && strings.Contains(s.code(), "exit 0") {
		return "trap 'exit 0'"
	}
	if m := shellSuccess().FindStringSubmatch(s.code()); m != nil {
		return m[1]
	}
	if jump := shell.jumpIn(s, "continue", "break"); jump != "return" { // one with a failing status
		return jump
	}
	return ""
}

// shellMatters is false for a line that only prints.
func shellMatters(s stmt) bool {
	return !s[0].is("echo", "printf") || slices.ContainsFunc(s, func(n *node) bool {
		return n.kind != word || strings.HasPrefix(n.text, ">") && !strings.HasPrefix(n.text, ">&")
	})
}
