package specs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/atomicfile"
)

// Update makes the spec file at path say s. It rewrites only the keys that differ, and keeps the
// file's comments, order, format and encoding. It writes nothing unless the result reads back as s.
func Update(path string, s Spec) error {
	want, err := Parse(path, Render(s))
	if err != nil {
		return err
	}
	data, err := readFile(path, maxFileSize)
	if err != nil {
		return err
	}
	doc, have, err := readSpec(path, data)
	if err != nil {
		return err
	}
	original, current := doc, settings(have)
	// Some keys are valid only beside another, such as breaker beside target, so one that fails waits for the rest.
	for changes, stuck := settings(want), ""; ; stuck = "" {
		before := doc
		for i, change := range changes {
			if sameValue(current[i].value, change.value) {
				continue
			}
			if next := doc.with(change, i); next != nil {
				doc, current[i] = next, change
			} else {
				stuck = change.key
			}
		}
		if stuck == "" {
			break
		} else if doc == before {
			return &Error{File: path, Message: stuck + " cannot be rewritten safely; edit it by hand"}
		}
	}
	if doc == original {
		return nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return atomicfile.Write(target, original.encode(doc.text), info.Mode().Perm())
}

// with returns the document after one change, by the least intrusive edit that
// leaves every other setting as it was. It returns nil when there is none.
func (doc *document) with(change setting, index int) *document {
	have, _ := doc.spec()
	want := settings(have)
	want[index] = change
	edits := []func(setting) string{doc.spliceYAML, doc.rewriteYAML}
	if doc.isJSON() {
		edits = []func(setting) string{doc.spliceJSON}
	}
	for _, edit := range edits {
		next, got, err := readSpec(doc.file, []byte(edit(change)))
		if err == nil && slices.EqualFunc(settings(got), want, func(a, b setting) bool { return sameValue(a.value, b.value) }) {
			return next
		}
	}
	return nil
}

func sameValue(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// spliceYAML replaces the lines of one key, so that the rest of the file stays byte for byte.
func (doc *document) spliceYAML(change setting) string {
	if doc.root.Style&yaml.FlowStyle != 0 {
		return ""
	}
	content := strings.TrimSuffix(doc.text, "\n") + "\n"
	at := keyIndex(doc.root, change.key)
	if at < 0 {
		return content + yamlText(mappingNode(0, pair{change.key, change.value}))
	}
	lines := strings.SplitAfter(content, "\n")
	start, end := doc.root.Content[at].Line-1, len(lines)
	if at+2 < len(doc.root.Content) {
		end = doc.root.Content[at+2].Line - 1
	}
	if start >= end || end > len(lines) {
		return ""
	}
	for end > start+1 && (strings.TrimSpace(lines[end-1]) == "" || lines[end-1][0] == '#') {
		end--
	}
	own := &document{text: strings.Join(lines[start:end], "")}
	if own.readYAML() != nil || own.root == nil {
		return ""
	}
	return strings.Join(lines[:start], "") + own.rewriteYAML(change) + strings.Join(lines[end:], "")
}

// rewriteYAML writes the whole tree again. Comments stay; blank lines and aliases do not.
func (doc *document) rewriteYAML(change setting) string {
	tree, root := *doc.tree, *doc.root
	tree.Content, root.Content = []*yaml.Node{&root}, slices.Clone(root.Content)
	switch at := keyIndex(&root, change.key); {
	case at < 0:
		root.Content = append(root.Content, textNode(change.key), change.value)
	case change.value == nil:
		root.Content = slices.Delete(root.Content, at, at+2)
	default:
		root.Content[at+1] = merge(root.Content[at+1], change.value)
	}
	var out string
	if len(root.Content) > 0 {
		out = yamlText(&tree)
	}
	// A comment outlives the value it stood beside.
	for _, comment := range comments(doc.tree) {
		if !strings.Contains(out, comment) {
			out += comment + "\n"
		}
	}
	return out
}

// merge returns next, dressed in as much of old's spelling and comments as still applies.
func merge(old, next *yaml.Node) *yaml.Node {
	if old.Kind == yaml.ScalarNode && !isNull(old) && sameValue(old, next) && ownComment(old) == old.LineComment {
		return old
	}
	merged := *next
	merged.HeadComment, merged.FootComment = old.HeadComment, old.FootComment
	if old.Kind != next.Kind {
		return &merged
	}
	merged.LineComment = ownComment(old)
	switch next.Kind {
	case yaml.SequenceNode:
		merged.Style, merged.Content = old.Style, mergeItems(old.Content, next.Content)
	case yaml.MappingNode:
		merged.Style, merged.Content = old.Style, nil
		for i := 0; i < len(old.Content); i += 2 {
			if at := keyIndex(next, old.Content[i].Value); at >= 0 {
				merged.Content = append(merged.Content, old.Content[i], merge(old.Content[i+1], next.Content[at+1]))
			}
		}
		for i := 0; i < len(next.Content); i += 2 {
			if keyIndex(old, next.Content[i].Value) < 0 {
				merged.Content = append(merged.Content, next.Content[i:i+2]...)
			}
		}
	default:
		if issueNumber().MatchString(merged.LineComment) {
			merged.LineComment = "" // beside plain text it would be read as part of it
		}
	}
	return &merged
}

// mergeItems lets an item that is still there keep its comments wherever it moved,
// and a reworded one keep those of the item whose place it took.
func mergeItems(old, next []*yaml.Node) []*yaml.Node {
	unused, merged := slices.Clone(old), slices.Clone(next)
	for i, item := range next {
		at := slices.IndexFunc(unused, func(o *yaml.Node) bool { return o != nil && sameItem(o, item) })
		if at >= 0 {
			merged[i], unused[at] = unused[at], nil
		}
	}
	for i, item := range next {
		if merged[i] == item && i < len(unused) && unused[i] != nil {
			merged[i] = merge(unused[i], item)
		}
	}
	return merged
}

func sameItem(old, next *yaml.Node) bool {
	item := Node{raw: old, doc: &document{}, fault: new(error)}
	if next.Kind == yaml.ScalarNode {
		return item.Prose() == next.Value
	}
	read := item.at(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{old}}).checks()
	return len(read) == 1 && sameValue(checksNode(read), &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{next}})
}

// ownComment is a node's line comment, less any part that prose reads as text.
func ownComment(n *yaml.Node) string {
	if m := issueNumber().FindStringSubmatch(n.LineComment); m != nil && n.Kind == yaml.ScalarNode && n.Style == 0 && n.Tag == "!!str" {
		return m[2]
	}
	return n.LineComment
}

func comments(n *yaml.Node) []string {
	all := slices.DeleteFunc(strings.Split(n.HeadComment+"\n"+ownComment(n)+"\n"+n.FootComment, "\n"),
		func(line string) bool { return line == "" })
	for _, child := range n.Content {
		all = append(all, comments(child)...)
	}
	return all
}

// WithRules returns a spec file with these rules in the place of its own. As with Update, the rest keeps its form.
func WithRules(file string, data []byte, rules []string) ([]byte, error) {
	doc, spec, err := readSpec(file, data)
	if err != nil {
		return nil, err
	}
	spec.Rules = rules
	all := settings(spec)
	at := slices.IndexFunc(all, func(s setting) bool { return s.key == "rules" })
	next := doc.with(all[at], at)
	if next == nil {
		return nil, &Error{File: file, Message: "rules cannot be rewritten safely; edit it by hand"}
	}
	return doc.encode(next.text), nil
}
