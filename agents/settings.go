package agents

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/jsonc"
)

// configDir is where a CLI keeps the user's settings: the folder that variable names, or name in their home.
func configDir(variable, name string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, name))
}

func readSmallFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 4<<20))
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// readJSON reads a CLI's settings file, comments allowed. An absent or empty one leaves target alone.
func readJSON(path string, target any) error {
	data, err := readSmallFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = jsonc.Unmarshal(string(data), target)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// assignment finds the first "name = value" line of a dotenv or TOML file.
func assignment(data []byte, name string) string {
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if strings.TrimSpace(key) == name {
			value, _, _ = strings.Cut(value, " #")
			return strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return ""
}

// writePrivate writes a file for one call. Copies of the user's settings may hold keys.
func writePrivate(path string, data []byte) error {
	return atomicfile.WriteUnsynced(path, data, 0o600)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// unlessSet returns the entries whose variable the user has not set.
func unlessSet(entries ...string) []string {
	var unset []string
	for _, entry := range entries {
		if name, _, _ := strings.Cut(entry, "="); os.Getenv(name) == "" {
			unset = append(unset, entry)
		}
	}
	return unset
}
