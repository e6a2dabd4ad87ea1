package kits

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/install"
	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/specs"
)

// State is how a kit stands in a project.
type State string

// The states.
const (
	Available State = "available"
	Present   State = "present" // it was added before, or each of its files is there
	Refused   State = "refused"
	Added     State = "added"
	Declined  State = "declined"
)

// Offer is all that adding a kit would do.
type Offer struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Source      string           `json:"source"`
	State       State            `json:"state"`
	Error       string           `json:"error,omitempty"` // why it is refused
	Files       []install.Change `json:"files"`
	Runs        []Run            `json:"runs"`
	Warnings    []string         `json:"warnings"`
	Notes       []string         `json:"notes"`
	Use         []string         `json:"use"` // what to type once it is added
}

// Run is a command that a kit brings.
type Run struct {
	When    string `json:"when"`
	Command string `json:"command"`
}

// Text is a file of a kit, in full.
type Text struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Texts returns the kit's specs and chat commands as they would be written.
func (k Kit) Texts() []Text {
	texts := []Text{}
	for _, p := range k.parts {
		texts = append(texts, Text{p.path, p.content})
	}
	return texts
}

// Offer says what adding the kit to a project would do. It changes nothing.
func (k Kit) Offer(root string) (Offer, error) {
	o := Offer{
		Name: k.Name, Description: k.Description, Source: k.Source, State: Available,
		Files: []install.Change{}, Runs: []Run{}, Warnings: []string{}, Notes: []string{}, Use: []string{},
	}
	if k.Err != nil {
		o.State, o.Error = Refused, text.Line(k.Err.Error())
		return o, nil //nolint:nilerr // a refusal is the offer's content, and spoils no other kit
	}
	added, err := readRecord(root)
	if err != nil {
		return o, err
	}
	for _, command := range k.setup {
		o.Runs = append(o.Runs, Run{"once, as it is added, in your checkout", command})
	}
	var fresh []install.Command
	newSpec := ""
	for _, p := range k.parts {
		if taken := p.takenBy(root); taken != "" {
			o.Files = append(o.Files, install.Change{Path: taken, Action: install.Kept, Why: "it is there already"})
		} else if o.Files = append(o.Files, install.Change{Path: p.path, Action: install.Created}); p.command != nil {
			fresh = append(fresh, *p.command)
		} else {
			newSpec = p.path
		}
		if p.spec != nil {
			o.describeSpec(*p.spec)
		} else {
			o.describeCommand(*p.command)
		}
	}
	if added.find(k.Name) >= 0 || !slices.ContainsFunc(o.Files, func(c install.Change) bool { return c.Action == install.Created }) {
		o.State = Present
	}
	if newSpec != "" {
		o.describeSchema(root, specs.SpecSchema.Beside(newSpec))
	}
	return o, o.describeChats(root, fresh)
}

// takenBy returns the project's file that has this part's place, or "".
func (p part) takenBy(root string) string {
	places := []string{p.path}
	if p.spec != nil { // a second file of one slug would break both
		entries, _ := specs.List(root) // if the folder cannot be read, writing to it says why
		for _, e := range entries {
			if e.Slug == p.spec.Slug {
				places = append(places, strings.TrimPrefix(e.Path, root+"/"))
			}
		}
	}
	for _, place := range places {
		if fspath.Exists(filepath.Join(root, place)) {
			return place
		}
	}
	return ""
}

func (o *Offer) describeSpec(spec specs.Spec) {
	run := "loopgate run " + spec.Slug
	o.Use = append(o.Use, run)
	when := fmt.Sprintf("in `%s` (%s, proposes only)", run, spec.Autonomy)
	if spec.Autonomy.Edits() {
		when = fmt.Sprintf("in `%s` (%s, its agent edits and runs commands)", run, spec.Autonomy)
	}
	for _, check := range spec.Checks {
		o.Runs = append(o.Runs, Run{when, check.Run})
	}
	for _, args := range spec.DiffInputs(specs.BasePlaceholder) {
		o.Runs = append(o.Runs, Run{when, text.Line("git diff " + strings.Join(args, " "))})
	}
	if spec.WantsBacklog() {
		o.Runs = append(o.Runs, Run{when, specs.BacklogInput})
	}
	if spec.Checks == nil {
		o.Runs = append(o.Runs, Run{when, "# your project's own checks"})
	}
	warn := func(is bool, what string) {
		if is {
			o.Warnings = append(o.Warnings, spec.Slug+" "+text.Line(what))
		}
	}
	warn(spec.Autonomy == specs.L3 && !spec.HumanGate, "skips the gate: its changes land without your approval")
	warn(spec.Checker == specs.NoChecker, "has no checker")
	warn(spec.Autonomy.Edits() && spec.Checks != nil, "edits files without running your project's own checks")
	warn(slices.Contains(presets.Names(), spec.Slug), "takes the place of the preset of that name")
	agents := slices.DeleteFunc([]string{spec.Maker, spec.Checker, spec.Fallback}, func(a string) bool { return a == "" || a == specs.NoChecker })
	warn(len(agents) > 0, "chooses its own agents: "+strings.Join(agents, ", "))
}

// describeSchema lists the file that loopgate keeps beside specs for editors, if it is due to be written.
func (o *Offer) describeSchema(root, path string) {
	switch have, err := specs.ReadText(filepath.Join(root, path), largestRecord); {
	case err != nil:
		o.Files = append(o.Files, install.Change{Path: path, Action: install.Created})
	case have != string(specs.SpecSchema.JSON()):
		o.Files = append(o.Files, install.Change{Path: path, Action: install.Updated})
	}
}

func (o *Offer) describeCommand(command install.Command) {
	when := "in a chat, by the command " + command.Name()
	for _, snippet := range snippets(command.Body()) {
		o.Runs = append(o.Runs, Run{when, snippet})
	}
	for _, allowed := range command.Runs {
		o.Runs = append(o.Runs, Run{when + ", without asking", "loopgate " + allowed})
	}
}

func (o *Offer) describeChats(root string, commands []install.Command) error {
	report, err := install.AddCommands(root, commands, true)
	if err != nil {
		return err
	}
	o.Files = append(o.Files, report.Changes...)
	if len(report.Tools) == 0 && len(commands) > 0 {
		o.Notes = append(o.Notes, "its chat commands appear once you run `loopgate install --tool TOOL`")
	}
	tools, err := install.Select(report.Tools)
	for _, command := range commands {
		for _, tool := range tools {
			if typed := tool.Invocation(command.Name()); !slices.Contains(o.Use, typed) {
				o.Use = append(o.Use, typed)
			}
		}
	}
	return err
}
