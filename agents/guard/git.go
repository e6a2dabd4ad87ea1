package guard

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// gitValued lists the options whose value must not be read as a flag or a path.
var gitValued = map[string]string{
	"branch":   "-u --set-upstream-to --sort --format --contains --no-contains --merged --no-merged --points-at",
	"checkout": "-b -B --orphan --conflict",
	"clean":    "-e --exclude",
	"config":   "-f --file --type --default --blob",
	"push":     "-o --push-option --repo --receive-pack --exec",
	"rebase":   "-x --exec --onto -s -X",
	"restore":  "-s --source --conflict",
	"stash":    "-m --message",
	"switch":   "-c -C --create --force-create --orphan",
	"tag":      "-m --message -F --file -u --sort --format --contains --no-contains --merged --no-merged --points-at",
}

func (sh *shell) git(args []string) {
	global := parseLeading(args, "-C -c --git-dir --work-tree --namespace --config-env --attr-source")
	for _, dir := range global.values("-C", "--work-tree") {
		sh.chdir(dir)
	}
	command, args := global.first(), global.after(1)
	o := parse(args, gitValued[command])
	if len(args) > 0 && (args[0] == "-h" || args[0] == "--help") {
		return
	}
	switch harm := sh.gitHarm(command, o); {
	case harm != "" && sh.inPhase():
		sh.deny(denial(fmt.Sprintf("git %s %s, which is not allowed during a loopgate phase. "+
			"Edit or restore single files instead, or ask the user in your reply.", command, harm)))
	case command == "push" && sh.copy != "":
		sh.deny(denial("git push changes another repository, which a proof may not."))
	case sh.hazards != nil:
		sh.weighGit(command, harm, global, o)
	}
	sh.deny(sh.base.judgeGit(command, o, sh.dir))
	if gitChanges(command, o) {
		sh.change("git " + command)
	}
	switch command {
	case "rm", "mv", "checkout", "restore":
		sh.write("git "+command, o.operands...)
	case "diff", "log", "show":
		sh.write("git "+command, parse(args, "--output").values("--output")...)
	case "clone":
		sh.write("git clone", destination(parse(args, "-b --branch --depth -o -c --reference"))...)
	case "rebase":
		for _, script := range o.values("-x", "--exec") {
			sh.script(script)
		}
	case "submodule":
		if i := slices.Index(args, "foreach"); i >= 0 {
			sh.script(strings.Join(parseLeading(args[i+1:], "").operands, " "))
		}
	case "bisect":
		if o.first() == "run" {
			sh.run(args[1:], "")
		}
	}
	sh.gitAlias(global)
}

// gitAlias follows an alias that the same command line defines with -c.
func (sh *shell) gitAlias(global options) {
	for _, setting := range global.values("-c") {
		key, body, _ := strings.Cut(setting, "=")
		if !strings.EqualFold(key, "alias."+global.first()) {
			continue
		}
		script, isShell := strings.CutPrefix(body, "!")
		if !isShell {
			script = "git " + body
		}
		sh.script(script + " " + text.ShellQuote(global.after(1)...))
	}
}

