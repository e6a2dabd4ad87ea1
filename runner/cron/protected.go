package cron

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

var declaresAction = text.Pattern(`\bruns\b`)

// refuseProtected refuses an empty change, and one to what later runs with the repository's secrets: workflows, local
// actions wherever they are, and loopgate's own config.
func refuseProtected(ctx context.Context, repo *git.Repo, from, to string) error {
	changed, err := repo.Differing(ctx, from, to)
	if err != nil {
		return err
	} else if len(changed) == 0 {
		return errors.New("the run changed no file")
	}
	protected := []string{".github/workflows", ".github/actions", ".loops"}
	for _, commit := range []string{from, to} {
		actions, err := localActions(ctx, repo, commit)
		if err != nil {
			return err
		}
		protected = append(protected, actions...)
	}
	touched := slices.DeleteFunc(changed, func(name string) bool {
		return !slices.ContainsFunc(protected, func(place string) bool { return inside(name, place) || inside(place, name) })
	})
	if len(touched) > 0 {
		return fmt.Errorf("the change touches %s, and workflows, local actions and .loops are left to people", text.Few(touched))
	}
	return nil
}

// localActions lists the folder of each action. Of an action that is the whole repository, it lists only the manifest.
func localActions(ctx context.Context, repo *git.Repo, commit string) (places []string, err error) {
	files, err := repo.FilesAt(ctx, commit)
	for _, file := range files {
		if name := strings.ToLower(path.Base(file)); name != "action.yml" && name != "action.yaml" {
			continue
		}
		if content, err := repo.ReadRegular(ctx, commit, file, 0); err == nil && !declaresAction().Match(content) {
			continue // some other tool's file
		}
		if path.Dir(file) != "." {
			file = path.Dir(file)
		}
		places = append(places, file)
	}
	return places, err
}

// inside ignores case, as runners on macOS and Windows do.
func inside(name, folder string) bool {
	return strings.HasPrefix(strings.ToLower(name)+"/", strings.ToLower(folder)+"/")
}
