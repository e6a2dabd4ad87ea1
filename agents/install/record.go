package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"loopgate/internal/jsonc"
	"loopgate/specs"
)

const (
	recordPath    = ".loops/tools.json"
	recordVersion = 1
)

// toolRecord is loopAI's format, with a version added.
type toolRecord struct {
	Version int      `json:"version"`
	Tools   []string `json:"tools"`
	Updated string   `json:"updated"`
}

// Installed returns the tools that the project has commands for, from loopgate or from loopAI.
func Installed(root string) ([]Tool, error) { return newJob(root, true).remembered() }

func (j *job) remembered() ([]Tool, error) {
	content, err := specs.ReadText(j.abs(recordPath), largestFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(content) == "" {
		return j.detected(), nil
	} else if err != nil {
		return nil, err
	}
	var record toolRecord
	var listed []Tool
	switch err = jsonc.Unmarshal(content, &record); {
	case record.Version > recordVersion:
		return nil, fmt.Errorf("%s was written by a newer loopgate; update loopgate", recordPath)
	case errors.As(err, new(*json.UnmarshalTypeError)), err == nil && record.Tools == nil:
		err = errors.New(`it should look like {"tools": ["claude"]}`)
	case err == nil:
		listed, err = Select(record.Tools)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nCorrect it, or delete it: loopgate then finds the tools by their files", recordPath, err)
	}
	return listed, nil
}

// detected finds tools by their files, for a project that has no record.
func (j *job) detected() []Tool {
	return toolsWhere(func(tool Tool) bool {
		return slices.ContainsFunc(j.present(tool), func(path string) bool {
			_, by := j.inspect(path)
			return by.unedited()
		})
	})
}

// remember leaves the record alone when nothing changed, so that repeating a command makes no diff.
func (j *job) remember(list []Tool) error {
	names := namesOf(toolsWhere(func(t Tool) bool { return slices.Contains(namesOf(list), t.Name) }))
	before, err := j.remembered()
	changed := slices.ContainsFunc(j.Changes, func(c Change) bool { return c.Action != Unchanged && c.Action != Kept })
	switch exists := j.exists(recordPath); {
	case err != nil:
		return err
	case len(names) == 0 && exists:
		return j.remove(recordPath)
	case len(names) == 0, exists && !changed && slices.Equal(names, namesOf(before)):
		return nil
	}
	data, err := json.MarshalIndent(toolRecord{recordVersion, names, time.Now().UTC().Format(time.RFC3339)}, "", "  ")
	if err != nil {
		return err
	}
	return j.write(recordPath, string(data)+"\n", 0o644, "")
}
