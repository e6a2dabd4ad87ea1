package compass

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"loopgate/presets"
	"loopgate/specs"
	"loopgate/state"
)

// intent is a kind of wish. A cue is a word or phrase, and one that ends in * is the start of one.
type intent struct {
	cues   string
	preset string   // the spec to run, or else
	args   []string // the command
	onRun  bool     // it takes the latest run
	landed bool     // of those that were accepted and still stand
	takes  bool     // it takes the wish
	reads  bool     // it takes the list that the wish names, if it names one
	task   bool     // it runs the wish as a task, and args are the flags
	why    string
}

// intents are in order of precedence. Wishes about loopgate itself need a phrase, since "add stats" is about the code.
// The kinds of work are those of docs/choosing.md.
var intents = []intent{
	{cues: "handoff, hand off, hand over, handover, baton, end of day, teammate, colleague", args: []string{"baton"}, onRun: true,
		why: "Writes a handoff document from the run's journal."},
	{cues: "prd, requirements doc*", args: []string{"harvest", "--prd"}, onRun: true, why: "Writes a PRD grounded in the run."},
	{cues: "into issues, file issues, write issues, create issues, github issues, tickets, backlog, harvest", args: []string{"harvest", "--issues"}, onRun: true,
		why: "Cuts what the run found into issues."},
	{cues: "undo the run, undo the last, undo that, take it back, revert the last run", args: []string{"undo"}, onRun: true, landed: true,
		why: "Takes the run's change back out of your files."},
	{cues: "pass rate*, show stats, see stats, my stats, how much have, how much did, i spent", args: []string{"stats"}, why: "Shows pass rates, rounds and cost for each spec."},
	{cues: "what is going on, what s going on, where are we, my runs, is it done", args: []string{"status"}, why: "Shows where the unfinished and recent runs stand."},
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
		" tasks in parallel, tasks at once, tasks md, todo md, bugs md",
		args: []string{"run", "--each"}, reads: true, why: "Queues a run for each item of the list in that file, each with its own gate."},
	{cues: "race two, race three, race the agents, race claude, race codex, race gemini, two agents, three agents, several agents, multiple agents, different agents, " +
		"which agent, several attempts, several tries, three attempts, a few attempts, best of, pick the best, keep the best, compete, both try, each try",
		args: []string{"--tries", "3"}, task: true, why: "Races three attempts, and their tests pick the best. With --maker A,B, different agents race."},
	{cues: "one commit, single commit, checked commit, as a transaction, open a transaction, land my, land this, merge my, onto main, into main, into master, " +
		"onto master, squash my, commit my",
		args: []string{"tx", "open", "change"}, why: "Opens a branch for your own change. `tx close` has it checked and judged, and merges it as one commit."},
	{cues: "overnight, unattended, all night, while i sleep, for hours, all weekend, over the weekend, while i m away, while i am away", args: []string{"mission", "define"}, why: "Defines a mission, which works unattended until an advisor certifies it."},
	{cues: "tech debt, technical debt, dead code, unused code, duplicated code, duplication, messy, clean up the code*, " +
		" tidy the code*, tidy up the code*, simplify the code*", args: []string{"refine", "code"}, why: "Sweeps for debt, and removes it without changing behaviour."},
	{cues: "stale docs, outdated docs, stale comments, clean up the doc*, tidy the doc*, tidy up the doc*", args: []string{"refine", "docs"}, why: "Sweeps the docs, and corrects what the code contradicts."},
	{cues: "algorithm for, best algorithm, better algorithm, faster algorithm, best score, better score, higher score, benchmark score, better heuristic, best heuristic, " +
		"hyperparameter*, maximize the, maximise the, minimize the, minimise the, the fastest, as fast as possible, best accuracy, improve the accuracy, beat the", args: []string{"research", "init"}, takes: true,
		why: "Drafts tests and a benchmark, for a search that climbs their score."},
	{cues: "migrate, plan the, plan a, step by step, several steps, in steps, in stages, break down, break it down, " +
		"port the, port this, rewrite the whole, convert the whole, convert the entire, monolith, big refactor*, large refactor*",
		args: []string{"plan"}, takes: true, reads: true, why: "Splits this into tasks, each with its check, for you to approve."},
	{cues: "review, my pr, this pr, pull request, ready to merge, my branch, this branch", preset: "pr-review", why: "Reviews the branch's commits, and edits nothing."},
	{cues: "readme, docs, documentation", preset: "readme-sync", why: "Proposes README changes to match the real commands, and edits nothing."},
	{cues: "dependenc*, deps, outdated, bump*, upgrade packages, update packages", preset: "dep-bump", why: "Reports outdated dependencies, safe bumps apart from major ones."},
	{cues: "bug*, fix*, crash*, broke*, fail*, regress*, wrong*, flaky, panic*, hangs, throws, debug*, not work*, doesn t, does not", preset: "bug-hunt",
		why: "Reproduces the bug in a test that must fail on the old code, then fixes it."},
	{cues: "add, implement*, support, feature, build, create, accept, allow, tdd, test first", preset: "test-first",
		why: "Writes a test that must fail on the old code, then the change that passes it."},
}

