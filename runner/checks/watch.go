package checks

import (
	"cmp"
	"embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/specs"
)

//go:embed hooks
var hooks embed.FS

// reportsFolder is where the hooks write, a file for each start of a test runner.
const reportsFolder = "reports"

// watch learns which tests a check runs. It hooks into the runners through the environment, which reaches them through
// make and package scripts too. A hook that is not heard does no harm: the output and the report files remain.
type watch struct {
	place   Place
	check   specs.Check
	script  string
	folder  string
	started time.Time
	output  *spool
}

var (
	namesGo = text.Pattern(`(?i)\bgo(testsum)?\b`)
	// A script that sets PYTHONPATH, and may call Python by its path.
	hidesPythonHook = text.Pattern(`\n.*PYTHONPATH ?[:?]?=`)
	quietCargo      = text.Pattern(`(?i)cargo\)? test.* (-q|--quiet)\b`)
	// The hook's path goes into variables that have no way to quote it.
	plainPath      = text.Pattern(`^[\w/.+@-]+$`)
	setsPythonPath = text.Pattern(`((?:^|[\s;&(])PYTHONPATH=["']?)([\w./]|\$\{?PWD|\$\(pwd)`)
)

// watchTests readies a command. It returns nil where tests are not to be read.
func watchTests(place Place, check specs.Check, command *proc.Command) (*watch, error) {
	w := &watch{place: place, check: check}
	if place.Script != nil {
		w.script = place.Script(check)
	}
	if w.script == "" {
		return nil, nil
	}
	temp := fspath.Resolve(os.TempDir())
	if !plainPath().MatchString(temp) {
		temp = fspath.Resolve("/tmp")
	}
	var err error
	if w.folder, err = os.MkdirTemp(temp, "loopgate-tests-"); err != nil {
		return nil, err
	}
	w.output, err = newSpool()
	if err := errors.Join(err, w.addHooks(command), w.addShims(command), os.Mkdir(filepath.Join(w.folder, reportsFolder), 0o700)); err != nil {
		w.close()
		return nil, err
	}
	if made, err := os.Stat(w.folder); err == nil {
		w.started = made.ModTime() // by the clock that stamps files
	}
	letWrite(command, w.folder)
	both := io.MultiWriter(command.Stdout, w.output)
	command.Stdout, command.Stderr = both, both
	return w, nil
}

func (w *watch) close() {
	if w != nil {
		_ = os.RemoveAll(w.folder)
		if w.output != nil {
			_ = w.output.file.Close()
		}
	}
}

func (w *watch) addHooks(command *proc.Command) error {
	python := filepath.Join(w.folder, "python")
	err := errors.Join(w.put("sitecustomize.py", "python/sitecustomize.py"), w.put("node.cjs", "node.cjs"), w.put("rspec.rb", "rspec.rb"))
	prepend(command, "PYTHONPATH", python, ":")
	last := len(command.Argv) - 1
	command.Argv[last] = setsPythonPath().ReplaceAllString(command.Argv[last], "${1}"+python+":${2}")
	if !strings.Contains(w.script, "-permission") { // Node would refuse to read the hook
		prepend(command, "NODE_OPTIONS", "--require "+w.folder+"/node.cjs", " ")
	}
	if hidesPythonHook().MatchString(w.script) && !strings.Contains(lookUp(command.Env, "PYTEST_ADDOPTS"), "-r") {
		prepend(command, "PYTEST_ADDOPTS", "-rfEsxXp", " ") // names the tests that pass; the hook takes it out if it is heard
	}
	prepend(command, "SPEC_OPTS", "--require "+w.folder+"/rspec.rb", " ")
	if lookUp(command.Env, "PERL_TEST_HARNESS_DUMP_TAP") == "" && strings.Contains(w.script, "prove") {
		command.Env = append(command.Env, "PERL_TEST_HARNESS_DUMP_TAP="+filepath.Join(w.folder, proveFolder))
	}
	if w.wantsPHPUnitLog() {
		// An empty entry stands for PHP's own folder.
		command.Env = append(command.Env, "PHP_INI_SCAN_DIR="+w.folder+":"+lookUp(command.Env, "PHP_INI_SCAN_DIR"))
		err = errors.Join(err, w.put("phpunit.php", "phpunit.php"),
			os.WriteFile(filepath.Join(w.folder, "loopgate.ini"), []byte("auto_prepend_file="+w.folder+"/phpunit.php\n"), 0o600))
	}
	return err
}

// wantsPHPUnitLog leaves alone a project that has a log of its own, which ours would replace.
func (w *watch) wantsPHPUnitLog() bool {
	for _, name := range []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"} {
		if config, err := readReport(w.place.Dir, name, largestReport); err == nil {
			return !strings.Contains(string(config), "junit")
		}
	}
	return strings.Contains(w.script, "phpunit")
}

// addShims stands in on PATH for go, which no variable can ask for JSON without also asking go list and the tests'
// own go commands, and for the programs whose hook a script would undo.
func (w *watch) addShims(command *proc.Command) (err error) {
	var names []string
	if namesGo().MatchString(w.script) || fspath.Exists(filepath.Join(w.place.Dir, "go.mod")) {
		if self, unknown := os.Executable(); unknown == nil {
			names, err = append(names, "go"), os.Symlink(self, filepath.Join(w.folder, "loopgate"))
		}
	}
	if quietCargo().MatchString(w.script) {
		names = append(names, "cargo")
	}
	if strings.Contains(w.script, "NODE_OPTIONS") && !strings.Contains(w.script, "-permission") {
		names = append(names, "node")
	}
	if strings.Contains(w.script, "PYTHONPATH") {
		names = append(names, "python", "python3", "pytest")
	}
	path := filepath.SplitList(lookUp(command.Env, "PATH"))
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(path, func(folder string) bool { return fspath.Exists(filepath.Join(folder, name)) })
	})
	for _, name := range names {
		err = cmp.Or(err, w.put("shim.sh", "bin/"+name))
	}
	if len(names) > 0 {
		prepend(command, "PATH", filepath.Join(w.folder, "bin"), ":")
	}
	return err
}

func (w *watch) put(hook, name string) error {
	content, err := hooks.ReadFile("hooks/" + hook)
	path := filepath.Join(w.folder, name)
	return cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o700))
}

func prepend(command *proc.Command, name, value, separator string) {
	if old := lookUp(command.Env, name); old != "" {
		value += separator + old
	}
	command.Env = append(command.Env, name+"="+value)
}

func lookUp(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
