// Package templates holds the problems that `research init` starts from. They need only python3.
// Layer: policies and tools.
package templates

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/runner/research/problem"
)

//go:embed files/*/*.py files/*/*.yaml
var files embed.FS

// Names lists the templates.
var Names = []string{"algorithm", "ml_model", "optimization", "custom"}

// File is one file of a problem.
type File struct{ Name, Content string }

// Settings replace a template's own. Each may be left out.
type Settings struct {
	Name, Description string
	Iterations        *int
	Target            *float64
}

// Files fills a template in.
func Files(template string, settings Settings) ([]File, error) {
	if !slices.Contains(Names, template) {
		return nil, fmt.Errorf("there is no template %q; use one of %s", template, strings.Join(Names, ", "))
	}
	settings.Name = cmp.Or(text.Line(settings.Name), template)
	paths, _ := fs.Glob(files, "files/"+template+"/*")
	var list []File
	for _, name := range append(paths, "files/shared/candidate.py") {
		content, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file := File{path.Base(name), string(content)}
		if file.Name == problem.FileName {
			file.Content = settings.apply(file.Content)
		}
		list = append(list, file)
	}
	return list, nil
}

func (s Settings) apply(yaml string) string {
	set := func(key, old, value string) {
		yaml = regexp.MustCompile("(?m)^"+key+old).ReplaceAllLiteralString(yaml, key+value)
	}
	if s.Iterations != nil {
		set("  max_iterations: ", `\d+`, strconv.Itoa(*s.Iterations))
	}
	if s.Target != nil {
		set("    target_score: ", `\S+`, problem.Figure(*s.Target))
	}
	if description := strings.TrimSpace(text.Clean(s.Description)); description != "" {
		set("  description: ", `\|(\n    .*)+`, strconv.Quote(description))
	}
	set("  name: ", "NAME", strconv.Quote(s.Name))
	return yaml
}

// Write puts files in a folder. Unless it may replace them, it writes none if any is there already.
func Write(dir string, list []File, replace bool) error {
	for _, file := range list {
		if _, err := os.Lstat(filepath.Join(dir, file.Name)); !replace && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is in the way; choose another folder with --output, or replace it with --force", filepath.Join(dir, file.Name))
		}
	}
	for _, file := range list {
		if err := atomicfile.Write(filepath.Join(dir, file.Name), []byte(file.Content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
