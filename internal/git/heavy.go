package git

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Heavy is a path that a snapshot leaves out, and why.
type Heavy struct {
	Path  string `json:"path"`
	Why   string `json:"why"`
	Bytes int64  `json:"bytes,omitempty"`
	Files int    `json:"files,omitempty"`
}

const (
	maxFileBytes   = 50 << 20
	maxFolderBytes = 500 << 20
	maxFolderFiles = 10_000
)

var (
	dependencyNames = []string{
		"node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".venv", "site-packages",
		"__pypackages__", ".tox", ".nox", ".gradle", ".terraform", "Pods",
	}
	// dependencyMarks are files that Python, Cargo, conda and Composer put at the top of a folder they fill.
	dependencyMarks = []string{"pyvenv.cfg", "CACHEDIR.TAG", ".rustc_info.json", "conda-meta", "composer/installed.json"}
	// cacheNames are written by merely running tests, and are nobody's work.
	cacheNames = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"}
)

// scale decides which untracked paths are too heavy to hash. A folder with a tracked file is part of the project.
type scale struct {
	root    string
	tracked listing
	known   map[string]bool
}

func newScale(root string, tracked listing) scale { return scale{root, tracked, map[string]bool{}} }

func (s scale) inCache(name string) bool {
	for folder := range folders(name) {
		if slices.Contains(cacheNames, path.Base(folder)) && !s.tracked.hasUnder(folder) {
			return true
		}
	}
	return false
}

// dependencyFolder returns the outermost dependency folder above name, or "".
func (s scale) dependencyFolder(name string) string {
	for folder := range folders(name) {
		is, ok := s.known[folder]
		if !ok {
			is = !s.tracked.hasUnder(folder) && (slices.Contains(dependencyNames, path.Base(folder)) ||
				slices.ContainsFunc(dependencyMarks, func(mark string) bool { return exists(filepath.Join(s.root, folder, mark)) }))
			s.known[folder] = is
		}
		if is {
			return folder
		}
	}
	return ""
}

// weigh splits untracked paths into those to take and those to name. A nested repository ends in a slash.
func (s scale) weigh(untracked []string) (light []string, heavy []Heavy) {
	totals, dependencies := map[string]*Heavy{}, map[string]bool{}
	add := func(folder string, bytes int64, files int) {
		if totals[folder] == nil {
			totals[folder] = &Heavy{Path: folder, Why: "very large untracked folder"}
		}
		totals[folder].Bytes += bytes
		totals[folder].Files += files
	}
	for _, name := range untracked {
		var size int64
		if info, err := os.Lstat(filepath.Join(s.root, name)); err == nil && !info.IsDir() {
			size = info.Size()
		}
		switch folder := s.dependencyFolder(name); {
		case folder != "":
			add(folder, size, 1)
			totals[folder].Why, dependencies[folder] = "dependency folder that git does not ignore", true
		case strings.HasSuffix(name, "/"):
			heavy = append(heavy, Heavy{Path: strings.TrimSuffix(name, "/"), Why: whyNested})
		case slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool { return part == ".git" || part == "git~1" }):
			heavy = append(heavy, Heavy{name, whyRefused, size, 1})
		case size > maxFileBytes:
			heavy = append(heavy, Heavy{name, "very large untracked file", size, 1})
		default:
			light = append(light, name)
			for folder := range folders(name) {
				add(folder, size, 1)
			}
		}
	}
	// Deepest first, so that the folder named is the one to blame and its light neighbours are kept.
	var order []string
	for folder := range totals {
		order = append(order, folder)
	}
	slices.Sort(order)
	dropped := map[string]bool{}
	for _, folder := range slices.Backward(order) {
		total := *totals[folder]
		if dependencies[folder] {
			heavy = append(heavy, total)
		} else if (total.Files > maxFolderFiles || total.Bytes > maxFolderBytes) && !s.tracked.hasUnder(folder) {
			heavy, dropped[folder] = append(heavy, total), true
			for above := range folders(folder) {
				add(above, -total.Bytes, -total.Files)
			}
		}
	}
	slices.SortFunc(heavy, func(a, b Heavy) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(light, func(name string) bool { return within(dropped, name) }), heavy
}
