package integrity

import (
	"maps"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// rewrite copies a block, passing each statement through change after those nested in it.
func rewrite(block []stmt, inBlock bool, change func(s stmt, inBlock bool) []stmt) []stmt {
	var out []stmt
	for _, s := range block {
		s = slices.Clone(s)
		for i, n := range s {
			if n.kind == group {
				s[i] = newGroup(n.text, n.block, rewrite(n.items, n.block, change))
			}
		}
		out = append(out, change(s, inBlock)...)
	}
	return slices.DeleteFunc(out, func(s stmt) bool { return len(s) == 0 })
}

var (
	escapeBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)
	countingLoop = text.Pattern(`^for \w+=0;\w+<[\w.()]+;\w+\+\+$`)
	titling      = text.Pattern(`^(await )?(describe\w*|it|test|suite|context|t\.test|t\.Run)$`)
)

// respell writes one way what can be written in several.
func (l *language) respell(block []stmt) []stmt {
	labels := rowLabels(block)
	return rewrite(l.withoutUnread(block), true, func(s stmt, inBlock bool) []stmt {
		s = l.respellWords(s)
		if inBlock {
			s = l.withoutType(s)
		}
		switch last := s.at(-1); {
		case !inBlock && len(s) == 3 && s[2].kind == literal && (s[1].is(":") && labels[s[0].text] || l == python && s[0].is("id") && s[1].is("=")):
			s[2] = &node{kind: literal}
		case last.opens("(") && len(last.items) > 1 && last.items[0].at(0).has(literal) && last.items[len(last.items)-1].at(-1).opens("{") && titling().MatchString(s[:len(s)-1].code()):
			s[len(s)-1] = newGroup("(", false, append([]stmt{{{kind: literal}}}, last.items[1:]...))
		case last.opens("{") && s.at(-2).is("=>", "->") && l != rust:
			s = plainLambda(s)
		case l == golang && len(s) > 10 && countingLoop().MatchString(s[:len(s)-1].code()) && s[1].text == s[5].text && s[1].text == s.at(-3).text:
			s = slices.Concat(s[:3], words("range"), s[7:len(s)-4], s[len(s)-1:])
		// A block that only tidies up makes no difference to the code in it.
		case len(s) == 4 && s[0].is("try") && s[2].is("finally") && l.jumpIn(s[3:], "return", "continue", "break") == "":
			return slices.Concat(s[1].items, s[3].items)
		case l == python && s.at(0).is("with") && last.block && isHousekeeping(s[:len(s)-1]):
			return append([]stmt{s[:len(s)-1]}, last.items...)
		}
		return []stmt{s}
	})
}

