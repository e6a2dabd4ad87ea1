package reroute

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

//go:embed sitecustomize.py
var hookSource string

var pythonManifests = []string{"pyproject.toml", "setup.py", "requirements.txt"}

// environment is a Python environment of the user's. Its stand-in is a virtual environment that sees all its packages,
// takes whatever is installed, and always loads the import hook.
type environment struct {
	prefix   string
	virtual  bool
	program  string   // the interpreter
	config   string   // the stand-in's pyvenv.cfg
	site     string   // where packages go, within a prefix
	scripts  []string // the folders of its console scripts
	standIn  string
	position int // of its folder in PATH
}

func isVirtual(prefix string) bool {
	return fspath.Exists(filepath.Join(prefix, "pyvenv.cfg")) && len(within(prefix, "lib/*/site-packages")) > 0
}

// virtualPrefix splits a path to the bin folder of a virtual environment, or to a program in it.
func virtualPrefix(path string) (prefix, rest string, found bool) {
	for _, bin := range []string{path, filepath.Dir(path)} {
		if prefix := filepath.Dir(bin); filepath.Base(bin) == "bin" && isVirtual(prefix) {
			return prefix, strings.TrimPrefix(path, prefix), true
		}
	}
	return "", "", false
}

func virtualEnvironment(prefix string) *environment {
	e := &environment{
		prefix: prefix, virtual: true, program: fspath.Resolve(filepath.Join(prefix, "bin", "python")),
		config: read(filepath.Join(prefix, "pyvenv.cfg")), scripts: []string{filepath.Join(prefix, "bin")},
	}
	for _, site := range within(prefix, "lib/*/site-packages") {
		e.site, _ = below(prefix, site)
	}
	return e
}

var altersPython = text.Pattern(`(^|[^/\w])pip3?\b|PYTHONPATH|python\S* -[IE]`)

// findPython makes a stand-in for the first Python on PATH. One that is no virtual environment needs it only where
// something may be installed, or where the hook in PYTHONPATH would not be heard.
func (m *Map) findPython(ctx context.Context, setup string, checks []string) (*environment, error) {
	for position, folder := range filepath.SplitList(m.getenv("PATH")) {
		program := filepath.Join(folder, "python3")
		if !filepath.IsAbs(folder) || !isProgram(program) {
			continue
		}
		var e *environment
		var err error
		if isVirtual(filepath.Dir(folder)) {
			e, err = m.standInFor(filepath.Dir(folder))
		} else if altersPython().MatchString(setup+"\n"+strings.Join(checks, "\n")) || setup != "" && m.find(m.checkout, pythonManifests...) != nil {
			if e = probe(ctx, program, m.checkout); e != nil {
				err = m.adopt(e)
			}
		}
		if e != nil {
			e.position = position
		}
		return e, err
	}
	return nil, nil
}

// probe asks a Python about itself, as it may be behind a version manager's shim. One that cannot answer is left alone.
func probe(ctx context.Context, program, dir string) *environment {
	const question = `import json, site, sys, sysconfig
print(json.dumps([sys.executable, sys.prefix, "python%d.%d" % sys.version_info[:2], sysconfig.get_path("scripts"), site.getuserbase()]))`
	var out bytes.Buffer
	var answer [5]string
	_, err := proc.Quick(ctx, proc.Command{Argv: []string{program, "-I", "-c", question}, Dir: dir, Stdout: &out, Timeout: time.Minute})
	if err != nil || json.Unmarshal(out.Bytes(), &answer) != nil {
		return nil
	}
	executable, prefix, version, scripts, userBase := answer[0], answer[1], answer[2], answer[3], answer[4]
	if isVirtual(prefix) {
		return virtualEnvironment(prefix)
	}
	return &environment{
		prefix: prefix, program: executable, site: filepath.Join("lib", version, "site-packages"),
		config:  "home = " + filepath.Dir(executable) + "\ninclude-system-site-packages = true\n",
		scripts: slices.Compact([]string{filepath.Join(userBase, "bin"), scripts, filepath.Dir(executable)}),
	}
}

func (m *Map) standInFor(prefix string) (*environment, error) {
	if e := m.standIns[prefix]; e != nil {
		return e, nil
	}
	e := virtualEnvironment(prefix)
	return e, m.adopt(e)
}

func (m *Map) adopt(e *environment) error {
	e.standIn = m.private(fmt.Sprintf("python-%.4x", sha256.Sum256([]byte(fspath.Resolve(e.prefix)+e.config+e.site))))
	m.standIns[e.prefix] = e
	return m.build(e)
}

// activePrefix prefers the workspace's own environment, once setup or copy has put one where the user has theirs.
func (m *Map) activePrefix() string {
	if name, inside := m.inCheckout(m.python.prefix); inside && isVirtual(m.twin(name)) {
		return m.twin(name)
	}
	return m.python.standIn
}

// announce tells uv and Poetry where to install. With nothing active, they are left to make their own environment.
func (e *environment) announce(prefix string) []string {
	if os.Getenv("VIRTUAL_ENV") == "" && os.Getenv("CONDA_PREFIX") == "" && !e.virtual {
		return nil
	}
	return []string{"VIRTUAL_ENV=" + prefix}
}

