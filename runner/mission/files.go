package mission

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/specs"
	"loopgate/state"
)

// Answers are what the interview asks for, as they were typed.
type Answers struct {
	Name         string   `json:"name,omitempty"`
	Goal         string   `json:"goal"`
	Standing     bool     `json:"standing,omitempty"`
	Background   string   `json:"background,omitempty"`
	Requirements []string `json:"requirements,omitempty"`
	Constraints  []string `json:"constraints,omitempty"`
	References   []string `json:"references,omitempty"`
	Deadline     string   `json:"deadline,omitempty"`
}

// Anchor is filled in as far as it can be, even with an error.
func (a Answers) Anchor(now time.Time) (Anchor, error) {
	given := func(list []string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return strings.TrimSpace(item) == "" })
	}
	deadline, err := ParseDeadline(a.Deadline, now)
	return Anchor{
		Background: a.Background, Goal: a.Goal, Standing: a.Standing, Deadline: deadline,
		Requirements: given(a.Requirements), Constraints: given(a.Constraints), References: given(a.References),
	}, err
}

// Save writes the anchor to PathOf its name. It is an fs.ErrExist to replace one without leave.
func (a Answers) Save(root string, now time.Time, replace bool) (name string, err error) {
	name = cmp.Or(a.Name, specs.Slugify(a.Goal))
	anchor, err := a.Anchor(now)
	_, unreadable := parseAnchor("the anchor", anchor.Markdown())
	if err := cmp.Or(err, unreadable, specs.ValidSlug(name)); err != nil {
		return name, err
	}
	write := atomicfile.Create
	if replace {
		write = atomicfile.Write
	}
	return name, write(filepath.Join(root, PathOf(name)), []byte(anchor.Markdown()), 0o644)
}

type draft struct {
	Version int     `json:"version"`
	Answers Answers `json:"answers"`
}

func draftPath(store *state.Store) string { return filepath.Join(store.Dir(), "mission-draft.json") }

// Draft is what an interview that was left had got so far.
func Draft(store *state.Store) Answers {
	var kept draft
	if content, err := os.ReadFile(draftPath(store)); err != nil || json.Unmarshal(content, &kept) != nil || kept.Version != state.Version {
		return Answers{}
	}
	return kept.Answers
}

// KeepDraft replaces the draft, or removes it if the answers have no goal.
func KeepDraft(store *state.Store, a Answers) error {
	if a.Goal == "" {
		if err := os.Remove(draftPath(store)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	content, err := json.Marshal(draft{state.Version, a})
	if err := cmp.Or(err, store.Prepare()); err != nil {
		return err
	}
	return atomicfile.Write(draftPath(store), content, 0o600)
}

// Source is an anchor's text, and where it came from.
type Source struct {
	File string // empty for text given directly
	Text string
}

// PathOf is where `mission define` writes an anchor, from the root of the checkout.
func PathOf(name string) string { return filepath.Join(".loops", "missions", name+".md") }

// Find takes what `mission launch` was given: a file, the name of a saved anchor, or the mission in words. With
// nothing, it takes the only anchor there is. One word is never taken as a mission, since it may be a mistyped name.
func Find(root, given string) (Source, error) {
	saved, _ := fs.Glob(os.DirFS(root), PathOf("*")) // fails only for a bad pattern
	if _, err := os.Stat(filepath.Join(root, "ANCHOR.md")); err == nil {
		saved = append(saved, "ANCHOR.md")
	}
	var names []string
	for _, path := range saved {
		names = append(names, fspath.Stem(path))
		if fspath.Stem(path) == given || (given == "" && len(saved) == 1) {
			return read(filepath.Join(root, path))
		}
	}
	info, err := os.Lstat(given)
	switch inWords := len(strings.Fields(given)) > 1; {
	case given == "" && len(saved) == 0:
		return Source{}, errors.New("there is no anchor here; write one with `loopgate mission define`, or give the mission in quotes")
	case given == "":
		return Source{}, fmt.Errorf("there are several anchors, so name one: %s", strings.Join(names, ", "))
	case err == nil && (!info.IsDir() || !inWords):
		return read(given)
	case inWords && !looksLikePath(given):
		return Source{Text: given}, nil
	case specs.Nearest(given, names) != "":
		return Source{}, fmt.Errorf("there is no anchor %q; did you mean %q?", given, specs.Nearest(given, names))
	}
	return Source{}, fmt.Errorf("there is no file or anchor %q; name one that exists, or give the mission as a sentence in quotes", given)
}

// looksLikePath tells "notes/my anchor.md" from "Rewrite README.md".
func looksLikePath(given string) bool {
	return strings.HasSuffix(given, ".md") && strings.Contains(strings.Fields(given)[0], "/")
}

func read(path string) (Source, error) {
	content, err := specs.ReadText(path, 2*largestAnchor+2) // UTF-16 doubles it
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s", path)
	}
	return Source{File: path, Text: content}, err
}
