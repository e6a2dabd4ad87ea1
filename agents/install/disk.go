package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
)

const largestFile = 4 << 20

// Action is what became of a file.
type Action string

// The actions.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Removed   Action = "removed"
	Unchanged Action = "unchanged"
	Kept      Action = "kept" // it is the user's, so it was left as it is
)

// Change is one file's part in a Report.
type Change struct {
	Path   string `json:"path"` // from the project's root, if it is inside
	Action Action `json:"action"`
	Why    string `json:"why,omitempty"`
}

// Report is what a command did.
type Report struct {
	Tools   []string `json:"tools"`
	Changes []Change `json:"changes"`
	Notes   []string `json:"notes"`
}

// job changes the files of one project, or with dry set only reports what it would change.
type job struct {
	root string
	dry  bool
	Report
}

func newJob(root string, dry bool) *job {
	return &job{root: root, dry: dry, Report: Report{Tools: []string{}, Changes: []Change{}, Notes: []string{}}}
}

// perform rehearses first, so that one unreadable file leaves all the others as they were.
func perform(root string, work func(*job) error) (Report, error) {
	if err := work(newJob(root, true)); err != nil {
		return Report{}, err
	}
	j := newJob(root, false)
	err := work(j)
	return j.Report, err
}

func (j *job) abs(path string) string { return fspath.From(j.root, path) }

func (j *job) record(path string, action Action, why string) {
	j.Changes = append(j.Changes, Change{strings.TrimPrefix(path, j.root+"/"), action, why})
}

func (j *job) note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *job) exists(path string) bool { return fspath.Exists(j.abs(path)) }

func (j *job) isLink(path string) bool { return fspath.IsLink(j.abs(path)) }

// read returns a file's exact bytes, and "" if there is none.
func (j *job) read(path string) (string, error) {
	data, err := fspath.Read(j.abs(path), largestFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && j.isLink(path):
		return "", fmt.Errorf("%s is a link to a missing file; repair or remove the link", path)
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, fspath.ErrNotRegular), errors.Is(err, fspath.ErrTooLarge):
		return "", fmt.Errorf("%s is not a text file of under %d MiB; move it out of the way", path, largestFile>>20)
	}
	return string(data), err
}

// write keeps a link a link, and an existing file's permissions.
func (j *job) write(path, content string, perm fs.FileMode, why string) error {
	action, target := Created, j.abs(path)
	if info, err := os.Stat(target); err == nil {
		action, perm = Updated, info.Mode().Perm()
		if target, err = filepath.EvalSymlinks(target); err != nil {
			return err
		}
	}
	j.record(path, action, why)
	if j.dry {
		return nil
	}
	return atomicfile.Write(target, []byte(content), perm)
}

// remove also removes the folders that this leaves empty, for a path given from the root.
func (j *job) remove(path string) error {
	j.record(path, Removed, "")
	if j.dry {
		return nil
	}
	if err := os.Remove(j.abs(path)); err != nil {
		return err
	}
	for dir := filepath.Dir(path); filepath.IsLocal(dir) && dir != "."; dir = filepath.Dir(dir) {
		_ = syscall.Rmdir(j.abs(dir)) // it spares a link, and a folder that holds anything
	}
	return nil
}

func (j *job) rename(from, to string) error {
	if j.dry {
		return nil
	}
	return os.Rename(j.abs(from), j.abs(to))
}
