package vault

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
)

// apply writes a change and commits it. Editors and sync clients know nothing of our lock, so each file that is
// replaced is kept aside until the commit is made, and whatever reached it in that last instant is rescued.
func (c *Change) apply(ctx context.Context, repo *git.Repo, message string, names []string) (commit string, err error) {
	// What grows goes first: if we are stopped, text that is being moved is in both places, not in neither.
	growth := func(name string) int { return len(c.files[name].now) - len(c.files[name].was) }
	slices.SortStableFunc(names, func(a, b string) int { return growth(b) - growth(a) })
	asides := map[string]string{}
	var written []string
	for _, name := range names {
		file := c.Vault.path(name)
		asides[name] = filepath.Join(filepath.Dir(file), ".loopgate-was-"+rand.Text())
		if err = c.files[name].put(file, asides[name]); err != nil {
			break
		}
		written = append(written, name)
	}
	commit, commitErr := repo.Record(ctx, message, c.versions(written, false))
	if commitErr != nil {
		err = errors.Join(err, fmt.Errorf("the vault's notes are saved, but git failed: %w", commitErr))
	}
	for _, name := range written {
		err = errors.Join(err, c.files[name].rescue(c.Vault.path(name), asides[name]))
	}
	return commit, err
}

func (d *draft) put(file, aside string) error {
	if !d.exists {
		if err := os.Rename(file, aside); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if !d.existed {
		if err := atomicfile.Create(file, d.now, d.perm); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return atomicfile.Displace(file, aside, d.now, d.perm)
}

// rescue puts late additions at the end of the note. Any other late edit becomes a conflict copy beside it.
func (d *draft) rescue(file, aside string) error {
	late, _, err := readRegular(aside)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	added, grew := bytes.CutPrefix(late, d.was)
	switch {
	case err == nil && grew && len(added) == 0:
	case err == nil && grew && d.exists:
		note, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, d.perm)
		if err != nil {
			return err
		}
		_, err = note.Write(added)
		if err := errors.Join(err, note.Sync(), note.Close()); err != nil {
			return err
		}
	default:
		return os.Rename(aside, fmt.Sprintf("%s (conflict %s).md", strings.TrimSuffix(file, ".md"), aside[len(aside)-6:]))
	}
	return os.Remove(aside)
}
