package research

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/state"
)

// Study is a problem's latest search as it stood when it was read: its islands joined, with whatever was merged in.
// It never changes, and shares nothing that does.
type Study struct {
	Site                    // as frozen, if there is a run
	Search   *search.Search // the joined archive, and the sums of the islands' operator statistics
	Islands  []state.Report // the first stands for the search; empty before any run
	Outcomes map[search.Outcome]int
	Progress []*search.Solution // each solution that was the best when it came
	Merged   int                // solutions from archive files, whose scores were measured elsewhere
	Spend    state.Spend

	marks      int               // how many it was made from
	unmeasured []string          // seeds that the run has not come to yet, or that all failed in it
	said       map[string]string // of those
	stored     stored
	shelves    map[string]shelf // by solution
}

// Tracker reads a search as it goes on.
type Tracker struct {
	store   *state.Store
	site    Site
	islands []*island
	last    *Study
}

// Track follows the search that a run is an island of.
func Track(store *state.Store, id string) (*Tracker, error) {
	first, err := follow(store, id)
	if err != nil {
		return nil, err
	}
	islands := append(first.others(store), first)
	slices.SortFunc(islands, func(a, b *island) int { return a.Island - b.Island })
	return &Tracker{store: store, site: first.Site, islands: islands}, nil
}

// Load reads the latest search on a problem.
func Load(store *state.Store, site Site) (*Study, error) {
	id, err := store.Latest(site.Slug())
	tracker := &Tracker{store: store, site: site}
	if err == nil {
		tracker, err = Track(store, id)
	}
	switch {
	case err != nil && !errors.Is(err, state.ErrNoRun):
		return nil, err
	case tracker.site.Dir != site.Dir && tracker.site.stillThere(store.Root):
		return nil, fmt.Errorf("the name %q belongs to the problem in %s; give this one another", site.Name, tracker.site.Dir)
	}
	return tracker.Study()
}

func (s Site) stillThere(root string) bool {
	there, _, err := problem.Open(filepath.Join(root, s.Dir), "")
	return err == nil && there.Name == s.Name
}

// Study reads on, and returns where the search stands.
func (t *Tracker) Study() (*Study, error) {
	s := &Study{Site: t.site, Outcomes: map[search.Outcome]int{}, shelves: map[string]shelf{}}
	s.Search = search.New(&s.Problem, 0)
	for _, island := range t.islands {
		island.poll()
		s.marks += island.read
		s.Islands = append(s.Islands, t.store.Report(island.follower.Run))
	}
	if err := s.stored.read(t.store, s); err != nil {
		return nil, err
	}
	var all []*search.Solution
	struck := map[string]bool{}
	for _, island := range t.islands {
		if s.stored.Cleared {
			break
		}
		s.count(island)
		all = append(all, island.all...)
		maps.Copy(struck, island.struck)
	}
	s.Merged = len(s.stored.Solutions)
	if last := t.last; last != nil && last.marks == s.marks && last.Merged == s.Merged && last.stored.Cleared == s.stored.Cleared {
		s.Search, s.Progress = last.Search, last.Progress // joining a long search again is too slow for every tick
		return s, nil
	}
	for i := range s.stored.Solutions {
		all = append(all, &s.stored.Solutions[i].Solution)
	}
	slices.SortStableFunc(all, func(a, b *search.Solution) int { return a.Iteration - b.Iteration })
	for _, solution := range all {
		if solution = new(*solution); struck[solution.ID] { // a copy, since an archive may give it another cell
			solution.Failure = "turned down"
		}
		if s.Search.Admit(solution) == search.NewBest {
			s.Progress = append(s.Progress, solution)
		}
	}
	t.last = s
	return s, nil
}

func (s *Study) count(island *island) {
	for _, solution := range island.all {
		s.shelves[solution.ID] = island.shelf
	}
	for outcome, n := range island.outcomes {
		s.Outcomes[outcome] += n
	}
	for i, arm := range island.search.Operators {
		s.Search.Operators[i].Add(arm)
		for j, wording := range island.search.Wordings[i] {
			s.Search.Wordings[i][j].Add(wording)
		}
	}
	run := island.follower.Run
	s.Spend = s.Spend.Plus(run.OwnSpend(0))
	if island.Island <= 1 && (run.Baseline == nil || island.lostSeeds()) {
		s.unmeasured, s.said = island.Seeds, island.Said
	}
}

// Lead is the run that stands for the search. It is empty if there is none, or if it has been reset.
func (s *Study) Lead() state.Report {
	if len(s.Islands) == 0 || s.stored.Cleared {
		return state.Report{}
	}
	return s.Islands[0]
}

// Iterations counts those that are settled, and those that are allowed, on all islands.
func (s *Study) Iterations() (done, allowed int) {
	for _, n := range s.Outcomes {
		done += n
	}
	for _, island := range s.Islands {
		allowed += island.MaxRounds
	}
	return done, cmp.Or(allowed, s.Loop.Iterations)
}

// Aim reads "maximize, target 0.9, baseline 0.3".
func (s Site) Aim() string {
	aim := s.Benchmark.Direction()
	if target := s.Benchmark.Target; target != nil {
		aim += ", target " + problem.Figure(*target)
	}
	if baseline := s.Benchmark.Baseline; baseline != nil {
		aim += ", baseline " + problem.Figure(*baseline)
	}
	return aim
}

// Origin reads "mutate, iteration 7, island 2, by claude".
func Origin(solution *search.Solution) string {
	words := origin(solution.Operator, solution.Iteration)
	if solution.Island > 0 {
		words += fmt.Sprintf(", island %d", solution.Island)
	}
	if solution.Agent != "" {
		words += ", by " + solution.Agent
	}
	return words
}

// Find returns the archived solution whose id starts so.
func (s *Study) Find(prefix string) (*search.Solution, error) {
	found := slices.DeleteFunc(slices.Clone(s.Search.Ranked()), func(solution *search.Solution) bool { return !strings.HasPrefix(solution.ID, prefix) })
	if len(found) != 1 {
		return nil, fmt.Errorf("%s in the archive start with %q; `loopgate research archive` lists the ids", state.Plural(len(found), "solution"), prefix)
	}
	return found[0], nil
}

// Code reads a solution.
func (s *Study) Code(id string) (string, error) {
	if shelf, here := s.shelves[id]; here {
		return shelf.code(id)
	}
	if i := slices.IndexFunc(s.stored.Solutions, func(p packed) bool { return p.ID == id }); i >= 0 {
		return s.stored.Solutions[i].Code, nil
	}
	return "", fmt.Errorf("there is no solution %s", id)
}

// seeds is the code of the best cells, for the next search to start from, and what their agents said of them.
func (s *Study) seeds() ([]string, map[string]string, error) {
	said := map[string]string{}
	maps.Copy(said, s.said)
	seeds, elites := slices.Clone(s.unmeasured), s.Search.Elites()
	for _, elite := range elites[:min(len(elites), mostSeeds)] {
		source, err := s.Code(elite.ID)
		if err != nil {
			return nil, nil, err
		}
		said[elite.ID] = s.message(elite)
		if !slices.Contains(seeds, source) {
			seeds = append(seeds, source)
		}
	}
	return seeds, said, nil
}
