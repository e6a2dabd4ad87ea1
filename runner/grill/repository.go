package grill

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/specs"
)

// Agents lists those that can be called here: the installed CLIs, then the custom ones.
func (f *Form) Agents() []string {
	names := slices.Clone(f.installed)
	for _, name := range slices.Sorted(maps.Keys(f.config.Agents)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Complete lists the repository's files and folders that continue prefix, up to the next slash.
func (f *Form) Complete(prefix string) []string {
	const most = 200
	prefix = strings.TrimPrefix(prefix, "./")
	var found []string
	for at, _ := slices.BinarySearch(f.files, prefix); at < len(f.files) && len(found) < most; {
		rest, matches := strings.CutPrefix(f.files[at], prefix)
		if !matches {
			break
		}
		name, _, folder := strings.Cut(rest, "/")
		entry := prefix + name
		if at++; folder {
			at, _ = slices.BinarySearch(f.files, entry+"0") // "0" sorts right after "/"
			entry += "/"
		}
		if entry[0] != '.' || prefix != "" {
			found = append(found, entry)
		}
	}
	return found
}

// locate returns a file's path, or a folder's with a slash at the end, or "" when the repository has neither.
func (f *Form) locate(name string) string {
	name = path.Clean(name)
	if _, found := slices.BinarySearch(f.files, name); found {
		return name
	}
	if at, _ := slices.BinarySearch(f.files, name+"/"); at < len(f.files) && strings.HasPrefix(f.files[at], name+"/") {
		return name + "/"
	}
	return ""
}

// mentioned lists the files and folders that a sentence names.
func (f *Form) mentioned(sentence string) []string {
	var paths []string
	for word := range strings.FieldsSeq(sentence) {
		word = strings.TrimRight(strings.TrimLeft(word, "`'\"("), "`'\"),;:!?.")
		if found := f.locate(word); found != "" && !slices.Contains(paths, found) {
			paths = append(paths, found)
		}
	}
	return paths
}

func (f *Form) matches(pattern string) bool {
	pattern = path.Clean(pattern)
	if pattern == "." || f.locate(pattern) != "" {
		return true
	}
	return strings.ContainsAny(pattern, "*?[{") && slices.ContainsFunc(f.files, func(file string) bool {
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern, path.Base(file))
	})
}

// nearestPath finds the entry of the same folder that name is most likely a slip for.
func (f *Form) nearestPath(name string) string {
	folder, _ := path.Split(path.Clean(name))
	return specs.Nearest(name, f.Complete(folder))
}
