package mission

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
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
