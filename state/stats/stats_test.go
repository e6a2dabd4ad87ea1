package stats

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"loopgate/specs"
	"loopgate/state"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var now = time.Date(2030, 3, 15, 12, 0, 0, 0, time.UTC)

func summarise(t testing.TB, lines ...string) *Summary {
	t.Helper()
	s, err := Summarise(storeOf(t, lines...), specs.Load, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func storeOf(t testing.TB, lines ...string) *state.Store {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, ".loops"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, ".loops", "history.jsonl"), []byte(strings.Join(lines, "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	return state.NewStore(root, root)
}

func historyOf(levels map[string]specs.Level, rows ...*state.Row) *History {
	h := &History{Levels: levels}
	for _, row := range rows {
		h.Add(row)
	}
	return h
}

func TestRunsThatShareAnOutcomeKeepTheirOwnFigures(t *testing.T) {
	first := state.Row{
		Slug: "a", Maker: "x", Checker: "y", Verdict: state.RowPass, Rounds: 2, Autonomy: "L2", Date: now, Version: 1, Run: "1",
		Seconds: 3, Tokens: new(int64(0)), CostUSD: new(0.0), CostPartial: true, Passes: 4, Overturned: 1, Blockers: 5, Waived: 2, Flagged: true,
		Proven: 2, NotReproduced: 1, Recommendation: state.RequestChanges,
	}
	second, unpriced := first, first
	second.Slug, second.Run, second.Date, second.Seconds, second.Tokens, second.CostUSD = "b", "2", now.Add(1), 6, new(int64(7)), new(0.5)
	unpriced.Tokens, unpriced.CostUSD = nil, nil
	rows := []*state.Row{&first, &second, &unpriced}
	h := historyOf(nil, rows...)
	for i, want := range rows {
		if got := h.runs[i].Row(); !reflect.DeepEqual(got, *want) {
			t.Errorf("%+v, want %+v", got, *want)
		}
	}
	if len(h.outcomes) != 2 {
		t.Errorf("%d outcomes, want 2", len(h.outcomes))
	}
}

func TestFiguresMixLoopAIRowsWithOurOwn(t *testing.T) {
	report := summarise(t,
		`{"slug":"a","maker":"Claude","checker":"gemini","verdict":"NO_PASS","rounds":4,"date":"2030-03-03T00:00:00Z","version":1,"run":"2","seconds":90,"costUsd":3,"blockers":4,"waived":1,"proven":2,"notReproduced":1}`,
		`{"slug":"a","agent":"codex","verdict":"PASS","rounds":1,"date":"2030-03-01T00:00:00Z"}`,
		`{"slug":"a","verdict":"PA`,
		`{"slug":"a","maker":"claude","checker":"gemini","verdict":"PASS","rounds":1,"date":"2030-03-02T00:00:00Z","version":1,"run":"1","seconds":30,"costUsd":1,"passes":2,"overturned":1}`,
	).Report()
	want := Cells{Runs: "3", PassRate: "67%", Rounds: "2.0", Time: "1m00s", Cost: "$4.00*", CostPerAccepted: "$4.00*", Overturned: "1/2", Waived: "1/4", Proven: "2/4", NotReproduced: "1/4"}
	if got := report.Specs[0].Cells(); got != want {
		t.Errorf("spec: %+v, want %+v", got, want)
	}
	if report.DamagedRows != 1 || report.Total.LastRun.Day() != 3 || !slices.Equal(report.Total.RoundsNeeded, []Needed{{1, 2}}) {
		t.Errorf("report: %+v", report)
	}
	if len(report.Pairings) != 2 || report.Pairings[0].Name() != "claude -> gemini" || report.Pairings[0].Cells().Cost != "$4.00" {
		t.Fatalf("pairings: %+v", report.Pairings)
	}
	old, _ := json.Marshal(report.Pairings[1])
	for _, field := range []string{`"checker":"codex"`, `"costUsd":null`, `"costPerAcceptedUsd":null`, `"meanSeconds":null`, `"overturnRate":null`} {
		if !strings.Contains(string(old), field) {
			t.Errorf("no %s in %s", field, old)
		}
	}
}

func TestRoundingNeverClaimsAllOrNone(t *testing.T) {
	for rate, want := range map[float64]string{0: "0%", 0.001: "1%", 0.999: "99%", 1: "100%"} {
		if got := percent(rate); got != want {
			t.Errorf("%v reads %s, want %s", rate, got, want)
		}
	}
}

func TestTrust(t *testing.T) {
	pass := &state.Row{Slug: "a", Verdict: state.RowPass, Autonomy: "L1"}
	but := func(change func(*state.Row)) *state.Row {
		row := *pass
		change(&row)
		return &row
	}
	at := func(level string) *state.Row { return but(func(r *state.Row) { r.Autonomy = level }) }
	failed := but(func(r *state.Row) { r.Verdict = state.RowNoPass })
	for name, c := range map[string]struct {
		level specs.Level
		rows  []*state.Row
		want  string
	}{
		"three clean":               {specs.L1, []*state.Row{pass, pass, pass}, "earns L2 (3/3)"},
		"too few":                   {specs.L1, []*state.Row{pass, pass}, "2/2 clean"},
		"an old failure":            {specs.L1, []*state.Row{failed, pass, pass, pass}, "3/4 clean"},
		"abandoned":                 {specs.L1, []*state.Row{pass, pass, but(func(r *state.Row) { r.Verdict = state.RowAbandoned })}, "2/3 clean"},
		"overturned":                {specs.L1, []*state.Row{pass, pass, but(func(r *state.Row) { r.Overturned = 1 })}, "2/3 clean"},
		"flagged":                   {specs.L1, []*state.Row{pass, pass, but(func(r *state.Row) { r.Flagged = true })}, "2/3 clean"},
		"scripted":                  {specs.L1, []*state.Row{pass, pass, but(func(r *state.Row) { r.Scripted = true })}, "2/2 clean"},
		"each level is earned anew": {specs.L2, []*state.Row{pass, pass, pass}, "-"},
		"at the new level":          {specs.L2, []*state.Row{failed, at("L2"), at("l2"), at("L2")}, "earns L3 (3/3)"},
		"nothing above L3":          {specs.L3, []*state.Row{at("L3"), at("L3"), at("L3")}, "trusted (3/3)"},
		"the spec is gone":          {"", []*state.Row{at("L2"), at("L2"), at("L2")}, "earns L3 (3/3)"},
	} {
		if got := historyOf(map[string]specs.Level{"a": c.level}, c.rows...).Report(time.Time{}).Specs[0].Trust.String(); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAPeriodCannotHideAFailureFromTrust(t *testing.T) {
	pass := &state.Row{Slug: "a", Verdict: state.RowPass, Date: now}
	h := historyOf(nil, &state.Row{Slug: "a", Verdict: state.RowNoPass, Date: now.AddDate(0, -1, 0)}, pass, pass, pass)
	if spec := h.Report(now).Specs[0]; spec.Runs != 3 || *spec.PassRate != 1 || spec.Trust.Earned {
		t.Errorf("%+v", spec)
	}
}

func TestParseSince(t *testing.T) {
	for period, want := range map[string]string{
		"all": "0001-01-01 00:00", "today": "2030-03-15 00:00", "12h": "2030-03-15 00:00", "7d": "2030-03-08 12:00",
		"2 weeks ago": "2030-03-01 12:00", "3mo": "2029-12-15 12:00", "1Y": "2029-03-15 12:00",
		"2030-01-02": "2030-01-02 00:00", "2030-01-02T05:00:00+02:00": "2030-01-02 03:00",
	} {
		if got, err := ParseSince(period, now); err != nil || got.UTC().Format("2006-01-02 15:04") != want {
			t.Errorf("%q: %v, %v; want %s", period, got, err, want)
		}
	}
	for _, period := range []string{"7", "-7d", "01/02/2030", "2030-13-01", "soon"} {
		if _, err := ParseSince(period, now); err == nil || !strings.Contains(err.Error(), "2030-03-15") {
			t.Errorf("%q: %v", period, err)
		}
	}
}

func TestTrendPutsEveryRunInItsBucket(t *testing.T) {
	zone, err := time.LoadLocation("Asia/Kolkata")
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		reach := rapid.SampledFrom([]int{60, 2000, 60_000, 9_000_000}).Draw(t, "reach")
		var rows []*state.Row
		for _, minutes := range slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, reach), 1, 30).Draw(t, "minutes"))) {
			rows = append(rows, &state.Row{Date: now.Add(time.Duration(minutes) * time.Minute)})
		}
		limit := rapid.IntRange(1, 60).Draw(t, "limit")
		trend, total := TrendOf(historyOf(nil, rows...).runs, limit, zone), 0
		for _, bucket := range trend.Buckets {
			end, inside := bucket.Start.Add(time.Duration(trend.StepHours)*time.Hour), 0
			for _, row := range rows {
				inside += count(!row.Date.Before(bucket.Start) && row.Date.Before(end))
			}
			if total += bucket.Runs; inside != bucket.Runs {
				t.Fatalf("%+v should hold %d", bucket, inside)
			}
		}
		if total != len(rows) || len(trend.Buckets) > limit {
			t.Fatalf("%d of %d runs in %d buckets", total, len(rows), len(trend.Buckets))
		}
	})
}

