package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// The agents of a round that ends with no pass. Each is one shell with no other process.
const (
	makerScript   = `echo "$LOOPGATE_RUN" >work.txt; echo done`
	checkerScript = `echo FAIL`
	noPass        = 1 // the run's exit code
)

// scale measures the CPU time of a whole run of one round, in a workspace that an earlier run has made.
func scale(l *lab) []figure {
	const files = 100_000
	small, large := l.largeProject(files/10), l.largeProject(files)
	run := func(dir string) func() sample {
		return func() sample { return timed(l.loopgate(dir, "run", "job", "--plain", "--rounds", "1"), noPass) }
	}
	status := func(dir string) func() sample {
		return func() sample { return timed(l.command(dir, "git", "status"), 0) }
	}
	// Git reads in full every file that is as young as its index, so the indexes are written again a second later.
	interleave(1, run(small), run(large))
	time.Sleep(1100 * time.Millisecond)
	interleave(1, status(small), status(large), run(small), run(large))

	s := interleave(5, run(small), run(large), status(large))
	return []figure{
		{name: "CPU of one round at 100,000 files, beside `git status`", ours: millis(s[1].cpu), floor: millis(s[2].cpu), goal: goal{10, ofFloor}},
		tenfold("The same, beside 10,000 files", s[1].cpu, s[0].cpu),
	}
}

// largeProject has small files, 25 to a folder, packed as in a clone, and an ignored folder as real projects do.
func (l *lab) largeProject(files int) string {
	dir := l.project(`{"goal":"Edit work.txt","autonomy":"L2","maker":"maker","checker":"checker","checks":[{"name":"check","run":":"}]}`)
	var script strings.Builder
	add := func(name, content string) {
		fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	branch := strings.TrimSpace(l.output(l.command(dir, "git", "symbolic-ref", "HEAD")))
	fmt.Fprintf(&script, "commit %s\ncommitter bench <bench@example.com> 0 +0000\ndata 4\nGrow\nfrom %[1]s^0\n", branch)
	add(".gitignore", "build/\n")
	add(".loops/config.yaml", fmt.Sprintf("copy: [build/cache]\nagents:\n  maker: {command: [sh, -c, %q]}\n  checker: {command: [sh, -c, %q]}\n", makerScript, checkerScript))
	for i := range files {
		add(fmt.Sprintf("part%d/folder%d/file%d.txt", i/1000, i/25%40, i), strings.Repeat(fmt.Sprintf("file %d\n", i), 20))
	}
	grow := l.command(dir, "git", "fast-import", "--quiet")
	grow.Stdin = strings.NewReader(script.String())
	l.output(grow)
	l.output(l.command(dir, "git", "reset", "-q", "--hard"))
	l.write(filepath.Join(dir, "build", "cache"), "built\n")
	return dir
}
