package integrity

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/state"
)

const (
	// Up to mostAlike flags of one kind are listed. Of more, the first few are, and one flag stands for the rest.
	mostAlike    = 6
	listedOfMany = 3
	mostNamed    = 20
)

// grouped keeps a sweeping change readable. Flags that stop on different terms are never put together, and those that
// always stop come first.
func grouped(flags []state.Flag) []state.Flag {
	sortOf := func(f state.Flag) state.Flag { return state.Flag{Kind: f.Kind, Stops: f.Stops, Check: f.Check} }
	seen, alike := map[state.Flag]bool{}, map[state.Flag][]state.Flag{}
	flags = slices.DeleteFunc(flags, func(f state.Flag) bool {
		again := seen[f]
		seen[f] = true
		return again
	})
	for _, f := range flags {
		alike[sortOf(f)] = append(alike[sortOf(f)], f)
	}
	var always, others []state.Flag
	count := map[state.Flag]int{}
	for _, f := range flags {
		sort := sortOf(f)
		count[sort]++
		if all := alike[sort]; len(all) > mostAlike && count[sort] > listedOfMany {
			if count[sort] > listedOfMany+1 {
				continue
			}
			f = sort
			f.Text = fmt.Sprintf("%d more flags of kind %s, in %s.", len(all)-listedOfMany, f.Kind, filesOf(all[listedOfMany:]))
		}
		if f.Stops == state.StopsAlways {
			always = append(always, f)
		} else {
			others = append(others, f)
		}
	}
	return append(always, others...)
}

func filesOf(flags []state.Flag) string {
	var files []string
	for _, f := range flags {
		files = append(files, shown(f.File))
	}
	slices.Sort(files)
	if files = slices.Compact(files); len(files) > mostNamed {
		return fmt.Sprintf("%s and %d other files", strings.Join(files[:mostNamed], ", "), len(files)-mostNamed)
	}
	return strings.Join(files, ", ")
}
