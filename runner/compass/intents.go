package compass

import (
	"slices"
	"strings"
)

// intent is a kind of wish. A cue is a word or phrase, and one that ends in * is the start of one.
type intent struct {
	cues    string
	openers string   // cues that count only at the start of the wish
	phrases string   // cues that count only as the whole wish, since "cancel the task on timeout" is about the code
	unless  string   // cues that rule it out
	preset  string   // the spec to run, or else
	args    []string // the command
	onRun   bool     // it takes the latest run
	takes   bool     // it takes the wish
	reads   bool     // it takes the list that the wish names, if it names one
	task    bool     // it runs the wish as a task, and args are the flags
	why     string
}

// intents are in order of precedence. Wishes about loopgate itself need a phrase, since "add stats" is about the code.
// The kinds of work are those of docs/choosing.md.
var intents = []intent{
	{cues: "handoff, hand off, hand over, handover, baton, end of day, teammate, colleague", args: []string{"baton"}, onRun: true,
		why: "Writes a handoff document from the run's journal."},
	{cues: "prd, requirements doc*", args: []string{"harvest", "--prd"}, onRun: true, why: "Writes a PRD grounded in the run."},
	{cues: "into issues, file issues, write issues, create issues, github issues, tickets, backlog, harvest", args: []string{"harvest", "--issues"}, onRun: true,
		why: "Cuts what the run found into issues."},
	{cues: "undo the run, undo the last, undo that, take it back, revert the last run", phrases: "undo it, take that back, take back the last change, revert the last change, roll back the last change",
		args: []string{"undo"}, why: "Takes back the last change that loopgate landed."},
	{phrases: "stop it, stop the run, stop the agent, stop the task, stop the loop, pause it, pause the run, pause the agent, pause the task, pause the loop",
		args: []string{"stop"}, why: "Pauses the run at once, and keeps its work."},
	{phrases: "abandon it, abandon the run, abandon the task, cancel it, cancel the run, cancel the task, give up, throw it away, discard the run", args: []string{"abandon"},
		why: "Ends the run, and lands nothing."},
	{phrases: "show the diff, show me the diff, see the diff, what changed, what did it change, what did the agent change", args: []string{"diff"},
		why: "Shows the run's change."},
	{openers: "what is it doing, what is the agent doing, what did the agent do, why did it fail, why did the run", args: []string{"logs"},
		why: "Prints what the run's agents and checks have done."},
	{cues: "pass rate*, show stats, see stats, my stats, how much have, how much did, i spent", args: []string{"stats"}, why: "Shows pass rates, rounds and cost for each spec."},
	{cues: "what is going on, what s going on, where are we, my runs, is it done", openers: "what is running, what s running, what is waiting, what s waiting, what needs me",
		args: []string{"status"}, why: "Shows where the unfinished and recent runs stand."},
	{cues: "get started, getting started, set up loopgate, set up this, set this, first time", args: []string{"init"}, why: "Detects the project's commands, and writes .loops/."},
	{cues: "doctor, am i ready, my setup, my set up, logged in", args: []string{"doctor"}, why: "Tries the checks and finds the agents, with a fix for each miss."},
	{cues: "a demo, the demo, how it works, try it out, try loopgate", args: []string{"demo"}, why: "Runs a loop on a sample project with scripted agents, for free."},
	{cues: "my specs, which specs, what specs, list specs, list the specs, presets", args: []string{"list"}, why: "Shows every spec and preset, with its last verdict."},
	{cues: "force push*, destructive git", args: []string{"guard"}, why: "Blocks destructive git in your own agent chats, and force pushes."},
	{cues: "slash commands, chat commands, in my chat, install in claude, install in gemini, install in codex, install in cursor",
		args: []string{"install", "--tool", "all"}, why: "Adds loopgate's commands to your agent chats."},
	{cues: "md in order, tasks in order, steps in order, these in order, them in order, md one by one, tasks one by one, " +
		"steps one by one, build on each other, builds on the last, depend on each other, my plan, this plan",
		args: []string{"plan"}, takes: true, reads: true, why: "Runs the steps in order, each on top of the last, and stops at one gate."},
	{cues: "queue up, queue these, queue them, queue my, list of tasks, list of bugs, list of chores, task list, todo list, these tasks, these bugs, " +
		"many tasks, several tasks, small tasks, separate tasks, unrelated tasks, unrelated bugs, chores, independent tasks, " +
		"tasks in parallel, tasks at once, tasks md, todo md, bugs md",
		args: []string{"run", "--each"}, reads: true, why: "Queues a run for each item of the list in that file, each with its own gate."},
	{cues: "race two, race three, race the agents, race claude, race codex, race gemini, two agents, three agents, several agents, multiple agents, different agents, " +
		"which agent, several attempts, several tries, three attempts, a few attempts, best of, pick the best, keep the best, compete, both try, each try",
		args: []string{"--tries", "3"}, task: true, why: "Races three attempts, and their tests pick the best. With --maker A,B, different agents race."},
	{cues: "one commit, single commit, checked commit, as a transaction, open a transaction, land my, land this, merge my, onto main, into main, into master, " +
		"onto master, squash my, commit my",
		args: []string{"tx", "open", "change"}, why: "Opens a branch for your own change. `tx close` has it checked and judged, and merges it as one commit."},
	{cues: "overnight, unattended, all night, while i sleep, for hours, all weekend, over the weekend, while i m away, while i am away", args: []string{"mission", "define"}, why: "Defines a mission, which works unattended until an advisor certifies it."},
	{cues: "tech debt, technical debt, dead code, unused code, duplicated code, duplication, messy, clean up the code*, " +
		"tidy the code*, tidy up the code*, simplify the code*", args: []string{"refine", "code"}, why: "Sweeps for debt, and removes it without changing behaviour."},
	{cues: "stale docs, outdated docs, stale comments, clean up the doc*, tidy the doc*, tidy up the doc*", args: []string{"refine", "docs"}, why: "Sweeps the docs, and corrects what the code contradicts."},
	{cues: "algorithm for, best algorithm, better algorithm, faster algorithm, best score, better score, higher score, score higher, score better, benchmark score, better heuristic, best heuristic, " +
		"hyperparameter*, maximize the, maximise the, minimize the, minimise the, the fastest, as fast as possible, best accuracy, improve the accuracy, beat the", args: []string{"research", "init"}, takes: true,
		why: "Drafts tests and a benchmark, for a search that climbs their score."},
	{cues: "migrate, plan the, plan a, step by step, several steps, in steps, in stages, break down, break it down, " +
		"port the, port this, rewrite the whole, convert the whole, convert the entire, monolith, big refactor*, large refactor*",
		args: []string{"plan"}, takes: true, reads: true, why: "Splits this into tasks, each with its check, for you to approve."},
	{cues: "review, my pr, this pr, pull request, ready to merge, my branch, this branch", openers: "look over my, look at my changes, check my changes, check my work",
		preset: "pr-review", why: "Reviews the branch's commits, and edits nothing."},
	{openers: "check for, look for, audit the, audit my, audit this, explain", args: []string{"--report-only"}, task: true, why: "Has an agent look into this and report, and edits nothing."},
	{cues: "readme, docs, documentation", unless: "write, add, document, translate", preset: "readme-sync", why: "Proposes README changes to match the real commands, and edits nothing."},
	{cues: "dependenc*, deps, outdated, bump*, upgrade packages, update packages", preset: "dep-bump", why: "Reports outdated dependencies, safe bumps apart from major ones."},
	{cues: "bug*, fix*, crash*, broke*, fail*, regress*, wrong*, panic*, hangs, throws, debug*, not work*, doesn t, does not", unless: needsNoTest, preset: "bug-hunt",
		why: "Reproduces the bug in a test that must fail on the old code, then fixes it."},
	{cues: "add, implement*, support, feature, build, create, accept, allow, tdd, test first", unless: needsNoTest, preset: "test-first",
		why: "Writes a test that must fail on the old code, then the change that passes it."},
}

// needsNoTest marks work for which no new test can fail on the old code, as bug-hunt and test-first demand.
const needsNoTest = "lint, lints, linting, warnings, typo*, spelling, comments, formatting, coverage, flaky, docs, documentation, changelog, " +
	"add tests, add a test, add more tests, add unit tests, add a unit test, failing test*, failing build, broken test*, broken build, " +
	"tests fail, tests are failing, tests are broken, test fails, test is failing, fix the test, fix the tests, fix the build, fix ci"

// fits reports whether the wish is of this kind. A command's bare name is a wish for it, too.
func (i intent) fits(wish string) bool {
	if len(i.args) > 0 && strings.EqualFold(wish, i.args[0]) {
		return true
	}
	if i.phrases != "" && slices.Contains(strings.Split(i.phrases, ", "), strings.Join(words(wish), " ")) {
		return true
	}
	cued := cueAt(wish, i.cues) >= 0 || cueAt(wish, i.openers) == 0
	return cued && cueAt(wish, i.unless) < 0
}

func (i intent) mayBeATask() bool { return i.preset != "" && i.preset != "pr-review" }
