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

// respell writes one way what can be written in several: quotes, declarations, functions and titles. It also takes code out
// of a block that only tidies up after it.
func (l *language) respell(block []stmt) []stmt {
	return rewrite(block, true, func(s stmt, inBlock bool) []stmt {
		var out stmt
		for i := 0; i < len(s); i++ {
			switch n := s[i]; {
			case l == python && n.is("r", "u") && s.at(i+1).has(literal):
				if n.is("r") {
					s[i+1] = &node{kind: literal, text: strings.ReplaceAll(s[i+1].text, `\`, `\\`)}
				}
			case n.kind == literal:
				out = append(out, &node{kind: literal, text: escapeBreaks.Replace(n.text)})
			case n.is("interface") && s.at(i+1).opens("{") && len(s[i+1].items) == 0:
				out, i = append(out, words("any")...), i+1
			case i == 0 && n.is("var", "let", "const", "final"), l == rust && i == 1 && n.is("mut"):
			case l == golang && n.is("ioutil", "os") && s.at(i+1).is("."): // ioutil's functions moved to io and os
				out = append(out, words("io")...)
			case l == javascript && i > 0 && n.is("as") && s.at(i+1).has(word): // a type makes no difference at run time
				i++
			case l == javascript && i > 0 && n.is("!") && s[i-1].kind != symbol && (i == len(s)-1 || s[i+1].is(".")):
			case n.is(":="):
				out = append(out, &node{kind: symbol, text: "="})
			case l == javascript && n.is("function") && s.at(i+1).opens("("):
				if len(s[i+1].items) == 1 {
					out = append(out, s[i+1].items[0]...)
				} else {
					out = append(out, s[i+1])
				}
				out, i = append(out, &node{kind: symbol, text: "=>"}), i+1
			default:
				out = append(out, n)
			}
		}
		if equals := out.index("="); l == java && equals > 1 && out[equals-1].kind == word && (out[equals-2].kind != symbol || out[equals-2].is(">")) && out[:equals].index("for", "try") < 0 {
			out = out[equals-1:] // without the type
		}
		if (l == python || l == javascript || l == rust) && inBlock && out.at(1).is(":") && out.index("=") > 2 {
			out = slices.Delete(out, 1, out.index("="))
		}
		switch call := out.at(-1); {
		case l == golang && len(out) > 10 && countingLoop().MatchString(out[:len(out)-1].code()) && out[1].text == out[5].text && out[1].text == out.at(-3).text:
			return []stmt{slices.Concat(out[:3], words("range"), out[7:len(out)-4], out[len(out)-1:])}
		case call.opens("(") && len(call.items) > 1 && call.items[0].at(0).has(literal) && call.items[len(call.items)-1].at(-1).opens("{") && titling().MatchString(out[:len(out)-1].code()):
			out[len(out)-1] = newGroup("(", false, append([]stmt{{{kind: literal}}}, call.items[1:]...))
		case len(out) == 4 && out[0].is("try") && out[2].is("finally") && l.jumpIn(out[3:], "return", "continue", "break") == "":
			return slices.Concat(out[1].items, out[3].items)
		case l == python && out.at(0).is("with") && out.at(-1).block && isHousekeeping(out[:len(out)-1]):
			return append([]stmt{out[:len(out)-1]}, out.at(-1).items...)
		}
		return []stmt{out}
	})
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
