package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// Blank reports whether an object or a list holds nothing, not even a comment.
func (d *Document) Blank(n *Node) bool { return strings.Trim(d.Source[n.Open+1:n.End-1], space) == "" }

// Add returns the source with a last item in parent, laid out like its neighbours. key is empty in a list, and value
// must be standard JSON.
func (d *Document) Add(parent *Node, key, value string) string {
	if key != "" {
		key = Quote(key) + ": "
	}
	at := len(strings.TrimRight(d.Source[:parent.End-1], space))
	head, tail, indent := d.Source[:at], d.Source[at:], d.indentAt(parent.Open)+d.indentUnit()
	if len(parent.Items) > 0 {
		last := parent.Items[len(parent.Items)-1]
		if last.comma < 0 {
			head = head[:last.End] + "," + head[last.End:]
		} else {
			tail = "," + tail
		}
		indent = d.indentAt(last.Start)
	}
	if parent.End == parent.Open+2 {
		tail = d.newline() + d.indentAt(parent.Open) + tail
	} else if !strings.Contains(d.Source[at:parent.End], "\n") {
		return head + " " + key + value + tail
	}
	return head + d.newline() + indent + key + d.layOut(value, indent) + tail
}

// Replace returns the source with another value in an item's place. It stays on one line if the item shares its line.
func (d *Document) Replace(item *Node, value string) string {
	if indent := d.indentAt(item.Start); strings.HasSuffix(d.Source[:item.Start], "\n"+indent) {
		value = d.layOut(value, indent)
	}
	return d.Source[:item.Open] + value + d.Source[item.End:]
}

// Without returns the source less one item of parent. It undoes Add.
func (d *Document) Without(parent, item *Node) string {
	from, rest := len(strings.TrimRight(d.Source[:item.Start], space)), d.Source[item.End:]
	head := d.Source[:from]
	if item.comma >= 0 {
		rest = d.Source[item.End:item.comma] + d.Source[item.comma+1:]
	} else if n := len(parent.Items); n > 1 {
		comma := parent.Items[n-2].comma
		head = head[:comma] + head[comma+1:]
	}
	next := strings.TrimLeft(rest, space)
	switch {
	case from == parent.Open+1 && len(parent.Items) == 1 && (next[0] == '}' || next[0] == ']'):
		if !strings.Contains(d.Source[from:item.Start], "\n") {
			return head + rest // it was `[ ]`, since Add breaks up a `[]`
		}
		return head + next
	case item.Start == parent.Open+1:
		return head + strings.TrimLeft(rest, " ")
	case d.endsInLineComment(from) && !strings.Contains(rest[:len(rest)-len(next)], "\n"):
		return head + d.Source[from:item.Start] + rest // or what follows would join a comment
	}
	return head + rest
}

// endsInLineComment looks at the comments, if any, that come just before an offset.
func (d *Document) endsInLineComment(offset int) bool {
	comments := d.Source[len(strings.TrimRight(d.plain[:offset], space)):offset]
	return IsEmpty(comments + "0")
}

func (d *Document) layOut(value, indent string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(value), indent, d.indentUnit()) // the caller's value is valid
	return strings.ReplaceAll(out.String(), "\n", d.newline())
}

func (d *Document) newline() string {
	if strings.Contains(d.Source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *Document) indentUnit() string {
	if len(d.Root.Items) == 0 {
		return "  "
	}
	return cmp.Or(d.indentAt(d.Root.Items[0].Start), "  ")
}

func (d *Document) indentAt(offset int) string {
	line := d.Source[strings.LastIndexByte(d.Source[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
