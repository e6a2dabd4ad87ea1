package evidence

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// reachingPackage matches the imports through which a Go test can change what the tests after it see.
var reachingPackage = text.Pattern(`^"(os(/.*)?|io/ioutil|flag|syscall|unsafe|C|.*(monkey|mock|stub).*)"$`)

// goFile is a test file, cut into its declarations.
type goFile struct {
	*ast.File
	head         string // up to the package's name, so with the build constraints
	declarations map[string]ast.Decl
}

func parseGo(source string) (file goFile, ok bool) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return file, false
	}
	offset := positions.File(parsed.Pos()).Offset
	file = goFile{parsed, source[:offset(parsed.Name.End())], map[string]ast.Decl{}}
	for _, declaration := range parsed.Decls {
		if general, is := declaration.(*ast.GenDecl); !is || general.Tok != token.IMPORT {
			file.declarations[source[offset(declaration.Pos()):offset(declaration.End())]] = declaration
		}
	}
	return file, true
}

// editedGoTests gives the source of the old tests that a change edits or removes, if all else that it does to their
// file is to add plain functions. The files of a package share their names, so no old helper may change.
func editedGoTests(before, after string, isNewCode func(importPath string) bool) (tests string, plain bool) {
	now, ok := parseGo(after)
	was, existed := parseGo(before)
	if !ok || before != "" && (!existed || was.head != now.head) || strings.Count(after, "//go:") > strings.Count(before, "//go:") {
		return "", false
	}
	reaching := map[string]bool{}
	for _, spec := range now.Imports {
		isOld := existed && slices.ContainsFunc(was.Imports, func(old *ast.ImportSpec) bool {
			return old.Path.Value == spec.Path.Value && old.Name.String() == spec.Name.String()
		})
		reaches := reachingPackage().MatchString(spec.Path.Value)
		if !isOld && (spec.Name != nil || reaches || isNewCode(spec.Path.Value)) || reaches && spec.Name != nil {
			return "", false
		} else if reaches {
			reaching[path.Base(strings.Trim(spec.Path.Value, `"`))] = true
		}
	}
	if existed && slices.ContainsFunc(was.Imports, func(old *ast.ImportSpec) bool {
		return !slices.ContainsFunc(now.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == old.Path.Value })
	}) {
		return "", false // another package may have taken its name
	}
	var edited []string
	for source := range was.declarations {
		if now.declarations[source] != nil {
			continue
		} else if !goTest().MatchString(source) || strings.HasPrefix(source, "func TestMain(") {
			return "", false
		}
		edited = append(edited, source)
	}
	for source, declaration := range now.declarations {
		if was.declarations[source] == nil && !isPlainGo(declaration, reaching) {
			return "", false
		}
	}
	slices.Sort(edited)
	return strings.Join(edited, "\n"), true
}

// isPlainGo reports a function that runs only when it is called, and writes only to its own variables.
func isPlainGo(declaration ast.Decl, reaching map[string]bool) bool {
	function, is := declaration.(*ast.FuncDecl)
	if !is {
		return false
	}
	if name := function.Name.Name; function.Recv != nil || name == "init" || name == "TestMain" || types.Universe.Lookup(name) != nil {
		return false
	}
	own, plain := map[string]bool{"_": true}, true
	writes := func(targets ...ast.Expr) {
		for _, target := range targets {
			name, is := target.(*ast.Ident)
			plain = plain && (target == nil || is && own[name.Name])
		}
	}
	assigns := func(operator token.Token, targets ...ast.Expr) {
		for _, target := range targets {
			if name, is := target.(*ast.Ident); is && operator == token.DEFINE {
				own[name.Name] = true
			}
		}
		writes(targets...)
	}
	ast.Inspect(function, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.ValueSpec:
			for _, name := range n.Names {
				own[name.Name] = true
			}
		case *ast.AssignStmt:
			assigns(n.Tok, n.Lhs...)
		case *ast.RangeStmt:
			assigns(n.Tok, n.Key, n.Value)
		case *ast.IncDecStmt:
			writes(n.X)
		case *ast.Ident:
			plain = plain && !reaching[n.Name] && !slices.Contains([]string{"delete", "clear", "copy"}, n.Name)
		}
		return plain
	})
	return plain
}
