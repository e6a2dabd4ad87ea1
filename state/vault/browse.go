package vault

import (
	"cmp"
	"slices"
	"strings"
)

// Notes lists, without ranking, excerpts or limit, the notes that a search with q's project would look in: Knowledge by name,
// then the daily notes from the newest. With an error, it still lists what could be read.
func (v *Vault) Notes(q Query) (hits []Hit, err error) {
	var names []string
	for _, folder := range []string{KnowledgeDir, dailyDir, InboxDir, profilesDir} {
		listed, listErr := v.List(folder)
		if folder == dailyDir {
			slices.Reverse(listed)
		}
		names, err = append(names, listed...), cmp.Or(err, listErr)
	}
	hits, readErr := readAll(v, names, func(name, content string) Hit {
		n := parseNote(content)
		seen := func(l line) bool { return !l.blank() && q.Project.sees(l.audience) }
		if name == digestFile || !q.All && !q.Project.sees(n.audience) && !slices.ContainsFunc(n.lines, seen) {
			return Hit{}
		}
		return Hit{Path: name, Title: strings.Clone(shown(n.topic(name), longestExcerpt)), Line: 1}
	})
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Path == "" }), cmp.Or(err, readErr)
}
