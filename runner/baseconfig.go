package runner

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// borrowFromBase gives the review of a branch that is older than the project's config, or than the checks in it, those
// of the base. Otherwise it would run with none, and nobody would be told.
func (p *Project) borrowFromBase(ctx context.Context, started *state.Started, base string) (notices []string) {
	bases := []string{base}
	if base == "" {
		base, _ = p.Repo.DefaultBranch(ctx)                         // reading the diff reports a base that is not there
		bases = []string{base, strings.TrimPrefix(base, "origin/")} // the config may not have been pushed
	}
	for _, base := range slices.Compact(bases) {
		tip, _ := p.Repo.Resolve(ctx, base)
		if caughtUp, _ := p.Repo.Contains(ctx, "HEAD", tip); tip == "" || caughtUp && p.committed(ctx, "HEAD", ".loops/config") != nil {
			continue
		}
		if notices = p.borrow(ctx, started, base); len(notices) > 0 {
			break
		}
	}
	return notices
}

func (p *Project) borrow(ctx context.Context, started *state.Started, base string) (notices []string) {
	root, spec := p.Repo.Root, &started.Spec
	var borrowed *[]specs.Check
	if file := p.committed(ctx, base, ".loops/config"); file != nil {
		config, err := specs.OverUserConfig(base+":"+file.name, file.data)
		switch own, _ := specs.LoadProjectConfig(root); { // it has been read once
		case own.Checks != nil:
		case err != nil:
			notices = append(notices, fmt.Sprintf("this branch sets no checks, and the config of %s cannot be read: %v", base, err))
		case !specs.HasConfig(root):
			started.Config, borrowed = config, &started.Config.Checks
			notices = append(notices, fmt.Sprintf("this branch has no %s, so that of %s is used", file.name, base))
		case len(config.Checks) > 0 && !slices.Equal(config.Checks, started.Config.Checks):
			if started.Config.Checks, borrowed = config.Checks, &started.Config.Checks; own.Setup == "" {
				started.Config.Setup = config.Setup
			}
			notices = append(notices, fmt.Sprintf("this branch's %s has no checks, so those of %s are used", file.name, base))
		}
	}
	if file := p.committed(ctx, base, ".loops/specs/"+spec.Slug); file != nil && spec.Path == "" && spec.Checks == nil {
		if theirs, err := specs.Parse(file.name, file.data); err == nil && len(theirs.Checks) > 0 {
			spec.Checks, borrowed = theirs.Checks, &spec.Checks
			notices = append(notices, fmt.Sprintf("this branch has no %s, so the checks of the one on %s are used", file.name, base))
		}
	}
	if borrowed != nil {
		*borrowed = slices.DeleteFunc(*borrowed, func(check specs.Check) bool {
			_, err := os.Stat(workspace.HoldoutPath(root, check.Holdout))
			if check.Holdout != "" && err != nil {
				notices = append(notices, fmt.Sprintf("the check %s is left out, since this branch lacks its holdout, %s", check.Name, check.Holdout))
			}
			return check.Holdout != "" && err != nil
		})
	}
	return notices
}

type committedFile struct {
	name string
	data []byte
}

// committed finds a YAML or JSON file of a commit by its name without the extension.
func (p *Project) committed(ctx context.Context, commit, stem string) *committedFile {
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		if data := p.readerAt(ctx, commit)(stem + extension); data != nil {
			return &committedFile{stem + extension, data}
		}
	}
	return nil
}