// gitHarm says how a git command destroys work or history, or returns "".
func (sh *shell) gitHarm(command string, o options) string {
	const discards = "discards uncommitted work"
	force, verb := o.has("-f", "--force"), o.first()
	when := func(harmful bool, harm string) string {
		if harmful {
			return harm
		}
		return ""
	}
	switch command {
	case "push":
		refspec := slices.ContainsFunc(o.operands, func(s string) bool { return len(s) > 1 && (s[0] == '+' || s[0] == ':') })
		return when(force || refspec || o.has("--force-with-lease", "--mirror", "-d", "--delete", "--prune"), "overwrites or deletes remote refs")
	case "reset":
		return when(o.has("--hard"), "--hard "+discards)
	case "clean":
		return when(!o.has("-n", "--dry-run"), "deletes untracked files")
	case "checkout":
		return when(force || sh.wipes(o.checkoutPaths()) || o.has("--pathspec-from-file"), discards)
	case "restore":
		indexOnly := o.has("-S", "--staged") && !o.has("-W", "--worktree")
		return when(!indexOnly && (sh.wipes(o.operands) || o.has("--pathspec-from-file")), discards)
	case "switch":
		return when(force || o.has("--discard-changes"), discards)
	case "rm":
		return when(force && !o.has("--cached", "-n", "--dry-run") && slices.ContainsFunc(o.operands, isWholeTree), discards)
	case "checkout-index":
		return when(force && o.has("-a", "--all"), discards)
	case "read-tree":
		return when(o.has("--reset") && o.has("-u"), discards)
	case "worktree":
		return when(verb == "remove" && force, discards)
	case "branch", "tag", "update-ref":
		return when(o.has("-d", "-D", "--delete"), "deletes a ref")
	case "stash":
		return when(verb == "drop" || verb == "clear", "deletes stashed work")
	case "reflog":
		return when(verb == "expire" || verb == "delete" || verb == "drop", "erases the record of earlier commits")
	case "gc":
		return when(o.value("--prune") == "now" || o.value("--prune") == "all", "deletes unreferenced commits")
	case "prune":
		return when(!o.has("-n", "--dry-run"), "deletes unreferenced commits")
	case "filter-branch", "filter-repo":
		return "rewrites history"
	}
	return ""
}

// checkoutPaths leaves out a first operand that is likely a revision.
func (o options) checkoutPaths() []string {
	switch first := o.first(); {
	case o.dashes >= 0:
		return o.after(o.dashes)
	case isWholeTree(first) || strings.HasSuffix(first, "/") || strings.HasPrefix(first, "./") || strings.Contains(first, "*"):
		return o.operands
	}
	return o.after(1)
}

// wipes reports whether pathspecs may cover more than single named files.
func (sh *shell) wipes(pathspecs []string) bool {
	return slices.ContainsFunc(pathspecs, func(path string) bool {
		if info, err := os.Stat(sh.locate(path)); err == nil {
			return info.IsDir() // and a file such as [id].tsx is no pattern
		}
		return isWholeTree(path) || strings.ContainsAny(path, "*?["+unknown) || strings.HasPrefix(path, ":") || strings.HasSuffix(path, "/")
	})
}

func isWholeTree(pathspec string) bool {
	return pathspec != "" && strings.Trim(pathspec, "./*:") == ""
}

// gitChanges reports whether a git command changes the files, index, refs or
// configuration of its repository.
func gitChanges(command string, o options) bool {
	verb := o.first()
	switch command {
	case "am", "checkout", "checkout-index", "cherry-pick", "commit", "merge", "mv", "pull", "push",
		"read-tree", "rebase", "reset", "restore", "revert", "switch", "update-index", "update-ref":
		return true
	case "add", "rm":
		return !o.has("-n", "--dry-run")
	case "apply":
		return o.has("--apply") || !o.has("--check", "--stat", "--numstat", "--summary")
	case "stash":
		return verb != "list" && verb != "show"
	case "branch", "tag":
		lists := o.has("-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at", "--verify", "-v", "-n")
		return verb != "" && !lists || o.has("-u", "--set-upstream-to", "--unset-upstream")
	case "config":
		reads := verb == "get" || o.has("--get", "--get-all", "--get-regexp", "--get-urlmatch")
		return len(o.operands) > 1 && !reads || o.has("--unset", "--unset-all", "--remove-section")
	case "remote":
		return verb != "" && verb != "show" && verb != "get-url"
	case "worktree", "sparse-checkout":
		return verb != "" && verb != "list"
	case "submodule":
		return verb != "" && verb != "status" && verb != "summary" && verb != "foreach"
	case "bisect":
		return verb != "" && verb != "log"
	}
	return false
}
