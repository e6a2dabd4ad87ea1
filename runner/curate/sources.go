package curate

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

// Kind is the part that a file plays.
type Kind string

// An agent writes the first three for itself. People write rules.
const (
	Index Kind = "index" // a MEMORY.md
	Topic Kind = "topic"
	Daily Kind = "daily"
	Rules Kind = "rules"
)

// The agents that read the files. Many read AGENTS.md.
const (
	claude   = "claude"
	anyAgent = "agents"
	gemini   = "gemini"
	copilot  = "copilot"
	openClaw = "openclaw"
)

const (
	memoryName   = "MEMORY.md"
	copilotName  = ".github/copilot-instructions.md"
	mostInFolder = 500
	latestDays   = 30
)

// source is a memory or rule file that exists.
type source struct {
	*file
	rulefile.Outline
	name     string // as shown
	kind     Kind
	reader   string
	personal bool // it is about no one project
	scope    []string
	badFront error
	entries  []*entry
	topic
}

// entry is a block of a source, read for its meaning.
type entry struct {
	rulefile.Block
	source      *source
	prose, code string
	lead        *entry // the line that ends in a colon above its list, if any
	statement
}

// Spot is where an entry stands.
type Spot struct {
	File string `json:"file"`
	Path string `json:"path"` // absolute
	Line int    `json:"line"`
	Text string `json:"text"` // on one line, cut, and without secrets
}

func (s Spot) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Memory is all the memory and rule files of a project, as they were when read.
type Memory struct {
	Warnings []string // files that could not be read

	place    *Place
	sources  []*source
	entries  []*entry           // of all sources
	byTarget map[string]*source // by the path that its links lead to
	dir      string             // of Claude's auto-memory
	hidden   *text.Masker
}

// Read reads them. With only set, it reads just that agent's.
func (p *Place) Read(only string) (*Memory, error) {
	if readers := []string{claude, anyAgent, gemini, copilot, openClaw}; only != "" && !slices.Contains(readers, only) {
		return nil, refuse("%q keeps no memory that loopgate knows; use %s", only, strings.Join(readers, ", "))
	}
	m := &Memory{place: p, hidden: p.secrets(), Warnings: []string{}, byTarget: map[string]*source{}, dir: p.memoryDir()}
	seen := map[string]bool{}
	add := func(reader string, kind Kind, personal bool, paths ...string) {
		for _, path := range paths {
			if target := fspath.Resolve(path); !seen[target] && cmp.Or(only, reader) == reader {
				seen[target] = true
				m.add(&source{reader: reader, kind: kind, personal: personal}, path)
			}
		}
	}
	dir, workspace := m.dir, p.openClawDir()
	add(claude, Index, false, filepath.Join(dir, memoryName))
	add(claude, Topic, false, m.markdownIn(dir)...)
	add(claude, Rules, false, p.in("CLAUDE.md"), p.in(".claude/CLAUDE.md"), p.in("CLAUDE.local.md"))
	add(claude, Rules, false, m.markdownIn(p.in(".claude/rules"))...)
	add(claude, Rules, true, filepath.Join(p.claude, "CLAUDE.md"))
	add(claude, Rules, true, m.markdownIn(filepath.Join(p.claude, "rules"))...)
	add(openClaw, Index, true, filepath.Join(workspace, memoryName))
	notes := m.markdownIn(filepath.Join(workspace, "memory"))
	days := slices.DeleteFunc(slices.Clone(notes), func(path string) bool { return !isDay(path) })
	add(openClaw, Topic, true, slices.DeleteFunc(notes, isDay)...)
	add(openClaw, Daily, true, days[max(0, len(days)-latestDays):]...)
	add(openClaw, Rules, true, filepath.Join(workspace, "AGENTS.md"), filepath.Join(workspace, "TOOLS.md"))
	add(anyAgent, Rules, false, p.in("AGENTS.md"))
	add(gemini, Rules, false, p.in("GEMINI.md"))
	add(gemini, Rules, true, filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), p.home), ".gemini", "GEMINI.md"))
	add(copilot, Rules, false, p.in(copilotName))
	return m, nil
}

var dayName = text.Pattern(`^\d{4}-\d\d-\d\d`)

func isDay(path string) bool { return dayName().MatchString(filepath.Base(path)) }

var workspaceSetting = text.Pattern(`(?m)^(?:[^/\n]*[\s{,])?["']?workspace["']?\s*:\s*["']([^"'\n]+)["']`)

// openClawDir is OpenClaw's workspace: this project if it is one, else the one that OpenClaw would use.
func (p *Place) openClawDir() string {
	if fspath.Exists(p.in("SOUL.md")) && (fspath.Exists(p.in(memoryName)) || fspath.Exists(p.in("memory"))) {
		return p.Root
	}
	base, older := filepath.Join(p.home, ".openclaw"), ""
	if profile := os.Getenv("OPENCLAW_PROFILE"); profile != "" && profile != "default" {
		base, older = base+"-"+profile, filepath.Join(base, "workspace-"+profile)
	}
	base = p.expand(cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), base))
	dir := filepath.Join(base, "workspace")
	// The settings are JSON5, and only this one string is wanted of them.
	if set := workspaceSetting().FindStringSubmatch(readSmall(filepath.Join(base, "openclaw.json"))); set != nil {
		dir = fspath.From(base, p.expand(set[1]))
	} else if !fspath.Exists(dir) && fspath.Exists(older) {
		dir = older
	}
	return p.expand(cmp.Or(os.Getenv("OPENCLAW_WORKSPACE_DIR"), dir))
}

