package proc

import (
	"os"
	"path/filepath"
	"testing"
)

func TestServiceLivesUntilStopped(t *testing.T) {
	service := &Service{}
	out, result := capture(t, Run, Command{Argv: Shell(brood), Service: service})
	defer service.Stop()
	for _, pid := range parsePIDs(t, out, 6)[1:] {
		if result.ExitCode != 0 || !service.Up() || !Alive(pid) {
			t.Errorf("after %+v, process %d is gone", result, pid)
		}
	}
	service.Stop()
	requireGone(t, out, 6)
}

func TestServiceCanGoOnPrinting(t *testing.T) {
	dir, service := t.TempDir(), &Service{}
	capture(t, Run, Command{Dir: dir, Service: service, Argv: Shell(`mkfifo go done; (cat go; head -c 1000000 /dev/zero; echo $? >done) &`)})
	defer service.Stop()
	if out, _ := capture(t, Run, Command{Dir: dir, Argv: Shell("echo >go; cat done")}); out != "0\n" {
		t.Errorf("its write ended with %q", out)
	}
}

func TestFailedCommandLeavesNoService(t *testing.T) {
	cleaned := filepath.Join(t.TempDir(), "cleaned")
	service := &Service{Cleanup: Command{Argv: []string{"touch", cleaned}}}
	out, result := capture(t, Run, Command{Argv: Shell(brood + "exit 3"), Service: service})
	requireGone(t, out, 6)
	if _, err := os.Stat(cleaned); err != nil || service.Started() || result.ExitCode != 3 {
		t.Errorf("%+v, started %t, cleanup %v", result, service.Started(), err)
	}
}
