package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

const whySubmodule = "edits inside a submodule"

func (l listing) submodules() []entry {
	var links []entry
	for _, e := range l {
		if e.mode == modeSubmodule {
			links = append(links, e.entry)
		}
	}
	return links
}

// submodule opens the submodule at name, or returns nil if the user has not checked it out.
func (r *Repo) submodule(ctx context.Context, name string) (*Repo, error) {
	if inspect(r.Root, name+"/.git") == nil {
		return nil, nil
	}
	sub, err := Open(ctx, filepath.Join(r.Root, name))
	if err != nil {
		return nil, fmt.Errorf("submodule %s: %w", name, err)
	}
	if sub.Root == r.Root {
		return nil, nil
	}
	return sub, nil
}

// submodule returns the workspace inside this one that mirrors a submodule, or nil if the user's checkout cannot
// supply its commit.
func (w *Workspace) submodule(ctx context.Context, link entry) (*Workspace, error) {
	repo, err := w.repo.submodule(ctx, link.path)
	if repo == nil {
		return nil, err
	}
	if commit, err := repo.Resolve(ctx, link.id); commit == "" {
		return nil, err
	}
	return &Workspace{
		Dir: filepath.Join(w.Dir, link.path), place: filepath.Join(w.place, link.path),
		repo: repo, state: filepath.Join(w.state, stateName(link.path)),
	}, nil
}

func (w *Workspace) restoreSubmodules(ctx context.Context, tracked listing) error {
	for _, link := range tracked.submodules() {
		sub, err := w.submodule(ctx, link)
		if sub != nil {
			err = sub.Restore(ctx, Head{Commit: link.id}, link.id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// captureSubmodules names the submodules whose files differ from their commit, since a snapshot holds only that.
func (w *Workspace) captureSubmodules(ctx context.Context, index call, tracked listing, ref string) ([]Heavy, error) {
	var skipped []Heavy
	for _, link := range tracked.submodules() {
		var why string
		var err error
		switch {
		case storable(inspect(w.Dir, link.path)):
			// A file has taken the submodule's place, which a scan does not see.
			err = index.update(ctx, []string{link.path}, "--add", "--replace")
		case w.inPlace:
			why, err = w.repo.followSubmodule(ctx, index, link)
		default:
			why, err = w.saveSubmodule(ctx, link, ref)
		}
		if err != nil {
			return nil, err
		}
		if why != "" {
			skipped = append(skipped, Heavy{Path: link.path, Why: why})
		}
	}
	return skipped, nil
}

// followSubmodule records the commit that the user has checked out in a submodule.
func (r *Repo) followSubmodule(ctx context.Context, index call, link entry) (why string, err error) {
	sub, err := r.submodule(ctx, link.path)
	if sub == nil {
		return "", err
	}
	commit, err := sub.Resolve(ctx, "HEAD")
	if err == nil && commit != "" && commit != link.id {
		err = r.put(ctx, index, []entry{{link.path, modeSubmodule, commit}})
	}
	if err != nil {
		return "", err
	}
	if dirty, err := sub.Dirty(ctx); !dirty {
		return "", err
	}
	return whySubmodule + " that are not committed", nil
}

// saveSubmodule stores an agent's edits in the submodule's own repository, before Restore takes them away.
func (w *Workspace) saveSubmodule(ctx context.Context, link entry, ref string) (why string, err error) {
	if info := inspect(w.Dir, link.path); info == nil || !info.IsDir() {
		return "submodule that was removed; removing one does not land", nil
	}
	sub, err := w.submodule(ctx, link)
	if sub == nil {
		if err != nil || isEmpty(filepath.Join(w.Dir, link.path)) {
			return "", err
		}
		return whySubmodule + " that you have not checked out; they do not land", nil
	}
	snapshot, err := sub.Snapshot(ctx, link.id, ref)
	if err != nil {
		return "", err
	}
	edits, err := sub.repo.edits(ctx, link.id, snapshot.Commit)
	if len(edits) > 0 {
		return fmt.Sprintf("%s do not land; they are kept there as commit %.12s", whySubmodule, snapshot.Commit), err
	}
	for _, inner := range snapshot.Skipped {
		if strings.Contains(inner.Why, "submodule") {
			return inner.Path + ": " + inner.Why, err
		}
	}
	return "", err
}
