package guard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

// wrapper describes a program that runs the rest of its arguments.
type wrapper struct {
	valued string // its options that take a value
	skip   int    // its own operands
	chdir  []string
}

var wrappers = map[string]wrapper{
	"builtin": {}, "busybox": {}, "command": {}, "nohup": {}, "setsid": {}, "noglob": {},
	"doas":    {valued: "-u -C"},
	"env":     {valued: "-u --unset -C --chdir -S --split-string -P", chdir: []string{"-C", "--chdir"}},
	"exec":    {valued: "-a"},
	"flock":   {valued: "-w --timeout -E --conflict-exit-code", skip: 1},
	"ionice":  {valued: "-c --class -n --classdata"},
	"nice":    {valued: "-n --adjustment"},
	"stdbuf":  {valued: "-i -o -e --input --output --error"},
	"sudo":    {valued: "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t", chdir: []string{"-D", "--chdir"}},
	"time":    {valued: "-f --format -o --output"},
	"timeout": {valued: "-k --kill-after -s --signal", skip: 1},
}

// run judges one command, and those that it would run in turn.
func (sh *shell) run(argv []string, stdin string) {
	if len(argv) == 0 || sh.denied != nil || !sh.spend(len(argv)) {
		return
	}
	if sh.depth >= maxDepth {
		sh.unreadable = errTooComplex
		return
	}
	sh.depth++
	defer func() { sh.depth-- }()

	if sh.onCommand != nil {
		sh.onCommand(argv)
	}
	name, args := strings.ToLower(filepath.Base(argv[0])), argv[1:]
	if w, ok := wrappers[name]; ok {
		sh.unwrap(name, w, args, stdin)
		return
	}
	switch name {
	case "cd", "pushd", "popd":
		sh.cd(parse(args, "").first())
	case "read":
		for _, variable := range args {
			delete(sh.vars, variable)
		}
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		sh.subshell().nested(args, stdin)
	case "eval":
		sh.script(strings.Join(args, " "))
	case "trap":
		sh.subshell().script(parseLeading(args, "").first())
	case "watch":
		sh.subshell().script(strings.Join(parseLeading(args, "-n --interval").operands, " "))
	case "xargs":
		sh.xargs(args, stdin)
	case "find":
		sh.find(args)
	case "git":
		sh.subshell().git(args)
	case "loopgate":
		sh.loopgate(args)
	case "apply_patch":
		sh.change(name)
		sh.write(name, patchedFiles(stdin+"\n"+strings.Join(args, "\n"))...)
	case "patch":
		if !parse(args, "-p -i -d").has("--dry-run") {
			sh.change(name)
		}
	default:
		sh.write(name, writtenBy(name, args)...)
	}
}

func (sh *shell) cd(path string) {
	if path == "" || path == "-" {
		path = unknown
	}
	sh.chdir(path)
}

func (sh *shell) unwrap(name string, w wrapper, args []string, stdin string) {
	o := parseLeading(args, w.valued)
	if name == "command" && o.has("-v", "-V") {
		return
	}
	if name != "command" && name != "builtin" {
		sh = sh.subshell()
	}
	if dir := o.value(w.chdir...); dir != "" {
		sh.chdir(dir)
	}
	if split := o.value("-S", "--split-string"); name == "env" && split != "" {
		rest := args[slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, split) })+1:]
		sh.script("env " + split + " " + text.ShellQuote(rest...))
		return
	}
	argv := o.after(w.skip)
	for len(argv) > 0 && (argv[0] == "-" || strings.Contains(argv[0], "=")) {
		variable, value, _ := strings.Cut(argv[0], "=")
		sh.vars[variable], argv = value, argv[1:]
	}
	if name == "flock" && len(argv) > 1 && (argv[0] == "-c" || argv[0] == "--command") {
		sh.script(argv[1])
		return
	}
	sh.run(argv, stdin)
}

// nested judges the script given to a shell with -c or on stdin.
func (sh *shell) nested(args []string, stdin string) {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) == 2 && arg[0] == '+' { // +e and +o read like -e and -o
			args[i] = "-" + arg[1:]
		}
	}
	o := parseLeading(args, "-o -O --rcfile --init-file")
	switch {
	case o.has("-c"):
		for i, arg := range o.after(1) {
			sh.vars[strconv.Itoa(i)] = arg
		}
		sh.script(o.first())
	case o.has("-s") || o.first() == "" || o.first() == "-":
		sh.script(stdin)
	}
}

func (sh *shell) xargs(args []string, stdin string) {
	o := parseLeading(args, "-a -d -E -I -J -L -n -P -s -i? -l? -e? --arg-file --delimiter --max-args --max-procs --max-chars")
	items := strings.Fields(stdin)
	if len(items) == 0 {
		items = []string{unknown}
	}
	placeholder := o.value("-I", "-J", "-i", "--replace")
	if placeholder == "" && o.has("-i", "--replace") {
		placeholder = "{}"
	}
	if placeholder != "" {
		sh.runForEach(o.operands, placeholder, items)
	} else if len(o.operands) > 0 {
		sh.subshell().run(slices.Concat(o.operands, items), "")
	}
}

func (sh *shell) runForEach(template []string, placeholder string, items []string) {
	for _, item := range items {
		argv := make([]string, len(template))
		for i, arg := range template {
			if !sh.spend(1 + len(arg) + strings.Count(arg, placeholder)*len(item)) {
				return
			}
			argv[i] = strings.ReplaceAll(arg, placeholder, item)
		}
		sh.subshell().run(argv, "")
	}
}

func (sh *shell) find(args []string) {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0]) {
		args = args[1:]
	}
	var found []string
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		found, args = append(found, args[0]+"/"+unknown), args[1:]
	}
	if found == nil {
		found = []string{"./" + unknown}
	}
	for ; len(args) > 0; args = args[1:] {
		switch args[0] {
		case "-delete":
			sh.write("find -delete", found...)
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			sh.write("find", args[1:min(2, len(args))]...)
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			sh.runForEach(args[1:end], "{}", found)
			args = args[end-1:]
		}
	}
}
