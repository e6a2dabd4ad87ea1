package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func put(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

func get(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

// scratch returns an empty project, with a scratch home and a stand-in for loopgate on PATH.
func scratch(t *testing.T) string {
	home := t.TempDir()
	check(t, os.WriteFile(home+"/loopgate", []byte("#!/bin/sh\n"), 0o755))
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	return t.TempDir()
}

// tree describes every file, link and folder under root.
func tree(t *testing.T, root string) map[string]string {
	t.Helper()
	all := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(filepath.Join(root, path))
		if err == nil {
			all[path] = fmt.Sprint(info.Mode(), " ", string(content))
		}
		return err
	}))
	return all
}

func wantTree(t *testing.T, root string, want map[string]string) {
	t.Helper()
	got := tree(t, root)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for path := range all {
		if got[path] != want[path] {
			t.Errorf("%s is %q, want %q", path, got[path], want[path])
		}
	}
}

// actions requires success, and returns what became of each file.
func actions(t *testing.T) func(Report, error) map[string]Action {
	return func(report Report, err error) map[string]Action {
		t.Helper()
		check(t, err)
		all := map[string]Action{}
		for _, change := range report.Changes {
			all[change.Path] = change.Action
		}
		return all
	}
}
