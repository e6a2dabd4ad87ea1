package git

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	lockWait = 50 * time.Millisecond
	if job := os.Getenv(victimEnv); job != "" {
		os.Exit(beVictim(job))
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" {
			_ = os.Unsetenv(name)
		}
	}
	home, err := os.MkdirTemp("", "loopgate-home-")
	if err != nil {
		panic(err)
	}
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		_ = os.Setenv(name, value)
	}
	code := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

// must unwraps a result that the test cannot go on without.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func mentions(t testing.TB, got any, want string) {
	t.Helper()
	text, _ := got.(string)
	if err, isError := got.(error); isError {
		text = err.Error()
	}
	if !strings.Contains(text, want) {
		t.Fatalf("%q does not mention %q", text, want)
	}
}

// sh runs a script as the user or the agent would, and returns its output.
func sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_AUTHOR_NAME=U", "GIT_AUTHOR_EMAIL=u@example.com",
		"GIT_COMMITTER_NAME=U", "GIT_COMMITTER_EMAIL=u@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

// project has a.txt with the lines 1 to 20, so that edits far apart merge.
const project = `git init -q --template= -b main; seq 20 >a.txt; echo b >b.txt; mkdir src; echo c >src/c.txt
printf '*.log\n.env\n' >.gitignore; git add -A; git commit -qm first
line() { sed "$1s/.*/$2/" a.txt >a.new; mv a.new a.txt; }
`

// fixture is a checkout, and after start a run in it.
type fixture struct {
	t testing.TB
	*Repo
	ws   *Workspace
	head Head
	base Snapshot
}

func tempDir(t testing.TB) string { return must(filepath.EvalSymlinks(t.TempDir())) }

// newFixture runs the script in an empty folder, and opens the folder where it ends.
func newFixture(t testing.TB, script string) *fixture {
	t.Helper()
	dir := filepath.Join(tempDir(t), "repo")
	ok(t, os.Mkdir(dir, 0o755))
	out := sh(t, dir, script+"\necho; pwd")
	return &fixture{t: t, Repo: must(Open(t.Context(), out[strings.LastIndexByte(out, '\n')+1:]))}
}

// begun is a parallel test's run in project, after the user has done script.
func begun(t *testing.T, script string) *fixture {
	t.Helper()
	t.Parallel()
	return newFixture(t, project+script).start()
}

func (f *fixture) start() *fixture {
	f.ws = must(f.Workspace(f.t.Context(), filepath.Join(tempDir(f.t), "ws")))
	return f.begin()
}

func (f *fixture) startInPlace() *fixture {
	f.ws = f.InPlace()
	return f.begin()
}

func (f *fixture) begin() *fixture {
	f.head = must(f.Head(f.t.Context()))
	f.base = must(f.Snapshot(f.t.Context(), "run/base"))
	f.restore(f.base)
	return f
}

func (f *fixture) restore(s Snapshot) {
	f.t.Helper()
	ok(f.t, f.ws.Restore(f.t.Context(), f.head, s.Commit))
}

func withLine(script string) string { return project[strings.Index(project, "line()"):] + script }

func (f *fixture) user(script string) string {
	f.t.Helper()
	return sh(f.t, f.Root, withLine(script))
}

func (f *fixture) inside(script string) string {
	f.t.Helper()
	return sh(f.t, f.ws.Dir, withLine(script))
}

func (f *fixture) agent(script string) Snapshot {
	f.t.Helper()
	f.inside(script)
	return must(f.ws.Snapshot(f.t.Context(), f.base.Commit, "run/result"))
}

// changed gives a snapshot's change as "M a.txt, A b.txt".
func (f *fixture) changed(s Snapshot) string {
	var parts []string
	for _, c := range must(f.Changes(f.t.Context(), f.base.Commit, s.Commit)) {
		parts = append(parts, string(c.Status)+" "+c.Path)
	}
	return strings.Join(parts, ", ")
}

// plan passes the landing through JSON, as the journal does.
func (f *fixture) plan(mode LandMode, result Snapshot) Landing {
	f.t.Helper()
	l, err := f.Plan(f.t.Context(), LandRequest{
		Mode: mode, Base: f.base.Commit, Result: result.Commit, Head: f.head,
		Ref: "run", Branch: "loopgate/fix", Message: "Fix it", InPlace: f.ws.inPlace,
	})
	ok(f.t, err)
	var stored Landing
	ok(f.t, json.Unmarshal(must(json.Marshal(l)), &stored))
	return stored
}

func (f *fixture) land(mode LandMode, result Snapshot) Landing {
	f.t.Helper()
	l := f.plan(mode, result)
	ok(f.t, f.Apply(f.t.Context(), l))
	return l
}

func (f *fixture) undo(l Landing) (note string) {
	f.t.Helper()
	note, err := f.Undo(f.t.Context(), l)
	ok(f.t, err)
	return note
}

func second[T any](_ T, err error) error { return err }

func (f *fixture) status() string { return f.user("git status --porcelain -uall") }

// contents maps each file under dir, outside any .git, to its kind and bytes.
func contents(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(file string, d fs.DirEntry, _ error) error {
		name := strings.TrimPrefix(file, dir)
		switch {
		case d == nil:
		case d.Name() == ".git" && d.IsDir():
			return fs.SkipDir
		case d.Name() == ".git" || d.IsDir():
		case d.Type()&fs.ModeSymlink != 0:
			files[name] = "-> " + must(os.Readlink(file))
		case must(d.Info()).Mode()&0o100 != 0:
			files[name] = "executable " + string(must(os.ReadFile(file)))
		default:
			files[name] = string(must(os.ReadFile(file)))
		}
		return nil
	})
	return files
}

// gitState is what must stay byte for byte: the index, config, HEAD, stash, branches and their logs.
func (f *fixture) gitState() map[string]string {
	state := map[string]string{}
	for _, file := range []string{
		f.gitDir + "/index", f.gitDir + "/HEAD", f.CommonDir + "/config", f.CommonDir + "/packed-refs",
		f.CommonDir + "/refs/stash", f.CommonDir + "/refs/heads", f.CommonDir + "/logs",
	} {
		for name, content := range contents(file) {
			if !strings.Contains(name, "loopgate/fix") {
				state[file+name] = content
			}
		}
	}
	return state
}

func (f *fixture) everything() map[string]string {
	state := f.gitState()
	maps.Copy(state, contents(f.Root))
	return state
}

func heavyPaths(all []Heavy) string {
	var paths []string
	for _, heavy := range all {
		paths = append(paths, heavy.Path)
	}
	return strings.Join(paths, ", ")
}
