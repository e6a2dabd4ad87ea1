package guard

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScript = 256 << 10 // bounds the parser's recursion
	maxDepth  = 32        // of commands that run commands
	maxWork   = 4 << 20   // bytes parsed and expanded for one call
)

var errTooComplex = errors.New("the command is too long or too deeply nested; split it up")

// findings is what the shells of one call have found so far.
type findings struct {
	denied, unreadable error
	work               int
}

// shell follows a script in source order without running it. It takes every
// branch, and knows the folder and the variables that are set to plain text.
type shell struct {
	*policy
	*findings
	dir   string
	vars  map[string]string
	depth int
}

func (p policy) judgeScript(script, dir string) error {
	sh := &shell{policy: &p, findings: &findings{}, dir: dir, vars: maps.Clone(p.env)}
	sh.script(script)
	return cmp.Or(sh.denied, sh.unreadable)
}

func (sh *shell) deny(err error) { sh.denied = cmp.Or(sh.denied, err) }

// spend reports whether there is room for n more bytes of work.
func (sh *shell) spend(n int) bool {
	if sh.work += n; sh.work > maxWork {
		sh.unreadable = errTooComplex
	}
	return sh.work <= maxWork
}

// subshell returns a shell whose cd and assignments do not reach this one.
func (sh *shell) subshell() *shell {
	sub := *sh
	if sh.spend(len(sh.vars)) {
		sub.vars = maps.Clone(sh.vars)
	}
	return &sub
}

func (sh *shell) script(source string) {
	if len(source) > maxScript || !sh.spend(len(source)) {
		sh.unreadable = errTooComplex
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		// Agents use the login shell, which on macOS is zsh.
		var zshErr error
		if file, zshErr = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(source), ""); zshErr != nil {
			sh.unreadable = fmt.Errorf("the command is not valid shell (%w); correct it", err)
			// A shell runs the lines before the broken one.
			for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
				if err == nil {
					sh.statement(stmt, "")
				}
			}
			return
		}
	}
	sh.walk(file)
}

func (sh *shell) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if sh.denied != nil || sh.work > maxWork {
			return false
		}
		switch node := node.(type) {
		case *syntax.Stmt:
			sh.statement(node, "")
		case *syntax.Subshell:
			sh.subshell().statements(node.Stmts)
		case *syntax.CmdSubst:
			sh.subshell().statements(node.Stmts)
		case *syntax.ProcSubst:
			sh.subshell().statements(node.Stmts)
		case *syntax.Assign:
			sh.assign(node)
		case *syntax.WordIter:
			delete(sh.vars, node.Name.Value)
			return true
		default:
			return true
		}
		return false
	})
}

func (sh *shell) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		sh.statement(stmt, "")
	}
}

// statement judges stmt, given what is known of its stdin.
func (sh *shell) statement(stmt *syntax.Stmt, stdin string) {
	for _, r := range stmt.Redirs {
		sh.walk(r)
		stdin = cmp.Or(sh.redirect(r), stdin)
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		argv := sh.fields(cmd.Args)
		if len(cmd.Assigns) > 0 && len(argv) > 0 {
			sh = sh.subshell() // A=b COMMAND sets A for that command only
		}
		sh.walk(cmd) // assignments and substitutions
		sh.run(argv, stdin)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			sh.subshell().statement(cmd.X, stdin)
			sh.subshell().statement(cmd.Y, sh.output(cmd.X))
		} else {
			sh.walk(cmd)
		}
	default:
		sh.walk(cmd)
	}
}

// redirect judges an output redirection, or returns the text of a here-document.
func (sh *shell) redirect(r *syntax.Redirect) (stdin string) {
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn:
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return sh.document(r)
	default:
		target := sh.text(r.Word)
		isDescriptor := r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
		if !isDescriptor {
			sh.write("a redirection", target)
		}
	}
	return ""
}

func (sh *shell) assign(a *syntax.Assign) {
	if a.Index != nil {
		sh.walk(a.Index)
	}
	if a.Array != nil {
		sh.walk(a.Array)
	}
	if a.Value != nil {
		sh.walk(a.Value)
	}
	if a.Name == nil || a.Naked {
		return
	}
	value := sh.text(a.Value)
	if a.Append || a.Array != nil || a.Index != nil {
		value = unknown
	}
	sh.vars[a.Name.Value] = value
}

func (sh *shell) write(command string, paths ...string) {
	for _, path := range paths {
		// Resolving a path costs far more than parsing it.
		if path = sh.locate(path); sh.denied == nil && sh.spend(8*len(path)) {
			sh.deny(sh.judgeWrite(command, path))
		}
	}
}

// locate makes path absolute, unless there is no telling where it starts.
func (sh *shell) locate(path string) string {
	if strings.HasPrefix(path, unknown) {
		return path
	}
	return join(sh.dir, path)
}

func (sh *shell) chdir(path string) {
	if sh.dir = sh.locate(path); len(sh.dir) > maxPath {
		sh.dir = unknown
	}
}

// change judges a command that changes the current folder in ways it does not name.
func (sh *shell) change(command string) {
	if sh.readOnly && sh.spend(8*len(sh.dir)) && !sh.isScratch(realPath(sh.dir)) {
		sh.deny(sh.denyChange(command + " changes the project"))
	}
}
