package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// site is a read-only checkout and a workspace, side by side in a folder that
// is also HOME and TMPDIR: the hardest layout for Landlock.
type site struct {
	t                    *testing.T
	root, checkout, work string
	confine              *Confinement
}

func eachLayer(t *testing.T, test func(*testing.T, site)) {
	for _, layer := range []string{bubblewrap, landlock} {
		t.Run(layer, func(t *testing.T) {
			t.Setenv("LOOPGATE_SANDBOX", layer)
			if Sandbox() != layer {
				t.Skipf("%s does not work on this machine", layer)
			}
			root := t.TempDir()
			s := site{t: t, root: root, checkout: root + "/my checkout", work: root + "/work"}
			for _, file := range []string{"my checkout/file", "my checkout/open/file", "my checkout/open/shut/file", "work/file", "sibling"} {
				writeFile(t, filepath.Join(root, file), "original")
			}
			if err := os.Symlink(s.checkout, root+"/link"); err != nil {
				t.Fatal(err)
			}
			s.confine = &Confinement{
				ReadOnly: []string{s.checkout + "/open/shut", root + "/link", root + "/missing"},
				Writable: []string{s.checkout + "/open/file", s.work, root + "/missing"},
			}
			test(t, s)
		})
	}
}

func (s site) sh(script string, env ...string) (string, int) {
	s.t.Helper()
	env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.root, "TMPDIR=" + s.root, "C=" + s.checkout}, env...)
	out, result := capture(s.t, Run, Command{Argv: Shell(script), Dir: s.work, Env: env, Confine: s.confine})
	return out, result.ExitCode
}

func (s site) must(script string, env ...string) string {
	s.t.Helper()
	out, code := s.sh("set -e; "+script, env...)
	if code != 0 {
		s.t.Errorf("%s: exit %d: %s", script, code, out)
	}
	return out
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
}

func TestReadOnlyTreeCannotBeWritten(t *testing.T) {
	eachLayer(t, func(t *testing.T, s site) {
		s.must(`test "$(cat "$C/file")" = original`)
		for _, script := range []string{
			`echo x > "$C/file"`, `echo x >> "$C/file"`, `echo x > "$C/new"`, `mkdir "$C/new"`, `mkfifo "$C/new"`,
			`rm "$C/file"`, `mv "$C/file" stolen`, `mv file "$C/file"`, `mv "$C" ../moved`, `ln -s file "$C/new"`,
			`echo x > ../link/file`, `ln -s "$C/file" soft && echo x > soft`, `ln "$C/file" hard && echo x > hard`,
			`echo x > "$C/open/shut/file"`,
			`umount "$C"; mount -o remount,rw,bind "$C"; echo x > "$C/file"`,
			`echo x > "/proc/$OWNER/root$C/file"`,
		} {
			out, code := s.sh(script, "OWNER="+ownPID(t))
			content, _ := os.ReadFile(s.checkout + "/file")
			if _, err := os.Lstat(s.checkout + "/new"); code == 0 || err == nil || string(content) != "original" {
				t.Fatalf("%s: exit %d, file %q: %s", script, code, content, out)
			}
		}
	})
}

