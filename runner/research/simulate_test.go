package research

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopgate/runner/research/novelty"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/specs"
	"loopgate/state"
)

const seeds = 10

// simulation runs the policy's own choices, marks, prompts and evaluation, with no process and no disk. Its agent is a
// script that is given the prompt and nothing else.
type simulation struct {
	*record
	run       state.Run
	sources   map[string]string
	outputs   map[string][]state.CheckResult
	random    *rand.Rand
	benchmark func(source string) string

	remark string // what the agent says of each solution

	longestPrompt int
	selecting     time.Duration // spent on choices, novelty and the archive
}

type scriptedAgent func(step string, parents []string, random *rand.Rand) string

func (s *simulation) code(id string) (string, error)        { return s.sources[id], nil }
func (s *simulation) results(id string) []state.CheckResult { return s.outputs[id] }

func simulate(tb testing.TB, p problem.Problem, seed int, start string, benchmark func(string) string) *simulation {
	p.Name, p.Description, p.Evolution.Seed = "simulated", "Raise the score.", seed
	s := &simulation{sources: map[string]string{}, outputs: map[string][]state.CheckResult{}, benchmark: benchmark, random: rand.New(rand.NewPCG(uint64(seed), 1))}
	s.run.Policy, s.run.Params = Kind, must(json.Marshal(params{Site: Site{Problem: p, Dir: "."}}))
	var err error
	if s.record, err = newRecord(state.NewStore("", ""), &s.run); err != nil {
		tb.Fatal(err)
	}
	s.handIn(markArrival, start, &search.Solution{Operator: fromStart})
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *simulation) timed(work func()) {
	start := time.Now()
	work()
	s.selecting += time.Since(start)
}

func (s *simulation) mark(kind string, data any) {
	s.run.Marks = append(s.run.Marks, state.Marked{Kind: kind, Data: must(json.Marshal(data))})
	s.catchUp(&s.run)
}

func (s *simulation) handIn(kind, source string, solution *search.Solution) {
	code := novelty.Parse(s.SolutionFile, source)
	if solution.ID = code.ID(); s.search.Find(solution.ID) == nil {
		s.sources[solution.ID] = source
		s.outputs[solution.ID] = must(s.evaluate(code, "", solution, func(_ specs.Check, stdout io.Writer) (state.CheckResult, error) {
			output := s.benchmark(source)
			_, err := io.WriteString(stdout, output)
			return state.CheckResult{Passed: true, Output: output}, err
		}))
	}
	s.timed(func() {
		solution.Novelty = s.search.Novelty(solution.Shape)
		s.search.Foresee(solution)
		s.mark(kind, solution)
	})
}

var (
	stepLine     = regexp.MustCompile(`(?m)^## Your step: (\w+)`)
	parentBlocks = regexp.MustCompile("(?ms)^### Parent \\d[^\n]*\n\n```\n(.*?)\n```")
)

func (s *simulation) iterate(count int, agent scriptedAgent) *simulation {
	s.longestPrompt, s.selecting = 0, 0
	for range count {
		s.timed(func() { s.mark(markPlan, plan{Choice: s.search.Choose(s.settled + 1)}) })
		prompt := must(s.prompt(&s.run, s))
		s.longestPrompt = max(s.longestPrompt, len(prompt))
		var parents []string
		for _, block := range parentBlocks.FindAllStringSubmatch(prompt, -1) {
			parents = append(parents, block[1])
		}
		source := agent(stepLine.FindStringSubmatch(prompt)[1], parents, s.random)
		s.handIn(markResult, source, &search.Solution{Iteration: s.plan.Iteration, Operator: s.plan.Operator, Parents: s.plan.Parents, Idea: s.remark})
	}
	return s
}

const trapBits = 10

// trap pays a point for each 0, but all ones beats all zeros: each step towards the optimum looks like a loss.
func trap(source string) string {
	ones := strings.Count(source, "1")
	score := trapBits - 1 - ones
	if ones == trapBits {
		score = trapBits
	}
	return fmt.Sprintf(`{"score": %d, "ones": %d, "changes": %d}`, score, ones, strings.Count(source, "01")+strings.Count(source, "10"))
}

// flipBits flips one to three bits of the parent.
func flipBits(_ string, parents []string, random *rand.Rand) string {
	bits := []byte(parents[0])
	for range 1 + random.IntN(3) {
		bits[random.IntN(len(bits))] ^= 1
	}
	return string(bits)
}

