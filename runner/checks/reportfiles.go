package checks

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// maxEntries bounds the search for report files in a large workspace. The nearest folders come first.
const maxEntries = 50_000

var (
	// These hold dependencies, build products, or samples of reports that a project's own tests read.
	noReports = strings.Fields("node_modules vendor venv site-packages __pycache__ deps incremental classes test-classes resources testdata fixtures __fixtures__")

	writesReports = text.Pattern(`(?i)mvn|gradle|phpunit|junit|\.xml\b|\.tap\b`)
	javaBuild     = text.Pattern(`mvn|gradle`)
	outsideReport = text.Pattern(`(?:^|[\s="'>])(/[\w/.+-]+\.(?:xml|tap))\b`)
)

// reportFiles reads the JUnit XML and TAP files that the check wrote.
func (w *watch) reportFiles(output string) (suites []*suite) {
	// Gradle runs no tests when their inputs are as they were, and its last reports still hold.
	reused := strings.Contains(w.script, "gradle") && strings.Contains(strings.ToLower(output), "up-to-date")
	room := largestReport
	for _, path := range w.candidates() {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(w.started) && (!reused || !strings.Contains(path, "/build/test-results/")) {
			continue
		}
		content, err := readReport(filepath.Dir(path), filepath.Base(path), room)
		if room -= len(content); err != nil {
			continue
		}
		if filepath.Ext(path) == ".tap" {
			suites = append(suites, readTAP(text.Clean(string(content)), false))
		} else if bytes.Contains(content[:min(len(content), 4<<10)], []byte("<testsuite")) {
			suites = append(suites, suiteOf(readJUnit, content))
		}
	}
	return suites
}

func (w *watch) candidates() (paths []string) {
	for _, found := range outsideReport().FindAllStringSubmatch(w.script, -1) {
		paths = append(paths, found[1])
	}
	for folders, seen := []string{w.place.Dir}, 0; len(folders) > 0 && seen < maxEntries; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0])
		seen += len(entries)
		for _, entry := range entries {
			name := entry.Name()
			isHidden := strings.HasPrefix(name, ".") && !strings.Contains(name, "report") && !strings.Contains(name, "result")
			if entry.IsDir() && !isHidden && !slices.Contains(noReports, name) {
				folders = append(folders, filepath.Join(folders[0], name))
			} else if strings.HasSuffix(name, ".xml") || strings.HasSuffix(name, ".tap") {
				paths = append(paths, filepath.Join(folders[0], name))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// proveFolder is where Perl's harness copies the TAP of each test file, of which it prints only a summary.
const proveFolder = "prove"

func (w *watch) proveReports() *suite {
	all, room := &suite{runner: "prove"}, largestReport
	folder := filepath.Join(w.folder, proveFolder)
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := readReport(folder, name, room)
		room -= len(content)
		for _, test := range readTAP(text.Clean(string(content)), false).tests {
			test.Name = name + " > " + test.Name
			all.tests = append(all.tests, test)
		}
		return nil
	})
	return all
}
