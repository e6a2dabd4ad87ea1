package workspace

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"loopgate/state"
)

// olderRestNote is the file that loopgate 0.1.0 left beside a workspace at rest.
const olderRestNote = "resting"

// record is what is known of one workspace.
type record struct {
	Run     string `json:"run"`               // whose it is
	Whole   string `json:"whole,omitempty"`   // the snapshot that it was last filled with; empty while it is being filled
	Resting bool   `json:"resting,omitempty"` // nothing has run in it since
	// Inherited is set until what an earlier run left has been removed.
	Inherited bool `json:"inherited,omitempty"`

	Setup setupRecord `json:"setup,omitzero"`
	// These list paths that no snapshot holds. A folder may end in a slash.
	Known     []string `json:"known,omitempty"`     // ignored paths that were there after the last setup or checks
	Caches    []string `json:"caches,omitempty"`    // dependency and build folders that this run's checks made
	FromMaker []string `json:"fromMaker,omitempty"` // such folders, and very large files, that its maker made
}

// lease is a record in its file. That is in the git folder, out of reach of agents and of cache cleaners.
type lease struct {
	record
	file *os.File
	// idleSince is the file's time when it was opened. Supervisors hold the file, and touch it as they end.
	idleSince time.Time
}

func (p Pool) leasePath(area string) string {
	return filepath.Join(p.Repo.CommonDir, "loopgate", "leases", fmt.Sprintf("%.8x", sha256.Sum256([]byte(area))))
}

func (p Pool) openLease(area string) (*lease, error) {
	path := p.leasePath(area)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	l := &lease{}
	l.record, l.idleSince = p.readLease(area)
	var err error
	if l.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	return l, nil
}

func (p Pool) readLease(area string) (r record, written time.Time) {
	file, err := os.Open(p.leasePath(area))
	if err == nil {
		defer file.Close()
		if json.NewDecoder(file).Decode(&r) == nil {
			return r, changeTime(file.Name())
		}
	}
	// loopgate 0.1.0 kept no leases: a workspace was that of the latest run of the spec that it is named after.
	r = record{Inherited: true}
	if r.Run, err = p.Store.Latest(filepath.Base(area)); err != nil {
		return r, written
	}
	if run, err := p.Store.Load(r.Run); err == nil && filepath.Dir(run.Workspace) == area {
		note, _ := os.ReadFile(filepath.Join(area, ".loopgate-"+olderRestNote))
		r.Resting = run.Gate != nil || string(note) == run.ID+" "+run.Tip
		if round := run.Current(); r.Resting || (round != nil && round.Made == nil) {
			r.Whole = run.Tip
		}
		return r, lastCallDeadline(run)
	}
	return record{Inherited: true}, written
}

// lastCallDeadline is the latest that an agent can have been at work. loopgate 0.1.0 did not note when a killed one ended.
func lastCallDeadline(run *state.Run) time.Time {
	if len(run.Calls) == 0 {
		return time.Time{}
	}
	return run.Calls[len(run.Calls)-1].StartedAt.Add(run.Spec.Timeouts.Phase)
}

// save writes in place, since supervisors hold this very file. Readers stop at the end of the first value.
func (l *lease) save() error {
	content, err := json.Marshal(l.record)
	if err == nil {
		_, err = l.file.WriteAt(content, 0)
	}
	return errors.Join(err, l.file.Truncate(int64(len(content))))
}

// changeTime is zero for a path that is not there. Unlike a file's mtime, a program cannot set it back.
func changeTime(path string) time.Time {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return time.Time{}
	}
	if info.Nlink > 1 && info.Mode&unix.S_IFMT == unix.S_IFREG { // pnpm and uv link to a store, and each new link moves it
		return time.Unix(info.Mtim.Unix())
	}
	return time.Unix(info.Ctim.Unix())
}
