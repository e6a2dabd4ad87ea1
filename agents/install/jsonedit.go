package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/specs"
)

const (
	space = " \t\r\n"
	bom   = "\ufeff"
)

// document is JSON with comments. It is edited as text, so all that is not edited keeps its bytes.
type document struct {
	source string
	plain  string // source with comments and trailing commas blanked
	root   *node
}

// node is a value. As a member of an object it starts at its key.
type node struct {
	key              string
	start, open, end int // open is where the value starts
	kind             byte
	items            []*node
}

func parseDocument(source string) (*document, error) {
	if strings.Contains(source, "\x00") {
		return nil, errors.New("it is not UTF-8 text")
	}
	d := &document{source: source, plain: specs.PlainJSON(source)}
	if rest, marked := strings.CutPrefix(d.plain, bom); marked {
		d.plain = strings.Repeat(" ", len(bom)) + rest
	}
	if err := json.Unmarshal([]byte(d.plain), new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: %w", 1+strings.Count(source[:syntax.Offset], "\n"), err)
		}
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(d.plain))
	decoder.UseNumber()
	d.root = d.read(decoder, false)
	return d, nil
}

// read meets no error, since the text is known to be valid.
func (d *document) read(decoder *json.Decoder, keyed bool) *node {
	next := func() int { return len(d.plain) - len(strings.TrimLeft(d.plain[decoder.InputOffset():], space+",:")) }
	n := &node{start: next()}
	if keyed {
		key, _ := decoder.Token()
		n.key, _ = key.(string)
	}
	n.open = next()
	n.kind = d.plain[n.open]
	_, _ = decoder.Token()
	if n.kind == '{' || n.kind == '[' {
		for decoder.More() {
			n.items = append(n.items, d.read(decoder, n.kind == '{'))
		}
		_, _ = decoder.Token()
	}
	n.end = int(decoder.InputOffset())
	return n
}

// member returns nil if there is none. Of two with one key the last counts, as in the chats' own parsers.
func (n *node) member(key string) (found *node) {
	if n != nil && n.kind == '{' {
		for _, item := range n.items {
			if item.key == key {
				found = item
			}
		}
	}
	return found
}

func (d *document) raw(n *node) string {
	if n == nil {
		return ""
	}
	return d.plain[n.open:n.end]
}

// blank reports whether an object or a list holds nothing, not even a comment.
func (d *document) blank(n *node) bool { return strings.Trim(d.source[n.open+1:n.end-1], space) == "" }

func (d *document) indentAt(offset int) string {
	line := d.source[strings.LastIndexByte(d.source[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// commaAfter finds the comma that follows an item, past any comments. It returns -1 if there is none.
func (d *document) commaAfter(item, parent *node) int {
	// With a value after it, a trailing comma is not blanked like the comments.
	gap := specs.PlainJSON(d.source[item.end:parent.end-1] + "\n0")
	if rest := strings.TrimLeft(gap, space); rest[0] == ',' {
		return item.end + len(gap) - len(rest)
	}
	return -1
}

func (d *document) hasTrailingComma(n *node) bool {
	return len(n.items) > 0 && d.commaAfter(n.items[len(n.items)-1], n) >= 0 || slices.ContainsFunc(n.items, d.hasTrailingComma)
}

// add returns the source with a last item in parent, laid out like its neighbours. key is empty in a list.
func (d *document) add(parent *node, key, value string) string {
	newline, unit := "\n", "  "
	if strings.Contains(d.source, "\r\n") {
		newline = "\r\n"
	}
	if len(d.root.items) > 0 {
		unit = cmp.Or(d.indentAt(d.root.items[0].start), unit)
	}
	if key != "" {
		key = quoted(key) + ": "
	}
	at := len(strings.TrimRight(d.source[:parent.end-1], space))
	head, tail, indent := d.source[:at], d.source[at:], d.indentAt(parent.open)+unit
	if len(parent.items) > 0 {
		last := parent.items[len(parent.items)-1]
		if d.commaAfter(last, parent) < 0 {
			head = head[:last.end] + "," + head[last.end:]
		} else {
			tail = "," + tail
		}
		indent = d.indentAt(last.start)
	}
	if parent.end == parent.open+2 {
		tail = newline + d.indentAt(parent.open) + tail
	} else if !strings.Contains(d.source[at:parent.end], "\n") {
		return head + " " + key + value + tail
	}
	var laidOut bytes.Buffer
	_ = json.Indent(&laidOut, []byte(value), indent, unit) // value is ours, and valid
	return head + strings.ReplaceAll("\n"+indent+key+laidOut.String(), "\n", newline) + tail
}

// without returns the source less one item of parent. It undoes add.
func (d *document) without(parent, item *node) string {
	from, rest := len(strings.TrimRight(d.source[:item.start], space)), d.source[item.end:]
	head := d.source[:from]
	if comma := d.commaAfter(item, parent); comma >= 0 {
		rest = d.source[item.end:comma] + d.source[comma+1:]
	} else if n := len(parent.items); n > 1 {
		comma = d.commaAfter(parent.items[n-2], parent)
		head = head[:comma] + head[comma+1:]
	}
	next := strings.TrimLeft(rest, space)
	switch {
	case from == parent.open+1 && len(parent.items) == 1 && (next[0] == '}' || next[0] == ']'):
		if !strings.Contains(d.source[from:item.start], "\n") {
			return head + rest // it was `[ ]`, since add breaks up a `[]`
		}
		return head + next
	case endsInLineComment(head) && !strings.Contains(rest[:len(rest)-len(next)], "\n"):
		return head + d.source[from:item.start] + rest // or what follows would join a comment
	}
	return head + rest
}

func endsInLineComment(source string) bool {
	return !strings.HasSuffix(specs.PlainJSON(source+"0"), "0")
}
