package specs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

type span struct{ start, end int }

// plainJSON blanks the comments and trailing commas that editors allow. Offsets do not move.
func plainJSON(source string) string {
	out := []byte(source)
	comma := -1
	for i := 0; i < len(out); i++ {
		switch c := out[i]; {
		case c == '"':
			for i++; i < len(out) && out[i] != '"'; i++ {
				if out[i] == '\\' {
					i++
				}
			}
			comma = -1
		case strings.HasPrefix(source[i:], "//"):
			for ; i < len(out) && out[i] != '\n'; i++ {
				out[i] = ' '
			}
		case strings.HasPrefix(source[i:], "/*"):
			length := strings.Index(source[i+2:], "*/")
			if length < 0 {
				return string(out)
			}
			for end := i + length + 4; i < end; i++ {
				if out[i] != '\n' {
					out[i] = ' '
				}
			}
			i--
		case c == ',':
			comma = i
		case c != ' ' && c != '\t' && c != '\n':
			if comma >= 0 && (c == '}' || c == ']') {
				out[comma] = ' '
			}
			comma = -1
		}
	}
	return string(out)
}

// readJSON builds the tree with the JSON parser, as YAML's lacks tabs, "\/" and surrogate pairs.
func (doc *document) readJSON(source string) error {
	if err := json.Unmarshal([]byte(source), new(json.RawMessage)); err != nil {
		offset := len(source)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = min(offset, int(syntax.Offset))
		}
		line := 1 + strings.Count(strings.TrimRight(source[:offset], " \t\n"), "\n")
		return &Error{doc.file, line, fmt.Sprintf("not valid JSON (%v); look for a missing comma, double quote or bracket", err)}
	}
	r := jsonReader{file: doc.file, source: source, tokens: json.NewDecoder(strings.NewReader(source)), spans: map[*yaml.Node]span{}, line: 1}
	r.tokens.UseNumber()
	root, err := r.value(0)
	if err == nil {
		doc.root, doc.spans = root, r.spans
	}
	return err
}

type jsonReader struct {
	file, source string
	tokens       *json.Decoder
	spans        map[*yaml.Node]span
	offset, line int // of the latest value
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	start := len(r.source) - len(strings.TrimLeft(r.source[r.tokens.InputOffset():], " \t\n,:"))
	r.line += strings.Count(r.source[r.offset:start], "\n")
	r.offset = start
	if len(r.spans) > maxNodes || depth > maxDepth {
		return nil, &Error{r.file, r.line, "the file holds too many values or nests too deeply; shorten it"}
	}
	token, err := r.tokens.Token()
	if err != nil {
		return nil, &Error{r.file, r.line, err.Error()}
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Value: fmt.Sprint(token)}
	switch token := token.(type) {
	case nil:
		n.Tag, n.Value = "!!null", "null"
	case string:
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
	case json.Delim:
		n.Kind, n.Style, n.Value = yaml.SequenceNode, yaml.FlowStyle, ""
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for r.tokens.More() {
			child, err := r.value(depth + 1)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		if _, err := r.tokens.Token(); err != nil {
			return nil, &Error{r.file, r.line, err.Error()}
		}
	}
	r.spans[n] = span{start, int(r.tokens.InputOffset())}
	return n, nil
}
