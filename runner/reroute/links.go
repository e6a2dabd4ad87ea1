package reroute

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

// manifests are the files in which a project names the folders that it depends on.
var manifests = []string{"go.mod", "go.work", "package.json", "Cargo.toml", "pyproject.toml", "requirements.txt", "requirements-dev.txt"}

var upward = text.Pattern(`[\s"':=]((?:\.\./)+[\w@][\w@.+-]*)`)

// linkNeighbours puts a link beside the workspace for each folder beside the checkout that a manifest names, as in
// `replace lib => ../lib`.
func (m *Map) linkNeighbours() (linked []string, err error) {
	for _, file := range m.find(m.checkout, manifests...) {
		for _, match := range upward().FindAllStringSubmatch(read(filepath.Join(m.checkout, file)), -1) {
			neighbour := filepath.Join(m.checkout, filepath.Dir(file), match[1])
			place := filepath.Join(m.area(), filepath.Base(neighbour))
			if filepath.Dir(neighbour) == filepath.Dir(m.checkout) && place != m.workspace && isFolder(neighbour) && !slices.Contains(linked, neighbour) {
				linked, err = append(linked, neighbour), errors.Join(err, link(neighbour, place))
			}
		}
	}
	return linked, err
}

// CopiedLink is where a link that is copied from the checkout must point.
func (m *Map) CopiedLink(name, target string) string {
	if !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		return target
	}
	whole := fspath.From(filepath.Join(m.checkout, filepath.Dir(name)), target)
	if own, inside := m.inCheckout(whole); inside && (!m.onlyInCheckout(own) || isDependency(own)) {
		return m.twin(own)
	}
	return whole
}

// holdsPaths picks the files into which installers write the place of the checkout.
func holdsPaths(name string) bool {
	base, folder := filepath.Base(name), filepath.Base(filepath.Dir(name))
	return folder == "bin" || folder == ".bin" || base == "direct_url.json" || strings.HasPrefix(base, ".env") ||
		folder == "site-packages" && (strings.Contains(base, "editable") || slices.Contains([]string{".pth", ".egg-link"}, filepath.Ext(base)))
}

// CopiedText is the content that such a file must have in the workspace, or "" if it can be copied as it is. copied
// tells what else comes along.
func (m *Map) CopiedText(name string, copied func(name string) bool) string {
	if !holdsPaths(name) {
		return ""
	}
	content := read(filepath.Join(m.checkout, name))
	if strings.Contains(content, "\x00") || !slices.ContainsFunc(m.spellings, func(s string) bool { return strings.Contains(content, s) }) {
		return ""
	}
	moved, _ := m.replacePaths(content, false, func(word string) (string, error) {
		lead := ""
		if strings.HasPrefix(word, "#!") {
			lead = "#!"
		}
		if name, inside := m.inCheckout(word[len(lead):]); inside && (copied(name) || !m.onlyInCheckout(name)) {
			return lead + m.twin(name), nil
		}
		return word, nil
	})
	return moved
}

// mendLinks points at the workspace those packages in its node_modules that lead to the checkout's own code.
func (r *Route) mendLinks() (err error) {
	m := r.m
	for _, modules := range m.find(m.workspace, "node_modules") {
		folder := m.twin(modules)
		_, shared := m.inCheckout(fspath.Resolve(folder))
		for _, entry := range slices.Concat(within(folder, "*"), within(folder, "@*/*"), within(folder, ".bin/*")) {
			if !fspath.IsLink(entry) {
				continue
			}
			name, inside := m.inCheckout(fspath.Resolve(entry))
			own, _ := below(m.workspace, entry)
			_, ours := below(fspath.Resolve(m.workspace), fspath.Resolve(filepath.Dir(entry)))
			switch {
			case !inside || isDependency(name):
			case shared || !ours:
				r.doubt("%s leads to %s in your checkout; install with setup, or list node_modules under copy, instead of linking it", own, name)
			default:
				err = errors.Join(err, link(m.twin(name), entry))
			}
		}
	}
	return err
}
