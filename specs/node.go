package specs

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Node is one value of a YAML or JSON file. It lets another package read a file of its own as forgivingly as a spec.
// Its methods keep the first fault, for DecodeFile to return.
type Node struct {
	d *decoder
	v value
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
	doc, err := readDocument(path, data)
	if err != nil || doc.root == nil {
		return err
	}
	d := &decoder{doc: doc}
	read(Node{d, value{Node: doc.root}})
	return d.err
}

// Fail reports a fault at this value.
func (n Node) Fail(format string, args ...any) { n.d.fail(n.v, format, args...) }

// Remark words a warning about this value, with its file, line and key.
func (n Node) Remark(message string) string {
	return (&Error{n.d.doc.file, n.v.Line, n.v.key + " " + message}).Error()
}

// Mapping reads each key that has a value. Any other key is a fault.
func (n Node) Mapping(keys ...Key) {
	fields := make([]field, len(keys))
	for i, key := range keys {
		fields[i] = field{key.Name, func(v value) { key.Read(Node{n.d, v}) }}
	}
	n.d.mapping(n.v, `"`+keys[0].Name+`: ..."`, fields...)
}

// Pairs reads a mapping whose keys are the user's own.
func (n Node) Pairs(read func(key string, value Node)) {
	if n.v.Kind != yaml.MappingNode {
		n.Fail(`expected keys with values, such as "name: 1"`)
		return
	}
	for i := 0; i+1 < len(n.v.Content); i += 2 {
		key := n.v.Content[i].Value
		read(key, Node{n.d, value{n.v.Content[i+1], n.v.key + "." + key}})
	}
}

// Items reads a list, or one value standing for a list of one.
func (n Node) Items() []Node {
	var list []Node
	for _, item := range items(n.v) {
		list = append(list, Node{n.d, item})
	}
	return list
}

// Text reads one piece of text.
func (n Node) Text() string { return n.d.text(n.v) }

// Prose reads a sentence, which may hold what YAML would take for syntax.
func (n Node) Prose() string { return n.d.prose(n.v) }

// Bool reads true or false, in any common spelling.
func (n Node) Bool() (is bool) {
	scalar(n.d, &is, parseBool)(n.v)
	return is
}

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

// Budget reads caps, written as a spec's are.
func (n Node) Budget() Budget { return n.d.budget(n.v) }
