package curate

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"loopgate/internal/mdfile"
	"loopgate/runner/internal/rulefile"
	"loopgate/state/vault"
)

// Level says how urgent a measure is.
type Level string

// The levels, from best to worst.
const (
	Healthy  Level = "healthy"
	Warning  Level = "warning"
	Critical Level = "critical"
)

// Claude loads this much of its MEMORY.md, whichever limit comes first.
const (
	LineLimit = 200
	SizeLimit = 25_000 // in UTF-16 units
)

// scale holds the first values that are a warning, and critical.
type scale struct{ warning, critical int }

var (
	indexScale = scale{120, 181}
	sizeScale  = scale{SizeLimit * 120 / LineLimit, SizeLimit * 181 / LineLimit}
	rulesScale = scale{150, 201}
	topicScale = scale{4, 7}
	countScale = scale{1, 4}
)

const reviewFromLines = 150

func (s scale) of(value int) Measure {
	switch {
	case value >= s.critical:
		return Measure{value, Critical}
	case value >= s.warning:
		return Measure{value, Warning}
	}
	return Measure{value, Healthy}
}

func worst(levels ...Level) Level {
	for _, level := range []Level{Critical, Warning} {
		if slices.Contains(levels, level) {
			return level
		}
	}
	return Healthy
}

// Measure is a count and what it means.
type Measure struct {
	Count int   `json:"count"`
	Level Level `json:"level"`
}

// FileHealth is one file's size.
type FileHealth struct {
	File      string    `json:"file"`
	Path      string    `json:"path"`
	Kind      Kind      `json:"kind"`
	Reader    string    `json:"reader"`
	Lines     int       `json:"lines"`
	Size      int       `json:"size"` // in characters
	Entries   int       `json:"entries"`
	Level     Level     `json:"level"`
	LineLevel Level     `json:"-"` // the two parts of Level
	SizeLevel Level     `json:"-"`
	CutAt     int       `json:"cutAt,omitempty"` // the first line that the agent does not load
	Paths     []string  `json:"paths,omitempty"` // to which a rule file is scoped
	Modified  time.Time `json:"modified"`
}

// IsAutoMemory reports whether this is Claude's MEMORY.md.
func (f FileHealth) IsAutoMemory() bool { return f.Kind == Index && f.Reader == claude }

// IsAutoTopic reports whether this is one of the files beside it.
func (f FileHealth) IsAutoTopic() bool { return f.Kind == Topic && f.Reader == claude }

// Health is the size of each file, and the counts of a review.
type Health struct {
	Level         Level        `json:"level"`
	MemoryDir     string       `json:"memoryDir"`
	Lines         int          `json:"lines"` // of Claude's MEMORY.md
	LineLimit     int          `json:"lineLimit"`
	Files         []FileHealth `json:"files"`
	Unindexed     Measure      `json:"unindexed"` // topic files that MEMORY.md does not name
	Stale         Measure      `json:"stale"`
	Duplicates    Measure      `json:"duplicates"`
	Conflicts     Measure      `json:"conflicts"`
	Secrets       Measure      `json:"secrets"`
	Ready         int          `json:"ready"`     // notes that could be rules now
	Recurring     int          `json:"recurring"` // failures
	ReviewAdvised bool         `json:"reviewAdvised"`
}

func (m *Memory) health(r *Review) Health {
	h := Health{MemoryDir: m.dir, LineLimit: LineLimit, Files: []FileHealth{}}
	index, unindexed := "", 0
	for _, s := range m.sources {
		f := measure(s)
		if f.IsAutoMemory() {
			h.Lines, index = f.Lines, s.content()
		} else if f.IsAutoTopic() && !hasWord(index, strings.TrimSuffix(filepath.Base(s.path), ".md")) {
			unindexed++
		}
		h.Files, h.Level = append(h.Files, f), worst(h.Level, f.Level)
	}
	h.Unindexed = topicScale.of(unindexed)
	h.count(r)
	return h
}

func (h *Health) count(r *Review) {
	h.Stale, h.Duplicates, h.Conflicts = countScale.of(len(r.Stale)), countScale.of(len(r.Duplicates)), countScale.of(len(r.Conflicts))
	h.Secrets, h.Recurring = scale{1, 1}.of(len(r.Secrets)), len(r.Failures)
	h.Ready = len(slices.DeleteFunc(slices.Clone(r.Candidates), func(c Candidate) bool { return !c.Ready }))
	findings := worst(h.Stale.Level, h.Duplicates.Level, h.Conflicts.Level, h.Secrets.Level)
	h.Level = worst(h.Level, h.Unindexed.Level, findings)
	h.ReviewAdvised = h.Lines >= reviewFromLines || h.Level == Critical || findings != Healthy || h.Ready+h.Recurring > 0
}

func measure(s *source) FileHealth {
	f := FileHealth{
		File: s.name, Path: s.path, Kind: s.kind, Reader: s.reader, Entries: len(s.entries), Level: Healthy, Paths: s.scope, Modified: s.modified.UTC().Truncate(time.Second),
	}
	var cutAt int
	switch f.Lines, f.Size, cutAt = extent(s.lines); {
	case f.IsAutoMemory():
		f.LineLevel, f.SizeLevel, f.CutAt = indexScale.of(f.Lines).Level, sizeScale.of(f.Size).Level, cutAt
		f.Level = worst(f.LineLevel, f.SizeLevel)
	case s.kind == Rules || s.kind == Index:
		f.Level = rulesScale.of(f.Lines).Level
	}
	return f
}

// extent measures a file without the blank lines at its end, and finds the first line past Claude's limits.
func extent(lines []mdfile.Line) (count, size, cutAt int) {
	for count = len(lines); count > 0 && rulefile.IsBlank(lines[count-1].Text); {
		count--
	}
	for i, l := range lines[:count] {
		size += len(utf16.Encode([]rune(l.Text)))
		if cutAt == 0 && (i == LineLimit || size > SizeLimit) {
			cutAt = i + 1
		}
		size += len(l.End)
	}
	return count, size, cutAt
}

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
