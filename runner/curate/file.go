package curate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"loopgate/internal/mdfile"
	"loopgate/specs"
)

// file is a text file as it was when read. One that does not exist has no lines.
type file struct {
	path     string
	lines    []mdfile.Line
	exists   bool
	mode     fs.FileMode
	modified time.Time
	encode   func(string) []byte
}

func readFile(path string) (*file, error) {
	f := &file{path: path, mode: 0o644}
	content, encode, err := specs.ReadExact(path, largestFile)
	if f.encode = encode; errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	} else if strings.Contains(content, "\x00") {
		return nil, fmt.Errorf("%s is not text; save it as UTF-8", path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f.lines, f.exists, f.mode, f.modified = mdfile.Split(content), true, info.Mode().Perm(), info.ModTime()
	return f, nil
}

func (f *file) content() string { return mdfile.Join(f.lines) }