func (l *language) respellWords(s stmt) (out stmt) {
	for i := 0; i < len(s); i++ {
		switch n, next := s[i], s.at(i+1); {
		case l == python && n.is("r") && next.has(literal):
			s[i+1] = &node{kind: literal, text: strings.ReplaceAll(next.text, `\`, `\\`)}
		case l == python && n.is("u") && next.has(literal), i == 0 && n.is("var", "let", "const", "final"), l == rust && i == 1 && n.is("mut"):
		case n.kind == literal:
			out = append(out, &node{kind: literal, text: escapeBreaks.Replace(n.text)})
		case n.is("interface") && next.opens("{") && len(next.items) == 0:
			out, i = append(out, words("any")...), i+1
		case l == golang && n.is("ioutil", "os") && next.is("."): // ioutil's functions moved to io and os
			out = append(out, words("io")...)
		case l == javascript && i > 0 && n.is("as") && next.has(word): // a type makes no difference at run time
			i++
		case l == javascript && i > 0 && n.is("!") && s[i-1].kind != symbol && (next == nil || next.is(".")):
		case l == rust && n.is("&") && (i == 0 || s[i-1].kind == symbol) && !next.is("mut"): // a borrow
		case n.isValue():
			out = append(out, words(strings.ReplaceAll(n.text, "_", ""))...)
		case n.is(":="):
			out = append(out, &node{kind: symbol, text: "="})
		case l == javascript && n.is("function") && next.opens("("):
			out, i = append(out, next, &node{kind: symbol, text: "=>"}), i+1
		case l == javascript && n.kind == word && next.is("=>"):
			out = append(out, newGroup("(", false, []stmt{{n}}))
		default:
			out = append(out, n)
		}
	}
	return out
}

// withoutUnread leaves only the call of a declaration whose variable its block never reads.
func (l *language) withoutUnread(block []stmt) []stmt {
	return rewrite([]stmt{{blockOf(block...)}}, true, func(s stmt, _ bool) []stmt {
		for i, n := range s {
			if !n.block {
				continue
			}
			uses := map[string]int{}
			stmt{n}.walk(func(inner stmt) bool {
				for _, word := range inner {
					uses[word.text]++
				}
				return true
			})
			for j, item := range n.items {
				head, _, value := item.cut("=")
				declares := len(head) == 2 && head[0].kind == word && (l == java || head[0].is("let", "const"))
				if declares && uses[head[1].text] == 1 && value.at(-1).opens("(") {
					n.items[j] = value
				}
			}
			s[i] = newGroup(n.text, true, n.items)
		}
		return []stmt{s}
	})[0][0].items
}

// withoutType drops the type from a declaration.
func (l *language) withoutType(s stmt) stmt {
	switch equals := s.index("="); {
	case equals < 2:
	case l == java && s[equals-1].kind == word && (s[equals-2].kind != symbol || s[equals-2].is(">")) && s[:equals].index("for", "try", "if", "else") < 0:
		return s[equals-1:]
	case l != golang && l != java && s[1].is(":"):
		return slices.Delete(s, 1, equals)
	}
	return s
}

// plainLambda drops the last parameters of a function while it does not use them, and the braces around a lone return.
func plainLambda(s stmt) stmt {
	body := s.at(-1).items
	if parameters := s.at(-3); parameters.opens("(") {
		_, uses := namesIn(body, nil)
		kept := parameters.items
		for len(kept) > 0 && len(kept[len(kept)-1]) == 1 && kept[len(kept)-1][0].kind == word && uses[kept[len(kept)-1][0].text] == 0 {
			kept = kept[:len(kept)-1]
		}
		s[len(s)-3] = newGroup("(", false, kept)
	}
	if len(body) == 1 && len(body[0]) > 1 && body[0][0].is("return") {
		return append(s[:len(s)-1], body[0][1:]...)
	}
	return s
}

// rowLabels finds the columns of a table that only name its rows: those used once, as the title of a subtest.
func rowLabels(block []stmt) map[string]bool {
	labels, uses := map[string]bool{}, map[string]int{}
	stmt{{items: block}}.walk(func(s stmt) bool {
		for i, n := range s {
			if i > 0 && s[i-1].is(".") {
				uses[n.text]++
			}
		}
		if _, ok := caseName(s); ok && s.at(-1).items[0].at(-2).is(".") {
			labels[s.at(-1).items[0].at(-1).text] = true
		}
		return true
	})
	maps.DeleteFunc(labels, func(name string, _ bool) bool { return uses[name] > 1 })
	return labels
}

// variables collects the names that code declares: by assignment, in a loop, or as parameters.
func (l *language) variables(block []stmt, into map[string]bool) {
	declare := func(s stmt) {
		s.walk(func(inner stmt) bool {
			if name, _, _ := inner.cut(":", "="); name.index(".") < 0 {
				for _, n := range name {
					into[n.text] = into[n.text] || n.kind == word && !n.isValue() && (len(name) == 1 || n.text >= "_")
				}
			}
			return true
		})
	}
	rewrite(block, true, func(s stmt, inBlock bool) []stmt {
		if head, sign, _ := s.cut("=", ":="); sign != nil && inBlock && !jsImport().MatchString(s.outline().code()) {
			declare(head)
			into[head.at(-1).label()] = head.index(".") < 0
		}
		for i, n := range s {
			switch before := s.at(i - 1); {
			case i == 0:
			case n.is("in", "of") && s.index("for") >= 0, n.is("=>", "->") && l != python && l != rust:
				declare(stmt{before})
			case before.is("as", "lambda"), n.opens("(") && (before.is("func", "function") || i > 1 && s[i-2].is("def", "func", "function", "fn", "void")):
				declare(stmt{n})
			case before.is("struct"):
				for _, field := range n.items {
					for j, name := range field {
						if j == 0 || field[j-1].is(",") {
							into[name.text], into["."+name.text] = true, true
						}
					}
				}
			}
		}
		return []stmt{s}
	})
}

// label is a word's text, and empty for anything else.
func (n *node) label() string {
	if !n.has(word) {
		return ""
	}
	return n.text
}

// eachName calls visit for the words of a block that may be variables, and puts what it returns in their place.
func eachName(block []stmt, fields map[string]bool, visit func(name *node, in stmt) stmt) []stmt {
	return rewrite(block, true, func(s stmt, inBlock bool) []stmt {
		var out stmt
		for i, n := range s {
			member := i > 0 && s[i-1].is(".") || i == 0 && !inBlock && s.at(1).is("=", ":")
			if n.kind == word && (!member || fields["."+n.text]) {
				out = append(out, visit(n, s)...)
			} else {
				out = append(out, n)
			}
		}
		return []stmt{out}
	})
}

// namesIn lists a block's names in the order of their first use, and counts their uses.
func namesIn(block []stmt, fields map[string]bool) (order []string, uses map[string]int) {
	uses = map[string]int{}
	eachName(block, fields, func(n *node, _ stmt) stmt {
		if uses[n.text]++; uses[n.text] == 1 {
			order = append(order, n.text)
		}
		return stmt{n}
	})
	return order, uses
}

func renamed(block []stmt, fields map[string]bool, names map[string]string) []stmt {
	return eachName(block, fields, func(n *node, _ stmt) stmt {
		if name, ok := names[n.text]; ok {
			return words(name)
		}
		return stmt{n}
	})
}

// longestInlined bounds an expression that is put in place of a variable, in statements and list items.
const longestInlined = 40

// inlined puts values in place of these variables, where they are assigned once, and in place of the constants.
func inlined(block []stmt, names []string, constants map[string]stmt) []stmt {
	values, assigned := map[string]stmt{}, map[string]int{}
	maps.Copy(values, constants)
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	stmt{blockOf(block...)}.walk(func(s stmt) bool {
		if s.at(1).is("=") || s.at(2).is("=") || s.at(1).is("++", "--") {
			assigned[s[0].text]++
		}
		return true
	})
	_, uses := namesIn(block, nil)
	return rewrite(block, true, func(s stmt, inBlock bool) []stmt {
		var out stmt
		for i, n := range s {
			if value := values[n.label()]; value != nil && (i == 0 || !s[i-1].is(".")) && !s.at(i+1).is("=") {
				out = append(out, value...)
			} else {
				out = append(out, n)
			}
		}
		// A value that is worked out twice need not be the same twice.
		if name := s[0].label(); inBlock && wanted[name] && assigned[name] == 1 && s.at(1).is("=") && len(out) > 2 && len(out) < longestInlined &&
			size([]stmt{out}) < longestInlined && (uses[name] == 2 || uses[name] > 2 && len(callsIn(out)) == 0) {
			values[name] = out[2:]
			return nil
		}
		return []stmt{out}
	})
}

// callsIn lists the functions that a statement calls, without what they belong to.
func callsIn(s stmt) (names []string) {
	s.walk(func(inner stmt) bool {
		for i, n := range inner {
			if n.kind == word && inner.at(i+1).opens("(") {
				names = append(names, n.text)
			}
		}
		return true
	})
	return names
}
