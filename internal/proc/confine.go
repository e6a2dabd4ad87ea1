package proc

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Confinement names trees that a command cannot write to, and exceptions
// inside them. The rest of the file system is as usual. Paths that do not
// exist are ignored.
type Confinement struct {
	ReadOnly, Writable []string
	Hidden             []string // folders whose files it cannot read either
}

const (
	bubblewrap = "bubblewrap"
	landlock   = "landlock"
)

var (
	bubblewrapPath = sync.OnceValue(probeBubblewrap)
	hasLandlock    = sync.OnceValue(landlockWorks)
)

// Sandbox names the layer that enforces a Confinement: "bubblewrap",
// "landlock", or "" for none. LOOPGATE_SANDBOX=bubblewrap or landlock allows
// only that one, and off allows none.
func Sandbox() string {
	choice := strings.ToLower(os.Getenv("LOOPGATE_SANDBOX"))
	switch {
	case choice == "off":
		return ""
	case choice != landlock && bubblewrapPath() != "":
		return bubblewrap
	case choice != bubblewrap && hasLandlock():
		return landlock
	}
	return ""
}

// confine arranges for the job to run under the available layer.
func (j *job) confine(want *Confinement) error {
	if want == nil || len(want.ReadOnly)+len(want.Hidden) == 0 {
		return nil
	}
	layer := Sandbox()
	if layer == "" {
		return nil
	}
	readOnly, err1 := realPaths(want.ReadOnly)
	writable, err2 := realPaths(want.Writable)
	hidden, err3 := realPaths(want.Hidden)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	c := Confinement{ReadOnly: readOnly, Writable: writable, Hidden: hidden}
	// A tree named in both lists is writable.
	c.ReadOnly = slices.DeleteFunc(c.ReadOnly, func(p string) bool { return slices.Contains(writable, p) })
	if layer == landlock {
		c.ReadOnly = append(c.ReadOnly, hidden...)
	}
	if err := j.provideTemp(&c, layer); err != nil {
		return err
	}
	if layer == bubblewrap {
		j.Program = inBubblewrap(bubblewrapPath(), j.Program, c)
		return nil
	}
	if home, err := filepath.EvalSymlinks(lookupEnv(j.Program.Env, "HOME")); err == nil && c.above(home) && !c.covers(home) {
		j.takeBack = offerToolFolders(home)
	}
	j.Landlock = &c
	return nil
}

// provideTemp gives the job its own TMPDIR if it could not create files in the
// usual one.
func (j *job) provideTemp(c *Confinement, layer string) error {
	temp, err := filepath.EvalSymlinks(cmp.Or(lookupEnv(j.Program.Env, "TMPDIR"), "/tmp"))
	switch {
	case err != nil || c.covers(temp):
		temp = "/tmp"
	case layer != landlock || !c.above(temp):
		return nil
	}
	if j.Temp, err = os.MkdirTemp(temp, "lg"); err != nil {
		return err
	}
	env := slices.DeleteFunc(j.Program.Env, func(e string) bool { return strings.HasPrefix(e, "TMPDIR=") })
	j.Program.Env = append(env, "TMPDIR="+j.Temp)
	c.Writable = append(c.Writable, j.Temp)
	return nil
}

// tidy undoes what confine made.
func (j *job) tidy() {
	if j.takeBack != nil {
		j.takeBack()
	}
	if j.Temp != "" {
		_ = os.RemoveAll(j.Temp)
	}
}

func realPaths(paths []string) ([]string, error) {
	var resolved []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, err := filepath.Abs(path)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil {
			resolved = append(resolved, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return resolved, nil
}

// covers reports whether path is read-only: the nearest tree around it decides.
func (c Confinement) covers(path string) bool {
	nearest := func(trees []string) int {
		length := 0
		for _, tree := range trees {
			if within(path, tree) {
				length = max(length, len(tree))
			}
		}
		return length
	}
	return nearest(c.ReadOnly) > nearest(c.Writable)
}

// above reports whether a read-only tree lies at or under dir.
func (c Confinement) above(dir string) bool {
	return slices.ContainsFunc(c.ReadOnly, func(tree string) bool { return within(tree, dir) })
}

func within(path, tree string) bool {
	return path == tree || strings.HasPrefix(path, strings.TrimSuffix(tree, "/")+"/")
}
