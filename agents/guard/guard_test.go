package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopgate/state"
)

// project is a folder with a phase lock, and the hook's environment.
type project struct {
	t   testing.TB
	dir string
	env map[string]string
}

// newProject is a project in the temporary folder during a run.
func newProject(t testing.TB, phase, autonomy string) project {
	t.Helper()
	temp := t.TempDir()
	p := project{t, temp + "/project", map[string]string{"LOOPGATE_RUN": "r1", "TMPDIR": temp, "HOME": "/home/user"}}
	p.writeLock(fmt.Sprintf(`{"slug":"s","phase":%q,"autonomy":%q,"pid":%d}`, phase, autonomy, os.Getpid()))
	p.must(os.Mkdir(p.dir+"/src", 0o755), os.WriteFile(p.dir+"/src/[id].tsx", nil, 0o644),
		os.Symlink(p.dir, temp+"/link"), os.Symlink(".loops", p.dir+"/alias"), os.MkdirAll(temp+"/checkout/.git", 0o755))
	return p
}

func (p project) must(errs ...error) {
	p.t.Helper()
	if err := errors.Join(errs...); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) writeLock(content string) {
	p.must(os.MkdirAll(p.dir+"/.loops", 0o755), os.WriteFile(state.PhaseLockPath(p.dir), []byte(content), 0o644))
}

// serve returns the reason for a denial, or "" if the call is allowed.
func (p project) serve(stdin io.Reader) string {
	p.t.Helper()
	var stderr bytes.Buffer
	code := Serve(stdin, &stderr, func(name string) string { return p.env[name] })
	if code != 0 && code != exitDeny || (code == 0) != (stderr.Len() == 0) {
		p.t.Fatalf("exit %d, stderr %q", code, &stderr)
	}
	return stderr.String()
}

func (p project) call(tool, input string) string {
	p.t.Helper()
	data, err := json.Marshal(hookInput{Event: "PreToolUse", Cwd: p.dir, Tool: tool, Input: json.RawMessage(input)})
	p.must(err)
	return p.serve(bytes.NewReader(data))
}

func (p project) bash(command string) string {
	p.t.Helper()
	quoted, _ := json.Marshal(command)
	return p.call("Bash", `{"command":`+string(quoted)+`}`)
}

// expect fails unless reason holds want, or both are empty.
func expect(t *testing.T, what, reason, want string) {
	t.Helper()
	if (reason == "") != (want == "") || !strings.Contains(reason, want) {
		t.Errorf("%s: got %q, want %q", what, reason, want)
	}
}

func TestRecordedInputs(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.json")
	if len(files) == 0 {
		t.Fatal("no recorded inputs")
	}
	for _, tt := range []struct{ phase, autonomy, onEdit string }{
		{"checker", "L2", "the checker is read-only"},
		{"maker", "L1", "the L1 maker is read-only"},
		{"maker", "L2", ""},
	} {
		p := newProject(t, tt.phase, tt.autonomy)
		for _, file := range files {
			data, err := os.ReadFile(file)
			p.must(err)
			want := ""
			for _, edit := range []string{"PreToolUse-Edit", "PreToolUse-Write", "BeforeTool-write_file"} {
				if strings.Contains(file, edit) {
					want = tt.onEdit
				}
			}
			expect(t, file, p.serve(strings.NewReader(strings.ReplaceAll(string(data), `"/repo`, `"`+p.dir))), want)
		}
	}
}

func TestTools(t *testing.T) {
	checker, maker := newProject(t, "checker", "L2"), newProject(t, "maker", "L3")
	for _, tt := range []struct{ tool, input, checker, maker string }{
		{"Read", `{"file_path":".loops/CONTEXT.md"}`, "", ""},
		{"StructuredOutput", `{"verdict":"pass","command":7}`, "", ""},
		{"Write", `{"file_path":"a.loops/x"}`, "read-only", ""},
		{"Write", `{"file_path":"src/../.loops/specs/s.yaml"}`, "read-only", ".loops/"},
		{"Edit", `{"file_path":".LOOPS/config.yaml"}`, "read-only", ".loops/"},
		{"replace", `{"file_path":"alias/config.yaml"}`, "read-only", ".loops/"},
		{"NotebookEdit", `{"notebook_path":"a.ipynb"}`, "read-only", ""},
		{"mcp__files__write_file", `{"path":"a"}`, "read-only", ""},
		{"apply_patch", `{"command":"*** Begin Patch\n*** Add File: a\n+*** Add File: .loops/x\n*** End Patch"}`, "read-only", ""},
		{"apply_patch", `{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: .loops/x\n*** End Patch"}`, "read-only", ".loops/"},
		{"run_shell_command", `{"command":"rm config.yaml","dir_path":".loops"}`, ".loops/", ".loops/"},
		{"shell", `{"command":["bash","-lc","git reset --hard"]}`, "discards", "discards"},
		{"exec_command", `{"cmd":"touch a"}`, "read-only", ""},
		{"Write", `{}`, "read-only", "names no file"},
		{"Bash", `{"command":7}`, "cannot read", "cannot read"},
	} {
		expect(t, "checker: "+tt.input, checker.call(tt.tool, tt.input), tt.checker)
		expect(t, "maker: "+tt.input, maker.call(tt.tool, tt.input), tt.maker)
	}
}

