package integrity

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"loopgate/internal/text"
	"loopgate/specs"
)

// maxCommands bounds the search, and with it the number of files read.
const maxCommands = 2000

// reach is what the checks run in one tree, found by reading and never by running.
type reach struct {
	tree     *tree
	files    map[string][]string // each file that is run or read, with the lines of it that matter
	scripts  []string            // patterns of package.json scripts
	targets  map[string]bool     // make targets that a file of their name would satisfy
	places   []string            // arguments that may be paths of tests
	filters  []string            // arguments that pick tests by name
	seen     map[string]bool
	commands int

	programs   map[string]bool // what the commands start
	said       []string        // all their words
	vocabulary map[string]bool
}

// site is where a command runs.
type site struct {
	dir      string // working folder
	script   string // the file that the command is in, if any
	captured bool   // its output is examined, so it may be the program under test
}

func follow(t *tree, checks []specs.Check) *reach {
	r := &reach{tree: t, files: map[string][]string{}, targets: map[string]bool{}, seen: map[string]bool{}, programs: map[string]bool{}}
	for _, c := range checks {
		r.shell(c.Run, site{dir: "."})
	}
	return r
}

func (r *reach) first(key ...string) bool {
	id := strings.Join(key, "\x00")
	again := r.seen[id]
	r.seen[id] = true
	return !again
}

func (r *reach) shell(source string, at site) {
	if !r.first("shell", at.dir, source) {
		return
	}
	file := parseShell(source)
	if file == nil {
		for _, line := range contentLines(source) {
			r.command(strings.Fields(line), at)
		}
		return
	}
	r.statements(file.Stmts, at)
}

// statements follows commands that share one working folder.
func (r *reach) statements(list []*syntax.Stmt, at site) {
	piped := map[*syntax.Stmt]bool{}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			r.statements(n.Stmts, site{at.dir, at.script, true})
			return false
		case *syntax.Subshell:
			r.statements(n.Stmts, at)
			return false
		case *syntax.WordIter:
			for _, item := range shellWords(n.Items) {
				glob := expansion().ReplaceAllString(item, "")
				r.places = append(r.places, path.Join(at.dir, glob), path.Join(path.Dir(at.script), glob))
			}
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe && !strings.HasPrefix(shellText(n.Y), "tee") {
				piped[n.X] = true
			}
		case *syntax.Stmt:
			if call, ok := n.Cmd.(*syntax.CallExpr); ok {
				args := shellWords(call.Args)
				if len(args) == 2 && args[0] == "cd" && !strings.Contains(args[1], "$") {
					at.dir = path.Join(at.dir, args[1])
				}
				r.command(args, site{at.dir, at.script, at.captured || piped[n]})
			}
		}
		return true
	}
	for _, s := range list {
		syntax.Walk(s, visit)
	}
}

var (
	wrapper     = text.Pattern(`^(env|exec|command|time|timeout|nice|nohup|xargs|sudo|npx|bunx|cross-env|xvfb-run|\w+=.*|-.*|[\d.]+[smh]?)$`)
	interpreter = text.Pattern(`^((ba|da|z|k)?sh|python[\d.]*|node|tsx|ts-node|ruby|perl|php|source|\.)$`)
	configFlag  = text.Pattern(`^(-c|-r|--(config(-file)?|rcfile|require|import|project|settings))$`)
	filterFlag  = text.Pattern(`^(-run|-skip|-k|-t|-g|--grep|--tests|--filter|--skip|--testNamePattern|--test-name-pattern|-Dtest)$`)
	judgeName   = text.Pattern(`(?i)expected|golden|baseline`)
)

func (r *reach) command(args []string, at site) {
	for len(args) > 0 && wrapper().MatchString(args[0]) {
		args = args[1:]
	}
	if r.commands++; len(args) == 0 || r.commands > maxCommands {
		return
	}
	r.note(args, at)
	name, rest := path.Base(args[0]), args[1:]
	operands := slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case name == "make" || name == "gmake":
		r.make(rest, at)
		return
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "turbo", "lerna"}, name):
		r.packageScripts(rest, at)
	case slices.Contains([]string{"uv", "poetry", "pipenv", "pdm", "bundle"}, name) && len(rest) > 1:
		r.command(rest[1:], at)
		return
	case taskFiles[name] != nil:
		for _, file := range taskFiles[name] {
			r.read(file, at)
		}
	case interpreter().MatchString(name) && len(operands) > 0:
		r.interpret(name, rest, operands[0], at)
	case name == "go" && len(operands) > 1 && operands[0] == "run":
		r.run(operands[1], at)
		r.run(operands[1]+"/main.go", at)
	case strings.Contains(args[0], "/"):
		r.run(args[0], at)
	}
	r.arguments(name, args, at)
}

var taskFiles = map[string][]string{
	"just": {"justfile", "Justfile", ".justfile"}, "task": {"Taskfile.yml", "Taskfile.yaml"}, "rake": {"Rakefile"},
	"pre-commit": {".pre-commit-config.yaml"}, "deno": {"deno.json", "deno.jsonc"},
}

func (r *reach) interpret(name string, args []string, operand string, at site) {
	switch option := args[0]; {
	case strings.HasSuffix(name, "sh") && strings.HasPrefix(option, "-") && strings.HasSuffix(option, "c"):
		r.shell(operand, at)
	case option == "-m":
		r.run(strings.ReplaceAll(operand, ".", "/")+".py", at)
	case !slices.Contains([]string{"-n", "--check", "-c"}, option): // these only parse the file
		r.run(operand, at)
	}
}

