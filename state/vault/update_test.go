package vault

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"loopgate/internal/fspath"
)

// scratch makes an empty vault, out of sight of the developer's own and of their git config.
func scratch(t testing.TB) *Vault {
	t.Helper()
	home := fspath.Resolve(t.TempDir())
	root := filepath.Join(home, "vault")
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1", Env: root, "LOOPGATE_RUN": ""} {
		t.Setenv(name, value)
	}
	must(t, os.Mkdir(root, 0o755))
	return &Vault{Root: root}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t testing.TB, v *Vault, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(v.path(name)), 0o755))
	must(t, os.WriteFile(v.path(name), []byte(content), 0o644))
}

func onDisk(t testing.TB, v *Vault, name string) string {
	t.Helper()
	data, err := os.ReadFile(v.path(name))
	must(t, err)
	return string(data)
}

func gitIn(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=u", "-c", "user.email=u@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func same(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func appending(name, line string) func(*Change) error {
	return func(c *Change) error {
		content, err := c.Read(name)
		if err != nil {
			return err
		}
		return c.Write(name, content+line)
	}
}

func TestUpdateCommitsOnlyItsOwnPaths(t *testing.T) {
	v := scratch(t)
	_, err := v.Update(t.Context(), "First", appending("Knowledge/a.md", "one\n"))
	must(t, err)
	same(t, gitIn(t, v.Root, "status", "--porcelain"), "")
	put(t, v, "staged.md", "staged\n")
	gitIn(t, v.Root, "add", "staged.md")
	put(t, v, "loose.md", "loose\n")
	put(t, v, "Knowledge/a.md", "one\r\nby hand\r\n")
	put(t, v, ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
	must(t, os.Chmod(v.path(".git/hooks/pre-commit"), 0o755))
	gitIn(t, v.Root, "config", "commit.gpgsign", "true")

	commit, err := v.Update(t.Context(), "Second", appending("Knowledge/a.md", "two\n"))
	must(t, err)
	same(t, onDisk(t, v, "Knowledge/a.md"), "one\r\nby hand\r\ntwo\r\n")
	same(t, gitIn(t, v.Root, "log", "--format=%s"), "Second\nKeep edits made outside loopgate\nFirst")
	same(t, gitIn(t, v.Root, "ls-tree", "-r", "--name-only", commit), "Knowledge/a.md")
	same(t, gitIn(t, v.Root, "status", "--porcelain"), "A  staged.md\n?? loose.md")
}

func TestAWriteBetweenReadAndWriteMakesTheEditStartAgain(t *testing.T) {
	v := scratch(t)
	put(t, v, inboxFile, "- one\n")
	calls := 0
	_, err := v.Update(t.Context(), "Add", func(c *Change) error {
		err := appending(inboxFile, "- ours\n")(c)
		if calls++; calls == 1 {
			put(t, v, inboxFile, "- one\n- synced\n")
		}
		return err
	})
	must(t, err)
	same(t, onDisk(t, v, inboxFile), "- one\n- synced\n- ours\n")
}

func TestAWriteInTheLastInstantIsRescued(t *testing.T) {
	for name, c := range map[string]struct {
		late, want, conflict string
		remove               bool
	}{
		"added to":   {late: "one\nlate\n", want: "one\nours\nlate\n"},
		"rewritten":  {late: "late\n", want: "one\nours\n", conflict: "late\n"},
		"as we drop": {late: "one\nlate\n", conflict: "one\nlate\n", remove: true},
	} {
		t.Run(name, func(t *testing.T) {
			v := scratch(t)
			put(t, v, "Inbox/a.md", "one\n")
			change := &Change{Vault: v, files: map[string]*draft{}}
			if must(t, appending("Inbox/a.md", "ours\n")(change)); c.remove {
				must(t, change.remove("Inbox/a.md"))
			}
			repo, err := v.repository(t.Context())
			must(t, err)
			put(t, v, "Inbox/a.md", c.late)
			_, err = change.apply(t.Context(), repo, "Edit", []string{"Inbox/a.md"})
			must(t, err)
			files, err := os.ReadDir(v.path(InboxDir))
			must(t, err)
			found := ""
			for _, file := range files {
				found += onDisk(t, v, "Inbox/"+file.Name())
			}
			same(t, found, c.conflict+c.want)
		})
	}
}

func TestAStagedEditOfOurOwnNoteStaysStaged(t *testing.T) {
	v := scratch(t)
	_, err := v.Update(t.Context(), "First", appending("a.md", "one\n"))
	must(t, err)
	put(t, v, "a.md", "staged\n")
	gitIn(t, v.Root, "add", "a.md")
	put(t, v, "a.md", "unstaged\n")
	_, err = v.Update(t.Context(), "Second", appending("a.md", "two\n"))
	must(t, err)
	same(t, gitIn(t, v.Root, "show", ":a.md"), "staged")
	same(t, gitIn(t, v.Root, "show", "HEAD:a.md"), "unstaged\ntwo")
}

func TestAnEnclosingRepositoryIsUsedOnlyIfItTracksTheVault(t *testing.T) {
	for tracked, want := range map[bool]string{true: "Ours\nTheirs", false: "Theirs"} {
		v := scratch(t)
		outer := filepath.Dir(v.Root)
		put(t, v, "a.md", "one\n")
		if gitIn(t, outer, "init", "-q"); tracked {
			gitIn(t, outer, "add", "vault")
		}
		gitIn(t, outer, "commit", "--allow-empty", "-m", "Theirs")
		_, err := v.Update(t.Context(), "Ours", appending("a.md", "two\n"))
		must(t, err)
		same(t, gitIn(t, outer, "log", "--format=%s"), want)
		same(t, gitIn(t, v.Root, "show", "HEAD:./a.md"), "one\ntwo")
	}
}

func TestNothingIsReadOrWrittenOutsideTheVault(t *testing.T) {
	v := scratch(t)
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "a.md"), []byte("private"), 0o644))
	must(t, os.Symlink(outside, v.path(KnowledgeDir)))
	must(t, os.Symlink(filepath.Join(outside, "a.md"), v.path(IndexFile)))
	must(t, syscall.Mkfifo(v.path("pipe.md"), 0o644))
	put(t, v, "huge.md", strings.Repeat("x", largestNote+1))
	for _, name := range []string{"Knowledge/a.md", IndexFile, "../a.md", outside + "/a.md", ".git/config", "pipe.md", "huge.md"} {
		if _, err := v.Read(name); err == nil {
			t.Errorf("%s was read", name)
		}
		if _, err := v.Update(t.Context(), "Write", func(c *Change) error { return c.Write(name, "x") }); err == nil {
			t.Errorf("%s was written", name)
		}
	}
	put(t, v, "Daily/2020-01-01.md", "- Open: still given\n")
	memory, err := v.Recall(Request{Goal: "private"})
	if err == nil || strings.Contains(memory.Text, "private") || !strings.Contains(memory.Text, "still given") {
		t.Errorf("%v\n%s", err, memory.Text)
	}
}

func TestANoteThatKeepsGrowingLosesNothing(t *testing.T) {
	v := scratch(t)
	put(t, v, inboxFile, "")
	_, err := v.Update(t.Context(), "Add", func(c *Change) error {
		err := appending(inboxFile, "ours\n")(c)
		put(t, v, inboxFile, onDisk(t, v, inboxFile)+"synced\n")
		return err
	})
	must(t, err)
	same(t, onDisk(t, v, inboxFile), "synced\nsynced\nours\nsynced\n")
}