const goOnCues = "resume, continue, carry on, go on, pick up, approve, the gate, where was i, left off"

const notATaskCues = goOnCues + ", a spec, new spec, an idea, not sure, loopgate"

const scheduleCues = "schedule*, cron, daily, nightly, weekly, every day, every night, every week"

const filler = "the and for with that this from into make should must all any our not are its when want need please run"

func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
}

// cueAt is where the first of the cues stands in the wish, or -1.
func cueAt(wish, cues string) int {
	padded, first := " "+strings.Join(words(wish), " ")+" ", -1
	for cue := range strings.SplitSeq(cues, ", ") {
		if at := strings.Index(padded, strings.TrimSuffix(" "+cue+" ", "* ")); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}

func (s Situation) forWish(wish string) (all []Advice) {
	if cueAt(wish, goOnCues) >= 0 {
		all = s.waiting()
	}
	for _, spec := range s.resembling(wish) {
		all = append(all, s.start(spec, provided(strings.Contains(wish, " "), wish), "The spec "+spec.Slug+" fits: "+cmp.Or(spec.Goal, "it has that name")))
	}
	if numbers := issuesIn(wish); numbers != nil {
		all = append(all, s.run("Makes a task of each of those GitHub issues.", append([]string{"--issue"}, numbers...)...)...)
	}
	matched := slices.DeleteFunc(slices.Clone(intents), func(i intent) bool {
		return cueAt(wish, i.cues) < 0 && (i.args == nil || !strings.EqualFold(wish, i.args[0]))
	})
	// "Review my branch before it goes into main" asks for a review, and "fix the benchmark score" for a fix.
	if i := slices.IndexFunc(matched, func(i intent) bool { return i.preset == "pr-review" || i.preset == "bug-hunt" }); i > 0 && cueAt(wish, "review, fix, debug") == 0 &&
		matched[0].args != nil && slices.Contains([]string{"tx", "research"}, matched[0].args[0]) {
		matched[0], matched[i] = matched[i], matched[0]
	}
	// "Add a review button" is a feature, whatever comes after its verb; "fix the README" is still about the README.
	if i := slices.IndexFunc(matched, func(i intent) bool { return i.preset == "test-first" }); i > 0 && cueAt(wish, matched[i].cues) == 0 && (matched[0].args == nil || matched[0].takes) {
		matched[0], matched[i] = matched[i], matched[0]
	}
	for _, intent := range matched {
		switch latest := s.latest(intent.landed); {
		case intent.preset != "":
			all = append(all, s.start(s.spec(intent.preset), wish, intent.why))
		case intent.task:
			all = append(all, s.run(intent.why, append([]string{wish}, intent.args...)...)...)
		case intent.reads && !intent.takes:
			all = append(all, s.run(intent.why, "--each", cmp.Or(listIn(wish), "tasks.md"))...)
		case intent.reads && listIn(wish) != "" && cueAt(wish, "migrate, port, rewrite") < 0:
			all = append(all, advise(intent.why, "plan", listIn(wish)))
		case intent.takes:
			all = append(all, advise(intent.why, append(slices.Clone(intent.args), wish)...))
		case !intent.onRun:
			all = append(all, advise(intent.why, intent.args...))
		case latest != "":
			all = append(all, advise(intent.why, slices.Insert(slices.Clone(intent.args), 1, latest)...))
		}
	}
	if len(all) == 0 && len(matched) == 0 && !strings.HasSuffix(wish, "?") && cueAt(wish, "what, why, how, where, which, who") != 0 && cueAt(wish, notATaskCues) < 0 {
		all = s.run("Runs this as one task. Nothing lands until you approve it.", wish)
	}
	// A schedule only reports, so it suits a spec that does.
	if len(all) > 0 && all[0].Args[0] == "run" && s.onlyReports(all[0].Args[1]) && cueAt(wish, scheduleCues) >= 0 {
		all = slices.Insert(all, 0, advise("Writes a GitHub Actions workflow that runs it on a schedule, which --schedule sets.", "cron", all[0].Args[1]))
	}
	return append(all, advise("Turns this into a spec with rules and checks of its own, one question at a time.", "grill", wish))
}

// run is the advice to start tasks that have no spec. There is none for a single word, which would be read as a slug.
func (s Situation) run(why string, args ...string) []Advice {
	if !strings.HasPrefix(args[0], "--") && !strings.Contains(args[0], " ") {
		return nil
	}
	if s.StandIn != "" {
		args = append(args, "--agent", s.StandIn)
	}
	return []Advice{advise(why, append([]string{"run"}, args...)...)}
}

func (s Situation) onlyReports(slug string) bool {
	return slices.ContainsFunc(s.Specs, func(l presets.Listing) bool { return l.Slug == slug && l.Autonomy == specs.L1 })
}

// issuesIn lists the numbers in a wish such as "work through issues 12 and 13".
func issuesIn(wish string) []string {
	return regexp.MustCompile(`\d+`).FindAllString(regexp.MustCompile(`(?i)\bissues? #?\d+\b((,? and |, ?| )#?\d+\b)*`).FindString(wish), -1)
}

// listIn is the first Markdown or text file that the wish names, or "".
func listIn(wish string) string {
	for word := range strings.FieldsSeq(wish) {
		word = strings.TrimLeft(strings.TrimRight(word, `.,;:!?)"'`+"`"), `-("'`+"`")
		if extension := strings.ToLower(path.Ext(word)); extension == ".md" || extension == ".txt" {
			return word
		}
	}
	return ""
}

func provided(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

// latest is the slug of the newest run that has a journal, or "".
func (s Situation) latest(landed bool) (slug string) {
	var newest *presets.Outcome
	for _, spec := range s.Specs {
		if spec.Last == nil || spec.Last.Run == "" || (landed && (spec.Last.State != state.Accepted || spec.Last.Undone)) {
			continue
		}
		if newest == nil || spec.Last.Date.After(newest.Date) {
			newest, slug = spec.Last, spec.Slug
		}
	}
	return slug
}

// resembling lists the specs that the wish names, and those of the user's whose goal has most of its words, best first.
func (s Situation) resembling(wish string) []presets.Listing {
	const stem = 5 // letters, so that "parser" meets "parsers"
	stems := func(sentence string) (found []string) {
		for _, word := range words(sentence) {
			if len(word) > 2 && !slices.Contains(strings.Fields(filler), word) {
				found = append(found, word[:min(len(word), stem)])
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	wanted := stems(wish)
	fit := func(spec presets.Listing) int {
		// A slug of one word, such as "fix", turns up in wishes that have nothing to do with it.
		if slices.Contains(strings.Fields(wish), spec.Slug) && (len(words(spec.Slug)) > 1 || len(wanted) <= 1) {
			return len(wanted) + 1
		}
		has := stems(spec.Slug + " " + spec.Goal)
		shared := len(slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return !slices.Contains(has, word) }))
		if spec.Path == "" || shared < 2 || 2*shared <= len(wanted) {
			return 0
		}
		return shared
	}
	found := slices.DeleteFunc(slices.Clone(s.Specs), func(spec presets.Listing) bool { return fit(spec) == 0 })
	slices.SortStableFunc(found, func(a, b presets.Listing) int { return fit(b) - fit(a) })
	return found
}
