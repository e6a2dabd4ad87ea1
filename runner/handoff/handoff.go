// Package handoff writes documents about a run for people: a baton, a PRD, or issues. Their facts come from the
// journal. An agent may add prose, which is marked as its own.
// Layer: policies and tools.
package handoff

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

const (
	largestDiff = 48 << 10
	proseCredit = "The prose is by the agent "
)

//go:embed *.schema.json
var schemas embed.FS

// Options say who writes the prose.
type Options struct {
	Agent   string // by default, the run's maker
	Offline bool   // nobody
	Asking  func(agent string)
}

// Written is a document on disk. Its JSON form is the output of `baton` and `harvest`.
type Written struct {
	Run     string   `json:"run"`
	Path    string   `json:"path"`              // from the project's root
	Agent   string   `json:"agent,omitempty"`   // who wrote the prose
	Warning string   `json:"warning,omitempty"` // why nobody did
	Kept    []string `json:"kept,omitempty"`    // edited files that were in the way
}

// dossier is what is known of one run.
type dossier struct {
	Options
	project    *runner.Project
	run        *state.Run
	secrets    *text.Masker
	changes    []git.Change
	changesErr error
	written    Written
}

func open(ctx context.Context, project *runner.Project, id string, o Options) (*dossier, error) {
	run, err := project.Store.Load(id)
	if err != nil {
		return nil, err
	}
	config, configErr := specs.LoadConfig(project.Repo.Root) // a broken one stops only the agent's part
	if _, err := agents.Resolve(o.Agent, config.Agents); o.Agent != "" && err != nil {
		return nil, &runner.Refusal{Err: cmp.Or(configErr, err)}
	} else if err := cmp.Or(specs.ValidSlug(run.Spec.Slug), specs.ValidSlug(run.Handle())); err != nil {
		return nil, err
	}
	config.Copy = slices.Concat(config.Copy, run.Config.Copy)
	config.Env = config.Env.With(run.Config.Env)
	d := &dossier{Options: o, project: project, run: run, secrets: project.Secrets(config), written: Written{Run: id}}
	d.changes, d.changesErr = project.Repo.Changes(ctx, run.Base, cmp.Or(run.Tip, run.Base))
	return d, ctx.Err()
}

func (d *dossier) page() *page { return &page{secrets: d.secrets} }

// ask has the agent write the prose of one kind of document. If it cannot, the result is empty and a warning says why.
func ask[T any](ctx context.Context, d *dossier, kind string, usable func(T) bool) (prose T, err error) {
	agent := cmp.Or(d.Agent, d.run.Spec.Maker)
	if d.Offline || agent == runner.ChatAgent || (d.Agent == "" && d.run.NoMaker) {
		return prose, nil
	}
	if d.Asking != nil {
		d.Asking(agent)
	}
	reply, err := d.consult(ctx, agent, kind)
	if ctx.Err() != nil {
		return prose, ctx.Err()
	}
	prose, found := text.LastObject(reply, usable)
	if err == nil && found {
		d.written.Agent = agent
		return prose, nil
	}
	why := cmp.Or(err, errors.New("its reply was not in the form asked for"))
	d.written.Warning = fmt.Sprintf("%s wrote no prose, so the document has the journal's facts only: %s", agent, d.page().plain(why.Error(), 400))
	return *new(T), nil
}

func (d *dossier) consult(ctx context.Context, agent, kind string) (string, error) {
	overrides, err := presets.PromptOverrides(d.project.Repo.Root)
	if err != nil {
		return "", err
	}
	schema, err := schemas.ReadFile(kind + ".schema.json")
	if err != nil {
		return "", err
	}
	patch, _ := d.project.Repo.Diff(ctx, d.run.Base, cmp.Or(d.run.Tip, d.run.Base), largestDiff) // the facts say if the snapshots are gone
	prompt, err := presets.Prompt(kind, overrides, struct{ Context, Facts, Log, Diff string }{
		d.run.Context, d.baton(batonProse{}), text.Ends(d.secrets.Mask(d.run.Summary()), largestDiff), text.Clean(patch.Text),
	})
	if err != nil {
		return "", err
	}
	return d.project.Consult(ctx, agent, kind, d.secrets.Mask(prompt), schema, nil)
}

// begin starts a document with its title and where its words come from.
func (d *dossier) begin(kind string) *page {
	p := d.page()
	p.block("# %s: %s", kind, p.inline(d.title()))
	source := "Everything here comes from its journal."
	if d.written.Agent != "" {
		source = proseCredit + p.code(d.written.Agent) + ", and is unchecked."
	}
	if d.run.Scripted {
		source += " The run's agents were scripted."
	}
	p.block("From run %s, as of %s. %s", p.code(d.run.ID), d.run.UpdatedAt.UTC().Format("2006-01-02 15:04 MST"), source)
	return p
}

func (d *dossier) title() string {
	first, _, _ := strings.Cut(d.secrets.Mask(cmp.Or(d.run.Task, d.run.Spec.Goal)), "\n")
	return d.page().plain(first, longestTitle)
}
