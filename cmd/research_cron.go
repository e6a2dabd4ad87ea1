package cmd

import (
	"cmp"
	"errors"
	"strings"

	"loopgate/runner/cron"
	"loopgate/runner/research"
)

// workflow renders the reports of specs or, with --research, the islands of a search.
func (o cronOptions) workflow(root string, slugs []string) (cron.Workflow, error) {
	switch {
	case o.problem == "" && (o.search.Islands != nil || o.search.Iterations != nil):
		return cron.Workflow{}, errors.New("--islands and --max-loops go with --research")
	case o.problem == "":
		return cron.Reports(root, slugs, o.run, o.Options)
	case len(slugs) > 0 || o.run.Checker+o.run.Task+o.run.Base != "":
		return cron.Workflow{}, errors.New("--research takes no spec, --checker, --task or --base; give specs a workflow of their own")
	}
	site, err := research.Locate(root, o.problem)
	if err != nil {
		return cron.Workflow{}, err
	}
	o.search.Agents = strings.FieldsFunc(cmp.Or(o.run.Maker, o.run.Agent), func(r rune) bool { return r == ',' })
	o.search.Budget = o.run.Budget
	return cron.Research(root, site, o.search, o.Options)
}