func TestTheDashboardAgreesWithTheReport(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(r, "") }
		var lines []string
		for range rapid.IntRange(0, 40).Draw(r, "runs") {
			lines = append(lines, `{"slug":"`+pick("a", " a", "b")+`","maker":"`+pick("x", "X", "")+`","checker":"`+pick("x", "y")+
				`","verdict":"`+pick("PASS", "NO_PASS", "ABANDONED", "?")+`","run":"`+pick("", "", "1", "2")+`","autonomy":"`+pick("L1", "l2")+
				`","rounds":`+pick("0", "1", "2.0")+`,"costUsd":`+pick("null", "0.5", "-1")+`,"date":"2030-03-0`+pick("1", "2", "3")+`T00:00:00Z"}`)
		}
		store, since := storeOf(t, lines...), rapid.SampledFrom([]time.Time{{}, now.AddDate(0, 0, -14)}).Draw(r, "since")
		history, loadErr := Load(store, specs.Load)
		summary, err := Summarise(store, specs.Load, since)
		if err != nil || loadErr != nil {
			r.Fatal(err, loadErr)
		}
		report := history.Report(since)
		if !reflect.DeepEqual(report, summary.Report()) {
			r.Fatalf("%+v, want %+v", report, summary.Report())
		}
		all := []Figures{report.Total}
		for _, spec := range report.Specs {
			all = append(all, spec.Figures, spec.Pairings[0].Figures, report.Pairings[0].Figures, report.Checkers[0].Figures)
		}
		for _, figures := range all {
			if runs := history.Runs(figures, since); len(runs) != figures.Runs {
				r.Fatalf("%d runs listed for %+v", len(runs), figures)
			}
		}
	})
}

func FuzzReport(f *testing.F) {
	f.Add(`{"slug":"\u001b[2J","agent":"x","verdict":"PASS","rounds":1,"costUsd":1e308,"seconds":1e308}`)
	f.Add(`{"slug":"a","verdict":"NO_PASS","date":"0001-01-01T00:00:01Z","costUsd":-1,"passes":-1}`)
	f.Fuzz(func(t *testing.T, line string) {
		report := summarise(t, line, line, `{"slug":"b","verdict":"PASS","date":"2030-01-01T00:00:00Z"}`).Report()
		if _, err := json.Marshal(report); err != nil {
			t.Fatal(err)
		}
		for _, spec := range report.Specs {
			if strings.ContainsAny(spec.Slug, "\x1b\n") {
				t.Fatalf("slug %q", spec.Slug)
			}
		}
	})
}
