package viewer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"loopgate/internal/git"
	"loopgate/state"
	"loopgate/tui/tuitest"
)

var binaryDir string

var binary = sync.OnceValues(func() (string, error) { return tuitest.Build(binaryDir) })

func TestMain(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "loopgate-test-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binaryDir)
	m.Run()
}

// prelude starts each scripted agent. "await NAME" holds it until the test calls release.
const prelude = `cat >"$HOME/$LOOPGATE_ROLE-$LOOPGATE_ROUND.prompt"
await() { until [ -e "$HOME/$1" ]; do sleep 0.02; done; }
`

const (
	editSpec = "goal: Greet the world\nrules: [Stay polite]\nautonomy: L2\n"
	edits    = `echo "editing in round $LOOPGATE_ROUND"; echo "hello $LOOPGATE_ROUND" >greeting.txt` + "\n"
	passes   = `echo '{"verdict":"pass","summary":"Fine.","rules":[{"rule":1,"met":true,"evidence":"it says hello"}]}'` + "\n"
	objects  = `echo '{"verdict":"fail","findings":[{"severity":"blocker","file":"greeting.txt","text":"too terse"}]}'` + "\n"
)

// project is a repository with a spec called greet, and two scripted agents.
type project struct {
	t         *testing.T
	dir, home string
	store     *state.Store
}

func newProject(t *testing.T, spec, maker, checker string) *project {
	t.Parallel()
	p := &project{t: t, dir: t.TempDir(), home: t.TempDir()}
	for name, content := range map[string]string{
		"greeting.txt":            "hi\n",
		".loops/specs/greet.yaml": spec + "maker: writer\nchecker: reader\n",
		".loops/writer.sh":        prelude + maker,
		".loops/reader.sh":        prelude + checker,
		".loops/config.yaml": fmt.Sprintf("checks: [{name: greets, run: grep h greeting.txt}]\nagents:\n"+
			"  writer: {command: [sh, %q]}\n  reader: {command: [sh, %q]}\n", p.dir+"/.loops/writer.sh", p.dir+"/.loops/reader.sh"),
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
	}
	repo, err := git.Init(context.Background(), p.dir, "first")
	must(t, err)
	p.store = state.NewStore(repo.Root, repo.CommonDir)
	return p
}

func (p *project) startWith(o tuitest.Options, args ...string) *tuitest.Terminal {
	path, err := binary()
	must(p.t, err)
	// The agents keep their prompts in HOME, which a sandbox would make read-only.
	o.Argv, o.Dir, o.Env = append([]string{path}, args...), p.dir, tuitest.Env(p.home, append(o.Env, "LOOPGATE_SANDBOX=off")...)
	return tuitest.Start(p.t, o)
}

func (p *project) start(args ...string) *tuitest.Terminal {
	return p.startWith(tuitest.Options{}, args...)
}

func (p *project) release(name string) {
	must(p.t, os.WriteFile(filepath.Join(p.home, name), nil, 0o644))
}

func (p *project) run() *state.Run {
	id, err := p.store.Latest("greet")
	must(p.t, err)
	run, err := p.store.Load(id)
	must(p.t, err)
	return run
}

func (p *project) read(dir, name string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	must(p.t, err)
	return string(content)
}

// ends waits for the exit, and checks its code, the terminal and the user's file.
func (p *project) ends(term *tuitest.Terminal, code int, greeting string) {
	p.t.Helper()
	if got := term.Wait(); got != code {
		p.t.Fatalf("exit code %d, want %d:\n%s", got, code, term.Screen())
	}
	term.CheckRestored()
	if got := p.read(p.dir, "greeting.txt"); got != greeting {
		p.t.Errorf("greeting.txt holds %q, want %q", got, greeting)
	}
}
