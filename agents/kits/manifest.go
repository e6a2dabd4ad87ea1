// Package kits offers packs of specs and chat commands from a manifest. A manifest is someone else's text: all of a kit
// is read and checked first, and what the user is shown is what gets written.
// Layer: policies and tools.
package kits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/agents/install"
	"loopgate/internal/jsonc"
	"loopgate/internal/text"
	"loopgate/specs"
)

const (
	manifestName    = "kits.yaml"
	manifestVersion = 1
	mostKits        = 50
	mostParts       = 20 // specs, chat commands and set-up commands in one kit
	specsDir        = ".loops/specs"
)

type manifest struct {
	Version int     `yaml:"version"`
	Kits    []entry `yaml:"kits"`
}

type entry struct {
	Name        string   `yaml:"name"`
	Description string   `yaml:"description"`
	Specs       []string `yaml:"specs"`
	Commands    []string `yaml:"commands"`
	Setup       []string `yaml:"setup"`
}

// Kit is one pack, read in full.
type Kit struct {
	Name, Description, Source string
	Err                       error // why it cannot be installed; the other kits are none the worse

	parts []part
	setup []string
}

// part is a file of a kit: a spec or a chat command.
type part struct {
	path, content string // where it goes, from the project's root
	spec          *specs.Spec
	command       *install.Command
}

// Load reads the kits that from names: see open.
func Load(ctx context.Context, from string) ([]Kit, error) {
	src, err := open(ctx, from)
	if err != nil {
		return nil, err
	}
	defer src.close()
	content, err := src.text(manifestName)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	entries, err := parseManifest(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %s", src.name, manifestName, text.Head(text.Line(err.Error()), 400))
	}
	var all []Kit
	for _, e := range entries {
		kit := Kit{Name: e.Name, Description: text.Head(text.Line(e.Description), 200), Source: src.name, setup: e.Setup}
		kit.parts, kit.Err = readParts(src, e)
		all = append(all, kit)
	}
	return all, ctx.Err()
}

var kitName = text.Pattern(`^[a-z0-9][a-z0-9-]{0,39}$`)

func parseManifest(content string) ([]entry, error) {
	var m manifest
	decoder := yaml.NewDecoder(strings.NewReader(content))
	decoder.KnownFields(true)
	switch err := decoder.Decode(&m); {
	case m.Version > manifestVersion:
		return nil, fmt.Errorf("it has version %d, and this loopgate reads version %d; update loopgate", m.Version, manifestVersion)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%s; a manifest has version and kits, and a kit has name, description, specs, commands and setup",
			strings.NewReplacer("yaml: unmarshal errors:", "", "yaml: ", "", " in type kits.entry", "", " in type kits.manifest", "").Replace(err.Error()))
	case m.Version < 1:
		return nil, fmt.Errorf(`it needs the line "version: %d"`, manifestVersion)
	case len(m.Kits) == 0 || len(m.Kits) > mostKits:
		return nil, fmt.Errorf("it must list from 1 to %d kits", mostKits)
	}
	for i, e := range m.Kits {
		if !kitName().MatchString(e.Name) {
			return nil, fmt.Errorf("%.60q cannot name a kit; use up to 40 small letters, digits and dashes", e.Name)
		}
		if slices.ContainsFunc(m.Kits[:i], func(earlier entry) bool { return earlier.Name == e.Name }) {
			return nil, fmt.Errorf("two kits are named %s; rename one", e.Name)
		}
	}
	return m.Kits, nil
}

func readParts(src source, e entry) (parts []part, _ error) {
	files := slices.Concat(e.Specs, e.Commands)
	if len(files) == 0 || len(files)+len(e.Setup) > mostParts {
		return nil, fmt.Errorf("a kit needs a spec or a chat command, and may hold %d things in all", mostParts)
	}
	if found := hidden(strings.Join(e.Setup, "\n")); found != "" {
		return nil, fmt.Errorf("a set-up command holds %s, which could hide text from you", found)
	}
	taken := map[string]bool{}
	for i, file := range files {
		content, err := src.text(file)
		if err != nil {
			return nil, err
		}
		read := readCommand
		if i < len(e.Specs) {
			read = readSpec
		}
		p, err := read(file, content)
		if err != nil {
			return nil, err
		}
		name := strings.ToLower(strings.TrimSuffix(p.path, path.Ext(p.path))) // some disks ignore case
		if taken[name] {
			return nil, fmt.Errorf("%s has the name of another file of the kit; rename it", file)
		}
		taken[name], parts = true, append(parts, p)
	}
	return parts, nil
}

func readCommand(file, content string) (part, error) {
	command, err := install.ParseCommand(file, content)
	return part{path: path.Join(install.CommandsDir, path.Base(file)), content: content, command: &command}, err
}

func readSpec(file, content string) (part, error) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file)) {
		return part{}, fmt.Errorf("%s: the name of a spec ends in .yaml, .yml or .json", text.Line(file))
	}
	spec, err := specs.Parse(file, []byte(content))
	if err != nil {
		return part{}, err
	}
	if err := specs.ValidSlug(spec.Slug); err != nil {
		return part{}, err
	}
	for _, check := range spec.Checks {
		if found := hidden(check.Run); found != "" { // written as an escape, such as "\e"
			return part{}, fmt.Errorf("%s: a check holds %s, which could hide text from you", file, found)
		}
	}
	if isJSON := strings.HasPrefix(strings.TrimSpace(jsonc.Plain(content)), "{"); !isJSON && !strings.Contains(content, "yaml-language-server:") {
		content = string(specs.SpecSchema.Link([]byte(content)))
	}
	return part{path: path.Join(specsDir, path.Base(file)), content: content, spec: &spec}, nil
}

// Pick finds kits by name, in the order given.
func Pick(all []Kit, names []string) (picked []Kit, _ error) {
	var known []string
	for _, kit := range all {
		known = append(known, kit.Name)
	}
	for i, name := range names {
		at := slices.Index(known, name)
		switch {
		case at < 0:
			return nil, fmt.Errorf("there is no kit %q; choose from %s", name, strings.Join(known, ", "))
		case all[at].Err != nil:
			return nil, fmt.Errorf("the kit %s is refused: %w", name, all[at].Err)
		case !slices.Contains(names[:i], name):
			picked = append(picked, all[at])
		}
	}
	return picked, nil
}
