package recording

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

// Bundle is the file that a packed recording has instead of project/ and result/.
const Bundle = "change.bundle"

// Pack saves a run of any project, finished or not, to a new folder. It holds only the files that the run changed, and in
// a bundle, so deletions, modes and odd names survive an archive. A change that holds one of these secrets is left out.
func Pack(ctx context.Context, project *runner.Project, run *state.Run, dir string, secrets *text.Masker) error {
	err := copyFiles(project.Store.RunDir(run.ID), filepath.Join(dir, "run"), func(name string, content []byte) ([]byte, bool) {
		return content, slices.Contains([]string{filepath.Base(journal), state.PromptFile, state.TranscriptFile}, name)
	})
	if err != nil {
		return err
	}
	paths, err := project.Repo.Differing(ctx, run.Base, run.Tip)
	if err != nil {
		return err
	}
	for _, path := range paths {
		var held [2]int
		for i, commit := range []string{run.Base, run.Tip} {
			content, err := project.Repo.Read(ctx, commit, path, 0)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			held[i] = secrets.Count(string(content))
		}
		if held[1]+secrets.Count(path) > held[0] {
			return errors.New("the change puts a secret in " + secrets.Mask(path) + ", so it was not saved")
		}
	}
	return project.Repo.PackChange(ctx, run.Base, run.Tip, filepath.Join(dir, Bundle))
}

// Read gives the run of a recording, with the commit ids of the machine that ran it. Unlike Open, it refuses a journal
// that it cannot read to the end.
func Read(dir string) (*state.Run, error) {
	started, err := readStart(dir)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "loopgate-recording-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	store := state.NewStore(scratch, scratch)
	if _, err := place(dir, store, started.ID, strings.NewReplacer()); err != nil {
		return nil, err
	}
	follower := store.Follow(started.ID)
	events, err := follower.Poll()
	content, unread := os.ReadFile(filepath.Join(dir, journal))
	if err = errors.Join(err, unread); err == nil && len(events) != strings.Count(strings.TrimSpace(string(content)), "\n")+1 {
		err = errors.New("the end of the journal is damaged")
	}
	return follower.Run, err
}

// sides stores a recording's files before and after its run.
func sides(ctx context.Context, repo *git.Repo, dir string) (before, after string, err error) {
	if _, err := os.Lstat(filepath.Join(dir, Bundle)); err == nil {
		packed, err := repo.UnpackChange(ctx, filepath.Join(dir, Bundle))
		return packed.Before, packed.After, err
	}
	for _, layer := range []string{"project", "result"} {
		if err := copyFiles(filepath.Join(dir, layer), repo.Root, func(_ string, content []byte) ([]byte, bool) { return content, true }); err != nil {
			return "", "", err
		}
		snapshot, err := repo.Snapshot(ctx, "")
		if err != nil {
			return "", "", err
		}
		before, after = after, snapshot.Commit
	}
	return before, after, nil
}
