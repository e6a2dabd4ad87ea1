package kits

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/install"
	"loopgate/internal/atomicfile"
	"loopgate/internal/jsonc"
	"loopgate/specs"
)

const (
	recordPath    = ".loops/kits.json"
	recordVersion = 1
	largestRecord = 1 << 20
)

// record lists the kits that were added to a project.
type record struct {
	Version int           `json:"version"`
	Kits    []recordedKit `json:"kits"`
}

type recordedKit struct {
	Name   string            `json:"name"`
	Source string            `json:"source"`
	Files  map[string]string `json:"files"` // the checksum of each file as written
}

func readRecord(root string) (r record, _ error) {
	content, err := specs.ReadText(filepath.Join(root, recordPath), largestRecord)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(content) == "" {
		return r, nil
	} else if err != nil {
		return r, err
	}
	err = jsonc.Unmarshal(content, &r)
	if r.Version > recordVersion {
		return r, fmt.Errorf("%s was written by a newer loopgate; update loopgate", recordPath)
	}
	for _, kit := range r.Kits { // it is committed, so it may come from anyone
		for file := range kit.Files {
			if !fs.ValidPath(file) || path.Dir(file) != specsDir && path.Dir(file) != install.CommandsDir {
				err = fmt.Errorf("%q is no spec or chat command", file)
			}
		}
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w\nCorrect it, or delete it: the kits' files then count as your own", recordPath, err)
	}
	return r, nil
}

func (r record) find(name string) int {
	return slices.IndexFunc(r.Kits, func(kit recordedKit) bool { return kit.Name == name })
}

func (r record) write(root string) error {
	file := filepath.Join(root, recordPath)
	if len(r.Kits) == 0 {
		return os.Remove(file)
	}
	r.Version = recordVersion
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(file, append(data, '\n'), 0o644)
}
