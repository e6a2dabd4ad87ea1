package install

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"loopgate/internal/git"
)

const txHook hookKind = "--tx"

// The first two stop a commit or merge before it begins. The third sees every move of a branch, so it also stops
// --no-verify, a fast-forward and a cherry-pick. It runs often, so it starts loopgate only for a branch.
var baseHooks = []struct{ name, format string }{
	{"pre-commit", "if %scommand -v loopgate >/dev/null 2>&1; then\n\tloopgate hook --git pre-commit || exit 1\nfi\n"},
	{"pre-merge-commit", "if %scommand -v loopgate >/dev/null 2>&1; then\n\tloopgate hook --git pre-merge-commit || exit 1\nfi\n"},
	{refHook, `if %s[ "$1" = prepared ] && command -v loopgate >/dev/null 2>&1; then
	loopgate_refs=$(cat)
	case $loopgate_refs in
	*" refs/heads/"*) printf '%%s\n' "$loopgate_refs" | loopgate hook --git reference-transaction || exit 1 ;;
	esac
	exec <<LOOPGATE_REFS
$loopgate_refs
LOOPGATE_REFS
fi
`},
}

const refHook = "reference-transaction"

// ForTransactions returns the chats named or, with no name, those that are on PATH or have loopgate's commands here.
func ForTransactions(root string, names []string) ([]Tool, error) {
	if len(names) > 0 {
		return Select(names)
	}
	installed, err := Installed(root)
	return toolsWhere(func(tool Tool) bool {
		_, missing := exec.LookPath(tool.Name)
		return missing == nil || slices.Contains(namesOf(installed), tool.Name)
	}), err
}

// ProtectBase adds the hooks that keep commits, merges and agent edits off the branch that repo.Protected names.
func ProtectBase(ctx context.Context, repo *git.Repo, chosen []Tool) (Report, error) {
	return perform(repo.Root, func(j *job) error {
		for _, tool := range chosen {
			if err := j.putHook(tool, txHook); err != nil {
				return err
			}
		}
		j.notePath()
		hooks, err := j.findBaseHooks(ctx, repo)
		for _, hook := range hooks {
			if err == nil {
				err = j.putGitHook(hook)
			}
		}
		return err
	})
}

// UnprotectBase undoes ProtectBase.
func UnprotectBase(ctx context.Context, repo *git.Repo) (Report, error) {
	return perform(repo.Root, func(j *job) error {
		for _, tool := range tools {
			if err := j.dropHook(tool, txHook); err != nil {
				return err
			}
		}
		hooks, err := j.findBaseHooks(ctx, repo)
		if err != nil {
			j.note("%v", err)
		}
		for _, hook := range hooks {
			if err := j.dropGitHook(hook); err != nil {
				return err
			}
		}
		return nil
	})
}

// HookFiles lists the files that ProtectBase may write, from the project's root where they are inside it.
func HookFiles(ctx context.Context, repo *git.Repo) (paths []string) {
	for _, tool := range tools {
		paths = append(paths, tool.hooks.path)
	}
	hooks, _ := newJob(repo.Root, true).findBaseHooks(ctx, repo) // then none was written
	for _, hook := range hooks {
		path := strings.TrimPrefix(hook.path, repo.Root+"/")
		paths = append(paths, path, path+asideSuffix)
	}
	return paths
}

func (j *job) findBaseHooks(ctx context.Context, repo *git.Repo) (hooks []gitHook, err error) {
	for _, each := range baseHooks {
		hook, err := j.findGitHook(ctx, repo, each.name, "tx", each.format)
		if err != nil {
			return nil, err
		}
		hooks = append(hooks, hook)
	}
	return hooks, nil
}
