package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for text that only running the command would tell. It is a
// private-use character, so it survives being parsed again under sh -c.
const unknown = "\ue000"

func show(s string) string { return strings.ReplaceAll(s, unknown, "(computed)") }

// fields expands the words of a command. Patterns and braces stay as written.
func (sh *shell) fields(words []*syntax.Word) []string {
	var argv []string
	for _, word := range words {
		if len(word.Parts) == 1 {
			switch word.Parts[0].(type) {
			case *syntax.ParamExp, *syntax.CmdSubst:
				argv = append(argv, strings.Fields(sh.text(word))...)
				continue
			}
		}
		argv = append(argv, sh.text(word))
	}
	return argv
}

// text expands a word to one string.
func (sh *shell) text(word *syntax.Word) string {
	if word == nil || len(word.Parts) == 0 {
		return ""
	}
	text := sh.expand(word.Parts, "")
	if lit, ok := word.Parts[0].(*syntax.Lit); ok && (lit.Value == "~" || strings.HasPrefix(lit.Value, "~/")) {
		return sh.variable("HOME") + text[1:]
	}
	return text
}

// expand joins parts. A backslash escapes the characters in escapable, or any
// character if that is empty.
func (sh *shell) expand(parts []syntax.WordPart, escapable string) string {
	var out strings.Builder
	for _, part := range parts {
		text := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			text = unescape(part.Value, escapable)
		case *syntax.SglQuoted:
			if text = part.Value; part.Dollar {
				text = unescapeC(text)
			}
		case *syntax.DblQuoted:
			text = sh.expand(part.Parts, "$`\"\\")
		case *syntax.ParamExp:
			text = sh.parameter(part)
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 {
				text = strings.TrimRight(sh.output(part.Stmts[0]), "\n")
			}
		case *syntax.ProcSubst:
			text = "/dev/fd/63"
		}
		if !sh.spend(len(text) + 1) {
			return out.String() + text[:min(len(text), 1)]
		}
		out.WriteString(text)
	}
	return out.String()
}

func unescape(s, escapable string) string {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (escapable == "" || strings.IndexByte(escapable, s[i+1]) >= 0) {
			i++
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

// unescapeC reads the escapes of $'...' and printf.
func unescapeC(s string) string {
	var out strings.Builder
	for s != "" {
		r, _, rest, err := strconv.UnquoteChar(s, 0)
		if err != nil {
			r, rest = rune(s[0]), s[1:]
		}
		out.WriteRune(r)
		s = rest
	}
	return out.String()
}

func (sh *shell) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return unknown
	}
	value := sh.variable(p.Param.Value)
	if p.Exp != nil && (value == "" || p.Exp.Op != syntax.DefaultUnset && p.Exp.Op != syntax.DefaultUnsetOrNull) {
		return unknown
	}
	return value
}

func (sh *shell) variable(name string) string {
	if name == "PWD" {
		return sh.dir
	}
	if value, ok := sh.vars[name]; ok {
		return value
	}
	return unknown
}

func (sh *shell) document(r *syntax.Redirect) string {
	switch {
	case r.Op == syntax.WordHdoc:
		return sh.text(r.Word)
	case r.Hdoc == nil:
		return ""
	case r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`):
		return r.Hdoc.Lit() // a quoted delimiter turns expansion off
	}
	return sh.expand(r.Hdoc.Parts, "$`\\")
}

// output is what stmt prints, for the few commands where that is plain to see.
func (sh *shell) output(stmt *syntax.Stmt) string {
	cmd, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return unknown
	}
	argv := sh.fields(cmd.Args)
	if len(argv) == 0 {
		return unknown
	}
	args := argv[1:]
	switch filepath.Base(argv[0]) {
	case "echo":
		return strings.Join(parseLeading(args, "").operands, " ")
	case "printf":
		return unescapeC(strings.ReplaceAll(strings.Join(args, "\n"), "%s", ""))
	case "pwd":
		return sh.dir
	case "which", "command":
		if o := parseLeading(args, ""); len(o.operands) == 1 && (argv[0] != "command" || o.has("-v")) {
			return o.operands[0]
		}
	case "mktemp":
		o := parse(args, "-p")
		name := o.first()
		if name == "" || o.has("-t", "-p", "--tmpdir") {
			return cmp.Or(o.value("-p", "--tmpdir"), sh.variable("TMPDIR")) + "/tmp.XXXXXX"
		}
		return name
	case "cat":
		if i := slices.IndexFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Hdoc != nil }); i >= 0 {
			return sh.document(stmt.Redirs[i])
		}
	}
	return unknown
}
