package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Charge is an agent call that no row of the history counts.
type Charge struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Role    Role      `json:"role"`
	Usage   Usage     `json:"usage"`
}

// Spend counts a call with no cost as unpriced.
func (c Charge) Spend() Spend {
	if !c.Usage.HasCost {
		return Spend{c.Usage, 1}
	}
	return Spend{c.Usage, 0}
}

const (
	chargesFile      = "charges.jsonl"
	olderChargesFile = "learning.jsonl" // 0.1.0 charged only for learning
)

// Charge records a call.
func (s *Store) Charge(role Role, usage Usage) error {
	if err := s.Prepare(); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(s.Dir(), chargesFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(Charge{Version, time.Now().UTC(), role, usage}), file.Close())
}

// Charges passes over a damaged line. With an error, it still gives what could be read.
func (s *Store) Charges() (all []Charge, err error) {
	for _, name := range []string{olderChargesFile, chargesFile} {
		content, readErr := os.ReadFile(filepath.Join(s.Dir(), name))
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		for line := range bytes.Lines(content) {
			if c := (Charge{}); json.Unmarshal(line, &c) == nil && c.Role != "" {
				all = append(all, c)
			}
		}
	}
	return all, err
}