func climbTrap(tb testing.TB, seed int, niche string) *simulation {
	p := problem.Default()
	p.Evolution.Operations = [...]float64{1, 0, 0, 0}
	if niche == "" {
		p.Archive.PerCell = 1
	} else {
		p.Archive.Niches = []problem.Niche{{Name: niche, Bins: []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}}
	}
	random, start := rand.New(rand.NewPCG(uint64(seed), 2)), make([]byte, trapBits)
	for i := range start {
		start[i] = '0' + byte(random.IntN(2))
	}
	return simulate(tb, p, seed, string(start), trap)
}

// BenchmarkDeceptive sets the archive against hill climbing, with one agent and one operator for all.
func BenchmarkDeceptive(b *testing.B) {
	for _, arm := range []struct{ name, niche string }{{"hill-climbing", ""}, {"archive", "ones"}, {"archive-other-niche", "changes"}} {
		b.Run(arm.name, func(b *testing.B) {
			var solved, best float64
			for b.Loop() {
				solved, best = 0, 0
				for seed := range seeds {
					score := climbTrap(b, seed, arm.niche).iterate(500, flipBits).search.Best().Score
					if best += score / seeds; score == trapBits {
						solved++
					}
				}
			}
			b.ReportMetric(solved, "solved-of-10")
			b.ReportMetric(best, "mean-best")
		})
	}
}

func number(source string) float64 { return must(strconv.ParseFloat(source, 64)) }

func itself(source string) string { return `{"score": ` + source + `}` }

// addOne adds 1 to the solution in its file with these odds, and else takes 1 off. An exploration starts from 0.
func addOne(odds float64) scriptedAgent {
	return func(_ string, parents []string, random *rand.Rand) string {
		value := number(append(parents, "0")[0]) + random.Float64()/1e3 // so that no two are duplicates
		if random.Float64() < odds {
			return fmt.Sprintf("%.6f", value+1)
		}
		return fmt.Sprintf("%.6f", value-1)
	}
}

// climbSlope is the mean best over the seeds after 30 steps, with the default settings or by hill climbing.
func climbSlope(tb testing.TB, odds float64, hillClimbing bool) (mean float64) {
	p := problem.Default()
	if hillClimbing {
		p.Evolution.Operations = [...]float64{0, 0, 0, 1}
	}
	for seed := range seeds {
		mean += math.Floor(simulate(tb, p, seed, "0", itself).iterate(30, addOne(odds)).search.Best().Score) / seeds
	}
	return mean
}

// BenchmarkEasy sets the search against hill climbing where nothing is to be gained by leaving the best.
func BenchmarkEasy(b *testing.B) {
	for _, odds := range []float64{1, 0.5, 0.2} {
		b.Run(fmt.Sprint(odds), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(climbSlope(b, odds, false), "search")
				b.ReportMetric(climbSlope(b, odds, true), "hill-climbing")
			}
		})
	}
}

func TestTheSearchKeepsUpWithHillClimbingOnAnEasyProblem(t *testing.T) {
	if searched, climbed := climbSlope(t, 0.5, false), climbSlope(t, 0.5, true); searched < 0.8*climbed {
		t.Errorf("the search got %v, and hill climbing %v", searched, climbed)
	}
}

// goodAt makes an agent that adds 1 to its parent four times in ten when asked for one operator, and once in ten when
// asked for another. Otherwise it does worse.
func goodAt(operator string) scriptedAgent {
	return func(step string, parents []string, random *rand.Rand) string {
		value, odds := 0.0, 0.1
		for _, parent := range parents {
			value = max(value, number(parent))
		}
		if step == operator {
			odds = 0.4
		}
		if random.Float64() < odds {
			return fmt.Sprintf("%.6f", value+1+random.Float64()/1e3)
		}
		return fmt.Sprintf("%.6f", value-1-random.Float64())
	}
}

func underBandit(tb testing.TB, algorithm string, seed, iterations int) *simulation {
	p := problem.Default()
	p.Evolution.Operations, p.Evolution.Adaptive.Algorithm = [...]float64{1, 1, 1, 1}, algorithm
	return simulate(tb, p, seed, "0", itself).iterate(iterations, goodAt(problem.Crossover))
}

