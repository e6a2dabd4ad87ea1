package vault

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"loopgate/internal/flock"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
)

const (
	lockPatience = 2 * time.Minute
	mostAttempts = 8
	// After so many, a note that keeps being added to no longer holds a change up: apply keeps the additions.
	patientAttempts = 2
)

// Change is a set of edits in the making. Reads see its own writes, and nothing reaches the disk until it is whole.
type Change struct {
	Vault *Vault
	Body  string // of the commit message
	files map[string]*draft
}

// draft is a note as it was found, and as it should become.
type draft struct {
	was, now        []byte
	existed, exists bool
	perm            fs.FileMode
	encode          func(string) []byte
}

func (d *draft) changed() bool { return d.existed != d.exists || !bytes.Equal(d.was, d.now) }

func (c *Change) draft(name string) (*draft, error) {
	if d := c.files[name]; d != nil {
		return d, nil
	}
	if err := c.Vault.vet(name); err != nil {
		return nil, err
	}
	data, perm, err := readRegular(c.Vault.path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := &draft{was: data, now: data, existed: err == nil, exists: err == nil, perm: cmp.Or(perm, 0o644)}
	_, d.encode = specs.DecodeText(data)
	c.files[name] = d
	return d, nil
}

// Read returns a note's text with \n line ends, or "" if there is no such note.
func (c *Change) Read(name string) (string, error) {
	d, err := c.draft(name)
	if err != nil {
		return "", err
	}
	content, _ := specs.DecodeText(d.now)
	return content, nil
}

// Write sets a note's text. A note that exists keeps its encoding, line ends and mode.
func (c *Change) Write(name, content string) error {
	was, err := c.Read(name)
	if d := c.files[name]; err == nil && (!d.exists || content != was) {
		if d.now, d.exists = d.encode(content), true; len(d.now) > largestNote {
			return fmt.Errorf("%s would be larger than %d MiB; split it", name, largestNote>>20)
		}
	}
	return err
}

// rewrite gives a note the text that change makes of it. A missing note is "", and is not made if it stays so.
func (c *Change) rewrite(name string, change func(content string) string) error {
	was, err := c.Read(name)
	if err != nil {
		return err
	}
	if now := change(was); now != was {
		return c.Write(name, now)
	}
	return nil
}

// extend adds lines to the end of a note. A new note starts with its title.
func (c *Change) extend(name, title, lines string) error {
	return c.rewrite(name, func(content string) string { return ended(cmp.Or(content, title)) + lines })
}

// remove deletes a note. Its last text stays in git.
func (c *Change) remove(name string) error {
	if top, _, _ := strings.Cut(name, "/"); top == dailyDir || top == ReflectionsDir {
		return fmt.Errorf("%s is part of the record, which is never deleted", name)
	}
	d, err := c.draft(name)
	if err == nil {
		d.now, d.exists = nil, false
	}
	return err
}

// list is Vault.List with this change made.
func (c *Change) list(folder string) ([]string, error) {
	names, err := c.Vault.List(folder)
	for name, d := range c.files {
		if d.exists && !d.existed && strings.HasPrefix(name, folder+"/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.files[name] != nil && !c.files[name].exists }), err
}

// Update is the one way to change the vault. It calls edit under a lock, writes what edit asked for, and commits those
// paths alone. If someone else changes a note that edit read, edit is called again, so it must have no other effect.
// The commit is "" if nothing changed.
func (v *Vault) Update(ctx context.Context, subject string, edit func(*Change) error) (commit string, err error) {
	if err := RefuseInRun(); err != nil {
		return "", err
	}
	unlock, err := v.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	var repo *git.Repo
	for attempt := 1; ; attempt++ {
		c := &Change{Vault: v, files: map[string]*draft{}}
		if err := edit(c); err != nil {
			return "", err
		}
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(name string) bool { return !c.files[name].changed() })
		if len(names) == 0 {
			return "", nil
		}
		if repo == nil {
			if repo, err = v.repository(ctx); err != nil {
				return "", err
			}
		}
		// Hand edits get a commit of their own, so that they outlast both this change and a revert of it.
		if _, err := repo.Record(ctx, "Keep edits made outside loopgate", c.versions(names, true)); err != nil {
			return "", fmt.Errorf("the vault was not changed: %w", err)
		}
		if moved := c.overtaken(attempt > patientAttempts); moved == "" {
			message := text.Head(text.Line(subject), 100) + "\n\n" + text.Clean(c.Body)
			return c.apply(context.WithoutCancel(ctx), repo, strings.TrimSpace(message), names)
		} else if attempt == mostAttempts {
			return "", fmt.Errorf("the vault was not changed, since something else keeps writing %s; try again", moved)
		}
	}
}

// Ready says why a change would be refused just now, if that can be told beforehand.
func (v *Vault) Ready(ctx context.Context) error {
	unlock, err := v.lock(ctx) // the repository may be yet to be made
	if err != nil {
		return err
	}
	defer unlock()
	_, err = v.repository(ctx)
	return err
}

func (v *Vault) repository(ctx context.Context) (*git.Repo, error) {
	if err := unix.Access(v.Root, unix.W_OK); err != nil {
		return nil, fmt.Errorf("the vault at %s cannot be written: %w", v.Root, err)
	}
	repo, err := git.Keeper(ctx, v.Root)
	if err == nil {
		err = repo.Ready(ctx)
	}
	if err == nil {
		err = repo.ClearAbandonedLocks(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the vault at %s was not changed: %w", v.Root, err)
	}
	return repo, nil
}

// lock takes a kernel lock on the folder itself, so there is no lock file to sync, commit or go stale.
func (v *Vault) lock(ctx context.Context) (unlock func(), err error) {
	folder, err := os.Open(v.Root)
	if err != nil {
		return nil, err
	}
	if unlock, err = flock.Take(ctx, folder, lockPatience); err != nil {
		return nil, fmt.Errorf("wait for another loopgate to finish with the vault: %w", err)
	}
	return unlock, nil
}

// versions gives the notes as they were found, or as they should become.
func (c *Change) versions(names []string, found bool) (versions []git.Version) {
	for _, name := range names {
		if d := c.files[name]; !found {
			versions = append(versions, git.Version{Path: c.Vault.path(name), Data: withoutSecrets(d.now), Removed: !d.exists})
		} else if d.existed {
			versions = append(versions, git.Version{Path: c.Vault.path(name), Data: withoutSecrets(d.was)})
		}
	}
	return versions
}

// withoutSecrets keeps a secret that someone typed into a note out of the history, where it would outlast its removal.
func withoutSecrets(data []byte) []byte {
	content, encode := specs.DecodeText(data)
	if redacted := text.Redact(content); redacted != content {
		return encode(redacted)
	}
	return data
}

// overtaken names a note that is no longer as it was read.
func (c *Change) overtaken(mayGrow bool) string {
	for name, d := range c.files {
		data, _, err := readRegular(c.Vault.path(name))
		if mayGrow && d.exists {
			data = data[:min(len(data), len(d.was))]
		}
		if (err == nil) != d.existed || !bytes.Equal(data, d.was) {
			return name
		}
	}
	return ""
}
