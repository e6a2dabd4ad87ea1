// Package settings reads what the user has told their agent CLIs, at home and in their checkout, and restates it for a
// call in a workspace.
// Layer: engine parts.
package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"loopgate/internal/fspath"
	"loopgate/internal/jsonc"
)

const largestFile = 64 << 20

// Folder is where a CLI keeps the user's settings: the folder that variable names, or name in their home.
func Folder(variable, name string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(home(), name))
}

func home() string {
	dir, _ := os.UserHomeDir()
	return dir
}

// Read returns a whole file, or nothing if there is no regular file there. A virtual environment may be called .env.
func Read(path string) ([]byte, error) {
	data, err := fspath.Read(path, largestFile)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, fspath.ErrNotRegular):
		return nil, nil
	case errors.Is(err, fspath.ErrTooLarge):
		return nil, fmt.Errorf("%s is over %d MiB", path, largestFile>>20)
	}
	return withoutBOM(data), err
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// ReadTree reads a TOML file, or a JSON one with comments allowed. An absent or empty one is an empty tree.
func ReadTree(path string) (Tree, error) {
	data, err := Read(path)
	if err != nil {
		return Tree{}, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (Tree, error) {
	var tree map[string]any
	var err error
	switch {
	case filepath.Ext(path) == ".toml":
		err = toml.Unmarshal(data, &tree)
		if fault, is := errors.AsType[*toml.DecodeError](err); is {
			line, _ := fault.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
	case filepath.Base(path) == ".env":
		tree = dotenv(data)
	default:
		err = jsonc.Unmarshal(string(data), &tree)
	}
	if err != nil {
		return Tree{}, fmt.Errorf("%s: %w", path, err)
	} else if tree == nil {
		return Tree{}, nil
	}
	return tree, nil
}

// upFrom lists dir and the folders above it, nearest first.
func upFrom(dir string) []string {
	dirs := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}
