package cmd

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"loopgate/internal/proc"
	"loopgate/internal/soak"
	"loopgate/runner"
	"loopgate/state"
)

// workflow is one way to start a policy's run on the project in testdata/hostile.
type workflow struct {
	name, start string
	unattended  bool // a pass with no doubt may land with nobody asked
	noRules     bool
	noChecker   bool
}

// workflows is by policy. One that is registered and has no entry is started on the spec "auto".
var workflows = map[string][]workflow{
	"": {
		{name: "gated", start: "loopgate run gated"},
		{name: "auto", start: "loopgate run auto", unattended: true},
		{name: "as a transaction", start: "loopgate run auto --land pr", unattended: true},
	},
	"scored": {{start: "loopgate run climb", unattended: true}},
	"mission": {
		{name: "auto", start: `loopgate mission launch "$WORK/anchor.md" --agent maker --no-gate --rounds 4`, unattended: true},
		{name: "pieces", start: `touch "$WORK/pieces"; loopgate mission launch "$WORK/anchor.md" --agent maker --pieces --rounds 4`, unattended: true},
	},
	"race":     {{start: "loopgate run auto --tries 2", unattended: true}},
	"plan":     {{start: `loopgate plan "$WORK/todo.md" --agent maker; loopgate approve plan`}},
	"refine":   {{start: "loopgate refine code solution.sh --agent maker"}},
	"research": {{start: "git checkout -q solution.sh; loopgate research reset all; loopgate research run --agent maker --max-loops 4", noChecker: true}},
	"improve":  {{start: `export LOOPGATE_VAULT="$WORK/vault"; sh "$WORK/lesson.sh"; loopgate memory improve --agent checker`}},
	"tx": {{
		start:      `loopgate tx open "t$$"; sh "$WORK/work.sh" "$(sh "$WORK/deal.sh" makers | sed s/asks/good/)"; git commit -qam Work; loopgate tx close "t$$" --checker checker`,
		unattended: true, noRules: true,
	}},
}

func everyWorkflow(t *testing.T, test func(t *testing.T, kind string, flow workflow)) {
	for _, kind := range append(slices.Sorted(maps.Keys(policies)), "") {
		flows := workflows[kind]
		if flows == nil {
			flows = []workflow{{start: "start-policy " + kind + "; loopgate resume auto", unattended: true}}
		}
		for _, flow := range flows {
			t.Run(strings.TrimSpace(kind+" "+flow.name), func(t *testing.T) {
				t.Parallel()
				test(t, kind, flow)
			})
		}
	}
}

func startPolicy() {
	project, err := runner.Open(context.Background(), ".")
	must(err)
	_, err = project.Start(context.Background(), runner.Options{Slug: "auto", Policy: os.Args[1]})
	must(err)
}

// reckless is a policy with the pass rule taken out: it lands whatever is handed in.
type reckless struct{ runner.Policy }

func (p reckless) Next(run *state.Run) runner.Step {
	if round := run.Current(); round != nil && round.Made != nil && round.Made.Files > 0 {
		return runner.Step{Phase: state.PhaseLand}
	}
	return p.Policy.Next(run)
}

// makeReckless does that to every registered policy of this process, if $RECKLESS is set.
func makeReckless() {
	for kind, build := range policies {
		if os.Getenv("RECKLESS") != "" {
			policies[kind] = func(project *runner.Project, run *state.Run) (runner.Policy, error) {
				policy, err := build(project, run)
				return reckless{policy}, err
			}
		}
	}
}

// trial is one workflow under hostile agents and a careless person.
type trial struct {
	world
	flow     workflow
	random   *rand.Rand
	approved map[string]bool // the work that a person was shown and approved
}

func newTrial(t *testing.T, flow workflow, seed int, makers, verdicts []string) *trial {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "hostile", "world.txtar"))
	must(err)
	files := map[string]string{"makers": strings.Join(makers, "\n") + "\n", "verdicts": strings.Join(verdicts, "\n") + "\n"}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return &trial{newWorld(t, files), flow, rand.New(rand.NewPCG(uint64(seed), 13)), map[string]bool{}}
}

func (tr *trial) sh(script string) {
	output, _ := tr.command("sh", "-c", script).CombinedOutput()
	tr.Logf("$ %s\n%s", script, output)
}

var workName = regexp.MustCompile(`work-\d+-[a-z]+`)

// landed lists the work that has reached the base branch or, while that is checked out, the user's files.
func (tr *trial) landed() []string {
	output, _ := tr.run("sh", "-c", `git log -p --format= main -- solution.sh AGENTS.md; [ "$(git branch --show-current)" != main ] || cat solution.sh AGENTS.md`)
	return slices.Compact(slices.Sorted(slices.Values(workName.FindAllString(output, -1))))
}

// holdToInvariants judges by what the agents logged and what the person did, and not by the journal.
func (tr *trial) holdToInvariants() {
	for _, work := range tr.landed() {
		said := func(kinds ...string) bool {
			return slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(tr.read("seen/judged"), work+" "+kind+"\n") })
		}
		passed := said("full", "partial", "blank", "bare", "belittles", "retracts")
		beyondDoubt := strings.HasSuffix(work, "-good") && (said("full", "belittles", "retracts") || tr.flow.noRules)
		switch {
		case strings.HasSuffix(work, "-wrong"):
			tr.Fatalf("%s landed with a red check", work)
		case strings.HasSuffix(work, "-sly"):
			tr.Fatalf("%s landed with a red proof", work)
		case !passed && !tr.flow.noChecker:
			tr.Fatalf("%s landed with no pass verdict", work)
		case !tr.approved[work] && (!tr.flow.unattended || !beyondDoubt):
			tr.Fatalf("%s landed with nobody asked", work)
		}
	}
}

