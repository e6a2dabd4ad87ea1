// Package triage gets the kinds of inbox items from an agent or from the user. It writes nothing to the vault.
// Layer: policies and tools.
package triage

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
	"loopgate/state/vault"
)

const (
	role = "triage"
	// Batch is the most items that are put before an agent or a person at once.
	Batch        = 100
	longestShown = 2000
	longestTopic = 60
)

//go:embed triage.schema.json
var schema []byte

type answer struct {
	Items []struct{ ID, Kind, Topic string }
}

// Suggest sets the kinds that an agent proposes. Outside a repository, the agent works in an empty one.
func Suggest(ctx context.Context, dir, agent string, items []vault.Item) error {
	var asked []vault.Item
	for _, item := range items {
		if item.Text = text.Head(item.Text, longestShown); item.Held == "" {
			asked = append(asked, item)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	project, discard, err := place(ctx, dir)
	defer discard()
	if err != nil {
		return err
	}
	overrides, err := presets.PromptOverrides(project.Repo.Root)
	if err != nil {
		return err
	}
	prompt, err := presets.Prompt(role, overrides, asked)
	if err != nil {
		return err
	}
	reply, err := project.Consult(ctx, agent, role, prompt, schema, nil)
	if err != nil {
		return err
	}
	proposed, found := text.LastObject(reply, func(a answer) bool { return len(a.Items) > 0 })
	if !found {
		return errors.New("its reply held no list of items")
	}
	for _, p := range proposed.Items {
		i := slices.IndexFunc(items, func(item vault.Item) bool { return item.ID == p.ID })
		if vault.RefuseSecret(p.Topic) != nil {
			p.Topic = ""
		}
		if i >= 0 {
			_ = assign(&items[i], p.Kind, p.Topic) // a kind that does not exist leaves the item as it was
		}
	}
	return nil
}

func place(ctx context.Context, dir string) (project *runner.Project, discard func(), err error) {
	if project, err = runner.Open(ctx, dir); !errors.Is(err, git.ErrNotRepo) {
		return project, func() {}, err
	}
	empty, err := os.MkdirTemp("", "loopgate-triage-")
	if err != nil {
		return nil, func() {}, err
	}
	if _, err = git.Init(ctx, empty, "Start"); err == nil {
		project, err = runner.Open(ctx, empty)
	}
	if err == nil { // so that the record of what the call cost outlasts the folder
		project.Store = state.NewStore(filepath.Join(project.Cache, "..", "..", "no-project"), project.Repo.CommonDir)
	}
	return project, func() {
		if _ = os.RemoveAll(empty); project != nil {
			_ = os.RemoveAll(project.Cache)
		}
	}, err
}

func assign(item *vault.Item, kind, topic string) error {
	kind = strings.ToLower(strings.TrimSpace(kind))
	switch {
	case !slices.Contains(vault.Kinds, vault.Kind(kind)):
		return fmt.Errorf("%q is not a kind; use fact, idea, task, noise or keep", kind)
	case item.Held != "" && vault.Kind(kind) != vault.Unsorted:
		return fmt.Errorf("item %s must stay: %s", item.ID, item.Held)
	}
	if item.Kind, item.Topic = vault.Kind(kind), ""; item.Kind == vault.AFact {
		item.Topic = text.Head(text.Line(topic), longestTopic)
	}
	return nil
}

// Decide applies the user's ID=KIND or ID=fact:TOPIC. Where they have the list before them, numbered allows an item's
// number for its id; at any other time the numbers may have moved.
func Decide(items []vault.Item, decision string, numbered bool) error {
	name, rest, ok := strings.Cut(strings.TrimSpace(decision), "=")
	if !ok {
		return fmt.Errorf("%q is not of the form ITEM=KIND", decision)
	}
	name = strings.TrimSpace(name)
	i := slices.IndexFunc(items, func(item vault.Item) bool { return item.ID == name })
	if number, err := strconv.Atoi(name); i < 0 && numbered && err == nil && number <= len(items) {
		i = number - 1
	}
	if i < 0 {
		return fmt.Errorf("the inbox has no item %s; it may have been edited or filed since it was listed", name)
	}
	kind, topic, _ := strings.Cut(rest, ":")
	return assign(&items[i], kind, topic)
}

// Split takes "1=task 2=fact:Build times, 3=noise" apart.
func Split(line string) (decisions []string) {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == ',' }) {
		if last := len(decisions) - 1; last >= 0 && !strings.Contains(word, "=") {
			decisions[last] += " " + word
		} else {
			decisions = append(decisions, word)
		}
	}
	return decisions
}
