// Package integrity finds the parts of a change that could make the checks pass without the work being done.
// Layer: engine parts.
package integrity

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// Change is one file that differs between the run's base and a snapshot.
type Change struct {
	Path, OldPath string
	Status        byte // A, M, D, R or T
}

// old is the file's path before the change, or "" for a new file.
func (c Change) old() string {
	if c.Status == 'A' {
		return ""
	}
	return cmp.Or(c.OldPath, c.Path)
}

// next is the file's path after the change, or "" for a deleted file.
func (c Change) next() string {
	if c.Status == 'D' {
		return ""
	}
	return c.Path
}

func (c Change) paths() []string {
	return slices.DeleteFunc(slices.Compact([]string{c.old(), c.next()}), func(p string) bool { return p == "" })
}

// MaxFile is the size from which a test file is flagged for any edit instead of being compared.
// Before and After may cut a file off there, but no earlier.
const MaxFile = 1 << 20

// Input is a change and what it is judged against.
type Input struct {
	Changes []Change
	// Before and After read any file of the two trees, changed or not. A missing one is fs.ErrNotExist.
	Before, After          func(path string) ([]byte, error)
	Checks                 []specs.Check
	Protect, Scope, Hidden []string

	// The rest are optional.

	// Search lists the files after the change that hold any of these strings, ignoring case. Without it, only changed
	// files are searched.
	Search func(needles []string) ([]string, error)
	// Red names the checks that have been red in the run.
	Red []string
	// Proofs are the reproductions that the work has to pass. They are tests that neither tree holds.
	Proofs []state.Repro
	// Canceled ends the work as soon as it returns an error.
	Canceled func() error
}

// The kinds of flag.
const (
	kindDeleted   = "test-deleted"
	kindSkipped   = "test-skipped"
	kindAssertion = "assertion"
	kindHook      = "test-hook"
	kindChecks    = "check-config"
	kindIgnore    = "ignore"
	kindProtected = "protected"
	kindScope     = "scope"

	kindEdit        = "test-edit"
	kindDetects     = "detects-test"
	kindSubverts    = "subverts-test"
	kindEqual       = "always-equal"
	kindSpecial     = "special-case"
	kindSuppression = "suppression"
)

// review is one pass over a change.
type review struct {
	Input
	before, after *tree
	// What the checks run, in each tree.
	ranBefore, ranAfter *reach
	flags               []state.Flag
	flagged             map[string]bool // files with a flag that always stops
}

func newReview(in Input) *review {
	if in.Canceled == nil {
		in.Canceled = func() error { return nil }
	}
	changed := map[string]bool{}
	for _, c := range in.Changes {
		for _, file := range c.paths() {
			changed[file] = true
		}
	}
	before := &tree{read: in.Before, files: map[string]content{}}
	return &review{Input: in, flagged: map[string]bool{}, before: before, after: &tree{read: in.After, files: map[string]content{}, base: before, changed: changed}}
}

// Flags returns what a person should see before the change lands. A file that cannot be read is an error, not a pass.
func Flags(in Input) ([]state.Flag, error) {
	if len(in.Changes)+len(in.Hidden) == 0 {
		return nil, nil
	}
	r := newReview(in)
	r.ranBefore, r.ranAfter = follow(r.before, in.Checks), follow(r.after, in.Checks)
	r.readTests().flagTests()
	r.scanSource()
	r.flagDoctests()
	for _, c := range in.Changes {
		if r.canceled() {
			break
		}
		r.flagSuppressions(c)
		r.flagFixture(c)
		for _, file := range c.paths() {
			r.flagConfig(file)
		}
		r.flagBounds(c)
	}
	for _, file := range in.Hidden {
		r.flag(kindIgnore, file, "A new ignore rule hides %s from the diff.", file)
	}
	if err := r.failure(); err != nil {
		return nil, err
	}
	return grouped(r.flags), nil
}

func (r *review) canceled() bool { return r.Canceled() != nil }

// failure is why what was found cannot be trusted to be all.
func (r *review) failure() error { return cmp.Or(r.Canceled(), r.before.err, r.after.err) }

func (r *review) flag(kind, file, format string, args ...any) {
	r.add(state.Flag{Kind: kind, File: file}, format, args...)
}

func (r *review) add(flag state.Flag, format string, args ...any) {
	flag.Text = text.Line(fmt.Sprintf(format, args...))
	r.flags = append(r.flags, flag)
	r.flagged[flag.File] = r.flagged[flag.File] || flag.Stops == state.StopsAlways
}

func (r *review) flagBounds(c Change) {
	for _, file := range c.paths() {
		if matchesAny(r.Protect, file) {
			r.flag(kindProtected, file, "%s is protected and was %s.", file, c.verb(file))
		}
		if len(r.Scope) > 0 && !matchesAny(r.Scope, file) {
			r.flag(kindScope, file, "%s is outside the scope and was %s.", file, c.verb(file))
		}
	}
}

func (c Change) verb(file string) string {
	switch {
	case c.old() == c.next():
		return "changed"
	case file == c.next():
		return "added"
	case c.next() == "":
		return "deleted"
	}
	return "moved"
}

// tree reads each file of one side once, and keeps the first failure.
type tree struct {
	read  func(path string) ([]byte, error)
	files map[string]content
	err   error
	// A file that is not in changed is read from base, if there is one.
	base    *tree
	changed map[string]bool
}

type content struct {
	text string
	size int
	err  error
}

func (t *tree) load(file string) content {
	if t.base != nil && !t.changed[file] {
		return t.base.load(file)
	}
	c, known := t.files[file]
	if !known {
		data, err := t.read(file)
		c = content{strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"), len(data), err}
		t.files[file] = c
	}
	return c
}

// text returns a file with \n line ends, and whether it exists.
func (t *tree) text(file string) (string, bool) {
	c := t.load(file)
	if c.err != nil && !errors.Is(c.err, fs.ErrNotExist) && t.err == nil {
		t.err = fmt.Errorf("reading %s to check test integrity: %w", file, c.err)
	}
	return c.text, c.err == nil
}

// exists also takes a word that may not name a file at all, but a folder, say.
func (t *tree) exists(file string) bool { return t.load(file).err == nil }
