package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"loopgate/internal/fspath"
)

// readingCommands only read, whatever their arguments, but for git's --output.
var readingCommands = []string{
	"git diff", "git status", "git log", "git show", "git blame", "git ls-files", "ls", "pwd", "cat", "head", "tail", "wc", "grep", "echo",
}

// onlyReadsOrChecks reports whether a shell line, run in dir, is made of nothing but the checks and readingCommands.
// It stands in for the allow lists that other CLIs are given.
func onlyReadsOrChecks(line, dir string, req Request) bool {
	// Elsewhere, the same words would run another Makefile, or read another repository's git settings.
	isRoot := func(dir string) bool {
		return filepath.Clean(dir) == "." || filepath.IsAbs(dir) && fspath.Resolve(dir) == fspath.Resolve(req.Dir)
	}
	checks := checkCommands(req.Checks)
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	allowed := err == nil && isRoot(dir)
	if !allowed || slices.Contains(checks, strings.TrimSpace(line)) {
		return allowed
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			if !slices.Contains(checks, line[node.Pos().Offset():node.End().Offset()]) {
				words := plainWords(node.Args)
				allowed = allowed && len(node.Assigns) == 0 && (reads(words) || len(words) == 2 && words[0] == "cd" && isRoot(words[1]))
			}
			return false
		case *syntax.Redirect:
			target := strings.Join(plainWords([]*syntax.Word{node.Word}), " ")
			allowed = allowed && (target == "/dev/null" || node.Op == syntax.DplOut && (target == "1" || target == "2"))
			return false
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd:
		default:
			allowed = false
		}
		return allowed
	})
	return allowed
}

func reads(words []string) bool {
	line := strings.Join(words, "\x00") + "\x00"
	return !strings.Contains(line, "\x00--out") && slices.ContainsFunc(readingCommands, func(command string) bool {
		return strings.HasPrefix(line, strings.ReplaceAll(command, " ", "\x00")+"\x00")
	})
}

// plainWords removes the quoting from words. It returns nil if what one of them means is known only when it runs.
func plainWords(words []*syntax.Word) []string {
	plain := true
	for _, word := range words {
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node.(type) {
			case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			default:
				plain = false
			}
			return plain
		})
	}
	if !plain {
		return nil
	}
	fields, _ := expand.Fields(&expand.Config{}, words...)
	return fields
}
