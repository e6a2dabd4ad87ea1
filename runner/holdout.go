package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// freezeHoldouts notes the held-out folders of a run, and withholds them. Those of the project's other checks count
// too, or one run would copy them to where the maker of another can look.
func (p *Project) freezeHoldouts(started *state.Started) (err error) {
	root, all := p.Repo.Root, slices.Concat(started.Spec.Checks, started.Config.Checks)
	entries, _ := specs.List(root) // a spec that cannot be read holds nothing out
	for _, entry := range entries {
		all = append(all, entry.Spec.Checks...)
	}
	holdouts := map[string]string{}
	for i, check := range all {
		if _, known := holdouts[check.Holdout]; known || check.Holdout == "" {
			continue
		}
		dir, own := fspath.Resolve(workspace.HoldoutPath(root, check.Holdout)), i < len(started.Spec.Checks)
		switch holdsProject := strings.HasPrefix(root+"/", strings.TrimSuffix(dir, "/")+"/"); {
		case holdsProject && own:
			return fmt.Errorf("the holdout of the check %s is %s, which holds the whole project; give the held-out files a folder of their own", check.Name, dir)
		case own:
			if holdouts[check.Holdout], err = workspace.HoldoutDigest(root, check); err != nil {
				return err
			}
		case !holdsProject:
			holdouts[check.Holdout] = ""
		}
	}
	started.Holdouts = holdouts
	p.pool().Withhold(holdouts)
	return nil
}

// holdoutWarnings says by which ways an agent could still read the run's held-out files.
func (p *Project) holdoutWarnings(ctx context.Context, started state.Started) (warnings []string, err error) {
	for _, check := range started.Spec.Checks {
		if check.Holdout == "" {
			continue
		}
		why := ""
		switch {
		case started.Spec.Maker == ChatAgent:
			why = "the chat runs outside loopgate"
		case !workspace.CanHide(started.InPlace):
			why = "that takes bubblewrap, or Landlock for a run that is not in place"
		}
		if why != "" {
			warnings = append(warnings, fmt.Sprintf("the holdout folder %s cannot be hidden (%s), so an agent could read it by its path", check.Holdout, why))
		}
		name, inside := strings.CutPrefix(fspath.Resolve(workspace.HoldoutPath(p.Repo.Root, check.Holdout)), p.Repo.Root+"/")
		if !inside {
			continue
		}
		if stored, err := p.Repo.Stores(ctx, name); err != nil {
			return nil, err
		} else if stored {
			warnings = append(warnings, fmt.Sprintf("git holds the holdout folder %s, so an agent could read it from there; keep held-out files outside the repository, or ignored and never committed", check.Holdout))
		}
	}
	return warnings, nil
}
