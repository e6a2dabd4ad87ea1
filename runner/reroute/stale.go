package reroute

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
)

// staleCopy is an installed file that no longer matches the project's file from which it was copied.
type staleCopy struct{ installed, source string }

// Stale reports whether the project was installed as a copy, as by `pip install .`, and has changed since.
func (m *Map) Stale() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.staleCopies()) > 0
}

// staleCopies names one file for each stale package.
func (m *Map) staleCopies() []staleCopy {
	copies := slices.Concat(m.stalePython(), m.staleNode())
	for i, stale := range copies {
		if name, inside := below(fspath.Resolve(m.workspace), fspath.Resolve(stale.installed)); inside {
			copies[i].installed = name
		}
	}
	return copies
}

// inProject names a folder of the checkout or of the workspace.
func (m *Map) inProject(path string) (name string, inside bool) {
	if name, inside := below(fspath.Resolve(m.workspace), fspath.Resolve(path)); inside {
		return name, true
	}
	return m.inCheckout(path)
}

func (m *Map) differs(installed, source string) bool {
	if !fspath.Exists(m.twin(source)) {
		return fspath.Exists(filepath.Join(m.checkout, source)) && m.tracks(source)
	}
	return read(installed) != read(m.twin(source))
}

// stalePython looks in the environments that the hook has seen. In each, the first install of a folder hides the rest.
func (m *Map) stalePython() (copies []staleCopy) {
	for _, note := range within(m.private("seen"), "*") {
		found := map[string]bool{}
		for site := range strings.SplitSeq(read(note), "\n") {
			for _, origin := range within(site, "*.dist-info/direct_url.json") {
				var from struct {
					URL     string
					DirInfo *struct{ Editable bool } `json:"dir_info"`
				}
				_ = json.Unmarshal([]byte(read(origin)), &from) // one that cannot be read names no folder
				address, err := url.Parse(from.URL)
				if err != nil || from.DirInfo == nil {
					continue
				}
				folder, inside := m.inProject(address.Path)
				if inside && !found[folder] && !from.DirInfo.Editable {
					copies = append(copies, m.staleRecord(filepath.Dir(origin), folder)...)
				}
				found[folder] = true
			}
		}
	}
	return copies
}

func (m *Map) staleRecord(distInfo, folder string) []staleCopy {
	for line := range strings.Lines(read(filepath.Join(distInfo, "RECORD"))) {
		file, _, _ := strings.Cut(line, ",")
		if !filepath.IsLocal(file) || strings.HasSuffix(file, ".pyc") {
			continue
		}
		for _, layout := range []string{".", "src", "lib", "python"} {
			if installed, source := filepath.Join(distInfo, "..", file), filepath.Join(folder, layout, file); m.differs(installed, source) {
				return []staleCopy{{installed, source}}
			}
		}
	}
	return nil
}

// staleNode looks at file: dependencies, which Yarn, pnpm and `npm --install-links` copy instead of linking.
func (m *Map) staleNode() (copies []staleCopy) {
	for _, file := range m.find(m.workspace, "package.json") {
		var manifest struct{ Dependencies, DevDependencies map[string]string }
		_ = json.Unmarshal([]byte(read(m.twin(file))), &manifest) // a broken one fails the checks by itself
		for _, dependencies := range []map[string]string{manifest.Dependencies, manifest.DevDependencies} {
			for name, version := range dependencies {
				path, local := strings.CutPrefix(version, "file:")
				if !local {
					continue
				}
				if folder, inside := m.inProject(fspath.From(m.twin(filepath.Dir(file)), path)); inside {
					copies = append(copies, m.stalePackage(m.twin(filepath.Join(filepath.Dir(file), "node_modules", name)), folder)...)
				}
			}
		}
	}
	slices.SortFunc(copies, func(a, b staleCopy) int { return cmp.Compare(a.installed, b.installed) })
	return copies
}

func (m *Map) stalePackage(installed, folder string) (copies []staleCopy) {
	root := fspath.Resolve(installed)
	if name, inside := m.inProject(root); inside && name == folder {
		return nil
	}
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, _ error) error {
		name, _ := below(root, file)
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir
		case !entry.IsDir() && name != "package.json" && m.differs(file, filepath.Join(folder, name)):
			copies = []staleCopy{{file, filepath.Join(folder, name)}}
			return fs.SkipAll
		}
		return nil
	})
	return copies
}
