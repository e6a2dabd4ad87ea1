package git

import (
	"cmp"
	"path/filepath"
	"strings"

	"loopgate/internal/fspath"
)

// Location is where a checkout and its git folders are. No path in it leads through a link.
type Location struct {
	Root   string
	GitDir string // this worktree's own
	Common string // the git folder of the main checkout, if this is a linked worktree
}

// Locate finds the checkout that holds an absolute path. Unlike Open it starts no process, so a hook can afford it.
func Locate(dir string) (l Location, found bool) {
	for l.Root = fspath.Resolve(dir); ; l.Root = filepath.Dir(l.Root) {
		dotGit := filepath.Join(l.Root, ".git")
		l.GitDir = cmp.Or(folderNamedIn(dotGit, "gitdir:"), fspath.Resolve(dotGit))
		if fspath.Exists(filepath.Join(l.GitDir, "HEAD")) {
			l.Common = folderNamedIn(filepath.Join(l.GitDir, "commondir"), "")
			return l, true
		} else if l.Root == filepath.Dir(l.Root) {
			return Location{}, false
		}
	}
}

// Lender is the git folder whose objects this repository borrows, as a run's workspace does its project's, or "".
func (l Location) Lender() string {
	if objects := folderNamedIn(filepath.Join(l.GitDir, "objects", "info", "alternates"), ""); objects != "" {
		return filepath.Dir(objects)
	}
	return ""
}

// folderNamedIn reads one of git's files that name a folder. It is "" if there is no such file.
func folderNamedIn(file, prefix string) string {
	content, _ := fspath.Read(file, 8<<10) // what cannot be read names nothing
	first, _, _ := strings.Cut(string(content), "\n")
	target, ok := strings.CutPrefix(first, prefix)
	if target = strings.TrimSpace(target); !ok || target == "" {
		return ""
	}
	return fspath.Resolve(fspath.From(filepath.Dir(file), target))
}
