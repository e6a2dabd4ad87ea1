package curate

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/runner/internal/rulefile"
	"loopgate/specs"
)

const mostUndos = 20

type undoRecord struct {
	Summary string     `json:"summary"`
	Edits   []madeEdit `json:"edits"`
}

type madeEdit struct {
	Path    string      `json:"path"`
	Existed bool        `json:"existed"`
	Mode    fs.FileMode `json:"mode"`
	Before  []byte      `json:"before"`
	After   string      `json:"after"` // a digest
	rulefile.Edit
	Whole bool `json:"whole"`
}

// Undone is a change that was taken back. Its JSON form is the output of `memory undo`.
type Undone struct {
	Summary  string   `json:"summary"`
	Files    []string `json:"files"`
	Warnings []string `json:"warnings"`
	Applied  bool     `json:"applied"`
}

func (p *Place) undoDir() string { return filepath.Join(p.records(), "undo") }

// undoRecords lists them, the oldest first.
func (p *Place) undoRecords() []string {
	names, _ := fs.Glob(os.DirFS(p.undoDir()), "[0-9]*.json") // the pattern is sound
	return names
}

func (p *Place) keepUndo(plan *Plan) (path string, err error) {
	record := undoRecord{Summary: plan.Summary}
	for _, e := range plan.edits {
		record.Edits = append(record.Edits, madeEdit{
			Path: e.file.path, Existed: e.file.exists, Mode: e.file.mode, Before: e.file.encode(e.file.content()), After: digest(mdfile.Join(e.result())),
			Edit: e.Edit, Whole: e.whole,
		})
	}
	names, latest := p.undoRecords(), 0
	for i, name := range names {
		if latest, _ = strconv.Atoi(strings.TrimSuffix(name, ".json")); i <= len(names)-mostUndos {
			_ = os.Remove(filepath.Join(p.undoDir(), name)) // one too many does no harm
		}
	}
	path = filepath.Join(p.undoDir(), fmt.Sprintf("%09d.json", latest+1))
	return path, save(path, record)
}

// Undo takes back the project's latest promote, extract or remember. Edits made since then stay.
func (p *Place) Undo(ctx context.Context, dryRun bool) (undone Undone, err error) {
	err = p.exclusively(ctx, func() error {
		names := p.undoRecords()
		if len(names) == 0 {
			return refuse("there is no promote, extract or remember to take back in this project")
		}
		path := filepath.Join(p.undoDir(), names[len(names)-1])
		record, err := load[undoRecord](path)
		if err != nil {
			return err
		}
		undone = Undone{Summary: record.Summary, Files: []string{}, Warnings: []string{}, Applied: !dryRun}
		// Backwards, so that the source has its entry again before the target loses it.
		for _, e := range slices.Backward(record.Edits) {
			if undone.Files = append(undone.Files, e.Path); dryRun {
				continue
			}
			if complete, err := e.undo(); err != nil {
				return err
			} else if !complete {
				undone.Warnings = append(undone.Warnings, fmt.Sprintf("the new text in %s has been edited since, so that stays as it is", p.short(e.Path)))
			}
		}
		if dryRun {
			return nil
		}
		return os.Remove(path)
	})
	return undone, err
}

func (e madeEdit) undo() (complete bool, err error) {
	now, err := readFile(e.Path)
	if err != nil {
		return false, err
	}
	untouched := digest(now.content()) == e.After
	switch {
	case !now.exists && !e.Existed, now.exists == e.Existed && slices.Equal(now.encode(now.content()), e.Before):
		return true, nil
	case untouched && !e.Existed:
		err := os.Remove(e.Path)
		_ = os.Remove(filepath.Dir(e.Path)) // only if that left it empty
		return true, err
	case untouched && !now.exists:
		return true, atomicfile.Create(e.Path, e.Before, e.Mode)
	case untouched:
		return true, atomicfile.Write(fspath.Resolve(e.Path), e.Before, now.mode)
	case e.Whole && !e.Existed:
		return false, nil
	}
	content, _ := specs.DecodeText(e.Before)
	before := mdfile.Texts(mdfile.Split(content))
	lines, complete := e.Undo(now.lines, before, e.Existed)
	if slices.Equal(lines, now.lines) {
		return complete, nil
	}
	return complete, now.write(lines)
}
