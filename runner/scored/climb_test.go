package scored

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/specs"
	"loopgate/state"
)

func init() {
	for name, value := range map[string]string{"seed": "1", "nofailfile": "true"} {
		_ = flag.Set("rapid."+name, value)
	}
}

// results makes a reward into a check's result. A negative one stands for that reward with the same red check.
func results(reward float64) []state.CheckResult {
	score := &state.Score{Value: max(reward, -reward), Items: slices.Repeat([]string{strings.Repeat("x", 300)}, 10)}
	return []state.CheckResult{{Name: "c", Passed: reward >= 0, Score: score, Digest: "same"}}
}

// play stands in for the engine: it follows the policy until the run rests, or until the rewards are used up. The
// first reward is the baseline's, and each snapshot is named after the index of its own.
func play(t interface{ Fatalf(string, ...any) }, scoring specs.Scoring, rounds int, rewards ...float64) (run *state.Run, starts []string) {
	spec := specs.Spec{Autonomy: specs.L2, HumanGate: true, Checker: specs.NoChecker, MaxRounds: rounds, Scoring: scoring, Checks: []specs.Check{{Name: "c"}}}
	run = &state.Run{}
	record := func(event state.Payload) { run.Apply(state.Event{Data: event}) }
	record(state.Started{Spec: spec, Base: "0"})
	for steps := 0; run.Status == state.Running; steps++ {
		var at int
		switch step := (policy{}).Next(run); {
		case steps > 10*(rounds+2):
			t.Fatalf("the policy goes round in circles at %+v", step)
		case step.Event != nil:
			record(step.Event)
		case step.Phase == phaseRestore:
			record(state.Kept{Snapshot: Read(run).home()})
		case step.Phase == state.PhaseMaker && len(run.Rounds) >= len(rewards):
			return run, starts
		case step.Phase == state.PhaseMaker:
			starts = append(starts, run.Tip)
			record(state.Made{Snapshot: fmt.Sprint(len(run.Rounds)), Message: strings.Repeat("word ", 1000)})
		default:
			_, _ = fmt.Sscan(run.Tip, &at)
			record(state.Checked{Results: results(rewards[at])})
		}
	}
	return run, starts
}

func TestBreakerAndMode(t *testing.T) {
	for _, c := range []struct {
		rewards []float64
		circuit Circuit
		why     string
		mode    Mode
	}{
		{[]float64{.1, .5}, Closed, "", Free},
		{[]float64{.1, .3, .5}, Closed, "", Exploit},
		{[]float64{.5, .501, .502}, Closed, "", Explore},
		{[]float64{.5, .52, .54}, Closed, "", Free},
		{[]float64{.5, .58, .52, .59, .53}, Closed, "", Explore},
		{[]float64{.5, .5, .45}, HalfOpen, "no progress in 2", Explore},
		{[]float64{.5, .5, .45, .6}, Closed, "", Exploit},
		{[]float64{.5, .5, .45, .5}, Open, "no progress in 3", Explore},
		{[]float64{.5, .4}, Closed, "", Free},
		{[]float64{.5, .39}, HalfOpen, "fell more than 0.1", Explore},
		{[]float64{.5, .39, .2}, Open, "twice running", Explore},
		{[]float64{-.8, .2}, Closed, "", Free},
		{[]float64{-.1, -.2, -.3, -.4, -.5}, Closed, "", Exploit},
		{[]float64{-.1, -.2, -.3, -.4, -.5, -.95}, Open, "the same failure in 5", Explore},
	} {
		run, _ := play(t, specs.DefaultScoring(0.9), 20, c.rewards...)
		climb := Read(run)
		if climb.Breaker.Circuit != c.circuit || !strings.Contains(climb.Breaker.Why, c.why) || climb.Mode() != c.mode ||
			(run.Status == state.NoPass) != (c.circuit == Open) {
			t.Errorf("%v: %s, %+v, %s", c.rewards, run.Status, climb.Breaker, climb.Mode())
		}
	}
}

func TestEveryAttemptStartsFromTheBestAndOnlyTheTargetPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rewards := rapid.SliceOfN(rapid.SampledFrom([]float64{-1, -.5, -.1, 0, .3, .5, .8, .899, .9, .95}), 2, 12).Draw(t, "rewards")
		scoring := rapid.SampledFrom([]specs.Scoring{specs.DefaultScoring(.9), {Target: .9}}).Draw(t, "scoring")
		run, starts := play(t, scoring, len(rewards)-1, rewards...)
		rank := func(i int) float64 { return max(rewards[i], -rewards[i]) + map[bool]float64{true: 2}[rewards[i] >= 0] }
		best := 0
		for i, start := range starts {
			if start != fmt.Sprint(best) {
				t.Fatalf("attempt %d started from %s, not %d", i+1, start, best)
			}
			if rank(i+1) >= rank(best) {
				best = i + 1
			}
		}
		passes := best > 0 && rewards[best] >= .9
		if run.Tip != fmt.Sprint(best) || run.Current().Made.Snapshot != run.Tip || (run.Status == state.AtGate) != passes {
			t.Fatalf("%s at %s; the best is %d", run.Status, run.Tip, best)
		}
	})
}

func long(t testing.TB, attempts int) *state.Run {
	rewards := make([]float64, attempts+1)
	for i := range rewards {
		rewards[i] = float64(i)/float64(2*attempts) - float64(i%3)*0.01 + 0.02
	}
	run, _ := play(t, specs.Scoring{Target: 1}, attempts+1, rewards...)
	return run
}

func TestRecallHoldsEachKindWithinItsBudget(t *testing.T) {
	run := long(t, 200)
	climb := Read(run)
	picked := climb.recall(7)
	told := strings.Join(fit(run, picked, 16000), "\n")
	for _, want := range []string{"200 (the last)", "198 (among the best)", "199 (a failure to learn from)", "2 (unlike the others)"} {
		if len(picked) != 7 || !strings.Contains(told, "attempt: "+want) {
			t.Errorf("no attempt %s among %d in\n%.2000s", want, len(picked), told)
		}
	}
	for _, budget := range []int{400, 2000, 16000} {
		if entries := fit(run, picked, budget); size(entries) > budget || !strings.Contains(entries[len(entries)-1], "the last") {
			t.Errorf("%d bytes in a budget of %d", size(entries), budget)
		}
	}
	if len(climb.recall(0)) != 0 {
		t.Error("recall was turned off")
	}
}
