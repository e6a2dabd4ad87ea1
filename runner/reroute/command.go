package reroute

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

const pathCharacters = `[^\s:;,=&|<>()'"` + "`" + `]`

var (
	plainWord = text.Pattern(`^[\w@%+./-]*$`)
	pathWord  = text.Pattern(`^` + pathCharacters + `+`)
)

// replacePaths calls move with each word of a text that could be a path, and puts in what it returns. In a shell
// command, the home folder has more spellings and a replacement may need quotes.
func (m *Map) replacePaths(text string, shell bool, move func(path string) (string, error)) (string, error) {
	var out strings.Builder
	var quote byte
	for text != "" {
		word, path := m.firstPath(text, shell)
		if word == "" {
			if c := text[0]; quote == c {
				quote = 0
			} else if quote == 0 && (c == '"' || c == '\'') {
				quote = c
			}
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		moved, err := move(path)
		if quote == '"' && strings.Contains(word, `"`) { // as in "$HOME"/project
			if quote = 0; moved != path {
				out.WriteByte('"')
			}
		}
		switch {
		case err != nil:
			return "", err
		case moved == path:
			out.WriteString(word)
		case shell:
			out.WriteString(quoteWithin(quote, moved, path))
		default:
			out.WriteString(moved)
		}
		text = text[len(word):]
	}
	return out.String(), nil
}

// firstPath reads the word that a text starts with. The checkout's own path may hold characters that end any other.
func (m *Map) firstPath(text string, shell bool) (word, path string) {
	if flag := text[:min(len(text), 3)]; flag == "-I/" || flag == "-L/" || flag == "-C/" {
		return flag[:2], flag[:2]
	}
	if strings.HasPrefix(text, "//") { // a URL: it names a host, or a file after the last of these slashes
		if slashes := len(text) - len(strings.TrimLeft(text, "/")); slashes > 2 {
			return text[:slashes-1], ""
		}
		return pathWord().FindString(text), ""
	}
	home := os.Getenv("HOME")
	starts := [][2]string{{"", ""}}
	if shell && home != "" {
		starts = [][2]string{{"~/", home + "/"}, {"$HOME/", home + "/"}, {"${HOME}/", home + "/"}, {`$HOME"/`, home + "/"}, {`${HOME}"/`, home + "/"}, {"", ""}}
	}
	for _, start := range starts {
		rest, matches := strings.CutPrefix(text, start[0])
		if !matches {
			continue
		}
		for _, spelling := range m.spellings {
			tail, under := strings.CutPrefix(spelling, start[1])
			for _, written := range []string{tail, strings.ReplaceAll(tail, " ", `\ `)} {
				if after, names := strings.CutPrefix(rest, written); under && names {
					more := pathWord().FindString(after)
					return start[0] + written + more, spelling + more
				}
			}
		}
		more := pathWord().FindString(rest)
		return start[0] + more, start[1] + more
	}
	return "", ""
}

// quoteWithin writes a moved path where a quote may be open. What it shares with the old one's end stays bare, as
// that may be a pattern or a variable.
func quoteWithin(quote byte, moved, old string) string {
	head, tail := moved, ""
	for base := filepath.Base(head); !strings.Contains(base, " ") && strings.HasSuffix(old, "/"+base+tail); base = filepath.Base(head) {
		head, tail = filepath.Dir(head), "/"+base+tail
	}
	switch {
	case plainWord().MatchString(head):
		return moved
	case quote == 0:
		return text.ShellQuote(head) + tail
	}
	return string(quote) + text.ShellQuote(head) + string(quote) + tail
}

// rewrite moves the paths in a command that lead to the checkout, or to a Python environment of the user's.
func (r *Route) rewrite(command string, isSetup bool) (string, error) {
	m := r.m
	words := strings.Fields(command)
	return m.replacePaths(command, true, func(path string) (string, error) {
		if prefix, rest, found := virtualPrefix(fspath.From(m.checkout, path)); found && strings.Contains(path, "/") {
			name, inside := m.inCheckout(prefix)
			madeHere := isSetup || slices.Contains(words, name)
			if !inside || !isVirtual(m.twin(name)) && (filepath.IsAbs(path) || !madeHere) {
				python, err := m.standInFor(prefix)
				if err != nil {
					return "", err
				}
				return filepath.Join(python.standIn, rest), nil
			}
		}
		name, inside := m.inCheckout(path)
		switch {
		case !inside || isSetup && m.onlyInCheckout(name): // setup may fetch from the checkout
			return path, nil
		case m.onlyInCheckout(name):
			if target, inside := m.inCheckout(fspath.Resolve(path)); inside && !isDependency(target) && !m.holdsHome() && (isFolder(path) || isProgram(path)) {
				r.doubtIgnored(name)
			}
			return path, nil
		case strings.HasSuffix(path, "/"):
			return m.twin(name) + "/", nil
		}
		return m.twin(name), nil
	})
}

// auditFiles looks in the build files, and in the scripts that a command names, for the checkout's path. They belong
// to the snapshot, so they cannot be rewritten.
func (r *Route) auditFiles(command string) {
	m := r.m
	files := m.find(m.workspace, slices.Concat(manifests, []string{"Makefile", "GNUmakefile", "justfile", "tox.ini", "pom.xml", ".cargo/config.toml"})...)
	for _, word := range strings.Fields(command) {
		if word = strings.Trim(word, `'";()`); filepath.IsLocal(word) {
			files = append(files, filepath.Clean(word))
		}
	}
	for _, file := range files {
		content := read(m.twin(file))
		if file == "go.work" || !slices.ContainsFunc(m.spellings, func(s string) bool { return strings.Contains(content, filepath.Base(s)) }) {
			continue
		}
		for line := range strings.Lines(content) {
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				continue
			}
			_, _ = m.replacePaths(line, true, func(path string) (string, error) {
				if name, inside := m.inCheckout(path); inside && !m.holdsHome() && !isDependency(name) && fspath.Exists(path) {
					r.doubt("%s names your checkout (%s); make that path relative", file, path)
				}
				return path, nil
			})
		}
	}
}