func TestFindingTheLock(t *testing.T) {
	p := newProject(t, "checker", "L1")
	delete(p.env, "LOOPGATE_RUN")
	sub := p
	sub.dir += "/src"
	expect(t, "from a subfolder", sub.bash("rm a"), "read-only")
	dead := fmt.Sprintf(`{"phase":"checker","pid":%d}`, math.MaxInt32)
	sub.writeLock(dead)
	expect(t, "past a dead lock", sub.bash("rm a"), "read-only")

	p.writeLock(`{"slug":"s","phase":"checker","autonomy":"L2"}`)
	expect(t, "loopAI's lock", p.bash("rm a"), "read-only")

	p.env["LOOPGATE_RUN"] = "r1"
	old := time.Now().Add(-21 * time.Minute)
	p.must(os.Chtimes(state.PhaseLockPath(p.dir), old, old))
	expect(t, "an old lock with no owner", p.bash("git reset --hard"), "")
	p.writeLock(dead)
	expect(t, "a dead owner", p.bash("git reset --hard; ("), "")

	p.env["LOOPGATE_LOCK"] = p.env["TMPDIR"] + "/lock.json"
	p.must(state.PhaseLock{Phase: "checker", PID: os.Getpid()}.Write(p.env["LOOPGATE_LOCK"]))
	expect(t, "the named lock comes first", p.bash("rm a"), "read-only")
	expect(t, "the named lock is protected", p.bash(`rm "$LOOPGATE_LOCK"`), "phase lock")
}

type panicReader struct{}

func (panicReader) Read([]byte) (int, error) { panic("boom") }

func TestFailsClosedOnlyDuringARun(t *testing.T) {
	for name, attempt := range map[string]func(project) string{
		"no input":       func(p project) string { return p.serve(strings.NewReader("")) },
		"not JSON":       func(p project) string { return p.serve(strings.NewReader("{")) },
		"no tool":        func(p project) string { return p.serve(strings.NewReader("{}")) },
		"huge input":     func(p project) string { return p.serve(bytes.NewReader(make([]byte, maxInput+1))) },
		"panic":          func(p project) string { return p.serve(panicReader{}) },
		"bad shell":      func(p project) string { return p.bash(`echo "open`) },
		"bad inner":      func(p project) string { return p.bash(`sh -c 'echo "open'`) },
		"long command":   func(p project) string { return p.bash(strings.Repeat("(", maxScript+1)) },
		"deep command":   func(p project) string { return p.bash(strings.Repeat("eval ", 100) + "true") },
		"variable bomb":  func(p project) string { return p.bash("a=x;" + strings.Repeat("a=$a$a;", 100)) },
		"recursive eval": func(p project) string { return p.bash(`a='eval "$a"; eval "$a"'; eval "$a"`) },
		"bad checks":     func(p project) string { p.env["LOOPGATE_CHECKS"] = "make"; return p.bash("ls") },
		"torn lock":      func(p project) string { p.writeLock("{"); return p.bash("ls") },
		"missing lock":   func(p project) string { p.env["LOOPGATE_LOCK"] = p.dir + "/gone"; return p.bash("ls") },
		"deleted lock":   func(p project) string { p.must(os.RemoveAll(p.dir + "/.loops")); return p.bash("ls") },
	} {
		p := newProject(t, "maker", "L2")
		expect(t, name+" in a run", attempt(p), "cannot be checked")
		delete(p.env, "LOOPGATE_RUN")
		expect(t, name+" outside a run", attempt(p), "")
	}
}

func TestUnreadablePartDoesNotHideADenial(t *testing.T) {
	p := newProject(t, "maker", "L2")
	delete(p.env, "LOOPGATE_RUN")
	expect(t, "outside a run", p.bash(`sh -c '"'; git push -f`), "remote refs")
}

func TestChecksAreAllowedVerbatim(t *testing.T) {
	p := newProject(t, "checker", "L2")
	p.env["LOOPGATE_CHECKS"] = `["rm -rf build && make test > test.log\n"]`
	expect(t, "the check", p.bash("rm -rf build && make test > test.log"), "")
	expect(t, "more than the check", p.bash("rm -rf build && make test > test.log; rm a"), "read-only")
}

func TestReasonIsOneCleanLine(t *testing.T) {
	reason := newProject(t, "checker", "L2").bash("rm '\x1b[2J\n" + strings.Repeat("a", 5000) + "'")
	if strings.Contains(reason, "\x1b") || strings.Count(reason, "\n") != 1 || len(reason) > 1200 {
		t.Errorf("got %q", reason)
	}
}
