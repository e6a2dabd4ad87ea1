package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

const (
	largestSettingsFile = 64 << 20
	settingsLead        = "in "
	mostLinks           = 8
)

// checkout is where this run's agents get the project's settings. What the user edits there counts from the next call.
// What another commit brought, or a maker working in place, was never agreed to, and is read as it was at the start.
func (s *session) checkout(ctx context.Context) (agents.Checkout, error) {
	head, err := s.Repo.Head(ctx)
	if err != nil {
		return agents.Checkout{}, err
	}
	ownHead, ownTree := ownSide(s.run)
	changed, err := s.Repo.Differing(ctx, ownHead, head.Commit)
	if err == nil && s.run.InPlace {
		var edited []string
		edited, err = s.Repo.Differing(ctx, s.run.Base, cmp.Or(s.run.Tip, s.run.Base))
		changed = append(changed, edited...)
	}
	return agents.Checkout{Root: s.Repo.Root, Changed: changed, Earlier: s.readerAt(ctx, ownTree)}, err
}

// refuseSettingsBelow stops a start from a subfolder that gives an agent limits or an account of its own. Agents work at
// the top of the repository, where those would not hold.
func (p *Project) refuseSettingsBelow(config specs.Config, names ...string) error {
	dir, err := filepath.Abs(cmp.Or(p.openedIn, p.Repo.Root))
	if err != nil {
		return err
	}
	below, inside := strings.CutPrefix(fspath.Resolve(dir), fspath.Resolve(p.Repo.Root)+"/")
	for _, name := range names {
		agent, err := agents.Resolve(name, config.Agents)
		if err != nil || !inside {
			continue
		}
		if files := agent.SettingsFiles(dir); len(files) > 0 {
			return fmt.Errorf("%s sets limits or an account for %s, but agents work at the top of the repository and would not get them; "+
				"copy what must hold to %s there, and start from there", path.Join(below, files[0]), agent.Name, files[0])
		}
	}
	return nil
}

// readerAt reads the files of a commit, through links that stay inside it. What is not there reads as nil.
func (p *Project) readerAt(ctx context.Context, commit string) func(name string) []byte {
	return func(name string) []byte {
		for range mostLinks {
			data, err := p.Repo.ReadRegular(ctx, commit, name, largestSettingsFile)
			if !errors.Is(err, git.ErrNotRegular) {
				return data
			}
			target, _ := p.Repo.Read(ctx, commit, name, largestSettingsFile)
			name = path.Join(path.Dir(name), string(target))
		}
		return nil
	}
}

// branch is what the checked-out commit has changed since it left the base.
type branch struct {
	base    string
	fork    string // empty for an unrelated history
	pull    string // the commit of a pull request, where that and not the checkout is meant
	changed []string
	review  bool
}

func (p *Project) branchOf(ctx context.Context, run state.Started, base string) (b branch, err error) {
	if b.base = base; base == "" {
		b.base, _ = p.Repo.DefaultBranch(ctx) // with none there is nothing to compare with
	}
	if b.base == "" || run.Head.Commit == "" {
		return b, nil
	}
	if b.review = len(run.Diffs) > 0 || run.Spec.Slug == "pr-review"; run.Reviewed != nil {
		own, _ := p.Repo.OwnWork(ctx, b.base, run.Head.Commit) // if not, the pull request itself may be checked out
		b.review = !own
	}
	if b.changed, err = p.Repo.ChangedSince(ctx, b.base, "."); len(b.changed) > 0 {
		b.fork, _ = p.Repo.MergeBase(ctx, b.base, run.Head.Commit)
	}
	return b, err
}

// foreign reports whether the branch's change to a path needs consent. In a review, even the user's own does.
func (p *Project) foreign(ctx context.Context, b branch, name string) bool {
	if b.review {
		return true
	}
	own, err := p.Repo.MadeHere(ctx, b.base, name)
	return !own || err != nil
}

// consent is one thing that a person is asked about, and the file that remembers their yes.
type consent struct {
	lines  []string
	marker string
}

func (p *Project) consentTo(lines []string, contents ...string) []consent {
	marker := filepath.Join(p.Repo.CommonDir, "loopgate", "trusted", digest(append(contents, lines...)...))
	if _, err := os.Stat(marker); err == nil || len(lines) == 0 {
		return nil
	}
	return []consent{{lines, marker}}
}

// unagreedSettings lists what the branch changed about these agents, and nobody has agreed to, and the paths behind it.
func (p *Project) unagreedSettings(ctx context.Context, run state.Started, b branch) (open []consent, paths []string) {
	if len(b.changed) == 0 {
		return nil, nil
	}
	var changes []agents.SettingsChange
	checkout := agents.Checkout{Root: p.Repo.Root, Changed: b.changed, Earlier: p.readerAt(ctx, b.fork)}
	if b.pull != "" { // the settings stay the user's, so only the scripts that they name can differ
		checkout.Earlier = func(name string) []byte { return p.readFrom(ctx, branch{}, name) }
	}
	for i, name := range []string{run.Spec.Checker, run.Spec.Maker, run.Spec.Fallback, run.Spec.Escalate} {
		if agent, err := agents.Resolve(name, run.Config.Agents); err == nil {
			mayMake := i > 0 && !run.NoMaker
			changes = append(changes, agent.SettingsChanges(checkout, mayMake && run.Spec.Autonomy.Edits())...)
		}
	}
	if slices.Contains(b.changed, workspace.IncludeFile) {
		included, _ := workspace.Included(ctx, p.Repo) // the run reports a fault
		for _, name := range included {
			changes = append(changes, agents.SettingsChange{Path: workspace.IncludeFile, Text: workspace.IncludeFile + ": copy " + name})
		}
	}
	foreign, secrets := map[string]bool{}, p.Secrets(run.Config)
	for i, change := range changes {
		if _, known := foreign[change.Path]; !known {
			foreign[change.Path] = p.foreign(ctx, b, change.Path)
		}
		if !foreign[change.Path] || slices.Index(changes, change) < i {
			continue
		}
		for _, asked := range p.consentTo([]string{change.Text}, string(p.readFrom(ctx, b, change.Path))) {
			asked.lines = []string{settingsLead + text.Line(secrets.Mask(change.Text))}
			open, paths = append(open, asked), append(paths, change.Path)
		}
	}
	return open, paths
}

// checkoutOutsideRun has nobody to ask, so what would need consent is read as it was before the branch.
func (p *Project) checkoutOutsideRun(ctx context.Context, run state.Started) (checkout agents.Checkout, err error) {
	if err := p.refuseSettingsBelow(run.Config, run.Spec.Maker, run.Spec.Checker); err != nil {
		return checkout, &Refusal{err}
	}
	if run.Head, err = p.Repo.Head(ctx); err != nil {
		return checkout, err
	}
	b, err := p.branchOf(ctx, run, "")
	_, paths := p.unagreedSettings(ctx, run, b)
	return agents.Checkout{Root: p.Repo.Root, Changed: paths, Earlier: p.readerAt(ctx, b.fork)}, err
}
