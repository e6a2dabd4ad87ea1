package main

import (
	"context"
	"fmt"
	"path/filepath"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
)

// boardMaker writes a file of its own for each task. Two of them it never finishes.
const boardMaker = `case $(cat) in *"Cache parsed"*|*"Upgrade the YAML"*) sleep 600 ;; esac; echo "$LOOPGATE_RUN" >"$LOOPGATE_RUN.txt"; echo Done.`

func (s *studio) board() {
	dir := filepath.Join(s.dir, "shop")
	config := fmt.Sprintf("checks: [{name: tests, run: test -d .loops}]\nmaker: scripted-maker\nchecker: scripted-checker\nagents:\n"+
		"  scripted-maker: {command: [sh, -c, %q]}\n  scripted-checker: {command: [echo, PASS]}\n", boardMaker)
	s.check(atomicfile.Write(filepath.Join(dir, ".loops", "config.yaml"), []byte(config), 0o644))
	s.check(atomicfile.Write(filepath.Join(s.dir, "home", ".gitconfig"), []byte("[user]\nname = Sam\nemail = sam@example.com\n"), 0o644))
	_, err := git.Init(context.Background(), dir, "Start")
	s.check(err)
	for _, task := range []string{"Document the export flags", "Rename isError to isErr"} {
		s.start(dir, 24, "run", task, "--plain").Wait()
		s.start(dir, 24, "approve", "--land", "commit").Wait()
	}
	for _, task := range []string{"Keep the last row of a CSV export", "Accept trailing commas in lists"} {
		s.start(dir, 24, "run", task, "--plain").Wait()
	}
	for _, task := range []string{"Cache parsed templates between requests", "Upgrade the YAML library"} {
		s.start(dir, 24, "run", task).WaitFor("● maker")
	}
	s.take(s.start(dir, 22), "board", "loopgate (scripted agents)", "2 waiting for you", "2 running", "commit", "? help")
}
