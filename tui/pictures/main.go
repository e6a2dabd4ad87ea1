// Command pictures writes the README's pictures, docs/img/*.svg, from the screens of the built binary. Run it from the
// root of the repository. The agents in the pictures are scripts, and the runs on the dashboard are backdated.
// Layer: screens.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/vt"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/state"
	"loopgate/tui/tuitest"
)

const width = 120

func main() {
	s := &studio{}
	defer s.close()
	var err error
	s.dir, err = os.MkdirTemp("", "loopgate-pictures-")
	s.check(err)
	s.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	s.binary, err = tuitest.Build(s.dir)
	s.check(err)
	s.demo()
	s.board()
	s.stats()
}

// studio stands in for a test, to drive terminals.
type studio struct {
	dir, binary string
	cleanups    []func()
}

func (s *studio) Helper()          {}
func (s *studio) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func (s *studio) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "pictures: "+format+"\n", args...)
	s.close()
	os.Exit(1)
}

func (s *studio) check(err error) {
	if err != nil {
		s.Fatalf("%v", err)
	}
}

func (s *studio) close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

func (s *studio) start(dir string, height int, args ...string) *tuitest.Terminal {
	return tuitest.Start(s, tuitest.Options{
		Argv: append([]string{s.binary}, args...), Dir: dir, Width: width, Height: height,
		Env: tuitest.Env(filepath.Join(s.dir, "home"), "TMPDIR="+s.dir, "TZ=UTC"),
	})
}

// take writes a picture once the screen shows all of the texts. One from the footer makes sure that the frame is whole.
func (s *studio) take(term *tuitest.Terminal, name, title string, texts ...string) {
	term.WaitFor(texts...)
	var picture, screen string
	term.Inspect(func(e *vt.Emulator) { picture, screen = draw(e, title), e.String() })
	if strings.Contains(screen, "loopgate-pictures-") {
		s.Fatalf("a temporary path is on the screen:\n%s", screen)
	}
	path := filepath.Join("docs", "img", name+".svg")
	s.check(atomicfile.Write(path, []byte(picture), 0o644))
	fmt.Println(path)
}

func (s *studio) demo() {
	term := s.start(s.dir, 22, "demo")
	term.WaitFor("round 3/4")
	term.Press("left")
	s.take(term, "viewer", "loopgate demo", "[2 ✗]", "F1 (blocker)", "f follow")
	term.Resize(width, 34)
	s.take(term, "gate", "loopgate demo", "+ expect", "a approve", "? help")
}

// Each scripted run needs as many rounds as its task says.
const (
	maker   = `echo "$LOOPGATE_RUN $LOOPGATE_ROUND $(grep -o 'needs [0-9]' | head -1)" >work.txt; echo Done.`
	checker = `read -r run round word needs <work.txt; [ "$round" -ge "$needs" ] && echo PASS || echo FAIL`
)

func (s *studio) stats() {
	dir := filepath.Join(s.dir, "project")
	write := func(name, content string) {
		s.check(atomicfile.Write(filepath.Join(dir, name), []byte(content), 0o644))
	}
	runs := [][2]string{ // a spec, and the rounds that each of its runs needs; 4 is too many
		{"flaky-tests", "42342"}, {"fix-parser", "3221121"}, {"tidy-docs", "1121"},
	}
	write("work.txt", "")
	write(".loops/config.yaml", fmt.Sprintf("checks: [{name: tests, run: test -f work.txt}]\nagents:\n"+
		"  scripted-maker: {command: [sh, -c, %q]}\n  scripted-checker: {command: [sh, -c, %q]}\n", maker, checker))
	for _, spec := range runs {
		write(".loops/specs/"+spec[0]+".yaml",
			"goal: Do the task\nautonomy: L2\nmaxRounds: 3\nmaker: scripted-maker\nchecker: scripted-checker\n")
	}
	_, err := git.Init(context.Background(), dir, "Start")
	s.check(err)
	for i := range 7 {
		for _, spec := range runs {
			if i < len(spec[1]) {
				s.finish(dir, spec[0], spec[1][i])
			}
		}
	}
	s.backdate(filepath.Join(dir, ".loops", "history.jsonl"))
	s.take(s.start(dir, 24, "stats"), "stats", "loopgate stats (scripted agents; the runs are backdated over a week)", "tidy-docs", "? help")
}

// backdate spreads the runs over the last week, so that the trend has more than one bar.
func (s *studio) backdate(history string) {
	content, err := os.ReadFile(history)
	s.check(err)
	daysAgo := []int{6, 6, 5, 5, 5, 4, 3, 3, 3, 3, 2, 2, 1, 0, 0, 0}
	var rows bytes.Buffer
	for i, line := range slices.Collect(bytes.Lines(content)) {
		var row state.Row
		s.check(json.Unmarshal(line, &row))
		row.Date = row.Date.AddDate(0, 0, -daysAgo[i%len(daysAgo)])
		s.check(json.NewEncoder(&rows).Encode(row))
	}
	s.check(atomicfile.Write(history, rows.Bytes(), 0o644))
}

func (s *studio) finish(dir, slug string, needs byte) {
	const noPass, atGate = 1, 3
	term := s.start(dir, 24, "run", slug, "--plain", "--task", "This needs "+string(needs)+" rounds.")
	code := term.Wait()
	if code == atGate {
		term = s.start(dir, 24, "approve", slug)
		code = term.Wait()
	}
	if code > noPass {
		s.Fatalf("%s exited %d:\n%s", slug, code, term.Screen())
	}
}
