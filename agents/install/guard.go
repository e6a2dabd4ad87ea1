package install

import (
	"context"

	"loopgate/internal/git"
)

// Guard turns on the guard against destructive git: a hook in each of the chats that takes one, and a pre-push hook.
func Guard(ctx context.Context, repo *git.Repo, chosen []Tool) (Report, error) {
	return perform(repo.Root, func(j *job) error {
		for _, tool := range chosen {
			if tool.hooks.path == "" {
				j.note("%s gets no hook, so only its pushes are guarded", tool.Name)
				continue
			}
			j.Tools = append(j.Tools, tool.Name)
			if err := j.putHook(tool, guardHook); err != nil {
				return err
			}
		}
		j.notePath()
		p, err := j.findPrePush(ctx, repo)
		if err != nil {
			return err
		}
		return j.putGitHook(p)
	})
}

// Unguard undoes Guard.
func Unguard(ctx context.Context, repo *git.Repo) (Report, error) {
	return perform(repo.Root, func(j *job) error {
		for _, tool := range tools {
			if err := j.dropHook(tool, guardHook); err != nil {
				return err
			}
		}
		p, err := j.findPrePush(ctx, repo)
		if err != nil {
			j.note("%v", err)
			return nil
		}
		return j.dropGitHook(p)
	})
}
