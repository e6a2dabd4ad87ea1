package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"loopgate/internal/fspath"
	"loopgate/specs"
)

const (
	largestNote = 4 << 20
	deepest     = 8
)

// Read returns a note as text with \n line ends. It is untrusted. A missing note matches fs.ErrNotExist.
func (v *Vault) Read(name string) (string, error) {
	if err := v.vet(name); err != nil {
		return "", err
	}
	return v.readListed(name)
}

// readListed is Read for a name that List gave, whose folders need no second look.
func (v *Vault) readListed(name string) (string, error) {
	data, _, err := readRegular(v.path(name))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	content, _ := specs.DecodeText(data)
	return content, nil
}

// vet refuses a name that leads out of the vault, or into a hidden folder such as .git.
func (v *Vault) vet(name string) error {
	if !fs.ValidPath(name) || strings.HasPrefix(name, ".") || strings.Contains(name, "/.") {
		return fmt.Errorf("%q is not the name of a note in the vault", name)
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(v.path(folder)); err == nil && !info.IsDir() {
			return fmt.Errorf("%s in the vault is a link or a file; put a real folder in its place", folder)
		}
	}
	return nil
}

func readRegular(name string) ([]byte, fs.FileMode, error) {
	file, err := os.OpenFile(name, fspath.ReadFlags|syscall.O_NOFOLLOW, 0)
	if errors.Is(err, syscall.ELOOP) {
		return nil, 0, errors.New("is a symbolic link, which the vault does not follow; put the note itself there")
	} else if err != nil {
		return nil, 0, errors.Unwrap(err) // without the path, since callers name the note
	}
	data, perm, err := fspath.ReadOpened(file, largestNote)
	if errors.Is(err, fspath.ErrNotRegular) {
		err = errors.New("is not a regular file; replace it with a note")
	} else if errors.Is(err, fspath.ErrTooLarge) {
		err = fmt.Errorf("is larger than %d MiB; split it", largestNote>>20)
	}
	return data, perm, err
}

// List names the notes in a folder and below it, in order. Links and hidden files are no notes, and a missing folder
// holds none.
func (v *Vault) List(folder string) ([]string, error) {
	if err := v.vet(folder + "/note"); err != nil {
		return nil, err
	}
	return v.list(folder, deepest)
}

func (v *Vault) list(folder string, depth int) (names []string, err error) {
	entries, err := os.ReadDir(v.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' || name == "node_modules":
		case entry.Type().IsRegular() && strings.EqualFold(path.Ext(name), ".md"):
			names = append(names, path.Join(folder, name))
		case entry.IsDir() && depth > 0:
			below, belowErr := v.list(path.Join(folder, name), depth-1)
			names, err = append(names, below...), errors.Join(err, belowErr)
		}
	}
	return names, err
}

// readAll reads listed notes on several cores. It returns what use made of each, and the first error: one unreadable
// note does not hide the others.
func readAll[T any](v *Vault, names []string, use func(name, content string) T) ([]T, error) {
	results := make([]T, len(names))
	errs := make([]error, min(runtime.GOMAXPROCS(0), 4))
	var next atomic.Int64
	var readers sync.WaitGroup
	for reader := range errs {
		readers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(names); i = int(next.Add(1)) - 1 {
				if content, err := v.readListed(names[i]); err == nil {
					results[i] = use(names[i], content)
				} else if !errors.Is(err, fs.ErrNotExist) {
					errs[reader] = cmp.Or(errs[reader], err)
				}
			}
		})
	}
	readers.Wait()
	return results, cmp.Or(errs...)
}
