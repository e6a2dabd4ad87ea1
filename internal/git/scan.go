package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

const (
	loopsDir   = ".loops"
	phaseLock  = loopsDir + "/.phase-lock.json"
	whyNested  = "separate git repository"
	whyRefused = "name that git refuses to store"
	// doorstop is an index entry with no file. Git walks into a nested repository that holds a tracked path.
	doorstop = ".loopgate-doorstop"
)

func inLoops(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, loopsDir)
}

// scan is how a folder differs from an index. Only tracked and litter have paths under .loops/.
type scan struct {
	tracked                      listing
	modified, deleted, untracked []string
	ignored                      []string // a folder ends in a slash
	litter                       []string // untracked and never part of a change
	nested                       []string // repositories whose files count as ordinary ones
	skipped                      []Heavy
	overlooked                   bool // a tracked file differs from the index and is in no list above
	quick                        bool // the scan left the index as it was
}

// intact reports that every tracked file is as the index has it.
func (s scan) intact() bool { return !s.overlooked && len(s.modified)+len(s.deleted) == 0 }

// scan compares the workspace with a private index. It stores no object and runs nothing inside a nested repository.
// File is that index as readIndex gives it.
func (w *Workspace) scan(ctx context.Context, index call, file *indexFile, depth depth) (scan, error) {
	if found, sure, err := w.quickScan(ctx, index, file, depth); sure || err != nil {
		return found, err
	}
	w.dropAgentIndex() // git is about to renew stamps, and the agent's copy should have them
	return w.scanWithGit(ctx, index)
}

func (w *Workspace) quickScan(ctx context.Context, index call, file *indexFile, depth depth) (found scan, sure bool, err error) {
	if file == nil {
		return scan{}, false, nil
	}
	records, sure, err := w.glance(ctx, index, file, depth)
	if !sure {
		return scan{}, false, err
	}
	found, openings := w.sortOut(records, file.entries)
	found.quick = true
	return found, len(openings) == 0, w.spareCopies(ctx, &found)
}

func (w *Workspace) scanWithGit(ctx context.Context, index call) (scan, error) {
	tracked, err := index.list(ctx)
	if err != nil {
		return scan{}, err
	}
	if err := lookAtEverything(ctx, index, tracked); err != nil {
		return scan{}, err
	}
	var nested []string
	opened := map[entry]bool{}
	for {
		// The optional lock is on our own index, and lets git remember which files it found unchanged.
		records, err := index.with("GIT_OPTIONAL_LOCKS=1").records(ctx, "status", "--porcelain", "-z", "--no-renames",
			"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
		if err != nil {
			return scan{}, err
		}
		found, openings := w.sortOut(records, tracked)
		openings = slices.DeleteFunc(openings, func(e entry) bool { return opened[e] })
		if len(openings) == 0 {
			found.nested = nested
			return found, w.spareCopies(ctx, &found)
		}
		for _, e := range openings {
			opened[e] = true
			if folder, ok := strings.CutSuffix(e.path, "/"+doorstop); ok {
				nested = append(nested, folder)
			}
		}
		if err := w.repo.put(ctx, index, openings); err != nil {
			return scan{}, err
		}
	}
}

// lookAtEverything clears the flags that hide an edit. Files that a sparse checkout leaves out keep theirs, or they
// would read as deleted.
func lookAtEverything(ctx context.Context, index call, tracked listing) error {
	var assumed, skipped []string
	for _, e := range tracked {
		if e.assumeUnchanged {
			assumed = append(assumed, e.path)
		}
		if e.skipWorktree && exists(filepath.Join(index.dir, e.path)) {
			skipped = append(skipped, e.path)
		}
	}
	if err := index.update(ctx, assumed, "--no-assume-unchanged"); err != nil {
		return err
	}
	return index.update(ctx, skipped, "--no-skip-worktree")
}

// sortOut reads the records of a status. It also returns the index changes that would let git see further.
func (w *Workspace) sortOut(records []string, tracked listing) (found scan, openings []entry) {
	found.tracked = tracked
	scale := newScale(w.Dir, tracked)
	fromParent := w.repo.fromParent()
	var untracked []string
	for _, record := range records {
		if len(record) < 4 {
			continue
		}
		state, name := record[1], record[3:]
		switch {
		case state == ' ' || name == phaseLock:
		case state == '?' && (fromParent(name) || scale.inCache(name) && scale.dependencyFolder(name) == ""):
			found.litter = append(found.litter, name)
		case fromParent(name):
			found.overlooked = found.overlooked || state != '!'
		case state == '!':
			found.ignored = append(found.ignored, name)
		case state == '?':
			untracked = append(untracked, name)
		default:
			info := inspect(w.Dir, name)
			if !storable(info) {
				found.deleted = append(found.deleted, name)
				if info != nil && info.IsDir() {
					openings = append(openings, entry{path: name})
				}
			} else if record[0] == 'U' || state != 'M' || !w.repo.verbatim(w.Dir, tracked.find(name).entry) {
				found.modified = append(found.modified, name)
			} else {
				found.overlooked = true
			}
		}
	}
	found.untracked, found.skipped = scale.weigh(untracked)
	for _, heavy := range found.skipped {
		// In the checkout such a repository is the user's own. In a workspace it is the agent's work.
		if heavy.Why == whyNested && !w.inPlace {
			openings = append(openings, entry{heavy.Path + "/" + doorstop, modeFile, w.repo.emptyTree()})
		}
	}
	return found, openings
}

// spareCopies keeps a copy of one of the user's ignored files, such as .env, out of a snapshot even after the agent
// has removed the rule that ignored it.
func (w *Workspace) spareCopies(ctx context.Context, found *scan) error {
	if w.inPlace {
		return nil
	}
	var twins []string
	for _, name := range found.untracked {
		if info := inspect(w.repo.Root, name); info != nil && info.Size() <= maxFileBytes {
			if id := w.repo.blobID(filepath.Join(w.repo.Root, name)); id != "" && id == w.repo.blobID(filepath.Join(w.Dir, name)) {
				twins = append(twins, name)
			}
		}
	}
	ignored, err := w.repo.git().ignores(ctx, twins)
	found.untracked = slices.DeleteFunc(found.untracked, func(name string) bool {
		if ignored[name] {
			found.skipped = append(found.skipped, Heavy{Path: name, Why: "copy of a file that your checkout ignores", Files: 1})
		}
		return ignored[name]
	})
	return err
}
