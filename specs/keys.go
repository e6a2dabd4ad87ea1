package specs

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

// otherWords are keys from other tools, too far from ours for Nearest.
var otherWords = map[string][]string{
	"command": {"run"}, "cmd": {"run", "command"}, "script": {"run"}, "run": {"command"}, "args": {"command"},
	"optional": {"required"}, "level": {"autonomy"}, "maxiterations": {"maxRounds"}, "iterations": {"maxRounds"},
	"task": {"goal"}, "prompt": {"goal"}, "description": {"goal"}, "model": {"maker"},
	"reviewer": {"checker"}, "tests": {"checks"}, "test": {"checks"}, "files": {"inputs"},
	"threshold": {"target", "min"}, "successthreshold": {"target"}, "reader": {"score"}, "regex": {"pattern"},
	"cost": {"usd"}, "money": {"usd"}, "dollars": {"usd"}, "duration": {"time"}, "install": {"setup"},
	"environment": {"env"}, "variables": {"env"},
}

// mapping reads each key that has a value. One with none counts as left out.
func (n Node) mapping(example string, keys ...Key) {
	if n.raw.Kind != yaml.MappingNode {
		n.Fail("expected keys with values, such as %s", example)
		return
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(n.raw.Content) && *n.fault == nil; i += 2 {
		written, content := n.raw.Content[i], n.raw.Content[i+1]
		if n.key == "" && written.Value == schemaKey {
			continue
		}
		at := findKey(keys, written.Value)
		if at < 0 {
			n.at(written).Fail("unknown key %s; %s", quote(written.Value), keyAdvice(written.Value, keys))
			return
		}
		key := keys[at]
		if line, again := seen[key.Name]; again {
			n.at(written).Fail("%s is already set on line %d; keep one of them", key.Name, line)
		}
		seen[key.Name] = written.Line
		if !isNull(content) {
			key.Read(n.under(key.Name, content))
		}
	}
}

func findKey(keys []Key, written string) int {
	return slices.IndexFunc(keys, func(key Key) bool { return fold(key.Name) == fold(written) })
}

func keyAdvice(key string, keys []Key) string {
	var names []string
	for _, known := range keys {
		names = append(names, known.Name)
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

func (n Node) sentences() []string {
	var list []string
	for _, item := range n.Items() {
		if sentence := item.Prose(); sentence != "" {
			list = append(list, sentence)
		}
	}
	return list
}

var listComma = text.Pattern(`,\s+|\n`)

func (n Node) globs() []string {
	var list []string
	for _, item := range n.Items() {
		patterns := []string{item.Text()}
		// "protect: Makefile, go.mod" taken as one path would protect nothing.
		if n.raw.Kind == yaml.ScalarNode && !strings.Contains(patterns[0], "{") {
			patterns = listComma().Split(patterns[0], -1)
		}
		for _, pattern := range patterns {
			if pattern = strings.TrimSpace(pattern); pattern == "" {
				continue
			}
			if err := validGlob(pattern); err != nil {
				item.Fail("%v", err)
			}
			list = append(list, pattern)
		}
	}
	return list
}

func parseText[T any](n Node, parse func(string) (T, error)) T {
	parsed, err := parse(n.Text())
	if err != nil {
		n.Fail("%v", err)
	}
	return parsed
}

// scalar is a key that holds one piece of text to parse.
func scalar[T any](name string, into *T, parse func(string) (T, error)) Key {
	return Key{name, func(n Node) { *into = parseText(n, parse) }}
}

// set is a key that one of Node's methods reads.
func set[T any](name string, into *T, read func(Node) T) Key {
	return Key{name, func(n Node) { *into = read(n) }}
}
