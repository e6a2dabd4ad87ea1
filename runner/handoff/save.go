package handoff

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/specs"
	"loopgate/state"
)

const (
	stampStart   = "\n<!-- loopgate v1 "
	largestPage  = 1 << 20
	mostVersions = 100
)

// stamped ends a page with its own hash, by which any clone can tell that nobody has edited it.
func stamped(body string) string {
	return fmt.Sprintf("%s%s%s -->\n", body, stampStart, text.Checksum(body))
}

func unedited(content string) bool {
	at := strings.LastIndex(content, stampStart)
	return at >= 0 && strings.TrimSpace(stamped(content[:at])) == strings.TrimSpace(content)
}

// version is a document's path from the root. Later ones have a dot, so that they cannot be another slug's first.
func version(name string, n int) string {
	if n == 1 {
		return ".loops/" + name + ".md"
	}
	return fmt.Sprintf(".loops/%s.%d.md", name, n)
}

// stem names a run's documents after its spec, unless that is the preset which all sorts of tasks share.
func (d *dossier) stem() string {
	if d.run.Spec.Slug == presets.Task {
		return d.run.Handle()
	}
	return d.run.Spec.Slug
}

// aboutAnother reports a page about another unfinished run of the same spec.
func (d *dossier) aboutAnother(page string) bool {
	return !d.isAbout(page) && slices.ContainsFunc(d.project.Store.Unfinished(d.run.Spec.Slug), func(other *state.Run) bool {
		return strings.Contains(page, "`"+other.ID+"`")
	})
}

// save writes the first version of a document that is absent, or unedited and no other run's. When the agent has failed, it also passes
// over one that has prose about this run.
func (d *dossier) save(name, body string) error {
	for n := 1; n <= mostVersions; n++ {
		path := filepath.Join(d.project.Repo.Root, version(name, n))
		write := atomicfile.Create
		if old, err := specs.ReadText(path, largestPage); err == nil && unedited(old) {
			if d.aboutAnother(old) {
				continue
			}
			if d.written.Warning != "" && strings.Contains(old, proseCredit) && d.isAbout(old) {
				d.written.Warning += "\n" + version(name, n) + " has earlier prose, and is left as it is"
				continue
			}
			write = atomicfile.Write
		}
		if err := write(path, []byte(stamped(body)), 0o644); !errors.Is(err, fs.ErrExist) {
			d.written.Path = version(name, n)
			return err
		} else if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return fmt.Errorf("%s should be a folder; move away what is in its place", filepath.Dir(path))
		}
		d.written.Kept = append(d.written.Kept, version(name, n))
	}
	return fmt.Errorf("%s has %d edited versions; delete some", version(name, 1), mostVersions)
}

func (d *dossier) isAbout(page string) bool { return strings.Contains(page, "`"+d.run.ID+"`") }

// newest finds the version of a document that names this run and was touched last.
func (d *dossier) newest(name string) (path, content string) {
	var touched time.Time
	for n := 1; n <= mostVersions; n++ {
		file := filepath.Join(d.project.Repo.Root, version(name, n))
		info, err := os.Stat(file)
		if err != nil || info.ModTime().Before(touched) {
			continue
		}
		if found, err := specs.ReadText(file, largestPage); err == nil && d.isAbout(found) {
			path, content, touched = version(name, n), found, info.ModTime()
		}
	}
	return path, content
}
