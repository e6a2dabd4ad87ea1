package novelty

import (
	"fmt"
	"go/ast"
	"go/parser"
	gotoken "go/token"
)

// goTree is nil for code that does not parse.
func goTree(source string) *tree {
	file, err := parser.ParseFile(gotoken.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	open := []*tree{{}}
	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil {
			open = open[:len(open)-1]
			return false
		}
		node, parent := &tree{label: goLabel(n)}, open[len(open)-1]
		parent.children = append(parent.children, node)
		open = append(open, node)
		return true
	})
	return open[0]
}

func goLabel(n ast.Node) string {
	var operator gotoken.Token
	switch n := n.(type) {
	case *ast.BinaryExpr:
		operator = n.Op
	case *ast.UnaryExpr:
		operator = n.Op
	case *ast.AssignStmt:
		operator = n.Tok
	case *ast.IncDecStmt:
		operator = n.Tok
	case *ast.BranchStmt:
		operator = n.Tok
	}
	return fmt.Sprintf("%T %s", n, operator)
}
