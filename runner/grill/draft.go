package grill

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/specs"
)

const (
	draftVersion = 1
	largestDraft = 4 << 20
)

// Draft is a form that was left unfinished.
type Draft struct {
	Version int       `json:"version"`
	Saved   time.Time `json:"saved"`
	At      string    `json:"at"` // the question that was open
	Answers Answers   `json:"answers"`
	Stage   Stage     `json:"stage,omitempty"`
	Advice  Advice    `json:"advice,omitzero"` // kept so that no agent call is paid for twice
}

// Stage is how far the exchange with the agent has come.
type Stage string

// The stages.
const (
	Unasked Stage = ""
	Asking  Stage = "asking" // the user is answering its questions
	Over    Stage = "over"
)

// There is one draft for a new spec, and one for each spec being edited.
func (f *Form) draftPath() string {
	if f.Edit == "" {
		return filepath.Join(f.store.Dir(), "drafts", "new.json")
	}
	return filepath.Join(f.store.Dir(), "drafts", "edit-"+f.Edit+".json")
}

// Keep stores a draft.
func (f *Form) Keep(draft Draft) error {
	draft.Version = draftVersion
	data, err := json.MarshalIndent(draft, "", "  ")
	if err == nil {
		err = f.store.Prepare()
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(f.draftPath(), append(data, '\n'), 0o600)
}

// Draft returns the stored draft, if there is a readable one.
func (f *Form) Draft() (Draft, bool) {
	var draft Draft
	data, err := specs.ReadText(f.draftPath(), largestDraft)
	if err != nil || json.Unmarshal([]byte(data), &draft) != nil || draft.Version != draftVersion {
		return Draft{}, false
	}
	return draft, true
}

// Discard deletes the stored draft.
func (f *Form) Discard() error {
	if err := os.Remove(f.draftPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
