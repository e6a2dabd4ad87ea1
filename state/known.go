package state

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
)

// knownFor bounds what no digest covers, such as the date, the installed tools and the services that tests use.
const knownFor = 12 * time.Hour

// KnownChecks is what the checks did on one tree, kept to serve as a later run's baseline.
type KnownChecks struct {
	Run     string
	At      time.Time
	Checked Checked
	// Ignored and Caches are what the checks left in the workspace: ignored paths, and folders of build output.
	Ignored, Caches []string
}

// Reused says where a baseline came from, if its checks did not run for this run.
type Reused struct {
	Run      string    `json:"run"`
	At       time.Time `json:"at"`
	Snapshot string    `json:"snapshot"` // this run's own snapshot of that tree
	Checks   []string  `json:"checks"`   // any others did run
}

// BaselineRerun replaces the results of a reused baseline with real ones.
type BaselineRerun struct {
	Results []CheckResult `json:"results"`
}

func (e BaselineRerun) apply(r *Run, _ time.Time) {
	if r.Baseline != nil {
		baseline := *r.Baseline
		baseline.Results, baseline.Reused = e.Results, nil
		r.Baseline = &baseline
	}
}

// BaselineReused reports a baseline that rests on another run's checks.
func (r *Run) BaselineReused() bool { return r.Baseline != nil && r.Baseline.Reused != nil }

func (s *Store) knownDir() string { return filepath.Join(filepath.Dir(s.keyPath), "known") }

// knownName is keyed, since the circumstances hold the environment's secrets.
func knownName(key []byte, circumstances string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(circumstances))
	return hex.EncodeToString(mac.Sum(nil))
}

// KeepKnown stores results under all that they depend on, and deletes those that are too old to use.
func (s *Store) KeepKnown(circumstances string, known KnownChecks) error {
	key, err := s.ensureKey()
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(s.knownDir()) // the first has no folder yet
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > knownFor {
			_ = os.Remove(filepath.Join(s.knownDir(), entry.Name())) // another run may have been first
		}
	}
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(known); err != nil { // as JSON, a long list of tests would be cut
		return err
	}
	name := knownName(key, circumstances)
	return atomicfile.WriteUnsynced(filepath.Join(s.knownDir(), name), sealer(key).Seal(nil, nil, plain.Bytes(), []byte(name)), 0o600)
}

// ForgetKnown drops what was kept under these circumstances.
func (s *Store) ForgetKnown(circumstances string) error {
	if err := os.Remove(filepath.Join(s.knownDir(), knownName(s.readKey(), circumstances))); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Known finds recent results. A file that is damaged, or was not written with this clone's key, is as good as none.
func (s *Store) Known(circumstances string, now time.Time) (known KnownChecks, found bool) {
	key := s.readKey()
	name := knownName(key, circumstances)
	sealed, _ := os.ReadFile(filepath.Join(s.knownDir(), name))
	plain, err := sealer(key).Open(nil, nil, sealed, []byte(name))
	if err != nil || gob.NewDecoder(bytes.NewReader(plain)).Decode(&known) != nil {
		return KnownChecks{}, false
	}
	age := now.Sub(known.At)
	return known, age >= 0 && age < knownFor
}
