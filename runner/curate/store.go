package curate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/flock"
)

const (
	storeVersion = 1
	lockPatience = 30 * time.Second
)

var errDamaged = errors.New("is damaged")

// stored is the form of each of loopgate's own files here.
type stored[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

// load reads a file that save wrote. A missing one gives the zero value.
func load[T any](path string) (content T, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return content, nil
	} else if err != nil {
		return content, err
	}
	var file stored[T]
	if err := json.Unmarshal(data, &file); file.Version > storeVersion {
		return content, fmt.Errorf("%s was written by a newer loopgate; upgrade this one", path)
	} else if err != nil {
		return content, fmt.Errorf("%s %w; delete it", path, errDamaged)
	}
	return file.Content, nil
}

func save[T any](path string, content T) error {
	data, err := json.Marshal(stored[T]{storeVersion, content})
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'), 0o600)
}

// locked does work while no other loopgate holds the lock file in dir.
func locked(ctx context.Context, dir string, work func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	release, err := flock.Take(ctx, file, lockPatience)
	if err != nil {
		return fmt.Errorf("wait for another loopgate to finish with %s: %w", dir, err)
	}
	defer release()
	return work()
}
