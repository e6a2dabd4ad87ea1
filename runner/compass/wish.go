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
)

const goOnCues = "resume, continue, carry on, go on, pick up, approve, the gate, where was i, left off"

const notATaskCues = goOnCues + ", a spec, new spec, an idea, not sure, loopgate"

const scheduleCues = "schedule*, cron, daily, nightly, weekly, every day, every night, every week"

const filler = "the and for with that this from into make should must all any our not are its when want need please run"

func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
}

// cueAt is where the first of the cues stands in the wish, or -1.
func cueAt(wish, cues string) int {
	if cues == "" {
		return -1
	}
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
	matched := slices.DeleteFunc(slices.Clone(intents), func(i intent) bool { return !i.fits(wish) })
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
		switch latest := s.latest(); {
		case intent.preset == "pr-review" && pullIn(wish) != "":
			all = append(all, s.start(s.spec(intent.preset), "", "Reviews that pull request, and leaves your checkout alone.", "--pr", pullIn(wish)))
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
	// A preset is a guess from keywords, and may only report, so the plain task follows it.
	if unclaimed := len(all) == 0 && len(matched) == 0; (unclaimed || slices.ContainsFunc(matched, intent.mayBeATask)) &&
		!strings.HasSuffix(wish, "?") && cueAt(wish, "what, why, how, where, which, who") != 0 && cueAt(wish, notATaskCues) < 0 {
		all = append(all, s.run("Runs this as one task. Nothing lands until you approve it.", wish)...)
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

// pullIn is the number or address in a wish such as "review PR 42", or "".
func pullIn(wish string) string {
	found := regexp.MustCompile(`(?i)(?:\b(?:pr|pull request) ?#?|\breview #)(\d+)\b|(https://\S+/pull/\d+)`).FindStringSubmatch(wish)
	if found == nil {
		return ""
	}
	return cmp.Or(found[1], found[2])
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
func (s Situation) latest() (slug string) {
	var newest *presets.Outcome
	for _, spec := range s.Specs {
		if spec.Last == nil || spec.Last.Run == "" {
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
