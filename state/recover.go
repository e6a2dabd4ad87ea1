package state

import (
	"os"
	"path/filepath"
)

// `git clean -x` takes the state folder with it, so each journal has a second name in the git folder.

func (s *Store) sparePath(id string) string {
	return filepath.Join(filepath.Dir(s.keyPath), "journals", s.checkoutName(), id)
}

// spare is best effort: not every file system has hard links.
func (s *Store) spare(id string) {
	_ = os.MkdirAll(filepath.Dir(s.sparePath(id)), 0o700)
	_ = os.Remove(s.sparePath(id))
	_ = os.Link(s.journalPath(id), s.sparePath(id))
}

// recoverRuns puts back the deleted journals that a name stands for, and reports whether there were any.
func (s *Store) recoverRuns(name string) (recovered bool) {
	spares, _ := os.ReadDir(s.sparePath("")) // no folder, no spares
	for _, spare := range spares {
		race, _ := RaceOf(spare.Name()) // a race's candidates come back with it
		if id := spare.Name(); (id == name || race == name || SlugOf(race) == name || name != "" && nameIn(s.sparePath(race)) == name) && s.Prepare() == nil && os.MkdirAll(s.RunDir(id), 0o755) == nil {
			recovered = os.Link(s.sparePath(id), s.journalPath(id)) == nil || recovered
		}
	}
	return recovered
}

// Delete removes a run's record for good.
func (s *Store) Delete(id string) error {
	_ = os.Remove(s.sparePath(id))
	_ = os.Remove(s.lockPath(id))
	return os.RemoveAll(s.RunDir(id))
}
