package transplant

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

// goError has a column, unlike what a test logs.
var goError = text.Pattern(`(?m)^\s*(?:vet: )?(\S[^:\n]*\.go):(\d+):(\d+): (.*)`)

// mendGo blanks the subtest or the declaration that each error lies in. What depended on that is the next error.
func (g *Graft) mendGo(file, source, report string) string {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	if err != nil {
		return source
	}
	lines, mended := positions.File(tree.Pos()), []byte(source)
	if g.cut == nil {
		g.cut = map[string]string{}
	}
	unused := map[int]*ast.ImportSpec{}
	for _, match := range goError().FindAllStringSubmatch(report, -1) {
		line, _ := strconv.Atoi(match[2])
		column, _ := strconv.Atoi(match[3])
		if !g.means(path.Clean(match[1]), file) || line < 1 || line > lines.LineCount() {
			continue
		}
		for _, at := range append(usesOf(tree, match[4]), lines.LineStart(line)+token.Pos(column-1)) {
			test, part := enclosing(tree, at)
			if spec := importAt(tree, part); spec != nil && strings.Contains(match[4], "not used") {
				unused[lines.Offset(spec.Pos())] = spec
			} else if part != nil {
				from, to := lines.Offset(part.Pos()), lines.Offset(part.End())
				copy(mended[from:to], strings.Repeat(" ", to-from))
			}
			if test != "" && !strings.Contains(g.cut[test], match[4]) {
				g.cut[test] += match[4] + "\n"
			}
		}
	}
	var out strings.Builder
	for at := 0; at < len(mended); at++ {
		if spec := unused[at]; spec != nil {
			out.WriteString("_ ")
			at = lines.Offset(spec.Path.Pos())
		}
		out.WriteByte(mended[at])
	}
	return out.String()
}

var undefined = text.Pattern(`^undefined: (\S+)|^(\S+) undefined \(`)

// usesOf finds the other calls of what an error misses, since vet reports one error and the compiler ten. It leaves a
// function to the compiler if that has the name in any other way, which may be a variable of its own.
func usesOf(tree *ast.File, problem string) (uses []token.Pos) {
	match := undefined().FindStringSubmatch(problem)
	if match == nil {
		return nil
	}
	name := match[1] + match[2]
	for _, declaration := range tree.Decls {
		var calls []token.Pos
		mentions := 0
		ast.Inspect(declaration, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.CallExpr:
				if spelling(node.Fun) == name {
					calls = append(calls, node.Pos())
				}
			case *ast.CompositeLit:
				if spelling(node.Type) == name {
					calls = append(calls, node.Pos())
				}
			case *ast.Ident, *ast.SelectorExpr:
				if spelling(node) == name {
					mentions++
				}
			}
			return true
		})
		if mentions == len(calls) {
			uses = append(uses, calls...)
		}
	}
	return uses
}

// means reports whether a path in an error is this file. It is relative to wherever the command ran.
func (g *Graft) means(named, file string) bool {
	if _, exact := g.Files[named]; exact {
		return named == file
	}
	return strings.HasSuffix(file, "/"+named) || strings.HasSuffix(named, "/"+file)
}

// enclosing finds the least that can be taken out around a position, and the name of the function there.
func enclosing(tree *ast.File, at token.Pos) (function string, part ast.Node) {
	inSpec := false
	ast.Inspect(tree, func(node ast.Node) bool {
		if node == nil || at < node.Pos() || at >= node.End() {
			return false
		}
		switch node := node.(type) {
		case *ast.FuncDecl:
			function, part = node.Name.Name, node
		case *ast.GenDecl:
			if part == nil {
				part, inSpec = node, node.Lparen.IsValid()
			}
		case ast.Spec:
			if inSpec {
				part, inSpec = node, false
			}
		case *ast.ExprStmt:
			if isSubtest(node.X) {
				part = node
			}
		}
		return true
	})
	return function, part
}

func isSubtest(expression ast.Expr) bool {
	call, is := expression.(*ast.CallExpr)
	if !is || len(call.Args) != 2 {
		return false
	}
	method, selects := call.Fun.(*ast.SelectorExpr)
	_, hasBody := call.Args[1].(*ast.FuncLit)
	return selects && hasBody && method.Sel.Name == "Run"
}

// importAt is the import that a part of the file holds, or nil.
func importAt(tree *ast.File, part ast.Node) *ast.ImportSpec {
	for _, spec := range tree.Imports {
		if part != nil && part.Pos() <= spec.Pos() && spec.End() <= part.End() {
			return spec
		}
	}
	return nil
}

// spelling gives a name such as a.b, and "" for anything else.
func spelling(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return spelling(node.X) + "." + node.Sel.Name
	}
	return ""
}
