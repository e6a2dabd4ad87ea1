// Package state keeps the record of each run: its journal, and the locks and summaries that follow from it.
// Layer: state.
package state

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/specs"
)

// Version is the format version of the journal, transcripts, phase lock and history rows.
const Version = 1

// ErrNoRun means that no run has the given id, name or slug.
var ErrNoRun = errors.New("no such run")

// Store is the .loops folder of one checkout.
type Store struct {
	Root    string
	keyPath string
}

// NewStore returns the store of the checkout at root. The key that signs journals lives in gitDir, where no commit
// can supply it.
func NewStore(root, gitDir string) *Store {
	return &Store{Root: root, keyPath: filepath.Join(gitDir, "loopgate", "key")}
}

// Dir is the folder of local state. It ignores itself in git.
func (s *Store) Dir() string { return filepath.Join(s.Root, ".loops", "state") }

// RunDir holds one run's journal, prompts and raw output.
func (s *Store) RunDir(id string) string { return filepath.Join(s.Dir(), "runs", id) }

// Prepare makes Dir.
func (s *Store) Prepare() error {
	ignore := filepath.Join(s.Dir(), ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return atomicfile.Write(ignore, []byte("*\n"), 0o644)
}

func (s *Store) journalPath(id string) string { return filepath.Join(s.RunDir(id), "journal.jsonl") }

const idTime = "20060102-150405"

var idPattern = text.Pattern(`^\d{8}-\d{6}-.`)

// SlugOf is the slug of the spec that a run id belongs to.
func SlugOf(id string) string { return id[min(len(id), len(idTime)+1):] }

// StartOf is when a run began, to the second, or else otherwise if its id does not say.
func StartOf(id string, otherwise time.Time) time.Time {
	if at, err := time.Parse(idTime, id[:min(len(id), len(idTime))]); err == nil {
		return at
	}
	return otherwise
}

// NewID names a new run so that it sorts after every earlier run of its spec, and so that no run of another worktree
// has the same id. The caller holds the spec's lock.
func (s *Store) NewID(slug string) string {
	at := time.Now().UTC().Truncate(time.Second)
	if latest, err := s.Latest(slug); err == nil && !at.After(StartOf(latest, at)) {
		at = StartOf(latest, at).Add(time.Second)
	}
	// Making its lock reserves an id. Any other error comes up again when that lock is taken.
	for ; ; at = at.Add(time.Second) {
		if id := at.Format(idTime) + "-" + slug; !errors.Is(atomicfile.Create(s.lockPath(id), nil, 0o644), fs.ErrExist) {
			return id
		}
	}
}

// IDs lists the runs, newest first.
func (s *Store) IDs() ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(s.Dir(), "runs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range slices.Backward(entries) {
		if _, isCandidate := RaceOf(entry.Name()); isCandidate {
			continue
		}
		if _, err := os.Stat(s.journalPath(entry.Name())); err == nil && idPattern().MatchString(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Latest is the id of a spec's newest run.
func (s *Store) Latest(slug string) (string, error) {
	ids, err := s.IDs()
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return SlugOf(id) == slug }); i >= 0 {
		return ids[i], nil
	}
	return "", ErrNoRun
}

// Resolve turns a run id, a slug for its latest run, or else a name, into a run id.
func (s *Store) Resolve(name string) (string, error) {
	if _, isCandidate := RaceOf(name); isCandidate {
		return s.resolveCandidate(name)
	}
	ids, err := s.IDs()
	if err != nil {
		return "", err
	}
	var slugs []string
	for _, id := range ids {
		if id == name || SlugOf(id) == name {
			return id, nil
		}
		slugs = append(slugs, SlugOf(id))
	}
	for _, id := range ids {
		if called := s.NameOf(id); called != "" && called == name {
			return id, nil
		} else if called != "" {
			slugs = append(slugs, called)
		}
	}
	if s.recoverRuns(name) {
		return s.Resolve(name)
	}
	if _, err := os.Stat(s.summaryPath(name)); err == nil && specs.ValidSlug(name) == nil {
		return "", fmt.Errorf("%w: %q has a log, .loops/state/%[2]s.STATE.md, but no journal here, as after a run by loopAI; `loopgate run %[2]s` starts a new one", ErrNoRun, name)
	}
	if near := specs.Nearest(name, slugs); near != "" {
		return "", fmt.Errorf("%w: %q; did you mean %q?", ErrNoRun, name, near)
	}
	return "", fmt.Errorf("%w: %q; `loopgate status` lists the runs here", ErrNoRun, name)
}

// Load reads a run as it stands now.
func (s *Store) Load(id string) (*Run, error) {
	follower := s.Follow(id)
	err := follower.read(func(Event) {})
	return follower.Run, err
}

func (s *Store) readKey() []byte {
	key, _ := os.ReadFile(s.keyPath)
	return key
}

func (s *Store) ensureKey() ([]byte, error) {
	if key := s.readKey(); len(key) > 0 {
		return key, nil
	}
	err := atomicfile.Create(s.keyPath, []byte(strings.ToLower(rand.Text()+rand.Text())), 0o600)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if key := s.readKey(); len(key) > 0 {
		return key, nil
	}
	return nil, fmt.Errorf("the journal key %s is empty or unreadable; delete it to have a new one made", s.keyPath)
}
