package specs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/jsonc"
)

// PlainJSON blanks the comments and trailing commas that editors allow. Offsets do not move. Of text that is not JSON,
// it blanks only the comments at the start.
func PlainJSON(source string) string { return jsonc.Plain(source) }

// readJSON builds the tree with the JSON parser, as YAML's lacks tabs, "\/" and surrogate pairs.
func (doc *document) readJSON() error {
	parsed, err := jsonc.Parse(doc.text)
	if syntax, is := errors.AsType[*jsonc.SyntaxError](err); is {
		return &Error{doc.file, syntax.Line, fmt.Sprintf("not valid JSON (%s); look for a missing comma, double quote or bracket", syntax.Problem)}
	}
	r := jsonReader{file: doc.file, parsed: parsed, line: 1}
	root, err := r.value(parsed.Root, 0)
	if err == nil {
		doc.root, doc.json = root, parsed
	}
	return err
}

type jsonReader struct {
	file         string
	parsed       *jsonc.Document
	nodes        int
	offset, line int // of the latest key or value
}

func (r *jsonReader) lineAt(offset int) int {
	r.line += strings.Count(r.parsed.Source[r.offset:offset], "\n")
	r.offset = offset
	return r.line
}

func (r *jsonReader) value(from *jsonc.Node, depth int) (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.lineAt(from.Open)}
	if r.nodes++; r.nodes > maxNodes || depth > maxDepth {
		return nil, &Error{r.file, r.line, "the file holds too many values or nests too deeply; shorten it"}
	}
	switch raw := r.parsed.Raw(from); from.Kind {
	case '{':
		n.Kind, n.Style = yaml.MappingNode, yaml.FlowStyle
	case '[':
		n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle
	case '"':
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
		return n, json.Unmarshal([]byte(raw), &n.Value)
	case 'n':
		n.Tag, n.Value = "!!null", raw
	default:
		n.Value = raw
	}
	for _, item := range from.Items {
		if from.Kind == '{' {
			n.Content = append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: item.Key, Line: r.lineAt(item.Start)})
		}
		child, err := r.value(item, depth+1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	return n, nil
}

// spliceJSON replaces the bytes of one key, in the layout that the file already has.
func (doc *document) spliceJSON(change setting) string {
	root := doc.json.Root
	switch at := keyIndex(doc.root, change.key); {
	case at < 0:
		return doc.json.Add(root, change.key, jsonText(change.value))
	case change.value == nil:
		return doc.json.Without(root, root.Items[at/2])
	default:
		return doc.json.Replace(root.Items[at/2], jsonText(change.value))
	}
}

// jsonText writes a value on one line.
func jsonText(n *yaml.Node) string {
	var parts []string
	switch {
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, jsonText(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == yaml.MappingNode:
		for i := 0; i < len(n.Content); i += 2 {
			parts = append(parts, jsonText(n.Content[i])+": "+jsonText(n.Content[i+1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.Tag != "!!str":
		return n.Value
	}
	return jsonc.Quote(n.Value)
}
