package research

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/research/novelty"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/specs"
	"loopgate/state"
)

const (
	bundleVersion = 1
	largestBundle = 256 << 20
)

// bundle is an archive in one file, to carry between machines.
type bundle struct {
	Version   int      `json:"version"`
	Problem   string   `json:"problem"`
	Evaluator string   `json:"evaluator"`
	Solutions []packed `json:"solutions"`
}

type packed struct {
	search.Solution
	Code string `json:"code"`
}

// stored is what merge and reset have done since the latest run started. The next run takes it in as seeds.
type stored struct {
	bundle
	Run     string `json:"run"`
	Cleared bool   `json:"cleared,omitempty"` // that run's solutions are forgotten
}

func storedPath(store *state.Store, site Site) string {
	return filepath.Join(store.Dir(), Kind, site.Slug()+".json")
}

// evaluator identifies the settings that give scores and cells their meaning.
func (s Site) evaluator() string {
	b := s.Benchmark
	settings := fmt.Appendf(nil, "%q %t %+v", []string{s.SolutionFile, s.Correctness.Run, b.Run, b.Parser, b.Pattern}, b.Minimize, s.Archive.Niches)
	return fmt.Sprintf("%.8x", sha256.Sum256(settings))
}

func readJSON(file string, into any) error {
	content, err := specs.ReadText(file, largestBundle)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(content), into); err != nil {
		return fmt.Errorf("%s is not an archive (%w); write one with `loopgate research archive --save FILE`", file, err)
	}
	return nil
}

func (st *stored) read(store *state.Store, s *Study) error {
	fresh := stored{bundle: s.emptyBundle()}
	if len(s.Islands) > 0 {
		fresh.Run = s.Islands[0].Run
	}
	err := readJSON(storedPath(store, s.Site), st)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && (st.Run != fresh.Run || st.Evaluator != fresh.Evaluator)) {
		*st = fresh
		return nil
	}
	if err == nil {
		err = s.vet(storedPath(store, s.Site), &st.bundle)
	}
	if err != nil {
		return fmt.Errorf("%w; or delete that file", err)
	}
	return nil
}

func (s Site) emptyBundle() bundle {
	return bundle{Version: bundleVersion, Problem: s.Name, Evaluator: s.evaluator(), Solutions: []packed{}}
}

func writeJSON(file string, value any) error {
	encoded, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(file, append(encoded, '\n'), 0o644)
}

// Save writes the archive, with its code, to one file.
func (s *Study) Save(file string) error {
	b := s.emptyBundle()
	for _, solution := range s.Search.Ranked() {
		source, err := s.Code(solution.ID)
		if err != nil {
			return err
		}
		b.Solutions = append(b.Solutions, packed{*solution, source})
	}
	return writeJSON(file, b)
}

// vet refuses a file of another problem, and cleans the text of one that may have come from anywhere.
func (s Site) vet(file string, b *bundle) error {
	switch {
	case b.Version > bundleVersion:
		return fmt.Errorf("%s was written by a newer loopgate; upgrade to read it", file)
	case b.Version < 1:
		return fmt.Errorf("%s is not an archive; write one with `loopgate research archive --save FILE`", file)
	case b.Problem != s.Name:
		return fmt.Errorf("%s is an archive of %q, and this problem is %q", file, b.Problem, s.Name)
	case b.Evaluator != s.evaluator():
		return fmt.Errorf("%s was made with other commands, niches or direction, so its scores cannot be compared; search again with this %s", file, problem.FileName)
	}
	for i := range b.Solutions {
		p := &b.Solutions[i]
		code := novelty.Parse(s.SolutionFile, p.Code)
		placed := len(p.Cell) == len(s.Archive.Niches)
		for axis := 0; placed && axis < len(p.Cell); axis++ {
			niche := s.Archive.Niches[axis]
			placed = p.Cell[axis] == problem.Other || niche.Scales() || slices.Contains(niche.Labels(), p.Cell[axis])
		}
		if code.ID() != p.ID || !placed || p.Failure != "" || p.Iteration < 0 || len(p.Code) > largestSolution {
			return fmt.Errorf("solution %d of %s has been altered; save that archive again", i+1, file)
		}
		p.Operator, p.Agent, p.Known.Name = text.Line(p.Operator), text.Line(p.Agent), text.Line(p.Known.Name)
		p.Idea = text.Head(text.Line(p.Idea), longestIdea)
	}
	return nil
}

// Merge joins archive files to the problem's archive. If any is unfit, none is taken.
func (s *Study) Merge(store *state.Store, files []string) (added int, err error) {
	joined, seen := s.stored, map[string]bool{}
	for _, file := range files {
		var b bundle
		if err := readJSON(file, &b); err != nil {
			return 0, err
		}
		if err := s.vet(file, &b); err != nil {
			return 0, err
		}
		for _, solution := range b.Solutions {
			if s.Search.Find(solution.ID) == nil && !seen[solution.ID] {
				joined.Solutions, seen[solution.ID] = append(joined.Solutions, solution), true
			}
		}
	}
	return len(seen), s.store(store, joined)
}

func (s *Study) store(store *state.Store, st stored) error {
	if err := store.Prepare(); err != nil {
		return err
	}
	return writeJSON(storedPath(store, s.Site), st)
}

// Unfinished reports whether the search could still go on.
func (s *Study) Unfinished() bool { return len(s.Islands) > 0 && !s.Islands[0].State.Finished() }

// End abandons the search, stopping it first if it is live. Its archive stays.
func (s *Study) End(ctx context.Context, p *runner.Project) error {
	if s.Unfinished() {
		if err := p.Abandon(ctx, s.Islands[0].Run); err != nil {
			return err
		}
	}
	return endIslands(ctx, p, s.Slug(), 1)
}

// Clear empties the archive, so that the next search starts from nothing. The journals stay until they are cleaned.
func (s *Study) Clear(store *state.Store) error {
	return s.store(store, stored{bundle: s.emptyBundle(), Run: s.stored.Run, Cleared: true})
}

// Exported is a solution that was written to a file.
type Exported struct {
	File  string  `json:"file"`
	ID    string  `json:"id"`
	Score float64 `json:"score"`
}

// Export writes the best solutions into a folder. It replaces no file that holds something else.
func (s *Study) Export(dir string, count int) ([]Exported, error) {
	var written []Exported
	ranked := s.Search.Ranked()
	for i, solution := range ranked[:min(count, len(ranked))] {
		source, err := s.Code(solution.ID)
		if err != nil {
			return written, err
		}
		stem := filepath.Join(dir, fmt.Sprintf("solution_%d_score_%s", i+1, problem.Figure(solution.Score)))
		var file string
		for _, suffix := range []string{"", "_" + solution.ID} {
			file = stem + suffix + path.Ext(s.SolutionFile)
			if holds(file, source) {
				err = nil
			} else {
				err = atomicfile.Create(file, []byte(source), 0o644)
			}
			if !errors.Is(err, fs.ErrExist) {
				break
			}
		}
		if err != nil {
			return written, err
		}
		written = append(written, Exported{file, solution.ID, solution.Score})
	}
	return written, nil
}

// holds compares bytes, since a solution may be empty or start with a byte order mark.
func holds(file, source string) bool {
	content, err := fspath.Read(file, len(source))
	return err == nil && string(content) == source
}