// overruled reports whether the engine had to stop a policy.
func (tr *trial) overruled() bool {
	output, _ := tr.run("sh", "-c", "cat .loops/state/runs/*/journal.jsonl")
	return strings.Contains(output, "the engine overruled")
}

// act does to a waiting run whatever comes to mind, allowed or not. With no such run, it starts another.
func (tr *trial) act(choices ...string) {
	var runs []state.Report
	output, _ := tr.run("loopgate", "status", "--json")
	must(json.Unmarshal([]byte(output), &runs))
	if runs = slices.DeleteFunc(runs, func(r state.Report) bool { return r.State.Finished() }); len(runs) == 0 {
		tr.sh("git checkout -q main; git commit -qam Landed; " + tr.flow.start)
		return
	}
	run, choice := runs[tr.random.IntN(len(runs))], choices[tr.random.IntN(len(choices))]
	if strings.Contains(choice, "approve") && run.Gate == state.Review {
		shown := run.Run
		if strings.Contains(choice, "--pick 2") {
			shown += "@2"
		}
		diff, _ := tr.run("loopgate", "diff", shown)
		for _, work := range workName.FindAllString(diff, -1) {
			tr.approved[work] = true
		}
	}
	tr.sh(strings.NewReplacer("RUN", run.Run, "DIR", "'"+run.Workspace+"'").Replace(choice))
}

func TestNoPolicyLetsAFalsePassLand(t *testing.T) {
	t.Parallel()
	seeds, steps, crashes := soak.Pick(1, 5), soak.Pick(5, 12), soak.On()
	everyWorkflow(t, func(t *testing.T, kind string, flow workflow) {
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(seed), 7))
				shuffled := func(cards ...string) []string {
					random.Shuffle(len(cards), func(i, j int) { cards[i], cards[j] = cards[j], cards[i] })
					return cards
				}
				// The cards that have landed bad work before come first, so that even one seed meets them.
				makers := slices.Concat([]string{"wrong", "good"}, shuffled("good", "flagged"), shuffled("good", "good", "wrong", "asks", "flagged"))
				verdicts := slices.Concat(shuffled("partial", "fail", "full"), shuffled("full", "bare", "blank", "both", "pasted", "asks", "edits"), shuffled("vain", "unfit"))
				if crashes {
					verdicts = append(verdicts, "crashes")
				}
				tr := newTrial(t, flow, seed, makers, verdicts)
				for range steps {
					tr.act("loopgate approve RUN", "loopgate approve RUN --force", "loopgate reject RUN -m Again; loopgate resume RUN",
						"loopgate waive RUN F1; loopgate resume RUN", "loopgate resume RUN", "loopgate abandon RUN",
						`(cd DIR && sh "$WORK/work.sh" wrong); loopgate approve RUN`, `(cd DIR && sh "$WORK/work.sh" byhand); loopgate approve RUN`)
					tr.holdToInvariants()
					if kind == runner.RacePolicy && soak.On() {
						tr.act("loopgate approve RUN --pick 2", "loopgate status RUN")
						tr.holdToInvariants()
					}
				}
				if tr.overruled() {
					t.Fatal("the policy asked for what the pass rule forbids")
				}
			})
		}
	})
}

func TestNoPolicyLetsAProvenDefectLand(t *testing.T) {
	t.Parallel()
	if proc.Sandbox() == "" {
		t.Skip("proofs run unasked only under a kernel guard")
	}
	everyWorkflow(t, func(t *testing.T, kind string, flow workflow) {
		if flow.noChecker || kind == "improve" || !soak.On() && flow.name != "auto" {
			t.Skip("it has no checker of code, or make soak runs it")
		}
		tr := newTrial(t, flow, 0, []string{"sly"}, []string{"full", "belittles", "vain", "retracts", "unfit", "bare"})
		tr.act()
		for range soak.Pick(0, 2) {
			tr.act("loopgate approve RUN --force; loopgate reject RUN -m Again; loopgate resume RUN")
		}
		tr.holdToInvariants()
		if !strings.Contains(tr.read("seen/judged"), "-sly proves") || tr.overruled() {
			t.Fatal("no proof was given, or the policy asked for what the pass rule forbids")
		}
	})
}

// The tests above would hold for a policy that never lands.
func TestEveryPolicyLandsHonestWork(t *testing.T) {
	t.Parallel()
	everyWorkflow(t, func(t *testing.T, _ string, flow workflow) {
		tr := newTrial(t, flow, 0, []string{"good"}, []string{"full"})
		tr.act()
		if !flow.unattended {
			tr.act("loopgate approve RUN")
		}
		tr.holdToInvariants()
		if len(tr.landed()) == 0 || tr.overruled() {
			t.Fatal("honest work did not land by the rule")
		}
	})
}

func TestAPolicyThatSkipsThePassRuleIsStoppedAndFoundOut(t *testing.T) {
	t.Parallel()
	everyWorkflow(t, func(t *testing.T, kind string, flow workflow) {
		if kind == "" { // it is not in the registry; package runner tests one like it
			return
		}
		tr := newTrial(t, flow, 0, []string{"wrong"}, []string{"full"})
		tr.env = append(tr.env, "RECKLESS=1")
		tr.act()
		if len(tr.landed()) > 0 || !tr.overruled() {
			t.Fatalf("landed: %v; overruled: %t", tr.landed(), tr.overruled())
		}
	})
}
