// Package recording saves a finished run to a folder that can be committed, and opens such a folder for viewing.
//
// A recording holds project/, the files before the run; run/, the journal and each call's prompt and transcript; and
// result/, the files that the run added or changed. One that Pack wrote has a bundle in place of the files.
// Layer: policies and tools.
package recording

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

const (
	journal     = "run/journal.jsonl"
	largestFile = 16 << 20
)

// Is reports whether dir holds a recording.
func Is(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, journal))
	return err == nil
}

// Save replaces the run/ and result/ of the recording in dir. hide rewrites what belongs to this machine.
func Save(ctx context.Context, project *runner.Project, id, dir string, hide *strings.Replacer) error {
	run, err := project.Store.Load(id)
	if err != nil {
		return err
	}
	changes, err := project.Repo.Changes(ctx, run.Base, run.Tip)
	if err == nil {
		err = errors.Join(os.RemoveAll(filepath.Join(dir, "run")), os.RemoveAll(filepath.Join(dir, "result")))
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		if change.Status != 'A' && change.Status != 'M' {
			return fmt.Errorf("the run deleted or moved %s, which a recording cannot show", change.Path)
		}
		content, err := project.Repo.Read(ctx, run.Tip, change.Path, largestFile)
		if err == nil {
			err = atomicfile.Write(filepath.Join(dir, "result", change.Path), content, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return copyFiles(project.Store.RunDir(id), filepath.Join(dir, "run"), func(name string, content []byte) ([]byte, bool) {
		return []byte(hide.Replace(string(content))), name != state.RawFile
	})
}

// Open rebuilds a recording as a project in scratch, an empty folder, and returns it with the run's id. The journal is
// not signed there, so the run can be read but not acted on.
func Open(ctx context.Context, dir, scratch string) (*runner.Project, string, error) {
	started, err := readStart(dir)
	if err != nil {
		return nil, "", err
	}
	repo, err := git.Init(ctx, filepath.Join(scratch, "project"), "Start")
	if err != nil {
		return nil, "", err
	}
	project := &runner.Project{Repo: repo, Store: state.NewStore(repo.Root, repo.CommonDir), Cache: filepath.Join(scratch, "workspaces")}
	before, after, err := sides(ctx, repo, dir)
	if err != nil {
		return nil, "", err
	}
	// The same files have other commit ids here, and only the whole journal says which id is the result's.
	run, err := place(dir, project.Store, started.ID, strings.NewReplacer())
	if err == nil {
		_, err = place(dir, project.Store, started.ID, strings.NewReplacer(`"`+run.Base+`"`, `"`+before+`"`, `"`+run.Tip+`"`, `"`+after+`"`))
	}
	return project, started.ID, err
}

// place copies a recording's run into a store.
func place(dir string, store *state.Store, id string, rename *strings.Replacer) (*state.Run, error) {
	err := copyFiles(filepath.Join(dir, "run"), store.RunDir(id), func(_ string, content []byte) ([]byte, bool) {
		return cleanStrings([]byte(rename.Replace(string(content)))), true
	})
	if err != nil {
		return nil, err
	}
	return store.Load(id)
}

func readStart(dir string) (state.Started, error) {
	var first struct{ Data state.Started }
	content, err := specs.ReadText(filepath.Join(dir, journal), largestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return first.Data, fmt.Errorf("%s is not a recorded run, as it has no %s; name a folder such as examples/test-fix", dir, journal)
	} else if err != nil {
		return first.Data, err
	}
	line, _, _ := strings.Cut(content, "\n")
	if json.Unmarshal([]byte(line), &first) != nil || specs.ValidSlug(first.Data.ID) != nil {
		return first.Data, fmt.Errorf("%s does not start as a journal does; restore it from git", filepath.Join(dir, journal))
	}
	return first.Data, nil
}

// cleanStrings does for a journal from elsewhere what the engine does as it writes one.
func cleanStrings(content []byte) []byte {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`).ReplaceAllFunc(content, func(literal []byte) []byte {
		var s string
		if json.Unmarshal(literal, &s) != nil || text.Clean(s) == s {
			return literal
		}
		cleaned, _ := json.Marshal(text.Clean(s)) // a string always marshals
		return cleaned
	})
}

// copyFiles copies plain files only, and nothing of git's, whose config could name a program. from may be absent.
func copyFiles(from, to string, edit func(name string, content []byte) (edited []byte, wanted bool)) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !entry.Type().IsRegular() || strings.Contains(strings.ToLower("/"+path+"/"), "/.git/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, path))
		if content, wanted := edit(entry.Name(), content); wanted && err == nil {
			return atomicfile.Write(filepath.Join(to, path), content, 0o644)
		}
		return err
	})
}
