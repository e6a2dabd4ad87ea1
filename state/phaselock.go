package state

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/proc"
	"loopgate/specs"
)

// ownerlessLife is how long a lock that names no process, as loopAI's do not, is believed.
const ownerlessLife = 20 * time.Minute

// PhaseLock tells hooks which role is at work in a folder.
type PhaseLock struct {
	Version  int    `json:"version,omitempty"`
	Slug     string `json:"slug"`
	Phase    string `json:"phase"`
	Autonomy string `json:"autonomy"`
	Run      string `json:"run,omitempty"`
	PID      int    `json:"pid,omitempty"`

	written time.Time
}

// PhaseLockPath is where the lock of the agent working in dir lies.
func PhaseLockPath(dir string) string { return filepath.Join(dir, ".loops", ".phase-lock.json") }

// ReadPhaseLock reads a lock. If there is none, the error matches fs.ErrNotExist.
func ReadPhaseLock(path string) (PhaseLock, error) {
	info, err := os.Stat(path)
	if err != nil {
		return PhaseLock{}, err
	}
	content, err := specs.ReadText(path, 1<<16)
	if err != nil {
		return PhaseLock{}, err
	}
	lock := PhaseLock{written: info.ModTime()}
	if err := json.Unmarshal([]byte(content), &lock); err != nil {
		return PhaseLock{}, fmt.Errorf("%s is not a phase lock: %w", path, err)
	}
	return lock, nil
}

// Write puts the lock at path.
func (l PhaseLock) Write(path string) error {
	l.Version = Version
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(path, append(data, '\n'), 0o644)
}

// Active reports whether the lock still binds: its owner lives, or it has none and is recent.
func (l PhaseLock) Active() bool {
	if l.PID > 0 {
		return proc.Alive(l.PID)
	}
	return time.Since(l.written) < ownerlessLife
}

// ReadOnly reports whether the role may not edit. Only a maker at L2 or L3 may.
func (l PhaseLock) ReadOnly() bool {
	level, err := specs.ParseLevel(l.Autonomy)
	return err != nil || l.Phase != string(Maker) || !level.Edits()
}
