package mission

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/specs"
)

// Source is an anchor's text, and where it came from.
type Source struct {
	File string // empty for text given directly
	Text string
}

// PathOf is where `mission define` writes an anchor, from the root of the checkout.
func PathOf(name string) string { return filepath.Join(".loops", "missions", name+".md") }

// Find takes what `mission launch` was given: a file, the name of a saved anchor, or the mission in words. With
// nothing, it takes the only anchor there is. One word is never taken as a mission, since it may be a mistyped name.
func Find(root, given string) (Source, error) {
	saved, _ := filepath.Glob(filepath.Join(escapeGlob(root), PathOf("*")))
	if _, err := os.Stat(filepath.Join(root, "ANCHOR.md")); err == nil {
		saved = append(saved, filepath.Join(root, "ANCHOR.md"))
	}
	var names []string
	for _, path := range saved {
		names = append(names, fspath.Stem(path))
		if fspath.Stem(path) == given || (given == "" && len(saved) == 1) {
			return read(path)
		}
	}
	info, err := os.Lstat(given)
	switch inWords := len(strings.Fields(given)) > 1; {
	case given == "" && len(saved) == 0:
		return Source{}, errors.New("there is no anchor here; write one with `loopgate mission define`, or give the mission in quotes")
	case given == "":
		return Source{}, fmt.Errorf("there are several anchors, so name one: %s", strings.Join(names, ", "))
	case err == nil && (!info.IsDir() || !inWords):
		return read(given)
	case inWords && !looksLikePath(given):
		return Source{Text: given}, nil
	case specs.Nearest(given, names) != "":
		return Source{}, fmt.Errorf("there is no anchor %q; did you mean %q?", given, specs.Nearest(given, names))
	}
	return Source{}, fmt.Errorf("there is no file or anchor %q; name one that exists, or give the mission as a sentence in quotes", given)
}

// looksLikePath tells "notes/my anchor.md" from "Rewrite README.md".
func looksLikePath(given string) bool {
	return strings.HasSuffix(given, ".md") && strings.Contains(strings.Fields(given)[0], "/")
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`).Replace

func read(path string) (Source, error) {
	content, err := specs.ReadText(path, 2*largestAnchor+2) // UTF-16 doubles it
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s", path)
	}
	return Source{File: path, Text: content}, err
}