func (m *Memory) markdownIn(dir string) []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, found fs.DirEntry, err error) error {
		switch {
		case err != nil && fspath.Exists(filepath.Join(dir, name)):
			m.Warnings = append(m.Warnings, m.place.short(filepath.Join(dir, name))+" cannot be listed")
		case err == nil && !found.IsDir() && strings.EqualFold(filepath.Ext(name), ".md") && found.Name()[0] != '.':
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	if len(paths) > mostInFolder {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%s has %d files; only the last %d were read", m.place.short(dir), len(paths), mostInFolder))
	}
	return paths[max(0, len(paths)-mostInFolder):]
}

func (m *Memory) add(s *source, path string) {
	var err error
	if s.file, err = readFile(path); err != nil {
		m.Warnings = append(m.Warnings, err.Error())
		return
	} else if !s.exists {
		return
	}
	texts := mdfile.Texts(s.lines)
	s.name, s.Outline = m.nameOf(path), rulefile.Parse(texts)
	if s.kind == Rules {
		s.scope, s.badFront = scopeOf(texts[:s.Body])
	}
	var lead *entry
	for _, b := range s.Blocks {
		e := &entry{Block: b, source: s}
		e.prose, e.code = rulefile.Divide(texts[b.Start:b.End])
		e.statement = stated(e.gist(), e.code)
		if first := strings.TrimSpace(texts[b.Start]); strings.TrimSpace(rulefile.WithoutMarker(first)) == first {
			if lead = nil; e.endsInColon() {
				lead = e
			}
		} else if lead != nil && lead.Heading == e.Heading {
			e.lead = lead
		}
		s.entries = append(s.entries, e)
	}
	if s.kind == Topic {
		s.readTopic()
	}
	m.entries = append(m.entries, s.entries...)
	m.sources, m.byTarget[fspath.Resolve(path)] = append(m.sources, s), s
}

// nameOf keeps Claude's own notes short, since their folder's name is a whole path.
func (m *Memory) nameOf(path string) string {
	switch name, ok := strings.CutPrefix(path, m.dir+"/"); {
	case !ok:
		return m.place.short(path)
	case name == memoryName && m.place.openClawDir() != m.place.Root:
		return name
	default:
		return "auto-memory/" + name
	}
}

// scopeOf reads the globs of a rule file's frontmatter: a list, or one string with commas.
func scopeOf(frontmatter []string) ([]string, error) {
	fields, _, _ := mdfile.FrontMatter(frontmatter)
	var front struct{ Paths yaml.Node }
	var globs []string
	err := yaml.Unmarshal([]byte(strings.Join(fields, "\n")), &front)
	switch {
	case err != nil:
	case front.Paths.Kind == yaml.SequenceNode:
		err = front.Paths.Decode(&globs)
	default:
		globs = splitGlobs(front.Paths.Value)
	}
	return globs, err
}

var oneGlob = text.Pattern(`(?:\{[^}]*\}|[^,])+`)

// splitGlobs splits at the commas outside braces.
func splitGlobs(lists ...string) []string {
	var globs []string
	for _, glob := range oneGlob().FindAllString(strings.Join(lists, ","), -1) {
		if glob = strings.TrimPrefix(strings.TrimSpace(glob), "./"); glob != "" && !slices.Contains(globs, glob) {
			globs = append(globs, glob)
		}
	}
	return globs
}

func (m *Memory) sourceAt(path string) *source {
	if path == "" {
		return nil
	}
	return m.byTarget[fspath.Resolve(path)]
}

func (e *entry) isNote() bool { return e.source.kind != Rules }

func (e *entry) texts() []string { return mdfile.Texts(e.source.lines[e.Start:e.End]) }

var pointerLine = text.Pattern(`^[^\pL\pN[]*\[([^\]]*)\]\(<?([^):>]+\.md)>?\)(?:\*\*)?[\s:—–-]*(.*)$`)

// pointee is the topic file that a line of an index stands for, if it is such a line.
func (e *entry) pointee() string {
	if parts := pointerLine().FindStringSubmatch(e.prose); parts != nil && e.source.kind == Index {
		return fspath.From(filepath.Dir(e.source.path), strings.ReplaceAll(parts[2], "%20", " "))
	}
	return ""
}

// gist is what an entry says, without its reasons or, in an index, its link.
func (e *entry) gist() string {
	if e.pointee() != "" {
		parts := pointerLine().FindStringSubmatch(e.prose)
		return cmp.Or(parts[3], parts[1])
	}
	gist, _, _ := strings.Cut(e.prose, " **Why")
	return gist
}
