package settings

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Tree is a settings file of which only some keys are known. A value of the wrong type reads as absent.
type Tree map[string]any

// Get returns the value at a path of keys, or nil.
func (t Tree) Get(path ...string) any {
	if len(path) > 1 {
		return t.Sub(path[0]).Get(path[1:]...)
	}
	return t[path[0]]
}

// Sub returns the table at a path, or nil.
func (t Tree) Sub(path ...string) Tree { return table(t.Get(path...)) }

func table(value any) Tree {
	if tree, is := value.(Tree); is {
		return tree
	}
	plain, _ := value.(map[string]any)
	return plain
}

// Text returns the string at a path, or "".
func (t Tree) Text(path ...string) string {
	s, _ := t.Get(path...).(string)
	return s
}

// List returns the items at a path. A single value is a list of one.
func (t Tree) List(path ...string) []any {
	switch value := t.Get(path...).(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// Texts returns the strings of List that are not empty.
func (t Tree) Texts(path ...string) (texts []string) {
	for _, item := range t.List(path...) {
		if s, _ := item.(string); s != "" {
			texts = append(texts, s)
		}
	}
	return texts
}

// Set stores a value, and makes tables on the way.
func (t Tree) Set(value any, path ...string) {
	if len(path) > 1 {
		if t.Sub(path[0]) == nil {
			t[path[0]] = Tree{}
		}
		t.Sub(path[0]).Set(value, path[1:]...)
		return
	}
	t[path[0]] = value
}

// Add appends strings to the list at a path.
func (t Tree) Add(items []string, path ...string) {
	list := slices.Clone(t.List(path...))
	for _, item := range items {
		list = append(list, item)
	}
	if len(list) > 0 {
		t.Set(list, path...)
	}
}

// pick returns the values under some keys, written with dots.
func (t Tree) pick(keys ...string) Tree {
	picked := Tree{}
	for _, key := range keys {
		if path := strings.Split(key, "."); t.Get(path...) != nil {
			picked.Set(t.Get(path...), path...)
		}
	}
	return picked
}

// merge lays over on t. Tables are merged, and so are the lists at or under the keys in joined.
func (t Tree) merge(over Tree, joined ...string) {
	for key, value := range over {
		_, isList := value.([]any)
		switch {
		case table(value) != nil:
			if t.Sub(key) == nil {
				t[key] = Tree{}
			}
			if slices.Contains(joined, key) {
				t.Sub(key).merge(table(value), slices.AppendSeq(slices.Clone(joined), maps.Keys(table(value)))...)
			} else {
				t.Sub(key).merge(table(value), joined...)
			}
		case isList && slices.Contains(joined, key):
			t[key] = slices.Concat(t.List(key), over.List(key))
		default:
			t[key] = value
		}
	}
}

func (t Tree) keys() []string { return slices.Sorted(maps.Keys(t)) }

// TOML writes a value on one line. Every JSON escape that Go writes is a TOML one too.
func TOML(value any) string {
	var parts []string
	if tree := table(value); tree != nil {
		for _, key := range tree.keys() {
			parts = append(parts, TOML(key)+"="+TOML(tree[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	if list, is := value.([]any); is {
		for _, item := range list {
			parts = append(parts, TOML(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a scalar from a file
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\x7f", `\u007f`)
}
