package reroute

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

// workPath matches the folder on a go.work line: after use or =>, or alone inside a block.
var workPath = text.Pattern(`(?m)(^[ \t]*(?:use[ \t(]+)?|=>[ \t]*)("[^"\n]+"|\.[^\s)]*|/[^/\s][^\s)]*)`)

// goWork gives the workspace a go.work like the one that rules the checkout, if that is ignored, lies outside, or
// names folders by their whole path. Without it, Go would build the published versions of the project's own modules.
func (r *Route) goWork() (env []string, err error) {
	m := r.m
	ours := filepath.Join(m.area(), "go.work") // Go finds it from the workspace
	for _, file := range m.find(m.checkout, "go.work") {
		if file != "go.work" && m.onlyInCheckout(file) {
			r.doubt("git ignores %s, so Go may build other versions of your modules; list it under copy", file)
		}
	}
	chosen := r.m.getenv("GOWORK")
	original := chosen
	for dir := m.checkout; original == "" && dir != "/"; dir = filepath.Dir(dir) {
		if fspath.Exists(filepath.Join(dir, "go.work")) {
			original = filepath.Join(dir, "go.work")
		}
	}
	source := original
	name, inside := m.inCheckout(original)
	if inside && !m.onlyInCheckout(name) {
		source = m.twin(name)
	}
	selfContained, usesProject := source != original, false
	content := workPath().ReplaceAllStringFunc(read(source), func(match string) string {
		parts := workPath().FindStringSubmatch(match)
		folder := strings.Trim(parts[2], `"`)
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, ".") && !strings.Contains(parts[1], "use") {
			return match // a quoted module path
		}
		selfContained = selfContained && !filepath.IsAbs(folder)
		folder = fspath.From(filepath.Dir(original), folder)
		if name, inside := m.inCheckout(folder); inside {
			folder, usesProject = m.twin(name), true
		} else {
			selfContained = false
		}
		return parts[1] + strconv.Quote(folder)
	})
	if selfContained || !usesProject {
		if source != original && chosen != "" {
			env = []string{"GOWORK=" + source}
		}
		return env, os.RemoveAll(ours)
	}
	if chosen != "" || source != original {
		env = []string{"GOWORK=" + ours}
	}
	if sums := read(source + ".sum"); sums != "" {
		err = put(ours+".sum", sums, 0o600)
	}
	return env, errors.Join(err, put(ours, content, 0o600))
}
