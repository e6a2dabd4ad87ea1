package cron

import (
	"cmp"
	"strconv"
	"strings"

	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/specs"
)

const defaultIslands = 4

// Search is how each island of a scheduled search is run.
type Search struct {
	Islands, Iterations *int // iterations of each island
	Agents              []string
	Budget              string // of each island
}

// Research renders the workflow that runs a problem's islands as a matrix, and merges their archives. Each run starts
// from the merged archive of the last.
func Research(root string, site research.Site, search Search, o Options) (Workflow, error) {
	agents := search.Agents
	if len(agents) == 0 {
		agents = site.Evolution.Agents
	}
	if len(agents) == 0 {
		config, _ := specs.LoadProjectConfig(root) // newFrame reports a broken one
		agents = []string{cmp.Or(config.Maker, config.Agent, runner.DefaultAgent)}
	}
	f, err := newFrame(root, site.Slug(), o, append(strings.Fields(site.Evolution.Fallback), agents...))
	if err != nil {
		return Workflow{}, err
	}
	count := defaultIslands
	if site.Evolution.Islands > 1 {
		count = site.Evolution.Islands
	}
	islands := make([]string, *cmp.Or(search.Islands, &count))
	for i := range islands {
		islands[i] = strconv.Itoa(i + 1)
	}
	iterations := *cmp.Or(search.Iterations, new(max(1, site.Loop.Iterations/len(islands))))
	flags := RunFlags{Agent: strings.Join(agents, ","), Budget: search.Budget}.given()
	f.notes = append(f.notes,
		"each of the "+strconv.Itoa(len(islands))+" islands makes up to "+strconv.Itoa(iterations)+" agent calls in each run, and has the whole of any budget to itself",
		"each run starts from the last one's archive while GitHub's cache has it, which is 7 days, so schedule it more often than that",
		"the result is the artifact research-archive; what the evaluator needs beyond python3 must come from setup in .loops/config.yaml")
	return f.render("research.yml", struct {
		frame
		Problem    string
		Islands    []string
		Iterations int
		Flags      []flag
	}{f, "./" + site.Dir, islands, iterations, flags})
}
