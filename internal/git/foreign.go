package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	downloadPatience = 2 * time.Minute
	largestDownload  = 100 << 20
)

// unattended keeps git and ssh from asking for anything, and git from the transports that run a command.
var unattended = []string{
	"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
}

// Foreign is the newest commit of someone else's repository. Nothing of it is ever checked out.
type Foreign struct {
	Commit string
	dir    string
}

// Download fetches the tip of a branch or tag, or with none named the default one. The caller closes the result.
func Download(ctx context.Context, url, ref string) (_ *Foreign, err error) {
	if strings.HasPrefix(url, "-") || strings.HasPrefix(ref, "-") {
		return nil, errors.New("a git URL, branch or tag cannot start with a dash")
	}
	dir, err := os.MkdirTemp("", "loopgate-download-")
	if err != nil {
		return nil, err
	}
	f := &Foreign{dir: dir}
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	if err := f.clone(ctx, url, ref); err != nil {
		return nil, err
	}
	if f.Commit, err = f.git().optional(ctx, "rev-parse", "-q", "--verify", "HEAD^{commit}"); err != nil {
		return nil, err
	} else if f.Commit == "" {
		return nil, errors.New("the repository has no commit on its default branch")
	}
	return f, nil
}

func (f *Foreign) git() call {
	return call{dir: f.dir, env: []string{"GIT_DIR=" + f.dir}, timeout: downloadPatience}
}

func (f *Foreign) clone(ctx context.Context, url, ref string) error {
	args := []string{"clone", "-q", "--bare", "--depth=1", "--no-tags", "--template="}
	if ref != "" {
		args = append(args, "--branch="+ref)
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tooLarge := fmt.Errorf("the repository is larger than %d MiB", largestDownload>>20)
	go func() {
		for tick := time.Tick(100 * time.Millisecond); watched.Err() == nil; <-tick {
			if bytesUnder(f.dir) > largestDownload {
				stop(tooLarge)
			}
		}
	}()
	err := call{env: unattended, timeout: downloadPatience}.run(watched, append(args, "--", url, f.dir)...)
	if errors.Is(context.Cause(watched), tooLarge) {
		return tooLarge
	}
	return err
}

func bytesUnder(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil {
			if info, err := file.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil // git renames files as it goes
	})
	return total
}

// ErrNotPlain means that a path is a link, a folder or anything else but a plain file.
var ErrNotPlain = errors.New("not a plain file")

// Read returns up to limit bytes of a plain file. A missing one is fs.ErrNotExist.
func (f *Foreign) Read(ctx context.Context, name string, limit int) ([]byte, error) {
	record, err := f.git().text(ctx, "ls-tree", "-z", f.Commit, "--", literal(name))
	meta, found, _ := strings.Cut(strings.TrimSuffix(record, "\x00"), "\t")
	fields := strings.Fields(meta)
	switch {
	case err != nil:
		return nil, err
	case found != name || len(fields) != 3:
		return nil, fs.ErrNotExist
	case !strings.HasPrefix(fields[0], "100"):
		return nil, ErrNotPlain
	}
	out := capped{limit: limit}
	err = f.git().stream(ctx, &out, "cat-file", "blob", fields[2])
	return out.data, err
}

// Close deletes the download.
func (f *Foreign) Close() { _ = os.RemoveAll(f.dir) } // it is in the temporary folder
