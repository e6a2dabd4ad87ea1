// Package jsonc reads JSON with the comments and trailing commas that editors allow, and edits it as text, so all that
// is not edited keeps its bytes.
// Layer: plumbing.
package jsonc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

const (
	space = " \t\r\n"
	bom   = "\ufeff"
	// maxBrackets keeps the parser, which recurses without a limit, within its stack.
	maxBrackets = 100_000
)

// Document is a parsed file.
type Document struct {
	Source           string
	Root             *Node
	HasTrailingComma bool
	Standard         bool // it has no comment and no trailing comma

	plain string // Source with those blanked
}

// Node is a value. Its offsets are in the Source.
type Node struct {
	Key              string
	Start, Open, End int  // Start is that of the key, if there is one, and Open that of the value
	Kind             byte // the value's first character, and '0' for any number
	Items            []*Node

	comma int // the offset of the comma after it, or -1
}

// SyntaxError says why a text is not JSON.
type SyntaxError struct {
	Line    int
	Problem string
	rest    string // the text after the comments that open it
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse reads a document. Every error is a *SyntaxError.
func Parse(source string) (*Document, error) {
	if strings.Contains(source, "\x00") {
		return nil, &SyntaxError{1, "it is not UTF-8 text", source}
	} else if strings.Count(source, "[")+strings.Count(source, "{") > maxBrackets {
		return nil, &SyntaxError{1, "it holds too many values or nests too deeply", source}
	}
	value, err := hujson.Parse(parseable(source))
	if err != nil {
		e := &SyntaxError{Problem: errors.Unwrap(err).Error(), rest: source[min(value.StartOffset, len(source)):]}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &e.Line) // only the message has it
		e.Line = min(e.Line, 1+strings.Count(strings.TrimRight(source, space), "\n"))
		if strings.HasPrefix(e.Problem, "invalid literal") { // it quotes the value, which may be a secret
			e.Problem = "invalid value"
		}
		return nil, e
	}
	d := &Document{Source: source, Standard: value.IsStandard()}
	d.Root = d.node(value)
	value.Standardize()
	d.plain = value.String()[:len(source)]
	return d, nil
}

// parseable hides what hujson would refuse in an ordinary file: a byte order mark, bytes that are not UTF-8, and a
// last comment with no line end. Offsets do not move.
func parseable(source string) []byte {
	data := []byte(source + "\n")
	for i, r := range source {
		if r == utf8.RuneError && !strings.HasPrefix(source[i:], string(utf8.RuneError)) {
			data[i] = '?'
		}
	}
	if strings.HasPrefix(source, bom) {
		copy(data, strings.Repeat(" ", len(bom)))
	}
	return data
}

func (d *Document) node(value hujson.Value) *Node {
	n := &Node{Start: value.StartOffset, Open: value.StartOffset, End: value.EndOffset, Kind: byte(value.Value.Kind()), comma: -1}
	if after := value.EndOffset + len(value.AfterExtra); strings.HasPrefix(d.Source[min(after, len(d.Source)):], ",") {
		n.comma = after
	}
	switch composite := value.Value.(type) {
	case *hujson.Array:
		for _, element := range composite.Elements {
			n.Items = append(n.Items, d.node(element))
		}
	case *hujson.Object:
		for _, member := range composite.Members {
			item := d.node(member.Value)
			item.Key, item.Start = member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset
			n.Items = append(n.Items, item)
		}
	}
	if len(n.Items) > 0 && n.Items[len(n.Items)-1].comma >= 0 {
		d.HasTrailingComma = true
	}
	return n
}

// Member returns nil if there is none. Of two with one key the last counts, as in JavaScript.
func (n *Node) Member(key string) (found *Node) {
	if n != nil && n.Kind == '{' {
		for _, item := range n.Items {
			if item.Key == key {
				found = item
			}
		}
	}
	return found
}

// Raw is a value as standard JSON, or "" for nil.
func (d *Document) Raw(n *Node) string {
	if n == nil {
		return ""
	}
	return d.plain[n.Open:n.End]
}

// Plain blanks comments and trailing commas. Offsets do not move. Of text that is not JSON, it blanks only the
// comments at the start.
func Plain(source string) string {
	d, err := Parse(source)
	if syntax, is := errors.AsType[*SyntaxError](err); is {
		return strings.Repeat(" ", len(source)-len(syntax.rest)) + syntax.rest
	}
	return d.plain
}

// IsEmpty reports whether a text holds nothing but comments and white space.
func IsEmpty(source string) bool {
	d, err := Parse(source + "\nnull")
	return err == nil && d.Root.Open > len(source)
}

// Unmarshal is json.Unmarshal for such a text. An empty one leaves target alone.
func Unmarshal(source string, target any) error {
	if IsEmpty(source) {
		return nil
	}
	d, err := Parse(source)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(d.plain), target)
}

// Quote is a string as JSON, YAML and TOML all read it.
func Quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSpace(out.String())
}
