package curate

import (
	"cmp"
	"context"
	"errors"

	"loopgate/state/vault"
)

// Status is the dashboard. Its JSON form is the output of `memory status`.
type Status struct {
	Health
	Folder   string       `json:"-"`               // MemoryDir as people write it
	Vault    *VaultCounts `json:"vault,omitempty"` // nil if the user has none
	Warnings []string     `json:"warnings"`
}

// VaultCounts is the vault at a glance.
type VaultCounts struct {
	Path    string `json:"path"`
	Notes   int    `json:"notes"` // in Knowledge
	Inbox   int    `json:"inbox"`
	Open    int    `json:"open"`    // this project's
	Lessons int    `json:"lessons"` // this project's approved ones
}

// Status measures the files, and counts what a review finds.
func (m *Memory) Status(ctx context.Context) Status {
	r := m.Review(ctx)
	s := Status{Health: r.Health, Folder: m.place.short(m.dir), Warnings: r.Warnings}
	v, err := vault.Find()
	if err == nil {
		project := vault.ProjectOf(m.place.Root)
		notes, notesErr := v.List(vault.KnowledgeDir)
		inbox, inboxErr := v.Inbox(project)
		open, openErr := v.OpenItems(project)
		lessons, lessonsErr := v.ApprovedLessons(project)
		s.Vault, err = &VaultCounts{v.Root, len(notes), len(inbox), len(open), len(lessons)}, cmp.Or(notesErr, inboxErr, openErr, lessonsErr)
	}
	if err != nil && !errors.Is(err, vault.ErrNone) {
		s.Warnings = append(s.Warnings, err.Error())
	}
	return s
}
