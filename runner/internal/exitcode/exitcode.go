// Package exitcode reads a shell command, without running it, for whether its exit code can tell anything.
// Layer: policies and tools.
package exitcode

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// AlwaysZero reports whether a command has no reason to fail. It is false where that cannot be told.
func AlwaysZero(command string) (bool, error) {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false, err
	}
	stops := false
	syntax.Walk(script, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 {
			argv := literals(call)
			stops = stops || argv[0] == "set" || argv[0] == "exec" || argv[0] == "exit" && !slices.Equal(argv[1:], []string{"0"})
		}
		return true
	})
	// With `set -e` or an `exit`, an earlier command may decide.
	return !stops && endsWell(script.Stmts), nil
}

func endsWell(statements []*syntax.Stmt) bool {
	return len(statements) == 0 || passes(statements[len(statements)-1])
}

func passes(statement *syntax.Stmt) bool {
	if statement.Background {
		return true
	} else if call, is := statement.Cmd.(*syntax.CallExpr); statement.Negated {
		return is && slices.Equal(literals(call), []string{"false"})
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.OrStmt {
			return passes(command.X) || passes(command.Y)
		}
		return passes(command.Y) && (command.Op != syntax.AndStmt || passes(command.X))
	case *syntax.Subshell:
		return endsWell(command.Stmts)
	case *syntax.Block:
		return endsWell(command.Stmts)
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			if !endsWell(branch.Then) {
				return false
			}
		}
		return true
	case *syntax.CallExpr:
		return len(command.Args) > 0 && harmless(literals(command))
	}
	return false
}

func harmless(argv []string) bool {
	args := argv[1:]
	switch path.Base(argv[0]) {
	case "true", ":", "echo", "printf", "tee", "tail", "head", "pwd", "date", "sleep":
		return !strings.Contains(argv[0], "/") || strings.Contains(argv[0], "/bin/")
	case "exit":
		return slices.Equal(args, []string{"0"})
	case "ls", "cat", "wc", "sort":
		return !slices.ContainsFunc(args, func(arg string) bool { return arg != "." && arg != "-l" && arg != "-la" })
	case "sh", "bash":
		if len(args) == 2 && args[0] == "-c" && args[1] != "" {
			always, _ := AlwaysZero(args[1]) // what the shell cannot read fails
			return always
		}
	case "test", "[":
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "]" })
		same := len(args) == 3 && args[0] == args[2] && slices.Contains([]string{"=", "==", "-eq"}, args[1])
		return (same || len(args) == 1) && args[0] != "" || slices.Equal(args, []string{"-d", "."})
	}
	return false
}

// literals gives a call's words without their quotes, and "" for one that is only known when it runs.
func literals(call *syntax.CallExpr) (argv []string) {
	for _, word := range call.Args {
		value := word.Lit()
		if len(word.Parts) == 1 {
			switch part := word.Parts[0].(type) {
			case *syntax.SglQuoted:
				value = part.Value
			case *syntax.DblQuoted:
				value = (&syntax.Word{Parts: part.Parts}).Lit()
			}
		}
		argv = append(argv, value)
	}
	return argv
}
