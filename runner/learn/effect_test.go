package learn

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopgate/state"
	"loopgate/state/vault"
)

// measured gives the effect of a lesson on a history, written as a digit of rounds for each pass and x for each failure.
func measured(t *testing.T, target, before, after string) Effect {
	t.Helper()
	root, applied := t.TempDir(), time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	var rows strings.Builder
	row := func(slug string, began, ended time.Time, result rune) {
		verdict, rounds := state.RowPass, int(result-'0')
		if result == 'x' {
			verdict, rounds = state.RowNoPass, 4
		}
		fmt.Fprintf(&rows, `{"slug":%q,"verdict":%q,"rounds":%d,"date":%q,"version":1,"run":"%s-%[1]s"}`+"\n",
			slug, verdict, rounds, ended.Format(time.RFC3339), began.Format("20060102-150405"))
	}
	for i, result := range before + after {
		began := applied.Add(time.Duration(i-len(before))*time.Hour + time.Minute)
		row("fix", began, began.Add(59*time.Minute+time.Second), result) // so the last one before straddles the lesson
	}
	row("other", applied.Add(time.Second), applied.Add(time.Minute), 'x')
	if err := os.Mkdir(filepath.Join(root, ".loops"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, ".loops", "history.jsonl"), []byte(rows.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	effects, err := effectsOf(state.NewStore(root, root), []vault.Lesson{{ID: "L000001", Status: vault.Applied, Target: target, AppliedAt: applied}})
	if err != nil || len(effects) != 1 {
		t.Fatal(effects, err)
	}
	return effects[0]
}

func TestALessonsEffectIsToldNoMoreSurelyThanItsSampleAllows(t *testing.T) {
	for _, c := range []struct {
		before, after, trend string
		hedged               bool
	}{
		{"1111", "xx", TooFew, false}, {"", "111", TooFew, false}, {"111", "1xx", Worse, true}, {"111", "333", Worse, true},
		{"xx1", "111", Better, true}, {"1212", "2121", Same, false}, {"1111111111", "1x1x1x1x1x", Worse, false},
	} {
		e := measured(t, ".loops/specs/fix.yaml", c.before, c.after)
		if e.Trend != c.trend || e.Revert != (c.trend == Worse) || strings.Contains(e.Advice, "chance") != c.hedged ||
			e.Before.Runs != len(c.before) || e.After.Runs != len(c.after) {
			t.Errorf("%s then %s: %s: %q", c.before, c.after, e.Trend, e.Lines())
		}
	}
}

func TestOnlyTheRunsNearestALessonAreCompared(t *testing.T) {
	near := strings.Repeat("1", window)
	if e := measured(t, ".loops/specs/fix.yaml", "xxx"+near, near+"xxx"); e.Before.Passes != window || e.After.Passes != window {
		t.Errorf("%q", e.Lines())
	}
	if e := measured(t, contextTarget, "1", "1"); e.After.Runs != 2 {
		t.Errorf("a lesson for the whole project left out another spec's run: %q", e.Lines())
	}
}
