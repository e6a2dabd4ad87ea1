package grill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"loopgate/internal/atomicfile"
	"loopgate/presets"
	"loopgate/specs"
)

// ExistsError means that a new spec's name is taken.
type ExistsError struct{ Path string }

func (e *ExistsError) Error() string { return e.Path + " already exists" }

// Taken is the path, from the repository's root, of the spec that saving under slug would replace, or "".
func (f *Form) Taken(slug string) string {
	if path := pathOf(f.store.Root, slug); path != "" && f.Edit == "" {
		return f.relative(path)
	}
	return ""
}

func pathOf(root, slug string) string {
	entries, _ := specs.List(root) // a folder that cannot be read fails the write, which says why
	for _, entry := range entries {
		if entry.Slug == slug {
			return entry.Path
		}
	}
	return ""
}

func (f *Form) relative(path string) string {
	if inside, err := filepath.Rel(f.store.Root, path); err == nil {
		return inside
	}
	return path
}

// Save writes the spec, and returns it with its Path from the repository's root. An edit changes only the keys that
// differ. A new spec takes the place of another only when replace is set; otherwise the error is an *ExistsError.
func (f *Form) Save(a Answers, replace bool) (specs.Spec, error) {
	s, err := f.Spec(a)
	if err != nil {
		return s, err
	}
	if f.Edit == "" {
		err = f.create(s, replace)
	} else {
		err = f.update(a)
	}
	if err != nil {
		return s, err
	}
	s, err = specs.Load(f.store.Root, s.Slug)
	s.Path = f.relative(s.Path)
	return s, err
}

func (f *Form) create(s specs.Spec, replace bool) error {
	path, old, data := newPath(f.store.Root, s.Slug), pathOf(f.store.Root, s.Slug), specs.SpecSchema.Link(specs.Render(s))
	if _, err := specs.Parse(path, data); err != nil {
		return err
	}
	if old != "" && !replace {
		return &ExistsError{f.relative(old)}
	}
	specs.SpecSchema.PutBeside(path)
	if !replace {
		err := atomicfile.Create(path, data, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return &ExistsError{f.relative(path)}
		}
		return err
	}
	if err := atomicfile.Write(path, data, 0o644); err != nil || old == "" {
		return err
	}
	// Two files with one slug would make both unloadable.
	written, _ := os.Lstat(path)
	if other, err := os.Lstat(old); err == nil && !os.SameFile(written, other) {
		return os.Remove(old)
	}
	return nil
}

// update reads the file again and changes only what the user changed, since it may have been edited meanwhile.
func (f *Form) update(a Answers) error {
	now := *f
	var err error
	if now.base, err = own(f.store.Root, f.Edit); err != nil {
		return err
	}
	s, err := now.Spec(f.changed(a))
	if err != nil {
		return err
	}
	return specs.Update(now.base.Path, s)
}

func newPath(root, slug string) string { return filepath.Join(specs.Dir(root), slug+".yaml") }

// own loads the project's file for a spec, first copying the preset if there is none.
func own(root, slug string) (specs.Spec, error) {
	s, err := specs.Load(root, slug)
	if source, isPreset := presets.Source(slug); isPreset && errors.Is(err, specs.ErrNotFound) {
		if err := specs.SpecSchema.Create(newPath(root, slug), source); err != nil {
			return s, err
		}
		return specs.Load(root, slug)
	}
	return s, err
}

// ChangeLevel moves a spec from one autonomy level to another, keeping the rest of its file. A preset is copied into
// the project first. It refuses if the spec is no longer at from.
func ChangeLevel(root, slug string, from, to specs.Level) (specs.Spec, error) {
	s, err := own(root, slug)
	if err != nil {
		return s, err
	}
	if s.Autonomy != from {
		return s, fmt.Errorf("%s is at %s now, not %s, so it was left as it is", slug, s.Autonomy, from)
	}
	s.Autonomy = to
	return s, specs.Update(s.Path, s)
}
