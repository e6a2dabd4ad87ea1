package cmd

import (
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// rows lists the layers from the top. A name that ends in a slash covers the packages under it that no other row names.
var rows = [][]string{
	{"cmd/loopgate", "cmd/", "bench", "e2e", "e2e/", "examples", "examples/"},
	{"cmd"},
	{"cmd/internal/runs", "cmd/internal/setup", "cmd/internal/long", "cmd/internal/research", "cmd/internal/memory", "cmd/internal/chats"},
	{"cmd/internal/cli"},
	{"tui", "tui/"},
	{"runner/", "agents/"},
	{"runner"},
	{"runner/internal/workspace", "runner/internal/queue", "runner/internal/draft", "runner/internal/landing", "runner/internal/final", "runner/internal/evidence"},
	{"runner/internal/pass", "runner/gh", "agents", "runner/checks", "runner/integrity", "presets"},
	{"agents/guard", "agents/internal/settings", "agents/internal/transport", "runner/reroute"},
	{"state/"},
	{"state"},
	{"specs"},
	{"internal/git"},
	{"internal/proc", "internal/tasklist", "internal/repolist"},
	{"internal/"},
}

// testRigs are in no released program.
var testRigs = []string{"bench", "tui/tuitest", "e2e/internal/github"}

// The screens build on one another, and so do the policies.
var families = []int{rowOf("tui"), rowOf("runner/")}

func rowOf(name string) int {
	if row := slices.IndexFunc(rows, func(names []string) bool { return slices.Contains(names, name) }); row >= 0 {
		return row
	}
	top, _, _ := strings.Cut(name, "/")
	return slices.IndexFunc(rows, func(names []string) bool { return slices.Contains(names, top+"/") })
}

// layers names the rows, as docs/architecture.md does. Each layer begins at the row of the package beside it.
var layers = []struct{ name, from string }{
	{"programs", "cmd/loopgate"},
	{"commands", "cmd"},
	{"screens", "tui"},
	{"policies and tools", "runner/"},
	{"engine", "runner"},
	{"engine parts", "runner/internal/workspace"},
	{"state", "state/"},
	{"specs", "specs"},
	{"plumbing", "internal/git"},
}

func layerOf(name string) (layer string) {
	for _, each := range layers {
		if rowOf(each.from) <= rowOf(name) {
			layer = each.name
		}
	}
	return layer
}

func TestEachPackageSaysItsJobAndItsLayer(t *testing.T) {
	listing, err := exec.Command("go", "list", "-tags", "e2e", "-f", "{{.ImportPath}}", "loopgate/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(listing)) {
		name := strings.TrimPrefix(path, "loopgate/")
		files, _ := filepath.Glob(filepath.Join("..", name, "*.go"))
		var comment string
		for _, file := range files {
			head, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly|parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			comment += head.Doc.Text()
		}
		job := regexp.MustCompile(`^(Package|Command) ` + filepath.Base(name) + ` \S`)
		if layer := "Layer: " + layerOf(name) + "."; !job.MatchString(comment) || !strings.HasSuffix(comment, "\n"+layer+"\n") {
			t.Errorf("%s needs one package comment that says its job, and ends with the line %q", name, "// "+layer)
		}
	}
}

func TestPackagesImportOnlyFromRowsBelow(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "loopgate/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		imports := strings.Fields(line)
		name := strings.TrimPrefix(imports[0], "loopgate/")
		row := rowOf(name)
		if row < 0 {
			t.Errorf("%s is in no row", name)
		}
		for _, path := range imports[1:] {
			own, isOwn := strings.CutPrefix(path, "loopgate/")
			switch {
			case isOwn && (rowOf(own) < row || (rowOf(own) == row && !slices.Contains(families, row))):
				t.Errorf("%s imports %s, which is not below it", name, own)
			case strings.Contains(path, "charmbracelet") && !strings.HasPrefix(name, "tui"):
				t.Errorf("%s imports %s; only tui may", name, path)
			case path == "os/exec" && name != "internal/proc" && !slices.Contains(testRigs, name) && startsProcesses(t, name):
				t.Errorf("%s starts a process; only internal/proc may", name)
			}
		}
	}
}

func startsProcesses(t *testing.T, name string) bool {
	files, err := filepath.Glob(filepath.Join("..", name, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		source, _ := os.ReadFile(file)
		return !strings.HasSuffix(file, "_test.go") && strings.Contains(string(source), "exec.Command")
	})
}
