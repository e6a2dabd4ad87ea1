package runs

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/gh"
	"loopgate/state"
)

// pullChoice is --pr and --post.
type pullChoice struct {
	name *string
	post bool
}

func (c *pullChoice) addFlags(command *cobra.Command) {
	command.Flags().Func("pr", "review the GitHub pull request of this `number` or address, without checking it out", func(name string) error {
		if c.name != nil {
			return errors.New("a run reviews one pull request; start another for the next")
		}
		c.name = &name
		return nil
	})
	command.Flags().BoolVar(&c.post, "post", false, "with --pr, approving the review posts it on the pull request")
	for _, other := range []string{"fix", "each", "issue", "label", "base", "in-place", "land"} {
		command.MarkFlagsMutuallyExclusive("pr", other)
	}
}

// fetch brings the pull request, if one is named.
func (c *pullChoice) fetch(ctx context.Context, project *runner.Project) (*state.Reviewed, error) {
	if c.name == nil {
		return nil, nil
	}
	pull, err := gh.FetchPull(ctx, project.Repo, *c.name)
	if err != nil {
		return nil, cli.Usage(err)
	}
	pull.Post = c.post
	return pull, nil
}
