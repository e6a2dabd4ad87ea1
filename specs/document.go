package specs

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"loopgate/internal/jsonc"
	"loopgate/internal/text"
)

// Limits on a file once its aliases are expanded.
const (
	maxNodes = 20_000
	maxDepth = 32
)

// document is a YAML or JSON file as one kind of tree, with aliases expanded.
type document struct {
	file   string
	text   string
	encode func(string) []byte
	tree   *yaml.Node // the document node; nil for an empty file
	root   *yaml.Node
	json   *jsonc.Document // nil for YAML
}

func (doc *document) isJSON() bool { return doc.json != nil }

func readDocument(file string, data []byte) (*document, error) {
	if len(data) > maxFileSize {
		return nil, tooLarge(file, maxFileSize)
	}
	doc := &document{file: file}
	doc.text, doc.encode = DecodeText(data)
	for i, line := range strings.Split(doc.text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, &Error{file, i + 1, "this is not UTF-8 or UTF-16 text; save the file as UTF-8"}
		}
	}
	if strings.HasPrefix(strings.TrimSpace(jsonc.Plain(doc.text)), "{") {
		err := doc.readJSON()
		if err == nil || strings.EqualFold(filepath.Ext(file), ".json") {
			return doc, err
		}
	}
	return doc, doc.readYAML()
}

func (doc *document) readYAML() error {
	decoder := yaml.NewDecoder(strings.NewReader(doc.text))
	for {
		var tree yaml.Node
		if err := decoder.Decode(&tree); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return doc.syntaxError(err)
		}
		if len(tree.Content) == 0 || isNull(tree.Content[0]) {
			continue
		}
		if doc.tree != nil {
			return &Error{doc.file, tree.Line, "a second YAML document starts here; remove the --- line or give it a file of its own"}
		}
		e := expander{file: doc.file, lines: strings.Split(doc.text, "\n")}
		expanded, err := e.expand(&tree, 0)
		if err != nil {
			return err
		}
		doc.tree, doc.root = expanded, expanded.Content[0]
	}
}

// expander copies a tree without its aliases, and stops as soon as the copy outgrows a real spec.
type expander struct {
	file         string
	lines        []string
	nodes, bytes int
	runes        []rune // of line number runesOf
	runesOf      int
}

func (e *expander) expand(n *yaml.Node, depth int) (*yaml.Node, error) {
	e.nodes++
	e.bytes += len(n.Value)
	if e.nodes > maxNodes || e.bytes > 2*maxFileSize || depth > maxDepth {
		return nil, &Error{e.file, n.Line, "the file holds too many values or nests too deeply; remove repeated aliases (*name)"}
	}
	if n.Kind == yaml.AliasNode {
		return e.expand(n.Alias, depth+1)
	}
	if e.tagged(n) {
		return nil, &Error{e.file, n.Line, "YAML reads a leading ! as a tag and drops it; put the value in quotes"}
	}
	clone := *n
	clone.Anchor, clone.Content = "", nil
	for _, child := range n.Content {
		expanded, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		clone.Content = append(clone.Content, expanded)
	}
	return &clone, nil
}

// tagged finds "run: ! grep TODO", which would otherwise load as the opposite check.
// The parser keeps no trace of a lone "!", so the source is consulted.
func (e *expander) tagged(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return !strings.HasPrefix(n.Tag, "!!")
	}
	if n.Kind != yaml.ScalarNode || n.Line < 1 || n.Line > len(e.lines) {
		return false
	}
	if e.runesOf != n.Line {
		e.runes, e.runesOf = []rune(e.lines[n.Line-1]), n.Line
	}
	return n.Column >= 1 && n.Column <= len(e.runes) && e.runes[n.Column-1] == '!'
}

var (
	yamlPrefix = text.Pattern(`^yaml: (?:line (\d+): )?`)
	pastedKey  = text.Pattern(`^[ -]*\w+:\x{a0}`)
)

func (doc *document) syntaxError(err error) error {
	problem := yamlPrefix().ReplaceAllString(err.Error(), "")
	lines := strings.SplitAfter(doc.text, "\n")
	line := faultyLine(lines, err)
	// A pasted "key:" and non-breaking space is only noticed on a later line.
	if at := slices.IndexFunc(lines[:line], pastedKey().MatchString); at >= 0 {
		line = at + 1
	}
	source := lines[line-1]
	fix := "check the indentation, and put text that holds : # [ ] { } or quote marks in quotes"
	switch {
	case strings.Contains(source[:len(source)-len(strings.TrimLeft(source, " \t"))], "\t"):
		fix = "indent with spaces, not tabs"
	case strings.HasPrefix(source, "```"):
		fix = "remove the Markdown fence around the file's content"
	case strings.Contains(source, "\u00a0"):
		fix = "replace the non-breaking spaces on this line with plain ones"
	case strings.Contains(problem, "escape"), strings.Contains(problem, "hexdecimal"):
		fix = "put text that holds a backslash in single quotes"
	case strings.Contains(problem, "anchor"), strings.Contains(problem, "alphabetic"), strings.Contains(problem, "cannot start"):
		fix = "put a value that starts with * & @ % or ` in quotes"
	case strings.Contains(problem, "mapping values"):
		fix = `put text that holds ": " in quotes, or line this key up with the others`
	case strings.Contains(problem, "end of stream"):
		fix = "close the quote"
	case strings.Contains(problem, "control characters"):
		fix = "remove the invisible character on this line"
	}
	return &Error{doc.file, line, "not valid YAML (" + problem + "); " + fix}
}

// faultyLine finds the shortest start of the file that fails in the same way.
// The parser's own number is often that of the enclosing block, or absent.
func faultyLine(lines []string, fault error) int {
	line := 1
	if m := yamlPrefix().FindStringSubmatch(fault.Error()); m != nil {
		reported, _ := strconv.Atoi(m[1])
		line = min(max(reported, 1), len(lines))
	}
	line += sort.Search(len(lines)-line, func(more int) bool {
		err := yaml.Unmarshal([]byte(strings.Join(lines[:line+more], "")), new(yaml.Node))
		return err != nil && err.Error() == fault.Error()
	})
	for line > 1 && strings.TrimSpace(lines[line-1]) == "" {
		line--
	}
	return line
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }
