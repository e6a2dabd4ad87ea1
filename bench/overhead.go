package main

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The three phases of a round that never passes and never stalls. Each is one shell with no other process.
const (
	makerScript   = `echo "maker at work"; echo "$$ $LOOPGATE_RUN $LOOPGATE_ROUND" >work.txt`
	checkScript   = `:`
	checkerScript = `echo "{\"verdict\":\"fail\",\"findings\":[{\"severity\":\"blocker\",\"text\":\"fault $LOOPGATE_ROUND\"}]}"`
)

// The exit codes of a run that is out of rounds, and of one that waits for a person.
const noPass, waitsAtGate = 1, 3

// overhead measures what loopgate adds to a phase and, in the larger project, how soon the first maker starts.
func overhead(l *lab) []figure {
	small, _ := l.overheadIn(l.largeProject(1_000), "1,000 files", 10, 9)
	dir := l.largeProject(50_000)
	large, start := l.overheadIn(dir, "50,000 files", 5, 5)
	return []figure{small, large, l.startAfterLanding(dir, "50,000 files", 5), start}
}

// overheadIn also gives the dearer start: after a run with no pass, the workspace is searched for edits by hand.
func (l *lab) overheadIn(dir, size string, extraRounds, turns int) (phase, start figure) {
	run := func(rounds int) sample {
		return timed(l.loopgate(dir, "run", "job", "--plain", "--rounds", strconv.Itoa(rounds)), noPass)
	}
	shell := func(script string) sample { return timed(l.command(dir, "sh", "-c", script), 0) }
	git := func(args ...string) sample { return timed(l.command(dir, "git", args...), 0) }
	// Git reads in full every file that is as young as its index, so both indexes are written again a second later.
	run(1)
	time.Sleep(1100 * time.Millisecond)
	git("status")
	run(1)

	var starts []time.Duration
	s := interleave(turns,
		func() sample {
			whole, untilMaker := l.runToMaker(dir)
			starts = append(starts, untilMaker)
			return whole
		},
		func() sample { return run(1 + extraRounds) },
		func() sample {
			return sample{wall: shell(makerScript).wall + shell(checkScript).wall + shell(checkerScript).wall}
		},
		func() sample { return sample{wall: git("add", "-A").wall + git("write-tree").wall} }, // of that maker's edit
		func() sample { return git("status") },
	)
	round := (s[1].wall-s[0].wall)/time.Duration(extraRounds) - s[2].wall
	return figure{name: "Overhead per phase, " + size, ours: millis(round / 3), floor: millis(s[3].wall), goal: goal{1.5, ofFloor}},
		figure{name: "Start after a run with no pass, " + size, ours: millis(percentile(starts, 50)), floor: millis(s[4].wall), goal: goal{5, ofFloor}}
}

func (l *lab) startAfterLanding(dir, size string, turns int) figure {
	s := interleave(turns,
		func() sample {
			timed(l.loopgate(dir, "run", "job", "--plain", "--checker", "scripted"), waitsAtGate)
			timed(l.loopgate(dir, "approve", "job"), 0)
			_, untilMaker := l.runToMaker(dir)
			return sample{wall: untilMaker}
		},
		func() sample { return timed(l.command(dir, "git", "status"), 0) },
	)
	return figure{name: "Start after an accepted run, " + size, ours: millis(s[0].wall), floor: millis(s[1].wall), goal: goal{5, ofFloor}}
}

// runToMaker times a run of one round, and the arrival of its maker's first line.
func (l *lab) runToMaker(dir string) (whole sample, untilMaker time.Duration) {
	cmd, printed := l.loopgate(dir, "run", "job", "--plain", "--rounds", "1"), &lookout{text: []byte("maker at work")}
	cmd.Stdout, cmd.Stderr = printed, printed
	began := time.Now()
	check(cmd.Start())
	if whole = finish(cmd, noPass, began, printed.String); printed.seen.IsZero() {
		check(errors.New("the maker's first line never came:\n" + whole.printed))
	}
	return whole, printed.seen.Sub(began)
}

// lookout notes when a text is first written.
type lookout struct {
	tail
	text []byte
	seen time.Time
}

func (o *lookout) Write(p []byte) (int, error) {
	n, err := o.tail.Write(p)
	if o.seen.IsZero() && bytes.Contains(o.kept, o.text) {
		o.seen = time.Now()
	}
	return n, err
}

// largeProject has small files, 25 to a folder, packed as in a clone, and an ignored folder as real projects do.
func (l *lab) largeProject(files int) string {
	dir := l.project(fmt.Sprintf(`{"goal":"Edit work.txt","autonomy":"L2","maker":"maker","checker":"checker","checks":[{"name":"check","run":%q}]}`, checkScript))
	var script strings.Builder
	add := func(name, content string) {
		fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	branch := strings.TrimSpace(l.output(l.command(dir, "git", "symbolic-ref", "HEAD")))
	fmt.Fprintf(&script, "commit %s\ncommitter bench <bench@example.com> 0 +0000\ndata 4\nGrow\nfrom %[1]s^0\n", branch)
	add(".gitignore", "build/\n")
	add(".loops/config.yaml", fmt.Sprintf("copy: [build/cache]\nagents:\n  scripted: {command: [scripted]}\n  maker: {command: [sh, -c, %q]}\n  checker: {command: [sh, -c, %q]}\n", makerScript, checkerScript))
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
