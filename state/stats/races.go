package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/state"
)

// Racer is how one agent has done in races. Several tries in one race count once.
type Racer struct {
	Agent string `json:"agent"`
	Races int    `json:"races"`
	Wins  int    `json:"wins"` // races in which its work was accepted, and not undone
}

type racers map[string]Racer

func (r racers) add(row *state.Row) {
	if row.Raced == "" {
		return
	}
	tidy := func(agent string) string { return names{maker: agent}.tidy().maker }
	var seen []string
	for agent := range strings.SplitSeq(row.Raced, ", ") {
		if agent = tidy(agent); !slices.Contains(seen, agent) {
			seen = append(seen, agent)
			r[agent] = Racer{agent, r[agent].Races + 1, r[agent].Wins + count(row.Winner != "" && tidy(row.Winner) == agent)}
		}
	}
}

// list starts with the most wins.
func (r racers) list() (all []Racer) {
	for _, racer := range r {
		all = append(all, racer)
	}
	slices.SortFunc(all, func(a, b Racer) int { return cmp.Or(b.Wins-a.Wins, a.Races-b.Races, cmp.Compare(a.Agent, b.Agent)) })
	return all
}

func racesWon(all []Racer) string {
	var parts []string
	for _, racer := range all {
		parts = append(parts, fmt.Sprintf("%s %d of %d", racer.Agent, racer.Wins, racer.Races))
	}
	return "races won: " + strings.Join(parts, ", ")
}
