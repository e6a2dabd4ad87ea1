package reroute

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"loopgate/internal/fspath"
)

func TestManyNamesAreFoundAsEachIsAlone(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"go.mod", "a/package.json", "a/b/.cargo/config.toml", "a/b/go.mod", "a/b/c/go.mod", "d/.cargo/other", "d/MAKEFILE"} {
		if err := put(filepath.Join(root, name), "", 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("nowhere", filepath.Join(root, "d/package.json")); err != nil {
		t.Fatal(err)
	}
	want := []string{"go.mod", "a/package.json", "d/package.json", "a/b/go.mod", "a/b/.cargo/config.toml"}
	if fspath.Exists(filepath.Join(root, "d/Makefile")) { // the file system ignores case
		want = slices.Insert(want, 3, "d/Makefile")
	}
	m, names := New(root, t.TempDir(), nil), []string{"go.mod", "package.json", "Makefile", ".cargo/config.toml"}
	if got := m.find(root, names...); !slices.Equal(got, want) {
		t.Errorf("together: got %q, want %q", got, want)
	}
	var alone []string
	for _, name := range names {
		alone = append(alone, m.find(root, name)...)
	}
	if slices.Sort(alone); !slices.Equal(alone, slices.Sorted(slices.Values(want))) {
		t.Errorf("alone: got %q, want %q", alone, want)
	}
}
