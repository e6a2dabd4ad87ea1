package research

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
)

// This file is what a prompt remembers of the search. None of it grows with the search's length.
const (
	longestIdea  = 300
	ideasBudget  = 5 << 10
	bestIdeas    = 5
	longestOther = 3 << 10
	topOthers    = 2
	mostOthers   = 4
)

// idea is what an agent says that it changed: the end of its message, without the lines that name kinds.
func (s Site) idea(message string) string {
	var kept strings.Builder
	for line := range strings.Lines(text.Clean(message)) {
		if !slices.ContainsFunc(s.Archive.Niches, func(n problem.Niche) bool { return n.Stated(line) != "" && len(strings.Fields(line)) <= 5 }) {
			kept.WriteString(line)
		}
	}
	idea := ""
	for _, paragraph := range slices.Backward(strings.Split(kept.String(), "\n\n")) {
		if idea != "" && len(idea)+len(paragraph) > longestIdea {
			break
		}
		idea = text.Line(paragraph + " " + idea)
	}
	return text.Head(idea, longestIdea)
}

// message is what an agent would have said of a solution, for the next search to read as it reads theirs.
func (s Site) message(solution *search.Solution) string {
	message := solution.Idea
	for i, niche := range s.Archive.Niches {
		if slices.Contains(niche.Values, solution.Cell[i]) {
			message += fmt.Sprintf("\n%s: %s", niche.Name, solution.Cell[i])
		}
	}
	return message
}

// attempt is an idea, and what came of it.
type attempt struct {
	*search.Solution
	outcome search.Outcome
}

// ideas lists, oldest first, what led to the best solutions and then as many of the latest attempts as fit.
func (r *record) ideas() string {
	lines, size := map[int]string{}, 0
	add := func(i int) bool {
		if lines[i] == "" {
			line := r.retell(r.tried[i])
			if size += len(line); size > ideasBudget {
				return false
			}
			lines[i] = line
		}
		return true
	}
	ranked := r.search.Ranked()
	for _, best := range ranked[:min(len(ranked), bestIdeas)] {
		if i := slices.IndexFunc(r.tried, func(a attempt) bool { return a.ID == best.ID }); i >= 0 {
			add(i)
		}
	}
	for i := range slices.Backward(r.tried) {
		if !add(i) {
			break
		}
	}
	var all strings.Builder
	for _, i := range slices.Sorted(maps.Keys(lines)) {
		all.WriteString(lines[i])
	}
	return all.String()
}

// retell reads "7, mutate of 0.5: score 0.6, new best. Sorted the items first."
func (r *record) retell(a attempt) string {
	step := fmt.Sprintf("%d, %s", a.Iteration, a.Operator)
	if a.Operator == fromSeed {
		step = "an earlier search"
	} else if len(a.Parents) > 0 && r.search.Find(a.Parents[0]) != nil {
		step += " from " + problem.Figure(r.search.Find(a.Parents[0]).Score)
	}
	now := a.Solution
	if a.ID != "" {
		now = r.search.Find(a.ID)
	}
	result := fmt.Sprintf("score %s, %s", problem.Figure(now.Score), a.outcome)
	if r.struck[a.ID] {
		result = "turned down"
	} else if now.Failure != "" {
		result = "failed: " + text.Head(now.Failure, longestIdea/3)
	}
	return fmt.Sprintf("%s: %s. %s\n", step, result, a.Idea)
}

// beside lists the solutions to show with the parents: the best ones, and then those least like any that is shown.
func (r *record) beside() []*search.Solution {
	var shown, left []*search.Solution
	for _, id := range r.plan.Parents {
		shown = append(shown, r.search.Find(id))
	}
	parents := len(shown)
	for _, solution := range r.search.Ranked() {
		if slices.Contains(shown, solution) {
			continue
		} else if len(shown) < parents+topOthers {
			shown = append(shown, solution)
		} else {
			left = append(left, solution)
		}
	}
	for len(left) > 0 && len(shown) < parents+mostOthers {
		i := search.Farthest(left, shown)
		shown = append(shown, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return shown[parents:]
}
