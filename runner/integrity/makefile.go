package integrity

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// makefile is a Makefile and what it includes, read far enough to tell which lines a target depends on.
type makefile struct {
	reach *reach
	at    site
	lines []*makeLine
	phony []string
	built map[string]bool
}

type makeLine struct {
	file, text string
	targets    []string // of a rule, and of each line of its recipe
	needs      []string
	recipe     bool
	variable   string
	value      string
	used       bool
}

var (
	makeAssignment = text.Pattern(`^(?:(?:export|override) )*([\w.-]+) ?(?::{0,2}|[+?!])= ?(.*)|^(?:override )?define ([\w.-]+)`)
	makeRule       = text.Pattern(`^([^:=]+?) ?::?([^;]*)(?:;(.*))?$`)
	makeInclude    = text.Pattern(`^[-s]?include (.*)`)
	makeReference  = text.Pattern(`\$[({](?:call )?([\w.-]+)[)}:,]|^ifn?def ([\w.-]+)`)
	makeGlobal     = text.Pattern(`^(export |unexport |(SHELL|PATH|MAKE\w*|\.\w+) ?[:+?]*=|\.(IGNORE|ONESHELL|DEFAULT|EXPORT_ALL_VARIABLES) ?:|\$\(eval )`)
	makeCondition  = text.Pattern(`^(ifn?eq|ifn?def|else|endif)\b`)
)

func (r *reach) make(args []string, at site) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	var targets []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			at.dir = path.Join(at.dir, args[i])
		case arg == "-f" && i+1 < len(args):
			i++
			names = args[i : i+1]
		case !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && strings.Trim(arg, "0123456789") != "":
			targets = append(targets, arg)
		}
	}
	if strings.HasPrefix(at.dir, "..") || !r.first(slices.Concat([]string{"make", at.dir}, names, targets)...) {
		return
	}
	m := &makefile{reach: r, at: site{dir: at.dir}, built: map[string]bool{}}
	for _, name := range names {
		if m.load(path.Join(at.dir, name)) {
			break
		}
	}
	if len(m.lines) == 0 {
		r.programs[unknownProgram] = true
	}
	for _, line := range m.lines {
		if len(targets) == 0 && len(line.targets) > 0 && !strings.HasPrefix(line.targets[0], ".") {
			targets = line.targets[:1]
		}
		if line.variable == ".DEFAULT_GOAL" {
			targets = append(slices.Clip(targets), line.value)
		}
		if makeGlobal().MatchString(line.text) && !line.recipe {
			m.use(line)
		}
	}
	for _, target := range targets {
		m.build(target)
	}
	m.record()
}

func (m *makefile) load(file string) bool {
	if strings.HasPrefix(file, "..") || strings.ContainsAny(file, "$*") || slices.ContainsFunc(m.lines, func(l *makeLine) bool { return l.file == file }) {
		return false
	}
	source, ok := m.reach.tree.text(file)
	var rule []string
	var defining string
	for raw := range strings.Lines(strings.ReplaceAll(source, "\\\n", " ")) {
		line := &makeLine{file: file, text: strings.Join(strings.Fields(raw), " ")}
		if raw[0] != '\t' {
			line.text, _, _ = strings.Cut(line.text, " #")
		}
		if line.text == "" || strings.HasPrefix(strings.TrimPrefix(line.text, "@"), "#") {
			continue
		}
		m.lines = append(m.lines, line)
		assignment, header := makeAssignment().FindStringSubmatch(line.text), makeRule().FindStringSubmatch(line.text)
		switch include := makeInclude().FindStringSubmatch(line.text); {
		case line.text == "endef":
			defining = ""
		case defining != "":
			line.variable, line.value = defining, line.text
		case raw[0] == '\t' && rule != nil:
			line.targets, line.recipe, line.value = rule, true, line.text
		case makeCondition().MatchString(line.text):
		case assignment != nil:
			line.variable, line.value, defining, rule = assignment[1]+assignment[3], assignment[2], assignment[3], nil
		case include != nil:
			for _, name := range strings.Fields(m.expand(include[1])) {
				m.load(path.Join(m.at.dir, name))
			}
		case header != nil && header[1] == ".PHONY":
			m.phony = append(m.phony, strings.Fields(m.expand(header[2]))...)
		case header != nil:
			rule = strings.Fields(m.expand(header[1]))
			line.targets, line.needs, line.value = rule, strings.Fields(m.expand(header[2])), header[3]
		}
	}
	return ok
}

// expand puts in the plain variables, a few levels deep.
func (m *makefile) expand(s string) string {
	for depth := 0; depth < 4 && len(s) < 10_000 && strings.Contains(s, "$"); depth++ {
		s = makeReference().ReplaceAllStringFunc(s, func(reference string) string {
			name := strings.Trim(reference, "$(){}")
			if name == "MAKE" {
				return "make"
			}
			for _, line := range slices.Backward(m.lines) {
				if line.variable == name && len(line.value) < 500 {
					return line.value
				}
			}
			return reference
		})
	}
	return s
}

func (m *makefile) build(target string) {
	if m.built[target] {
		return
	}
	m.built[target] = true
	for _, line := range m.lines {
		if line.used || !slices.ContainsFunc(line.targets, func(t string) bool {
			prefix, suffix, pattern := strings.Cut(t, "%")
			return t == target || pattern && strings.HasPrefix(target, prefix) && strings.HasSuffix(target, suffix)
		}) {
			continue
		}
		m.use(line)
		if !line.recipe && len(line.needs) == 0 && !slices.Contains(m.phony, target) {
			m.reach.targets[path.Join(m.at.dir, target)] = true
		}
		for _, need := range line.needs {
			m.build(need)
		}
		m.reach.shell(strings.ReplaceAll(strings.TrimLeft(m.expand(line.value), "@-+ "), "$$", "$"), m.at)
	}
}

// use marks a line, and the variables that it refers to.
func (m *makefile) use(line *makeLine) {
	line.used = true
	for _, reference := range makeReference().FindAllStringSubmatch(line.text, -1) {
		for _, other := range m.lines {
			if other.variable == reference[1]+reference[2] && !other.used {
				m.use(other)
			}
		}
	}
}

// record notes the used lines, each with the conditionals around it.
func (m *makefile) record() {
	var open [][]*makeLine
	enclosing := map[*makeLine][]*makeLine{}
	for _, line := range m.lines {
		switch keyword := makeCondition().FindString(line.text); {
		case line.recipe || keyword == "":
			enclosing[line] = slices.Concat(open...)
		case strings.HasPrefix(keyword, "if"):
			open = append(open, []*makeLine{line})
		case len(open) > 0 && keyword == "else":
			open[len(open)-1] = append(open[len(open)-1], line)
		case len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	for _, line := range m.lines {
		for _, condition := range enclosing[line] {
			if line.used && !condition.used {
				m.use(condition)
			}
		}
	}
	for _, line := range m.lines {
		if !line.used {
			continue
		}
		text := line.text
		for _, condition := range enclosing[line] {
			text += " under " + condition.text
		}
		m.reach.files[line.file] = append(m.reach.files[line.file], text)
	}
}