// build makes the stand-in, or adds the programs that the user has installed since.
func (m *Map) build(e *environment) error {
	bin := filepath.Join(e.standIn, "bin")
	paths := ""
	if e.virtual {
		paths = fmt.Sprintf("import site; site.addsitedir(%s)\n", strconv.QuoteToASCII(filepath.Join(e.prefix, e.site)))
	}
	paths += fmt.Sprintf("import io; exec(io.FileIO(%s).readall(), {'__name__': 'loopgate'})\n", strconv.QuoteToASCII(m.hookFile()))
	if err := errors.Join(m.writeHook(), ownFolder(bin), ownFolder(filepath.Join(e.standIn, e.site))); err != nil {
		return err
	}
	err := errors.Join(put(filepath.Join(e.standIn, "pyvenv.cfg"), e.config, 0o600), put(filepath.Join(e.standIn, e.site, "zz_loopgate.pth"), paths, 0o600))
	for _, name := range []string{"python", "python3", filepath.Base(filepath.Dir(e.site))} {
		err = errors.Join(err, link(e.program, filepath.Join(bin, name)))
	}
	for _, folder := range e.scripts {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if own := filepath.Join(bin, entry.Name()); lacks(own) {
				err = errors.Join(err, e.offer(filepath.Join(folder, entry.Name()), own))
			}
		}
	}
	// Without a pip of its own, the next one on PATH would install into some other environment.
	for _, name := range []string{"pip", "pip3"} {
		if own := filepath.Join(bin, name); lacks(own) {
			err = errors.Join(err, atomicfile.WriteUnsynced(own, []byte("#!/bin/sh\nexec "+text.ShellQuote(bin+"/python")+" -m pip \"$@\"\n"), 0o700))
		}
	}
	return err
}

// lacks counts an empty program as missing. A power cut can leave one, and a shell would run it as a check that passes.
func lacks(program string) bool {
	info, err := os.Lstat(program)
	return err != nil || info.Mode().IsRegular() && info.Size() == 0
}

// offer gives the stand-in one of the environment's programs. A console script is made to start the stand-in's Python.
func (e *environment) offer(program, own string) error {
	interpreter := shebang(program)
	isScript := strings.HasPrefix(filepath.Base(interpreter), "python") && filepath.IsAbs(interpreter) &&
		(e.virtual || fspath.Resolve(interpreter) == fspath.Resolve(e.program))
	if !isScript && !e.virtual {
		return nil
	}
	content := read(program)
	switch {
	case isScript && content != "":
		// A first line cannot hold a long path or a space. This one reads to sh as a command, and to Python as a string.
		_, body, _ := strings.Cut(content, "\n")
		python := filepath.Join(e.standIn, "bin", "python")
		if content = "#!" + python + "\n" + body; len(python) > longestShebang || strings.Contains(python, " ") {
			content = "#!/bin/sh\n'''exec' \"" + python + "\" \"$0\" \"$@\"\n' '''\n" + body
		}
	case content == "" || strings.Contains(content, "\x00"):
		return link(program, own)
	default:
		content = e.renamed(content)
	}
	return atomicfile.WriteUnsynced(own, []byte(content), 0o700)
}

var wholePath = text.Pattern(`"/[^"\n]+|'/[^'\n]+|[\s=]/[^\s"':;]+`)

// renamed puts the stand-in for the environment in a script such as activate, however that spells its path.
func (e *environment) renamed(script string) string {
	prefix := fspath.Resolve(e.prefix)
	return wholePath().ReplaceAllStringFunc(script, func(match string) string {
		lead, path := match[:1], match[1:]
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if whole, _ := filepath.EvalSymlinks(path[:end]); whole == prefix {
				return lead + e.standIn + path[end:]
			}
		}
		return match
	})
}

const longestShebang = 120

// shebang returns the interpreter that a script's first line names.
func shebang(path string) string {
	if !isProgram(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 512)
	n, _ := file.Read(head)
	line, isScript := strings.CutPrefix(string(head[:n]), "#!")
	if words := strings.Fields(line); isScript && len(words) > 0 {
		return words[0]
	}
	return ""
}

func (m *Map) hookFile() string { return m.private("hook", "sitecustomize.py") }

func (m *Map) writeHook() error {
	settings := fmt.Sprintf("CHECKOUT, WORKSPACE, SEEN = %s, %s, %s\n",
		strconv.QuoteToASCII(m.checkout), strconv.QuoteToASCII(fspath.Resolve(m.workspace)), strconv.QuoteToASCII(m.private("seen")))
	if err := errors.Join(ownFolder(m.private("seen")), ownFolder(filepath.Dir(m.hookFile()))); err != nil {
		return err
	}
	return put(m.hookFile(), settings+hookSource, 0o600)
}

// DropBytecode deletes Python's caches of the project's own modules. Python takes one for fresh if its source has the
// same size and was written in the same second, which two snapshots can well be.
func (m *Map) DropBytecode() error {
	if within(m.private("seen"), "*") == nil && m.find(m.workspace, pythonManifests...) == nil {
		return nil
	}
	return filepath.WalkDir(m.workspace, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() || path == m.workspace {
			return nil
		}
		name, _ := below(m.workspace, path)
		switch {
		case entry.Name() == ".git" || isDependency(entry.Name()):
			return fs.SkipDir
		case entry.Name() != "__pycache__" || fspath.Exists(filepath.Join(m.checkout, name)) && m.tracks(name):
			return nil
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
		return fs.SkipDir
	})
}
