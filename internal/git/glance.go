package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// Beyond these, git is the quicker way.
const (
	mostHashedFiles = 256
	mostHashedBytes = 8 << 20
	mostOthers      = 2000
)

// glance answers for `git status` where lstat and a little hashing leave no doubt, and otherwise is not sure. It may
// call a file modified that a filter makes equal to its entry; update-index settles that. It remembers nothing from
// one call to the next, and asks git what is ignored.
func (w *Workspace) glance(ctx context.Context, index call, file *indexFile, depth depth) (records []string, sure bool, err error) {
	seen := walkIndex(w.Dir, file, depth)
	records, disguised, sure := w.judgeSuspects(seen.suspects)
	// An entry put in again has no stamp, so git reads its file.
	if err := w.repo.put(ctx, index, disguised); err != nil || !sure || seen.odd {
		return nil, false, err
	}
	for _, name := range seen.missing {
		records = append(records, " D "+name)
	}
	others, sure := w.judgeOthers(ctx, index, seen.others)
	records = append(records, others...)
	slices.SortFunc(records, func(a, b string) int { return strings.Compare(a[3:], b[3:]) })
	return records, sure && !slices.ContainsFunc(records, changesRules), nil
}

func changesRules(record string) bool {
	return record[0] != '!' && (isIgnoreFile(record[3:]) || path.Base(record[3:]) == ".gitattributes")
}

// judgeSuspects also returns the changed files that git would take for clean, since it compares whole seconds.
func (w *Workspace) judgeSuspects(suspects []suspect) (records []string, disguised []entry, sure bool) {
	files, bytes := 0, int64(0)
	sure = true
	for _, s := range suspects {
		if s.sizeDiffers {
			records = append(records, " M "+s.path)
			continue
		}
		if files, bytes = files+1, bytes+s.size; files > mostHashedFiles || bytes > mostHashedBytes {
			return nil, disguised, false
		}
		switch same := w.repo.verbatim(w.Dir, s.entry) || w.repo.sameLink(w.Dir, s.entry); {
		case same && s.stampDiffers:
			sure = false // git status notes the new stamp, which spares the next look this hashing
		case !same:
			records = append(records, " M "+s.path)
			if !s.stampDiffers && !s.gitReads {
				disguised = append(disguised, s.entry)
			}
		}
	}
	return records, disguised, sure
}

// judgeOthers sorts names into ignored and untracked, going a level at a time into the folders that are not ignored.
func (w *Workspace) judgeOthers(ctx context.Context, index call, names []string) (records []string, sure bool) {
	for count := len(names); len(names) > 0; count += len(names) {
		if count > mostOthers || slices.ContainsFunc(names, needsGit) {
			return nil, false
		}
		// A scan drops whatever is ignored under .loops, so these two need no process.
		ignored, err := index.ignores(ctx, slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return name == phaseLock || name == loopsDir && isFolder(filepath.Join(w.Dir, name))
		}))
		if err != nil {
			return nil, false
		}
		var below []string
		for _, name := range names {
			info, err := os.Lstat(filepath.Join(w.Dir, name))
			switch {
			case err != nil || !info.IsDir() && !storable(info):
				return nil, false
			case ignored[name] && info.IsDir():
				records = append(records, "!! "+name+"/")
			case ignored[name]:
				records = append(records, "!! "+name)
			case !info.IsDir():
				records = append(records, "?? "+name)
			default:
				children, err := os.ReadDir(filepath.Join(w.Dir, name))
				if err != nil {
					return nil, false
				}
				for _, child := range children {
					below = append(below, name+"/"+child.Name())
				}
			}
		}
		names = below
	}
	return records, true
}

// needsGit reports what may be a nested repository, and a name that git on macOS may spell another way.
func needsGit(name string) bool {
	return strings.EqualFold(path.Base(name), ".git") ||
		runtime.GOOS == "darwin" && strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}