// BenchmarkBandits sets each bandit against uniform choice, when crossover is the operator that works best.
func BenchmarkBandits(b *testing.B) {
	const iterations = 300
	for _, algorithm := range []string{problem.Fixed, problem.UCB1, problem.Thompson, problem.EpsilonGreedy} {
		b.Run(strings.Replace(algorithm, problem.Fixed, "uniform", 1), func(b *testing.B) {
			var scores [seeds]float64
			var mean, share float64
			for b.Loop() {
				mean, share = 0, 0
				for seed := range seeds {
					found := underBandit(b, algorithm, seed, iterations).search
					scores[seed] = found.Best().Score
					mean, share = mean+scores[seed]/seeds, share+100*float64(found.Operators[1].Trials)/iterations/seeds
				}
			}
			b.ReportMetric(mean, "mean-best")
			b.ReportMetric(slices.Min(scores[:]), "least-best")
			b.ReportMetric(slices.Max(scores[:]), "most-best")
			b.ReportMetric(share, "%-crossover")
		})
	}
}

// scatter writes programs of one length and many structures, whose scores and cells are in their first line.
func scatter(_ string, _ []string, random *rand.Rand) string {
	source := fmt.Sprintf("result = {\"score\": %d, \"x\": %d, \"y\": %d}", 100_000+random.IntN(900_000), 10+random.IntN(20), 10+random.IntN(20))
	for range 20 {
		source += fmt.Sprintf("\na = (a %c b) %c c", "+-*/%&|^"[random.IntN(8)], "+-*/%&|^"[random.IntN(8)])
	}
	return source
}

func scattered(tb testing.TB, diverse bool) *simulation {
	p := problem.Default()
	var bins []float64
	for edge := 10.0; edge <= 30; edge++ {
		bins = append(bins, edge)
	}
	p.Archive.Niches = []problem.Niche{{Name: "x", Bins: bins}, {Name: "y", Bins: bins}}
	p.Evolution.Diverse, p.Evolution.CrossoverParents = diverse, 3
	return simulate(tb, p, 1, scatter("", nil, rand.New(rand.NewPCG(0, 0))), func(source string) string { return source })
}

// BenchmarkTenThousand looks at the first and the last hundred of 10,000 iterations, with a full archive of 1,000.
func BenchmarkTenThousand(b *testing.B) {
	for _, selection := range []string{"tournament", "fitness_diversity"} {
		b.Run(selection, func(b *testing.B) {
			for b.Loop() {
				s := scattered(b, selection != "tournament").iterate(100, scatter)
				b.ReportMetric(float64(s.longestPrompt), "prompt-B@100")
				s.iterate(9800, scatter).iterate(100, scatter)
				b.ReportMetric(float64(s.longestPrompt), "prompt-B@10000")
				b.ReportMetric(s.selecting.Seconds()*1000/100, "ms/iteration@10000")
			}
		})
	}
}

func TestTheArchiveCrossesAValleyThatHillClimbingCannot(t *testing.T) {
	climbed, archived := climbTrap(t, 0, "").iterate(300, flipBits), climbTrap(t, 0, "ones").iterate(300, flipBits)
	if climbed.search.Best().Score != trapBits-1 || archived.search.Best().Score != trapBits {
		t.Errorf("hill climbing got %v, and the archive %v", climbed.search.Best().Score, archived.search.Best().Score)
	}
}

func TestThePromptDoesNotGrowWithTheSearch(t *testing.T) {
	s := scattered(t, false)
	s.remark = strings.Repeat("An idea. ", 20)
	early := s.iterate(100, scatter).longestPrompt
	if late := s.iterate(400, scatter).longestPrompt; late > early+longestIdea { // the ideas fill their budget to within a line
		t.Errorf("the longest prompt grew from %d to %d bytes", early, late)
	}
}

func TestWhatWasLearnedComesBackFromTheMarks(t *testing.T) {
	s := underBandit(t, problem.Thompson, 1, 100)
	again := must(newRecord(state.NewStore("", ""), &s.run))
	again.catchUp(&s.run)
	if s.search.Operators[1].Reward == 0 || again.search.Operators != s.search.Operators || again.search.Wordings != s.search.Wordings {
		t.Errorf("the statistics were %+v, and are now %+v", s.search.Operators, again.search.Operators)
	}
	for iteration := 101; iteration < 120; iteration++ {
		if was, now := fmt.Sprint(s.search.Choose(iteration)), fmt.Sprint(again.search.Choose(iteration)); was != now {
			t.Errorf("the choice was %s, and is now %s", was, now)
		}
	}
}
