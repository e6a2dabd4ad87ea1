package viewer

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"loopgate/state"
	"loopgate/tui/tuitest"
)

func TestBrowsingALiveRun(t *testing.T) {
	p := newProject(t, editSpec, `seq -f 'row %g.' 200; printf '\033]0;pwned\007日本語 🎉 end\n'; await go`, passes)
	term := p.start("run", "greet")
	screen := term.WaitFor("round 1/4", "● maker", "row 200.", "日本語 🎉 end", "checker reader", "billed:")
	if strings.Contains(screen, "╮╭") || strings.Contains(term.Raw(), "pwned") {
		t.Errorf("the panes are not stacked, or an escape code got through:\n%s", screen)
	}
	term.Resize(120, 30)
	term.WaitFor("╮╭", "? help")
	term.Wheel(5, 10, -10)
	term.WaitFor("scrolled", "row 150.")
	term.Press("g")
	term.WaitFor("row 1.")
	term.Press("/")
	term.Type("ROW 99\r")
	term.WaitFor("row 99.", "n N match")
	term.Press("z")
	term.WaitGone("checker reader")
	term.Press("esc", "f")
	term.WaitFor("checker reader", "row 200.")
	term.Press("i")
	term.WaitFor("Details", "workspace")
	term.Press("esc", "?")
	term.WaitFor("Round viewer", "Type a steering note")
	term.Press("?", "q")
	term.WaitFor("Keep this run going", "y stop it and leave")
	term.Press("y")
	term.Wait()
	if run := p.run(); run.Status != state.OnPause {
		t.Errorf("the run is %s", run.Status)
	}
}

func TestALeftRunGoesOnInTheBackground(t *testing.T) {
	p := newProject(t, editSpec, edits+"await go", passes)
	term := p.start("run", "greet")
	term.WaitFor("editing in round 1")
	term.Press("q")
	term.WaitFor("b keep it going")
	term.Press("b")
	p.ends(term, 0, "hi\n")
	term.WaitFor("running", "loopgate watch greet")
	p.release("go")
	term = p.start("watch", "greet")
	term.WaitFor("a approve", "round 1/4")
}

func TestANewRoundDoesNotTakeAwayWhatIsBeingRead(t *testing.T) {
	p := newProject(t, editSpec, edits+`seq -f "row $LOOPGATE_ROUND-%g." 50; await "go$LOOPGATE_ROUND"`, objects)
	term := p.start("run", "greet")
	term.WaitFor("row 1-50.")
	term.Press("g")
	term.WaitFor("scrolled")
	p.release("go1")
	term.WaitFor("round 2/4", "[1 ✗]", "row 1-1.")
	term.Press("f")
	term.WaitFor("[2 ●]", "row 2-50.")
}

func TestANoteReachesBothRoles(t *testing.T) {
	p := newProject(t, editSpec, edits+"await go", passes)
	term := p.start("run", "greet")
	term.WaitFor("editing in round 1")
	term.Press("m", "s", "p", "q", "?", "enter")
	term.WaitFor("note (not read yet): spq?")
	p.release("go")
	term.WaitFor("a approve", "round 2/")
	for _, prompt := range []string{"maker-2.prompt", "checker-2.prompt"} {
		if !strings.Contains(p.read(p.home, prompt), "spq?") {
			t.Errorf("the note is not in %s", prompt)
		}
	}
}

func TestPauseContinueAndStop(t *testing.T) {
	p := newProject(t, editSpec, edits+"await go", "echo reading; await never")
	term := p.start("run", "greet")
	term.WaitFor("editing in round 1")
	term.Press("p")
	term.WaitFor("Pausing when this phase ends")
	p.release("go")
	p.ends(term, 4, "hi\n")

	term = p.start("watch", "greet")
	term.WaitFor("Paused:", "c continue")
	term.Press("c")
	term.WaitFor("● checker", "reading")
	term.Press("s", "y")
	term.WaitFor("Paused:", "c continue")
	term.Press("q")
	p.ends(term, 0, "hi\n")
}

