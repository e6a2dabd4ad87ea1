package specs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

// Node is one value of a YAML or JSON file, which its methods read as people write it. It lets another package read a
// file of its own as forgivingly as a spec. Its methods keep the first fault, for DecodeFile to return.
type Node struct {
	raw   *yaml.Node
	key   string // the keys that it stands under, for messages
	doc   *document
	fault *error // shared by all the nodes of a file
}

// Key is one key that a mapping may hold. Case, dashes and underscores in its name do not count.
type Key struct {
	Name string
	Read func(Node)
}

// DecodeFile passes read the top of a file, unless the file is empty. A missing one matches fs.ErrNotExist, and every
// fault is an *Error.
func DecodeFile(path string, read func(root Node)) error {
	data, err := readFile(path, maxFileSize)
	if err != nil {
		return err
	}
	return decode(path, data, read)
}

func decode(file string, data []byte, read func(root Node)) error {
	doc, err := readDocument(file, data)
	if err != nil {
		return err
	}
	return doc.decode(read)
}

func (doc *document) decode(read func(root Node)) (fault error) {
	if doc.root != nil {
		read(Node{raw: doc.root, doc: doc, fault: &fault})
	}
	return fault
}

// at is another value under the same key.
func (n Node) at(raw *yaml.Node) Node { return Node{raw, n.key, n.doc, n.fault} }

// under is the value of one of n's keys.
func (n Node) under(key string, raw *yaml.Node) Node {
	return Node{raw, strings.TrimPrefix(n.key+"."+key, "."), n.doc, n.fault}
}

// Fail reports a fault at this value.
func (n Node) Fail(format string, args ...any) {
	if *n.fault != nil {
		return
	}
	message := fmt.Sprintf(format, args...)
	if n.key != "" {
		message = n.key + ": " + message
	}
	*n.fault = &Error{n.doc.file, n.raw.Line, message}
}

// Remark words a warning about this value, with its file, line and key.
func (n Node) Remark(message string) string {
	return (&Error{n.doc.file, n.raw.Line, n.key + " " + message}).Error()
}

// Mapping reads each key that has a value. Any other key is a fault.
func (n Node) Mapping(keys ...Key) { n.mapping(`"`+keys[0].Name+`: ..."`, keys...) }

// Pairs reads a mapping whose keys are the user's own.
func (n Node) Pairs(read func(key string, value Node)) {
	if n.raw.Kind != yaml.MappingNode {
		n.Fail(`expected keys with values, such as "name: 1"`)
		return
	}
	for pair := range slices.Chunk(n.raw.Content, 2) {
		read(pair[0].Value, Node{pair[1], n.key + "." + pair[0].Value, n.doc, n.fault})
	}
}

// Items reads a list, or one value standing for a list of one. Empty items are skipped.
func (n Node) Items() []Node {
	items := []*yaml.Node{n.raw}
	if n.raw.Kind == yaml.SequenceNode {
		items = n.raw.Content
	}
	var list []Node
	for _, item := range items {
		if !isNull(item) {
			list = append(list, n.at(item))
		}
	}
	return list
}

// Text reads one piece of text.
func (n Node) Text() string {
	if n.raw.Kind != yaml.ScalarNode {
		n.Fail(`expected one piece of text; put it in quotes if it starts with [ or { or holds ": "`)
		return ""
	}
	return strings.TrimSpace(n.raw.Value)
}

// issueNumber is the start of a "comment" that is really the rest of a sentence.
var issueNumber = text.Pattern(`^(#\d.*?)(?:\s+(#\s.*))?$`)

// Prose reads a sentence, putting back what YAML takes for syntax in "Note: keep it" and "Fix #12".
func (n Node) Prose() string {
	raw := n.raw
	if raw.Kind == yaml.MappingNode && len(raw.Content) == 2 && !n.doc.isJSON() {
		label, rest := raw.Content[0], raw.Content[1]
		if label.Kind == yaml.ScalarNode && rest.Kind == yaml.ScalarNode {
			return strings.TrimSpace(label.Value + ": " + n.at(rest).Prose())
		}
	}
	if m := issueNumber().FindStringSubmatch(raw.LineComment); m != nil && raw.Kind == yaml.ScalarNode && raw.Style == 0 {
		return strings.TrimSpace(raw.Value + " " + m[1])
	}
	return n.Text()
}

// Bool reads true or false, in any common spelling.
func (n Node) Bool() bool { return parseText(n, parseBool) }

// Number reads a finite number. A comma is refused, since "2,635" has two readings.
func (n Node) Number() float64 {
	written := n.Text()
	parsed, err := strconv.ParseFloat(strings.NewReplacer("_", "", "−", "-").Replace(written), 64)
	if err != nil || math.IsNaN(parsed) || math.IsInf(parsed, 0) {
		n.Fail("%s is not a number; write one with a decimal point and no commas, such as 2.5", quote(written))
	}
	return parsed
}

// Count reads a whole number within bounds.
func (n Node) Count(least, most int) int {
	written := n.Text()
	parsed, ok := positive(written)
	dotted := strings.HasSuffix(written, ".000") // "10.000" is ten thousand in much of the world
	if (!ok && written != "0") || dotted || parsed != math.Trunc(parsed) || parsed < float64(least) || parsed > float64(most) {
		n.Fail("%s will not do; use a whole number from %d to %d", quote(written), least, most)
		return least
	}
	return int(parsed)
}

// OneOf reads one of some words, and returns it as it is spelled in options.
func (n Node) OneOf(options ...string) string {
	written := n.Text()
	for _, option := range options {
		if fold(option) == fold(written) {
			return option
		}
	}
	advice := "use one of " + strings.Join(options, ", ")
	if near := Nearest(written, options); near != "" {
		advice = fmt.Sprintf("did you mean %q?", near)
	}
	n.Fail("%s is not known; %s", quote(written), advice)
	return options[0]
}
