package tuitest

import (
	"os/signal"
	"syscall"
	"testing"
)

func shell(t *testing.T, script string) *Terminal {
	return Start(t, Options{Argv: []string{"sh", "-c", script}, Env: Env(t.TempDir())})
}

func TestKeysSizeAndExitCode(t *testing.T) {
	term := shell(t, `stty size; read word; printf 'got %s\a\n' "$word"; stty size; exit 7`)
	term.WaitFor("24 80")
	term.Resize(100, 30)
	term.Press("h", "i", "enter")
	if code := term.Wait(); code != 7 {
		t.Errorf("exit code %d, want 7", code)
	}
	term.WaitFor("got hi", "30 100")
	if term.Bells() != 1 {
		t.Errorf("%d bells, want 1", term.Bells())
	}
	term.CheckRestored()
}

func TestHangUpSignalsTheProgram(t *testing.T) {
	signal.Ignore(syscall.SIGHUP) // as nohup does
	term := shell(t, `echo ready; exec sleep 600`)
	term.WaitFor("ready")
	term.HangUp()
	if code := term.Wait(); code != 128+int(syscall.SIGHUP) {
		t.Errorf("exit code %d", code)
	}
}

type recorder struct {
	*testing.T
	failed bool
}

func (r *recorder) Fatalf(string, ...any) { r.failed = true }

func TestCheckRestoredNoticesWhatIsLeftOn(t *testing.T) {
	for _, script := range []string{`stty -echo`, `printf '\033[?1049h'`, `printf '\033[?25l'`, `printf '\033[?1002h'`} {
		r := &recorder{T: t}
		term := Start(r, Options{Argv: []string{"sh", "-c", script}})
		term.Wait()
		if term.CheckRestored(); !r.failed {
			t.Errorf("%s went unnoticed", script)
		}
	}
}
