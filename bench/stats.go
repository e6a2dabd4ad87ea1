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

func stats(l *lab) []figure {
	const runs = 10_000
	small, large := l.withHistory(runs), l.withHistory(10*runs)
	ours := func(dir string, runs int) sample {
		s := timed(l.loopgate(dir, "stats"), 0)
		if !strings.Contains(strings.Join(strings.Fields(s.printed), " "), fmt.Sprintf("all runs %d ", runs)) {
			check(fmt.Errorf("stats did not count %d runs:\n%s", runs, s.printed))
		}
		return s
	}
	s := interleave(7,
		func() sample { return ours(small, runs) },
		func() sample { return ours(large, 10*runs) },
		func() sample { return timed(l.loopAI(small, "stats"), 0) },
	)
	return []figure{
		l.beside(figure{name: "`stats` on 10,000 runs", ours: millis(s[0].wall), goal: goal{1, ofLoopAI}}, millis(s[2].wall)),
		tenfold("`stats` on 100,000 runs", s[1].wall, s[0].wall),
	}
}

// withHistory makes a project whose runs are spread over 20 specs, 9 pairings and 2 levels.
func (l *lab) withHistory(runs int) string {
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
		fmt.Fprintf(out, `,"version":1,"run":"%s-%s","seconds":%.3f,"tokens":%d,"costUsd":%v,"passes":1,"blockers":%d}`+"\n",
			at.Format("20060102-150405"), slug, 900*random.Float64(), random.IntN(900_000), 3*random.Float64(), 1+random.IntN(3))
	}
	check(out.Flush())
	check(file.Sync()) // or writing it back would compete with the measurement
	return dir
}
