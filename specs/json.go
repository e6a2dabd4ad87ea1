package specs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

type span struct{ start, end int }

// PlainJSON blanks the comments and trailing commas that editors allow. Offsets do not move.
func PlainJSON(source string) string {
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
		case c != ' ' && c != '\t' && c != '\n' && c != '\r':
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

// spliceJSON replaces the bytes of one key, in the layout that the file already has.
func (doc *document) spliceJSON(change setting) string {
	source, pairs := doc.text, doc.root.Content
	lead := source[doc.spans[doc.root].start+1 : doc.spans[pairs[0]].start]
	indent, gap := "", " "
	if at := strings.LastIndexByte(lead, '\n'); at >= 0 {
		lead = lead[at+1:]
		indent = lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
		gap = "\n" + indent
	}
	at := keyIndex(doc.root, change.key)
	switch {
	case at < 0:
		end := doc.spans[pairs[len(pairs)-1]].end
		return source[:end] + "," + gap + `"` + change.key + `": ` + jsonText(change.value, indent) + source[end:]
	case change.value != nil:
		old := doc.spans[pairs[at+1]]
		return source[:old.start] + jsonText(change.value, indent) + source[old.end:]
	}
	// The key goes with the comma before it, or after it when it is the first. A goal always remains.
	key, end := doc.spans[pairs[at]].start, doc.spans[pairs[at+1]].end
	plain := PlainJSON(source)
	if at == 0 {
		comma := end + strings.IndexByte(plain[end:], ',')
		return source[:key] + strings.TrimLeft(source[end:comma]+source[comma+1:], " \t\n")
	}
	comma := strings.LastIndexByte(plain[:key], ',')
	between := strings.TrimRight(source[comma+1:key], " \t\n")
	if between != "" {
		between += gap // a // comment must keep its line end
	}
	return source[:comma] + between + source[end:]
}

// jsonText writes the value of a top-level key: on one line when indent is empty.
func jsonText(n *yaml.Node, indent string) string {
	var out bytes.Buffer
	if indent != "" && json.Indent(&out, []byte(jsonText(n, "")), indent, indent) == nil {
		return out.String()
	}
	var parts []string
	switch {
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, jsonText(item, ""))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == yaml.MappingNode:
		for i := 0; i < len(n.Content); i += 2 {
			parts = append(parts, jsonText(n.Content[i], "")+": "+jsonText(n.Content[i+1], ""))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.Tag != "!!str":
		return n.Value
	}
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(n.Value) // a string always encodes
	return strings.TrimSpace(out.String())
}
