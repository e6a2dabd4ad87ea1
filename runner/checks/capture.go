package checks

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
	"loopgate/internal/proc"
)

const largestReport = 64 << 20

var errTooLarge = fmt.Errorf("its report is over %d MiB", largestReport>>20)

// capture collects a command's report: the files that the spec names, else $LOOPGATE_REPORT, else stdout.
type capture struct {
	dir, pattern string
	private      string // a new folder, so nothing can be lying in wait there
	before       map[string]fs.FileInfo
	stdout       printed
}

// printed keeps a command's output, unless that outgrows its limit.
type printed struct {
	limit      int
	bytes      []byte
	overflowed bool
}

// evidence is what a command left to be read.
type evidence struct {
	report []byte
	stdout []byte
	err    error
}

func newCapture(command *proc.Command, pattern string) (*capture, error) {
	private, err := os.MkdirTemp("", "loopgate-report-")
	if err != nil {
		return nil, err
	}
	c := &capture{dir: command.Dir, pattern: pattern, private: private, stdout: printed{limit: largestReport}}
	c.before = c.matches()
	command.Stdout = &c.stdout
	command.Env = append(command.Env, "LOOPGATE_REPORT="+filepath.Join(private, "report"))
	letWrite(command, private)
	return c, nil
}

func letWrite(command *proc.Command, folder string) {
	if command.Confine != nil {
		confine := *command.Confine
		confine.Writable = append(slices.Clone(confine.Writable), folder)
		command.Confine = &confine
	}
}

func (c *capture) close() { _ = os.RemoveAll(c.private) }

func (o *printed) Write(p []byte) (int, error) {
	if o.overflowed = o.overflowed || len(o.bytes)+len(p) > o.limit; !o.overflowed {
		o.bytes = append(o.bytes, p...)
	}
	return len(p), nil
}

func (c *capture) matches() map[string]fs.FileInfo {
	if c.pattern == "" {
		return nil
	}
	found := map[string]fs.FileInfo{}
	names, _ := doublestar.Glob(os.DirFS(c.dir), path.Clean(c.pattern), doublestar.WithNoFollow()) // the spec's loader vetted it
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(c.dir, name)); err == nil && info.Mode().IsRegular() {
			found[name] = info
		}
	}
	return found
}

func (c *capture) collect() evidence {
	e := evidence{stdout: c.stdout.bytes}
	if c.pattern != "" {
		e.report, e.err = c.written()
	} else if e.report, e.err = readReport(c.private, "report", largestReport); errors.Is(e.err, fs.ErrNotExist) {
		if e.report, e.err = e.stdout, nil; c.stdout.overflowed {
			e.err = errTooLarge
		}
	}
	return e
}

// written joins the files that this run of the command wrote. One that was there already is stale or planted.
func (c *capture) written() ([]byte, error) {
	var names []string
	for name, now := range c.matches() {
		if old, was := c.before[name]; !was || !os.SameFile(old, now) || !old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("it did not write %s", c.pattern)
	}
	slices.Sort(names)
	var all []byte
	for _, name := range names {
		content, err := readReport(c.dir, name, largestReport-len(all))
		if err != nil {
			return nil, err
		}
		all = append(append(all, content...), '\n')
	}
	return all, nil
}

// readReport follows no link out of dir, and waits on no pipe.
func readReport(dir, name string, limit int) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, fspath.ReadFlags, 0)
	if err != nil {
		return nil, err
	}
	content, _, err := fspath.ReadOpened(file, limit)
	if errors.Is(err, fspath.ErrNotRegular) {
		return nil, errors.New("its report is not a plain file")
	} else if errors.Is(err, fspath.ErrTooLarge) {
		return nil, errTooLarge
	}
	return bytes.TrimPrefix(content, []byte("\ufeff")), err
}
