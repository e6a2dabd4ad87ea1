// Package presets holds what is built into loopgate: specs, prompts and the demo project.
// Layer: engine parts.
package presets

import (
	"embed"
	"errors"
	"fmt"
	"path"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/specs"
)

//go:embed specs/*.yaml
var specFiles embed.FS

// Task is the preset that `run "TEXT"` uses.
const Task = "task"

// Names lists the built-in specs in alphabetical order.
func Names() []string { return stems(specFiles, "specs") }

func stems(files embed.FS, folder string) (names []string) {
	entries, _ := files.ReadDir(folder) // embedded, so it cannot fail
	for _, entry := range entries {
		names = append(names, fspath.Stem(entry.Name()))
	}
	return names
}

// Source returns a preset's commented YAML, for the user to copy.
func Source(name string) ([]byte, bool) {
	data, err := specFiles.ReadFile("specs/" + name + ".yaml")
	return data, err == nil
}

// Spec returns a preset, ready to run. Its Path is empty.
func Spec(name string) (specs.Spec, bool) {
	data, ok := Source(name)
	if !ok {
		return specs.Spec{}, false
	}
	s, err := specs.Parse(name+".yaml", data)
	s.Path = ""
	return s, err == nil
}

// Resolve returns the project's spec with this slug, else the preset. A broken file is
// an error, never a reason to run the preset in its place.
func Resolve(root, slug string) (specs.Spec, error) {
	s, err := specs.Load(root, slug)
	if ext := path.Ext(slug); err != nil && (ext == ".yaml" || ext == ".yml" || ext == ".json") {
		return s, fmt.Errorf("name a spec in .loops/specs by its slug: %s, not %s", strings.TrimSuffix(path.Base(slug), ext), slug)
	}
	if !errors.Is(err, specs.ErrNotFound) {
		return s, err
	}
	if s, ok := Spec(slug); ok {
		return s, nil
	}
	entries, listErr := specs.List(root)
	if listErr != nil {
		return specs.Spec{}, listErr
	}
	var known []string
	for _, e := range entries {
		known = append(known, e.Slug)
	}
	guess := ""
	if near := specs.Nearest(slug, append(known, Names()...)); near != "" {
		guess = fmt.Sprintf(" (did you mean %s?)", near)
	}
	return specs.Spec{}, fmt.Errorf("%w%s; to make it, put a goal in %s, or see the presets with `loopgate spec`",
		err, guess, path.Join(".loops/specs", slug+".yaml"))
}