func ownPID(t *testing.T) string {
	pid, err := os.Readlink("/proc/self")
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func TestTheRestStaysWritable(t *testing.T) {
	eachLayer(t, func(t *testing.T, s site) {
		s.must(`echo x > file; echo x > ../sibling; echo x > "$C/open/file"; echo x > /dev/null; echo x > /dev/stderr`)
		s.must(`mkdir a b; touch a/f; ln a/f b/hard; mv a b; rm -r b; mkdir -p ~/.cache/tool`)
		s.must(`f=$(mktemp); echo x > "$f"; ln "$f" linked; mktemp -d`)

		s.confine = &Confinement{ReadOnly: []string{s.checkout}, Writable: []string{s.checkout + "/open"}}
		s.must(`mkdir "$C/open/new"; ! mkdir "$C/new"`)
		s.confine = &Confinement{ReadOnly: []string{s.checkout}, Writable: []string{s.root}}
		s.must(`! mkdir "$C/new"`)
		s.confine = &Confinement{ReadOnly: []string{s.checkout}, Writable: []string{s.checkout}}
		s.must(`mkdir "$C/new"`)
	})
}

func TestToolsCanMakeTheirFirstFolderInHome(t *testing.T) {
	eachLayer(t, func(t *testing.T, s site) {
		if err := os.Mkdir(s.root+"/.m2", 0o755); err != nil {
			t.Fatal(err)
		}
		// One command's end must not take away what another has yet to use.
		service := &Service{}
		capture(t, Run, Command{Argv: Shell("sleep 1000 &"), Dir: s.work, Env: []string{"HOME=" + s.root}, Confine: s.confine, Service: service})
		before, _ := filepath.Glob(s.root + "/.npm")
		s.must(`mkdir -p ~/go/pkg ~/.gradle/caches; ! mkdir "$C/go"`)
		if after, _ := filepath.Glob(s.root + "/.npm"); len(after) != len(before) {
			t.Error("~/.npm was taken from under the service")
		}
		service.Stop()
		for name, want := range map[string]bool{"go/pkg": true, ".gradle/caches": true, ".m2": true, ".npm": false} {
			if _, err := os.Stat(filepath.Join(s.root, name)); (err == nil) != want {
				t.Errorf("~/%s: %v", name, err)
			}
		}
	})
}

func TestTempFolderInsideTheCheckoutIsReplacedAndRemoved(t *testing.T) {
	eachLayer(t, func(t *testing.T, s site) {
		file := strings.TrimSpace(s.must("mktemp", "TMPDIR="+s.checkout))
		if _, err := os.Stat(filepath.Dir(file)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("the folder of %s is still there: %v", file, err)
		}
	})
}

func TestConfinedGitBorrowsObjects(t *testing.T) {
	need(t, "git")
	eachLayer(t, func(t *testing.T, s site) {
		const git = `git() { command git -c user.name=t -c user.email=t@example.com "$@"; }; `
		free := s
		free.confine = nil
		free.must(git + `cd "$C"; git init -q; git add .; git commit -qm first`)
		log := s.must(git + `git clone -q --shared "$C" clone; cd clone; cp file copy; echo x > new
			git add .; git commit -qm second; git gc -q; git fsck; git -C "$C" status -s
			if git -C "$C" tag t; then exit 1; fi
			git log --format=%s`)
		if !strings.HasSuffix(log, "second\nfirst\n") {
			t.Errorf("got %q", log)
		}
	})
}

func TestConfinedNode(t *testing.T) {
	need(t, "node")
	eachLayer(t, func(t *testing.T, s site) {
		writeFile(t, s.work+"/t.js", `const fs = require("fs"), dir = fs.mkdtempSync(require("os").tmpdir() + "/n");
			fs.writeFileSync(dir + "/f", require("child_process").execSync("echo ok"));
			fs.renameSync(dir + "/f", "f");
			require("assert").throws(() => fs.truncateSync(process.env.C + "/file"));`)
		if out := s.must("node t.js; cat f"); out != "ok\n" {
			t.Errorf("got %q", out)
		}
	})
}

func TestConfinedGoTest(t *testing.T) {
	need(t, "go")
	cache, _ := capture(t, Quick, Command{Argv: []string{"go", "env", "GOCACHE"}})
	eachLayer(t, func(t *testing.T, s site) {
		writeFile(t, s.work+"/go.mod", "module m\n")
		writeFile(t, s.work+"/m_test.go", "package m\nimport \"testing\"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n")
		// Telemetry would start a process that writes to HOME.
		writeFile(t, s.root+"/.config/go/telemetry/mode", "off")
		if out := s.must("go test -vet=off .", "GOCACHE="+strings.TrimSpace(cache)); !strings.HasPrefix(out, "ok") {
			t.Errorf("got %q", out)
		}
	})
}

func TestConfinedCommandIsStillSupervised(t *testing.T) {
	eachLayer(t, func(t *testing.T, s site) {
		for then, want := range map[string]int{"exit 3": 3, "kill -9 $$": 137, "kill -9 $PPID; " + hang: 137} {
			out, code := s.sh(brood + then)
			if requireGone(t, out, 6); code != want {
				t.Errorf("%s: exit %d", then, code)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		var out bytes.Buffer
		c := Command{Argv: Shell(brood + hang), Stdout: io.MultiWriter(&out, onOutput(cancel)), PTY: true, Confine: s.confine}
		if got, err := Run(ctx, c); err != nil || got.Ending != Cancelled {
			t.Errorf("got %+v, %v", got, err)
		}
		requireGone(t, out.String(), 6)

		_, err := Run(t.Context(), Command{Argv: []string{"no-such-program"}, Confine: s.confine})
		if !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSandboxOff(t *testing.T) {
	t.Setenv("LOOPGATE_SANDBOX", "off")
	dir := t.TempDir()
	c := Command{Argv: []string{"mkdir", "new"}, Dir: dir, Confine: &Confinement{ReadOnly: []string{dir}}}
	if out, result := capture(t, Run, c); Sandbox() != "" || result.ExitCode != 0 {
		t.Errorf("layer %q, %+v: %s", Sandbox(), result, out)
	}
	if _, err := Quick(t.Context(), c); err == nil {
		t.Error("Quick ignored a confinement")
	}
}
