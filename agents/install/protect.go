package install

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"loopgate/internal/git"
)

// protection is a hook in each chat and some git hooks, which come and go together.
type protection struct {
	kind   hookKind
	owner  string            // the loopgate command that adds it
	blocks map[string]string // by git hook; each is a format, with a place for conditions after its "if"
}

// The block reads the refs, and gives them back as stdin to the rest of the script.
var pushProtection = protection{guardHook, "guard", map[string]string{
	"pre-push": `if %scommand -v loopgate >/dev/null 2>&1; then
	loopgate_refs=$(cat)
	if [ -n "$loopgate_refs" ]; then
		printf '%%s\n' "$loopgate_refs" | loopgate hook --pre-push -- "$@" || exit 1
		exec <<LOOPGATE_REFS
$loopgate_refs
LOOPGATE_REFS
	fi
fi
`,
}}

const refHook = "reference-transaction"

// offPathTest opens a branch that is taken where transactions are on and loopgate cannot be asked, as under a desktop
// git client with a PATH of its own.
const offPathTest = `loopgate_base=$(cat "$(git rev-parse --git-common-dir)/loopgate/protected" 2>/dev/null)`

const offPathWarning = `echo "loopgate is not on git's PATH, so its hook cannot guard $loopgate_base, which takes changes only as transactions." >&2`

// commitBlock refuses a plain commit on the base by itself. Whether a merge is allowed, only loopgate can tell.
func commitBlock(hook, refusal string) string {
	return `if %strue; then
	if command -v loopgate >/dev/null 2>&1; then
		loopgate hook --git ` + hook + ` || exit 1
	elif ` + offPathTest + ` && [ "$(git symbolic-ref -q HEAD)" = "refs/heads/$loopgate_base" ]; then
		` + offPathWarning + refusal + `
	fi
fi
`
}

// The first two stop a commit or merge before it begins. The third sees every move of a branch, so it also stops
// --no-verify, a fast-forward and a cherry-pick. It runs often, so it starts loopgate only for a branch.
var baseProtection = protection{txHook, "tx", map[string]string{
	"pre-commit":       commitBlock("pre-commit", "\n\t\techo 'Commit on another branch, or put loopgate on that PATH.' >&2\n\t\texit 1"),
	"pre-merge-commit": commitBlock("pre-merge-commit", ""),
	refHook: `if %s[ "$1" = prepared ]; then
	loopgate_refs=$(cat)
	case $loopgate_refs in
	*" refs/heads/"*)
		if command -v loopgate >/dev/null 2>&1; then
			printf '%%s\n' "$loopgate_refs" | loopgate hook --git reference-transaction || exit 1
		elif ` + offPathTest + ` && printf '%%s\n' "$loopgate_refs" | cut -d' ' -f3 | grep -qxF "refs/heads/$loopgate_base"; then
			` + offPathWarning + `
		fi
		;;
	esac
	exec <<LOOPGATE_REFS
$loopgate_refs
LOOPGATE_REFS
fi
`,
}}

// Guard turns on the guard against destructive git: a hook in each of the chats that takes one, and a pre-push hook.
func Guard(ctx context.Context, repo *git.Repo, chosen []Tool) (Report, error) {
	return pushProtection.add(ctx, repo, chosen)
}

// Unguard undoes Guard.
func Unguard(ctx context.Context, repo *git.Repo) (Report, error) {
	return pushProtection.drop(ctx, repo)
}

// ProtectBase adds the hooks that keep commits, merges and agent edits off the branch that repo.Protected names.
func ProtectBase(ctx context.Context, repo *git.Repo, chosen []Tool) (Report, error) {
	return baseProtection.add(ctx, repo, chosen)
}

// UnprotectBase undoes ProtectBase.
func UnprotectBase(ctx context.Context, repo *git.Repo) (Report, error) {
	return baseProtection.drop(ctx, repo)
}

func (s protection) add(ctx context.Context, repo *git.Repo, chosen []Tool) (Report, error) {
	return perform(repo.Root, func(j *job) error {
		for _, tool := range chosen {
			if s.kind == guardHook && tool.hooks.path == "" {
				j.note("%s gets no hook, so only its pushes are guarded", tool.Name)
			} else if s.kind == guardHook {
				j.Tools = append(j.Tools, tool.Name)
			}
			if err := j.putHook(tool, s.kind); err != nil {
				return err
			}
		}
		j.notePath()
		hooks, err := s.findGitHooks(ctx, repo)
		for _, hook := range hooks {
			if err := j.putGitHook(hook); err != nil {
				return err
			}
		}
		return err
	})
}

func (s protection) drop(ctx context.Context, repo *git.Repo) (Report, error) {
	return perform(repo.Root, func(j *job) error {
		for _, tool := range tools {
			if err := j.dropHook(tool, s.kind); err != nil {
				return err
			}
		}
		hooks, err := s.findGitHooks(ctx, repo)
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

// HookFiles lists the files that ProtectBase may write, from the project's root where they are inside it.
func HookFiles(ctx context.Context, repo *git.Repo) (paths []string) {
	for _, tool := range tools {
		paths = append(paths, tool.hooks.path)
	}
	hooks, _ := baseProtection.findGitHooks(ctx, repo) // then none was written
	for _, hook := range hooks {
		path := strings.TrimPrefix(hook.path, repo.Root+"/")
		paths = append(paths, path, path+asideSuffix)
	}
	return paths
}
