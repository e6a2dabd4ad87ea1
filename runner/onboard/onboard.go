// Package onboard writes a project's first .loops folder.
// Layer: policies and tools.
package onboard

import (
	_ "embed"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/specs"
)

//go:embed CONTEXT.md.tmpl
var contextTemplate string

// Report is what Init found and did. Its JSON form is the output of `loopgate init --json`.
type Report struct {
	Root string `json:"root"`
	specs.Survey
	Commands []Command `json:"commands"`
	Files    []File    `json:"files"`
	Proposed *Roles    `json:"proposed,omitempty"`
	Notes    []string  `json:"notes"`
	Next     []Step    `json:"next"`
}

// Step is a command to run after Init.
type Step struct {
	Command string `json:"command"`
	Why     string `json:"why"`
}

// Command is one detected command.
type Command struct {
	Purpose string `json:"purpose"` // Set up, Test, Types or Lint
	Run     string `json:"run"`
}

// File is one of the files that Init sees to.
type File struct {
	Path    string `json:"path"`
	Created bool   `json:"created"` // else it was there, and is untouched
}

// Init writes CONTEXT.md and config.yaml where they are missing. It runs none of the project's code.
func Init(root string, inGit bool) (Report, error) { return InitProposing(root, inGit, nil) }

// InitProposing is Init that also proposes roles, unless they are nil.
func InitProposing(root string, inGit bool, roles *Roles) (Report, error) {
	r := Report{Root: root, Proposed: roles, Survey: specs.SurveyOf(root), Commands: []Command{}, Notes: []string{}}
	checks := r.Checks()
	setup := r.Setup(checks)
	if setup != "" {
		r.Commands = append(r.Commands, Command{"Set up", setup})
	}
	for _, check := range checks {
		purpose := "Test"
		if check.Optional {
			purpose = "Lint"
		} else if strings.HasSuffix(check.Name, "typecheck") {
			purpose = "Types"
		}
		r.Commands = append(r.Commands, Command{purpose, check.Run})
	}
	about, err := r.context(present(root, "AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONTRIBUTING.md", ".editorconfig"))
	if err == nil {
		err = r.create([]byte(about), ".loops/CONTEXT.md")
	}
	if err == nil {
		err = r.create(specs.ConfigSchema.Link(append(specs.RenderConfig(checks, setup), roles.config()...)), ".loops/config.yaml", ".loops/config.yml", ".loops/config.json")
	}
	if err == nil && r.Files[1].Created {
		specs.ConfigSchema.PutBeside(filepath.Join(root, r.Files[1].Path))
	}
	r.advise(inGit)
	return r, err
}

func (r *Report) context(guides []string) (string, error) {
	var about strings.Builder
	err := template.Must(template.New("").Parse(contextTemplate)).Execute(&about, struct {
		*Report
		Guides []string
	}{r, guides})
	return about.String(), err
}

// SaysNothing reports whether a CONTEXT.md is empty, or still as Init writes it when it finds nothing.
func SaysNothing(about string) bool {
	blank, _ := new(Report).context(nil)
	about = strings.TrimSpace(about)
	return about == "" || about == strings.TrimSpace(blank)
}

func present(root string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fspath.Exists(filepath.Join(root, name)) })
}

// create writes the first of names, unless the file is there under any of them.
func (r *Report) create(content []byte, names ...string) error {
	if found := present(r.Root, names...); len(found) > 0 {
		r.Files = append(r.Files, File{Path: found[0]})
		return nil
	}
	err := atomicfile.Create(filepath.Join(r.Root, names[0]), content, 0o644)
	r.Files = append(r.Files, File{names[0], err == nil})
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (r *Report) advise(inGit bool) {
	config, err := specs.LoadConfig(r.Root)
	found := r.Checks()
	switch {
	case err != nil:
		r.Notes = append(r.Notes, "The config is broken: "+err.Error())
	case config.Checks == nil && found == nil:
		r.Notes = append(r.Notes, "No test command was found. Until the config has checks, each L2 or L3 run looks again.")
	case config.Checks == nil:
		r.Notes = append(r.Notes, "The config has no checks, so only L2 and L3 runs use these. Add them under checks, or delete the config and repeat this.")
	case found != nil && !slices.ContainsFunc(config.Checks, func(c specs.Check) bool { return c.Run == found[0].Run }):
		r.Notes = append(r.Notes, "The config has checks of its own, and runs use those.")
	}
	for _, file := range r.Unreadable {
		r.Notes = append(r.Notes, file+" is not valid JSON, so its scripts were not read.")
	}
	if r.More > 0 {
		r.Notes = append(r.Notes, "This project has more parts than are listed. Add checks for the rest, or one command for all.")
	}
	if secrets := present(r.Root, ".env", ".env.local", ".env.test"); len(secrets) > 0 && len(config.Copy) == 0 {
		r.Notes = append(r.Notes, "Files that git ignores stay out of workspaces. If the tests need "+strings.Join(secrets, " or ")+", list it under copy in the config.")
	}
	if r.Proposed != nil {
		r.Notes = append(r.Notes, r.Proposed.note())
	}
	if !inGit {
		r.Next = append(r.Next, Step{"git init", "loops need a git repository"})
	}
	r.Next = append(r.Next, Step{"loopgate doctor", "try the checks in a workspace, and find the agents"}, Step{"loopgate compass", "pick a first loop"})
}
