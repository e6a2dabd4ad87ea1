package cron

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
)

// ErrEdited means that the file in a workflow's place is not as loopgate wrote it.
var ErrEdited = errors.New("was edited, or was not written by loopgate")

// Change says what Write did.
type Change string

// The changes.
const (
	Created   Change = "created"
	Updated   Change = "updated"
	Unchanged Change = "unchanged"
)

// seal heads a workflow with its checksum, which tells a later Write whether anyone has edited it.
func seal(body string) string {
	return "# Written by `loopgate cron`, which asks before replacing your edits. Checksum " + text.Checksum(body) + "\n" + body
}

// Write puts the workflow in the repository at root. Only force replaces an edited one.
func (w Workflow) Write(root string, force bool) (Change, error) {
	path := filepath.Join(root, filepath.FromSlash(w.Path))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Created, atomicfile.Create(path, []byte(w.Text), 0o644)
	} else if err != nil {
		return "", err
	}
	old := strings.ReplaceAll(string(data), "\r\n", "\n") // git may have converted it
	_, body, _ := strings.Cut(old, "\n")
	switch {
	case old == w.Text:
		return Unchanged, nil
	case old != seal(body) && !force:
		return "", fmt.Errorf("%s %w", w.Path, ErrEdited)
	}
	return Updated, atomicfile.Write(path, []byte(w.Text), 0o644)
}
