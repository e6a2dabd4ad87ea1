package guard

import (
	"slices"
	"strings"
)

// writtenBy returns the paths that a common file utility would create, change
// or remove. Any other program, a test runner for one, is taken to write none.
func writtenBy(name string, args []string) []string {
	switch name {
	case "rm", "rmdir", "unlink", "shred", "tee", "sponge":
		return parse(args, "").operands
	case "touch":
		return parse(args, "-d --date -r --reference -t").operands
	case "mkdir", "mkfifo":
		return parse(args, "-m --mode").operands
	case "truncate":
		return parse(args, "-s --size -r --reference").operands
	case "chmod", "chown", "chgrp":
		o := parse(args, "")
		if o.has("-r", "-w", "-x", "--reference") { // "-x" was the mode
			return o.operands
		}
		return o.after(1)
	case "mv":
		o := parse(args, "-t --target-directory -S --suffix")
		return append(o.operands, o.values("-t", "--target-directory")...)
	case "cp", "ln", "install":
		return destination(parse(args, "-t --target-directory -S --suffix -m --mode -o --owner -g --group"))
	case "rsync":
		o := parse(args, "-e --exclude --include -f --filter")
		if len(o.operands) > 1 && !o.has("-n", "--dry-run") {
			return o.after(len(o.operands) - 1)
		}
	case "dd":
		for _, arg := range args {
			if path, ok := strings.CutPrefix(arg, "of="); ok {
				return []string{path}
			}
		}
	case "sed", "gsed":
		return editedInPlace(parse(args, "-e --expression -f --file -l -i?"), "-e", "--expression", "-f", "--file")
	case "perl", "ruby":
		return editedInPlace(parseLeading(args, "-e -E -I -M? -m? -r -F? -i?"), "-e", "-E")
	case "awk", "gawk":
		if o := parse(args, "-i --include -f --file -F -v"); slices.Contains(o.values("-i", "--include"), "inplace") {
			return filesAfterScript(o, "-f", "--file")
		}
	case "sort":
		return parse(args, "-o --output -k -t -S -T").values("-o", "--output")
	case "gofmt", "goimports", "gofumpt":
		if slices.Contains(args, "-w") {
			return parse(args, "-r").operands
		}
	}
	return nil
}

func destination(o options) []string {
	switch {
	case o.has("-t", "--target-directory"):
		return o.values("-t", "--target-directory")
	case len(o.operands) > 1:
		return o.after(len(o.operands) - 1)
	case len(o.operands) == 1 && o.has("-d"): // install -d
		return o.operands
	case len(o.operands) == 1: // ln with no name
		return []string{"./" + unknown}
	}
	return nil
}

func editedInPlace(o options, scriptFlags ...string) []string {
	if !o.has("-i", "--in-place") {
		return nil
	}
	// BSD sed takes its empty backup suffix as a separate argument.
	o.operands = slices.DeleteFunc(slices.Clone(o.operands), func(arg string) bool { return arg == "" })
	return filesAfterScript(o, scriptFlags...)
}

// filesAfterScript skips the first operand, unless a flag gave the script.
func filesAfterScript(o options, scriptFlags ...string) []string {
	if o.has(scriptFlags...) {
		return o.operands
	}
	return o.after(1)
}
