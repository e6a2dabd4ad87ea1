package vault

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// scratch makes an empty vault, out of sight of the developer's own and of their git config.
func scratch(t testing.TB) *Vault {
	t.Helper()
	home := resolved(t.TempDir())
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