func TestEveryWayOutRestoresTheTerminalAndKeepsTheRun(t *testing.T) {
	for code, leave := range map[int]func(*tuitest.Terminal){
		130: func(term *tuitest.Terminal) { term.Press("m", "ctrl+c") },
		143: func(term *tuitest.Terminal) { _ = term.Process.Signal(syscall.SIGTERM) },
		129: func(term *tuitest.Terminal) { _ = term.Process.Signal(syscall.SIGHUP) },
	} {
		t.Run(strconv.Itoa(code), func(t *testing.T) {
			p := newProject(t, editSpec, edits+"await never", passes)
			term := p.start("run", "greet")
			term.WaitFor("editing in round 1")
			leave(term)
			p.ends(term, code, "hi\n")
			if run := p.run(); run.Status != state.OnPause || run.Tip == run.Base {
				t.Errorf("the run is %s, with its work kept: %t", run.Status, run.Tip != run.Base)
			}
		})
	}
}

func TestAClosedTerminalPausesTheRun(t *testing.T) {
	p := newProject(t, editSpec, edits+"await never", passes)
	term := p.start("run", "greet")
	term.WaitFor("editing in round 1")
	term.HangUp()
	if code := term.Wait(); code != 129 || p.run().Status != state.OnPause {
		t.Errorf("exit code %d, and the run is %s", code, p.run().Status)
	}
}

func TestASignalEndsTheEditorToo(t *testing.T) {
	p := newProject(t, editSpec, edits, passes)
	term := p.startWith(tuitest.Options{Env: []string{"VISUAL=sh -c 'echo in the editor; read line'"}}, "run", "greet")
	term.WaitFor("a approve")
	term.Press("e")
	term.WaitFor("in the editor")
	must(t, term.Process.Signal(syscall.SIGTERM))
	term.Wait()
	term.CheckRestored()
}

// The stall would come from a query for the cursor position, which nothing else sends.
func TestASilentTerminalIsNotWaitedFor(t *testing.T) {
	p := newProject(t, editSpec, `echo "the agent has TERM=$TERM"; await never`, passes)
	help := p.startWith(tuitest.Options{Silent: true}, "--help")
	if help.Wait(); strings.Contains(help.Raw(), "\x1b") {
		t.Errorf("--help wrote an escape code: %q", help.Raw())
	}
	term := p.startWith(tuitest.Options{Silent: true}, "run", "greet")
	if term.WaitFor("the agent has TERM=xterm-256color"); strings.Contains(term.Raw(), "\x1b[6n") {
		t.Error("the cursor position was asked for")
	}
}

func TestColours(t *testing.T) {
	const onDark, onLight = "38;5;111", "38;5;26"
	p := newProject(t, editSpec, edits, passes)
	p.ends(p.start("run", "greet", "--plain"), 3, "hi\n")
	anyColour := regexp.MustCompile(`\x1b\[(\d+;)*[349][0-8](;\d+)*m`)
	for _, c := range []struct {
		options tuitest.Options
		accent  string
	}{
		{tuitest.Options{}, onDark}, {tuitest.Options{Light: true}, onLight}, {tuitest.Options{Light: true, Silent: true}, onDark},
		{tuitest.Options{Env: []string{"COLORFGBG=0;15"}}, onLight}, {tuitest.Options{Env: []string{"NO_COLOR=1"}}, ""},
	} {
		var raw string
		// On a busy machine the emulator's answer can miss the short wait for it, so there are several tries.
		for try := 0; try == 0 || (try < 20 && !strings.Contains(raw, c.accent)); try++ {
			term := p.startWith(c.options, "watch", "greet")
			term.WaitFor("✓ Stay polite")
			term.Press("ctrl+c")
			term.Wait()
			if raw = term.Raw(); term.Bells() > 0 {
				t.Error("the bell rang for a gate that was already open")
			}
		}
		if !strings.Contains(raw, c.accent) || anyColour.MatchString(raw) != (c.accent != "") {
			t.Errorf("%+v: want the accent %q in %q", c.options, c.accent, raw)
		}
	}
}

func TestMemoryStaysSmallUnderAFlood(t *testing.T) {
	p := newProject(t, editSpec, `yes 'a line of chatter from an agent that will not stop' | head -c 100000000; echo >greeting.txt hello`, passes)
	term := p.start("run", "greet")
	term.WaitFor("a approve")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", term.Process.Pid))
	if err != nil {
		t.Skip("the peak memory of a process cannot be read here")
	}
	peak, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	if t.Logf("peak %d MiB", peak>>10); peak > 60<<10 {
		t.Errorf("the peak was %d MiB", peak>>10)
	}
}
