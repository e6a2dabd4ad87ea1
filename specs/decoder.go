package specs

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

// decoder reads values as people write them, and keeps the first fault it meets.
type decoder struct {
	doc *document
	err error
}

// value is a node with the key it stands under, for messages.
type value struct {
	*yaml.Node
	key string
}

// field is one key that a mapping may hold.
type field struct {
	name string
	read func(value)
}

func (d *decoder) fail(v value, format string, args ...any) {
	if d.err != nil {
		return
	}
	message := fmt.Sprintf(format, args...)
	if v.key != "" {
		message = v.key + ": " + message
	}
	d.err = &Error{d.doc.file, v.Line, message}
}

// otherWords are keys from other tools, too far from ours for Nearest.
var otherWords = map[string][]string{
	"command": {"run"}, "cmd": {"run", "command"}, "script": {"run"}, "run": {"command"}, "args": {"command"},
	"optional": {"required"}, "level": {"autonomy"}, "maxiterations": {"maxRounds"}, "iterations": {"maxRounds"},
	"task": {"goal"}, "prompt": {"goal"}, "description": {"goal"}, "agent": {"maker"}, "model": {"maker"},
	"reviewer": {"checker"}, "tests": {"checks"}, "test": {"checks"}, "files": {"inputs"},
	"threshold": {"target", "min"}, "successthreshold": {"target"}, "reader": {"score"}, "regex": {"pattern"},
	"cost": {"usd"}, "money": {"usd"}, "dollars": {"usd"}, "duration": {"time"}, "install": {"setup"},
}

// mapping reads each key with its field. A key with no value counts as left out.
func (d *decoder) mapping(v value, example string, fields ...field) {
	if v.Kind != yaml.MappingNode {
		d.fail(v, "expected keys with values, such as %s", example)
		return
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(v.Content) && d.err == nil; i += 2 {
		key, content := v.Content[i], v.Content[i+1]
		if v.key == "" && key.Value == schemaKey {
			continue
		}
		at := slices.IndexFunc(fields, func(f field) bool { return fold(f.name) == fold(key.Value) })
		if at < 0 {
			d.fail(value{key, v.key}, "unknown key %s; %s", quote(key.Value), keyAdvice(key.Value, fields))
			return
		}
		f := fields[at]
		if line, again := seen[f.name]; again {
			d.fail(value{key, v.key}, "%s is already set on line %d; keep one of them", f.name, line)
		}
		seen[f.name] = key.Line
		if !isNull(content) {
			f.read(value{content, strings.TrimPrefix(v.key+"."+f.name, ".")})
		}
	}
}

func keyAdvice(key string, fields []field) string {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	switch {
	case key == "<<":
		return "merge keys are not supported, so write the keys out"
	case strings.Contains(key, "\u00a0"):
		return "replace the non-breaking spaces on this line with plain ones"
	case strings.Contains(key, ":"):
		return "put a space after the colon"
	}
	near := Nearest(key, names)
	for _, word := range otherWords[fold(key)] {
		if slices.Contains(names, word) {
			near = word
		}
	}
	if near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "the keys here are " + strings.Join(names, ", ")
}

func (d *decoder) text(v value) string {
	if v.Kind != yaml.ScalarNode {
		d.fail(v, `expected one piece of text; put it in quotes if it starts with [ or { or holds ": "`)
		return ""
	}
	return strings.TrimSpace(v.Value)
}

// issueNumber is the start of a "comment" that is really the rest of a sentence.
var issueNumber = text.Pattern(`^(#\d.*?)(?:\s+(#\s.*))?$`)

// prose reads a sentence, putting back what YAML takes for syntax in "Note: keep it" and "Fix #12".
func (d *decoder) prose(v value) string {
	if v.Kind == yaml.MappingNode && len(v.Content) == 2 && !d.doc.isJSON() {
		label, rest := v.Content[0], v.Content[1]
		if label.Kind == yaml.ScalarNode && rest.Kind == yaml.ScalarNode {
			return strings.TrimSpace(label.Value + ": " + d.prose(value{rest, v.key}))
		}
	}
	if m := issueNumber().FindStringSubmatch(v.LineComment); m != nil && v.Kind == yaml.ScalarNode && v.Style == 0 {
		return strings.TrimSpace(v.Value + " " + m[1])
	}
	return d.text(v)
}

// items reads a list, or one value standing for a list of one. Empty items are skipped.
func items(v value) []value {
	nodes := []*yaml.Node{v.Node}
	if v.Kind == yaml.SequenceNode {
		nodes = v.Content
	}
	var list []value
	for _, n := range nodes {
		if !isNull(n) {
			list = append(list, value{n, v.key})
		}
	}
	return list
}

func (d *decoder) sentences(v value) []string {
	var list []string
	for _, item := range items(v) {
		if sentence := d.prose(item); sentence != "" {
			list = append(list, sentence)
		}
	}
	return list
}

var listComma = text.Pattern(`,\s+|\n`)

func (d *decoder) globs(v value) []string {
	var list []string
	for _, item := range items(v) {
		patterns := []string{d.text(item)}
		// "protect: Makefile, go.mod" taken as one path would protect nothing.
		if v.Kind == yaml.ScalarNode && !strings.Contains(patterns[0], "{") {
			patterns = listComma().Split(patterns[0], -1)
		}
		for _, pattern := range patterns {
			if pattern = strings.TrimSpace(pattern); pattern == "" {
				continue
			}
			if err := validGlob(pattern); err != nil {
				d.fail(item, "%v", err)
			}
			list = append(list, pattern)
		}
	}
	return list
}

// scalar makes the reader of a field that holds one value.
func scalar[T any](d *decoder, into *T, parse func(string) (T, error)) func(value) {
	return func(v value) {
		parsed, err := parse(d.text(v))
		if err != nil {
			d.fail(v, "%v", err)
		}
		*into = parsed
	}
}

// set makes the reader of a field from a decoder method.
func set[T any](into *T, read func(value) T) func(value) {
	return func(v value) { *into = read(v) }
}