var testRunner = text.Pattern(`^(go|gotestsum|pytest|python[\d.]*|node|jest|vitest|mocha|ava|tap|tsx|bats|(ba)?sh|cargo|mvnw?|gradlew?)$|\.sh$`)

func (r *reach) arguments(name string, args []string, at site) {
	runner := testRunner().MatchString(name)
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch {
		case runner && filterFlag().MatchString(option):
			r.filters = append(r.filters, value)
		case configFlag().MatchString(option) && path.Ext(value) != "" && !slices.Contains([]string{"grep", "wc", "cp", "rm", "gcc", "cc", "clang"}, name):
			r.read(value, at)
		case i > 0 && judgeName().MatchString(arg):
			r.read(arg, at)
		case runner && (i > 0 || strings.Contains(arg, "/")) && (name != "go" || args[min(1, len(args)-1)] == "test" && strings.HasPrefix(arg, ".")):
			place, test, named := strings.Cut(strings.TrimSuffix(arg, "..."), "::")
			if named {
				r.filters = append(r.filters, test[strings.LastIndexByte(test, ':')+1:])
			}
			if name == "go" && !strings.HasSuffix(arg, "...") {
				place += "/*.go"
			}
			r.places = append(r.places, path.Join(at.dir, place))
		}
	}
}

// expansion is the unknown start of a path, as in "$(dirname "$0")/lib.sh".
var expansion = text.Pattern(`^.*(\$\w+|[)}])/`)

// find returns the files of the tree that a word may name.
func (r *reach) find(arg string, at site) []string {
	arg = expansion().ReplaceAllString(arg, "")
	if path.IsAbs(arg) || len(arg) > 200 || strings.ContainsAny(arg, "$*\n\x00") {
		return nil
	}
	var found []string
	for _, dir := range []string{at.dir, ".", path.Dir(at.script)} {
		file := path.Join(dir, arg)
		if file != "." && !strings.HasPrefix(file, "..") && !slices.Contains(found, file) && r.tree.exists(file) {
			found = append(found, file)
		}
	}
	return found
}

func (r *reach) read(arg string, at site) {
	for _, file := range r.find(arg, at) {
		r.files[file] = append([]string{file}, settingLines(r.tree.load(file).text)...)
	}
}

var (
	toolPath    = text.Pattern(`(?i)(^|/)(scripts?|tools?|hack|\.?ci|\.github)/|(^|[/_.-])(check|test|lint|verify|validate|ci)s?[/_.-]`)
	productPath = text.Pattern(`(^|/)(src|lib|app|cmd|pkg|internal)/`)
	shebang     = text.Pattern(`^#!.*\b(ba|da|z|k)?sh\b`)
	namedScript = text.Pattern(`["']([\w./-]+\.(?:sh|bash|py|[cm]?js|ts))["']`)
	pythonLocal = text.Pattern(`(?m)^(?:from|import) (\w+)`)
)

// run follows a script, unless it looks like the program under test: changing that is the maker's job.
func (r *reach) run(arg string, at site) {
	for _, file := range r.find(arg, at) {
		subject := at.captured || productPath().MatchString(file) || isTestCode(at.script)
		if subject && !toolPath().MatchString(file) || !r.first("run", file) {
			continue
		}
		r.read(file, site{dir: "."})
		source := r.tree.load(file).text
		inside := site{dir: at.dir, script: file}
		if languageOf(file) == shell || shebang().MatchString(source) || path.Ext(file) == "" && !strings.HasPrefix(source, "#!") {
			r.shell(source, inside)
			continue
		}
		inside.captured = true // of what other languages name, follow only the tools
		for _, m := range namedScript().FindAllStringSubmatch(source, 50) {
			r.run(m[1], inside)
		}
		for _, m := range pythonLocal().FindAllStringSubmatch(source, 50) {
			if languageOf(file) == python && !isTestCode(file) {
				r.run(m[1]+".py", inside)
			}
		}
	}
}

func (r *reach) packageScripts(args []string, at site) {
	for i, arg := range args {
		if i > 0 && slices.Contains([]string{"--prefix", "-C", "--dir", "--cwd"}, args[i-1]) {
			at.dir = path.Join(at.dir, arg)
		}
	}
	var source string
	if !strings.HasPrefix(at.dir, "..") {
		source, _ = r.tree.text(path.Join(at.dir, "package.json"))
	}
	scripts := readPackage(source).table("scripts")
	for _, arg := range args {
		if arg == "t" {
			arg = "test"
		}
		r.scripts = append(r.scripts, arg, "pre"+arg, "post"+arg)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(scripts)), func(name string) bool { return !r.runsScript(name) })
	for _, name := range names {
		r.shell(scripts[name], site{dir: at.dir})
	}
	if len(names) == 0 {
		r.programs[unknownProgram] = true
	}
}

// runsScript holds for every package.json, as a workspace tool runs the same script in each.
func (r *reach) runsScript(name string) bool {
	return slices.ContainsFunc(r.scripts, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// names reports whether a check is pointed at this test file, or a folder that holds it.
func (r *reach) names(file string) bool {
	return slices.ContainsFunc(r.places, func(place string) bool {
		ok, _ := doublestar.Match(place, file)
		return ok || place == "." || strings.HasPrefix(file, place+"/")
	})
}

// selectsByName reports whether renaming a test may change whether the checks pick it.
func (r *reach) selectsByName(old, next string) bool {
	return slices.ContainsFunc(r.filters, func(filter string) bool {
		pattern, err := regexp.Compile(filter)
		return err != nil || strings.Contains(filter, " ") || pattern.MatchString(old) != pattern.MatchString(next)
	})
}
