package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"loopgate/presets"
	"loopgate/specs"
	"loopgate/state"
)

// namesLock is held from choosing a run's name until its journal holds it.
const namesLock = ".names"

// nameFor gives the name that was asked for, or else one from the task's first words. A run with no task has none, and
// neither has one that brings its own spec and settings: its slug is its name.
func nameFor(o Options, task string) (string, error) {
	switch {
	case o.Name != "" && specs.ValidSlug(o.Name) != nil:
		return "", fmt.Errorf("%q cannot name a run; use a short name of letters, digits and dashes, such as %q", o.Name, specs.Slugify(o.Name))
	case o.Name == "" && o.Issue != nil:
		return fmt.Sprintf("issue-%d", o.Issue.Number), nil
	case o.Name == "" && o.Reviewed != nil:
		return fmt.Sprintf("pr-%d", o.Reviewed.Number), nil
	case o.Name != "" || task == "" || o.Spec != nil && o.Params != nil:
		return o.Name, nil
	}
	const mostWords, mostBytes = 4, 28
	filler := strings.Fields("a an the to of in on at for and or so that it is are be with from by as when please")
	var words []string
	title, _, _ := strings.Cut(task, "\n")
	if !strings.ContainsFunc(title, unicode.IsLetter) {
		title = task
	}
	for word := range strings.FieldsSeq(strings.ToLower(title)) {
		if !slices.Contains(filler, word) && strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }) {
			words = append(words, word)
		}
		if len(words) == mostWords {
			break
		}
	}
	if len(words) == 0 {
		return "run", nil
	}
	name := specs.Slugify(strings.Join(words, " "))
	for len(name) > mostBytes && strings.Contains(name, "-") {
		name = name[:strings.LastIndex(name, "-")]
	}
	return name, nil
}

// settleName numbers a default name that any run or spec has already. A name that the user chose stays as it is.
func (p *Project) settleName(started *state.Started, chosen bool) error {
	if started.Name == "" {
		return nil
	}
	ids, err := p.Store.IDs()
	if err != nil {
		return err
	}
	own, _ := specs.List(p.Repo.Root) // a slug wins over a name in any case
	slugs, names := append(presets.Names(), started.Spec.Slug), map[string]bool{}
	for _, entry := range own {
		slugs = append(slugs, entry.Slug)
	}
	for _, id := range ids {
		slugs, names[p.Store.NameOf(id)] = append(slugs, state.SlugOf(id)), true
	}
	if chosen {
		started.NameIsSlug = slices.Contains(slugs, started.Name)
		return p.nameIsFree(started.Name, nil)
	}
	for base, n := started.Name, 2; names[started.Name] || slices.Contains(slugs, started.Name); n++ {
		started.Name = fmt.Sprintf("%s-%d", base, n)
	}
	return nil
}

// nameIsFree refuses the name of an unfinished run, unless that run is about to be replaced.
func (p *Project) nameIsFree(name string, replaced []*session) error {
	ids, err := p.Store.IDs()
	for _, id := range ids {
		if p.Store.NameOf(id) != name || slices.ContainsFunc(replaced, func(s *session) bool { return s.run.ID == id }) {
			continue
		}
		if run, err := p.Store.Load(id); err == nil && !run.Status.Finished() {
			return refuse("the unfinished run %s is called %s already; choose another --name", id, name)
		}
	}
	return err
}

// createNamed starts the journal of a run under a name of its own.
func (p *Project) createNamed(ctx context.Context, started state.Started, chosen bool) (*state.Journal, error) {
	lock, err := p.Store.Lock(ctx, namesLock)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if err := p.settleName(&started, chosen); err != nil {
		return nil, err
	}
	return p.Store.Create(started)
}

// makeWay refuses a run while one of the same work is unfinished, unless that one never got going. A restart abandons
// all unfinished runs of the spec, or none if one of them cannot be opened.
func (p *Project) makeWay(ctx context.Context, started state.Started, o Options) (notices []string, err error) {
	var replaced []*session
	unfinished := p.Store.Unfinished(started.Spec.Slug)
	for _, run := range unfinished {
		// Two runs in place would each take the other's edits for its own.
		if (!o.Restart || started.Reviewed != nil) && !run.SameWork(started) && (!run.InPlace || !started.InPlace) {
			continue
		}
		s, err := p.open(ctx, run.ID)
		if errors.Is(err, state.ErrForeign) {
			continue // it cannot be continued, so it is in nobody's way
		} else if err != nil {
			return nil, err
		}
		defer s.close()
		if s.run.Status.Finished() {
			continue
		}
		if !o.Restart && (s.run.Status != state.OnPause || len(s.run.Rounds)+len(s.run.Children) > 0) {
			return nil, p.inTheWay(s.run, len(unfinished) == 1)
		}
		replaced = append(replaced, s)
	}
	if o.Name != "" {
		if err := p.nameIsFree(o.Name, replaced); err != nil {
			return nil, err
		}
	}
	p.summariseLatest(ctx, started.Spec.Slug)
	for _, s := range replaced {
		if err := s.abandon(ctx, "replaced by a new run"); err != nil {
			return nil, err
		}
		if !s.run.SameWork(started) {
			notices = append(notices, fmt.Sprintf("%s, on another task, was abandoned for this run; `loopgate keep %[1]s` puts its work on a branch", cmp.Or(s.run.Name, s.run.ID)))
		}
	}
	return notices, nil
}

// summariseLatest writes the history row of a run whose process died just after it ended.
func (p *Project) summariseLatest(ctx context.Context, slug string) {
	if id, err := p.Store.Latest(slug); err == nil && p.Store.HasEnded(id) {
		if s, err := p.open(ctx, id); err == nil {
			s.summarise()
			s.close()
		}
	}
}

func (p *Project) inTheWay(run *state.Run, alone bool) error {
	handle := p.Store.Handle(run)
	next := "Go on with `loopgate resume " + handle + "`"
	if run.Status == state.AtGate {
		next = "Decide with `loopgate watch " + handle + "`, `approve` or `reject`"
	}
	instead := fmt.Sprintf("end it with `loopgate abandon %s`", handle)
	switch {
	case run.Reviewed != nil:
		instead = "add --restart to replace it"
	case run.Params != nil || !alone: // it did not come from a spec, or a restart would end the others too
	case run.Task == "":
		instead = fmt.Sprintf("replace it with `loopgate run %s --restart`", run.Spec.Slug)
	default:
		instead = "add --restart to replace it"
	}
	return refuse("%s has an unfinished run, %s (%s)\n%s, or %s", run.Spec.Slug, run.ID, run.State(), next, instead)
}

// startAfresh tells how to replace a run. With a task it avoids --restart, which would end the spec's other tasks too.
func (s *session) startAfresh() string {
	if pull := s.run.Reviewed; pull != nil {
		return fmt.Sprintf("start afresh with `loopgate run %s --pr %d --restart`", s.run.Spec.Slug, pull.Number)
	} else if s.run.Task == "" {
		return fmt.Sprintf("start afresh with `loopgate run %s --restart`", s.run.Spec.Slug)
	}
	return fmt.Sprintf("start afresh: `loopgate abandon %s`, and run the task again", s.Store.Handle(s.run))
}

func sameTask(run *state.Run) string {
	if run.Task == "" {
		return ""
	}
	return " --task TASK"
}
