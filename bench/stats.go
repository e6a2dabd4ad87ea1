package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func stats(l *lab) (figures []figure) {
	for _, kind := range []struct {
		name string
		full bool
	}{{"loopAI's rows", false}, {"our rows", true}} {
		small, large := l.withHistory(100_000, kind.full), l.withHistory(1_000_000, kind.full)
		ours := func(dir string, runs int) func() sample {
			return func() sample {
				forgetOwnPeak()
				s := timed(l.loopgate(dir, "stats"), 0)
				if !strings.Contains(strings.Join(strings.Fields(s.printed), " "), fmt.Sprintf("all runs %d ", runs)) {
					check(fmt.Errorf("stats did not count %d runs:\n%s", runs, s.printed))
				}
				return s
			}
		}
		s := interleave(7, ours(small, 100_000), ours(large, 1_000_000),
			func() sample { return timed(l.loopAI(small, "stats"), 0) },
			func() sample { return timed(l.command(small, "wc", "-l", ".loops/history.jsonl"), 0) },
		)
		name := "`stats`, 100,000 of " + kind.name
		figures = append(figures,
			l.beside(figure{name: name + ": time", ours: millis(s[0].wall), floor: millis(s[3].wall), goal: goal{0.33, ofLoopAI}}, millis(s[2].wall)),
			l.beside(figure{name: name + ": memory", ours: mebibytes(s[0].peak), goal: goal{limit: 40}}, mebibytes(s[2].peak)),
			figure{name: "`stats`, 1,000,000 of " + kind.name, ours: millis(s[1].wall), floor: millis(10 * s[0].wall), goal: goal{1.2, ofFloor}},
		)
		check(os.RemoveAll(large))
		dashboard := interleave(3, func() sample { return l.dashboard(small) })[0]
		name = "The dashboard, 100,000 of " + kind.name
		figures = append(figures,
			figure{name: name + ": time to open", ours: millis(dashboard.wall)},
			figure{name: name + ": memory", ours: mebibytes(dashboard.peak), goal: goal{limit: 40}},
		)
	}
	return figures
}

// dashboard gives the time until the figures of 100,000 runs are on a terminal, and the peak memory once the runs
// have also been listed.
func (l *lab) dashboard(dir string) sample {
	forgetOwnPeak()
	t := onTerminal(l.loopgate(dir, "stats"), nil)
	defer t.close()
	t.untilShown("of 100000 accepted")
	opened := time.Since(t.began)
	t.press("\r")
	t.untilShown("pairing")
	t.press("\x03")
	s := t.wait(anyCode)
	s.wall = opened
	return s
}

// withHistory makes a project whose runs are spread over 20 specs, 9 pairings and 2 levels.
func (l *lab) withHistory(runs int, full bool) string {
	dir := l.project(oneRound)
	file := must(os.Create(filepath.Join(dir, ".loops", "history.jsonl")))
	defer file.Close()
	out, random, at := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(1, 1)), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range runs {
		at = at.Add(time.Duration(1000+random.IntN(59_000)) * time.Millisecond)
		slug, maker := fmt.Sprint("spec-", random.IntN(20)), pick("claude", "gemini", "codex")
		fmt.Fprintf(out, `{"slug":"%s","maker":"%s","checker":"%s","agent":"%s","verdict":"%s","rounds":%d,"autonomy":"%s","date":"%s"`,
			slug, maker, pick("claude", "gemini", "codex"), maker, pick("PASS", "PASS", "NO_PASS"), 1+random.IntN(5), pick("L1", "L2"),
			at.Format("2006-01-02T15:04:05.000Z"))
		if full {
			fmt.Fprintf(out, `,"version":1,"run":"%s-%s","seconds":%.3f,"tokens":%d,"costUsd":%v,"passes":1,"blockers":%d`,
				at.Format("20060102-150405"), slug, 900*random.Float64(), random.IntN(900_000), 3*random.Float64(), 1+random.IntN(3))
		}
		fmt.Fprintln(out, "}")
	}
	check(out.Flush())
	check(file.Sync()) // or writing it back would compete with the measurement
	return dir
}
