package fspath

import (
	"errors"
	"os"
	"testing"
)

func TestResolveFollowsLinksAsFarAsThePathExists(t *testing.T) {
	dir := Resolve(t.TempDir())
	if err := errors.Join(os.Mkdir(dir+"/real", 0o755), os.Symlink("real", dir+"/link")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"/link": "/real", "/link/new/file": "/real/new/file", "/link/new/": "/real/new", "/new": "/new"} {
		if got := Resolve(dir + path); got != dir+want {
			t.Errorf("%s leads to %s, want %s", path, got, want)
		}
	}
}
