package research

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// rootRelative lists the problem's commands that were written to run from the repository's root.
func (s Site) rootRelative(root string) (commands []string) {
	all := []string{s.Correctness.Run, s.Benchmark.Run}
	for _, niche := range s.Archive.Niches {
		all = append(all, niche.Extractor)
	}
	for _, command := range all {
		if s.Dir != "." && !s.OpenEvolve() && needsRoot(command, root, filepath.Join(root, s.Dir)) {
			commands = append(commands, command)
		}
	}
	return commands
}

// needsRoot reports whether a command names a path that is there only from the root, and none that is there only from
// the problem's folder. One that changes folder knows where it starts.
func needsRoot(command, root, dir string) bool {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	var words []string
	for node := range syntax.Preorder(script) {
		if call, is := node.(*syntax.CallExpr); is {
			for _, word := range call.Args {
				words = append(words, strings.Trim(command[word.Pos().Offset():word.End().Offset()], `"'`))
			}
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains([]string{"cd", "pushd", "-C"}, word) }) {
		return false
	}
	found := false
	for i, word := range words {
		word, _, _ = strings.Cut(word[strings.LastIndexByte(word, '=')+1:], "::") // --file=a/b, or a/b.py::test
		if i > 0 && words[i-1] == "-m" {                                          // a Python module
			word = strings.ReplaceAll(word, ".", "/") + ".py"
		}
		if !strings.ContainsAny(word, "/.") || !filepath.IsLocal(word) { // a bare word is more likely a subcommand
			continue
		}
		fromRoot, fromDir := exists(root, word), exists(dir, word)
		if fromDir && !fromRoot {
			return false
		}
		found = found || (fromRoot && !fromDir)
	}
	return found
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
