package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadTakesOnlyARegularFileWithinTheLimit(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(os.WriteFile(in("fits"), []byte("1234"), 0o644), os.WriteFile(in("large"), []byte("12345"), 0o644), syscall.Mkfifo(in("fifo"), 0o644)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]error{"fits": nil, "large": ErrTooLarge, "fifo": ErrNotRegular, ".": ErrNotRegular, "missing": fs.ErrNotExist} {
		if data, err := Read(in(name), 4); !errors.Is(err, want) || (string(data) == "1234") != (want == nil) {
			t.Errorf("%s gave %q, %v", name, data, err)
		}
	}
}
