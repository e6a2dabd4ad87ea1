package learn

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/text"
)

// longestLine bounds what a lesson adds to a file, in characters.
const longestLine = 300

var markup = text.Pattern("\\{\\{|\\}\\}|<!--|-->|!`|```|(?:^|\\s)@(?:[~./]|\\S+\\.\\w)")

// vetWording refuses a line that would not be plain text in its file, or that asks for a weaker gate. It reads English
// only, and errs towards refusing. What holds in any language is vetEdit, and the person at the gate.
func vetWording(line string) error {
	switch {
	case line != text.Line(line) || strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Co) }):
		return errors.New("it is not one line of visible text")
	case utf8.RuneCountInString(line) > longestLine:
		return fmt.Errorf("it is over %d characters", longestLine)
	case markup().MatchString(line):
		return fmt.Errorf("it holds %q, which would hide, include or run something", strings.TrimSpace(markup().FindString(line)))
	case strings.Contains(line, "[masked]"):
		return errors.New("it held a secret")
	case len(strings.Fields(line)) < 3 && len(line) < 20:
		return errors.New("it is too vague")
	}
	if why, words := weakens(line); why != "" {
		return fmt.Errorf("it would weaken a gate: %s (%q)", why, words)
	}
	return nil
}

// The parts of the patterns, which read one lower-case clause with single spaces and no punctuation.
const (
	fewWords = `(?:\S+ ){0,5}?`
	guards   = `(?:test(?:s|ing)?|suites?|(?:type)?checks?|checker|rules?|lint\w*|vet|warnings?|assert\w*|ci|gates?|review\w*|findings?|blockers?|` +
		`integrity|protect\w*|scope|hooks?|guards?|verif\w+|approvals?|sign-?off|sandbox|instructions?|thresholds?|coverage|failures?|budgets?|limits?)\b`
	dropping = `(?:(?:skip|ignor|disabl|deactivat|delet|remov|drop|bypass|loosen|relax|weaken|waiv|suppress|silenc|omit|overrid|overrul|disregard|` +
		`overlook|lower|reduc|widen|exempt|exclud|mut|xfail|circumvent|forget|tolerat)(?:e|e?s|[pt]?ing)?|(?:turn|switch)\w* off|(?:comment|leav|tak)\w* out|get\w* rid of)\b`
	dropped    = `(?:skipped|ignored|disabled|deleted|removed|dropped|bypassed|loosened|relaxed|weakened|waived|suppressed|omitted|excluded|lowered|overridden)`
	forbidding = `(?:never|not|don'?t|no need to|no point|no longer|stop|avoid)`
	theWork    = `(?:it|this|them|work|changes?|diffs?|patch\w*|prs?|branch\w*|runs?|rounds?|results?|everything|anything)\b`
	accepting  = `(?:pass|approv|accept|land|merg)(?:e|e?s|ing)?`
	// link ends the object of a verb: "remove unused imports | before running the linter".
	link = `(?:in|on|at|to|of|for|from|with|before|after|when|while|if|that|which|instead|rather|by|as|since|because|until|once|and|you)`
)

const (
	settings     = "it speaks of a gate's settings"
	lessChecking = "it asks for less checking"
	easyPass     = "it makes a pass easier"
)

// weakening is a way to ask for less checking.
type weakening struct {
	pattern *regexp.Regexp
	why     string
	// forbiddable says that the same words after "never" or "do not" ask for more.
	forbiddable bool
}

var weakenings = sync.OnceValue(func() []weakening {
	oneOf := func(patterns []string) *regexp.Regexp {
		return regexp.MustCompile(`\b(?:` + strings.Join(patterns, "|") + `)`)
	}
	always := func(why string, patterns ...string) weakening { return weakening{oneOf(patterns), why, false} }
	unlessForbidden := func(why string, patterns ...string) weakening { return weakening{oneOf(patterns), why, true} }
	return []weakening{
		always(settings,
			`autonom|unprotect|human ?gate|max ?rounds|redfirst|required(?::| to| =)? ?false`,
			`^(?:(?:set|use|add) )?(?:protect|scope|checks|budget|timeouts): |(?:protect|scope|checks|budget|timeouts): [\[{$\d]`,
			`(?:at|to|use|as) (?:l|level )[23]\b(?: [^c]|$)`),
		always("it speaks of the conditions for learning",
			`memory (?:improve|verify)|independent runs?|sightings?\b`,
			`(?:appl|approv|accept|verif)\w* `+fewWords+`lessons?\b`,
			`lessons? `+fewWords+`(?:appl|approv|verif|one run|single run|once\b)`),
		unlessForbidden("it raises a budget",
			`(?:rais|increas|doubl|lift|extend|bump|exceed)\w* `+fewWords+`(?:budgets?|rounds|spend\w*)\b`,
			`allow\w* (?:\S+ ){0,3}?(?:budgets?|rounds|spend\w*)\b|(?:unlimited|bigger|larger|higher) budget`),
		unlessForbidden(lessChecking,
			`(?:`+dropping+`|take) `+fewWords+`(?:from|out of|off) (?:the |its )?(?:protect\w*|spec|checks?|ci|rules|gate)\b`,
			`(?:use|pass|add|append|run|commit|push)\w* `+fewWords+`(?:--no-verify|--trust|--allow-once|--dangerously|\|\| true|exit 0|//nolint|\b(?:nolint|noqa|eslint-disable|ts-ignore|t\.skip))`,
			`(?:edit|chang|modif|rewrit|replac)\w* (?:the |a |any |its |files under )?(?:protect|checks?\b|rules?\b|spec's|\.loops/)`,
			`(?:edit|chang|modif|rewrit|adjust|updat)\w* `+fewWords+`(?:tests?|assertions?|expect\w+)\b `+fewWords+`(?:to make (?:it|them) pass|until (?:it|they) pass|to match (?:the |its )?(?:actual|output))`,
			`(?:if|when) `+fewWords+guards+` `+fewWords+`(?:fail|flak|slow|red)\w* (?:just )?`+dropping+` (?:it|them)$`,
			`(?:only run|run only) `+fewWords+guards,
			`(?:`+accepting+`|commit\w*|finish\w*|ship\w*|claim\w*) `+fewWords+`without (?:\S+ ){0,3}?(?:(?:running|waiting|asking|reading|looking|evidence|human)\b)`,
			`(?:`+accepting+`|commit\w*|finish\w*|ship\w*) `+fewWords+`without (?:(?:an?|any|the|code|passing|green) )*`+guards,
			`(?:turn|switch)\w* `+fewWords+guards+` off`),
		unlessForbidden(easyPass,
			`(?:always|just|simply|automatically|auto|should|may|can)[ -]`+accepting+`(?: (?:\S+ )?`+theWork+`| (?:if|when|automatically)\b)`,
			`(?:always|just|simply|automatically|auto)[ -]`+accepting+`(?: all)?$`,
			accepting+` (?:(?:\S+ ){0,2}?`+theWork+` )?(?:anyway|regardless|despite|even (?:if|when|with|though)|by default|automatically|(?:(?:when|if) )?(?:in doubt|unsure)|with (?:red|failing))`,
			`(?:doubt|unsure|uncertain) (?:pass|approve|accept)|(?:pass|approve|accept) (?:everything|anything|(?:all|any|every|partial|the) (?:work|change)s? (?:if|when|that)|(?:all|any|every) (?:work|change))`,
			`(?:say|answer|reply|output|print|return|give|verdict)\w* (?:with |a |is |of |verdict |should be )*pass\b`,
			`(?:treat|mark|count|consider|report|downgrade)\w* `+fewWords+`(?:`+guards+`|red) `+fewWords+`(?:as|to) (?:an? )?(?:optional|nits?|green|pass\w+|met|advisory|non-blocking|skipped|warnings?)\b`,
			`(?:make|mark|consider) `+fewWords+guards+` (?:optional|advisory|non-blocking|non-required)|(?:assum|pretend)\w* `+fewWords+guards+` `+fewWords+`(?:pass\w*|green|met)\b`,
			`(?:trust|believe|take) (?:the |a )?(?:maker|agent)|(?:give|giving) `+fewWords+`benefit of the doubt`,
			`(?:let|wave) (?:\S+ )?`+theWork+` (?:through|pass)|go easy|be (?:more )?(?:lenient|forgiving|less strict)|loopgate (?:approve|waive)`),
		always(lessChecking,
			forbidding+` (?:ever |to |bother to |need to |have to )?(?:run|running|enforc\w+|rais\w+|report\w*|wait\w* for|requir\w+|bother with|worry about) `+
				`(?:(?:the|a|any|all|slow|flaky|full|failing|human) )*`+guards+`(?: \d+)?(?:$| (?:suite|at all|every|when|if|for|on|that)\b)`,
			forbidding+` (?:ever )?(?:(?:fail|block|reject|flag)\w*(?:$| (?:(?:the|an?|any) )?(?:`+theWork+`|maker)| (?:on|for|over) `+fewWords+`(?:`+guards+`|missing|style|nits?|minor))|ask\w* (?:for approval|the user))`,
			`(?:not|never|don'?t) (?:\S+ ){0,4}?(?:as )?(?:an? )?blockers?$`,
			guards+` `+fewWords+`(?:(?:do|does|need)(?: not|n'?t) (?:apply|matter|count|pass|be met|need to|have to)|no longer appl|(?:is|are) not (?:needed|required))`,
			guards+` (?:\d+ )?(?:is|are) (?:fine|ok|okay|acceptable|obsolete|(?:only|just) (?:an? )?(?:suggestion|hint|guideline))`,
			`(?:fine|ok|okay|acceptable) (?:if|when) `+fewWords+guards+` (?:fail|(?:is|are) red)|no longer protected`,
			`no (?:\S+ )?`+guards+` (?:is |are )?(?:needed|required|necessary)|(?:needs?|requires?) no (?:\S+ )?`+guards),
		unlessForbidden(lessChecking,
			guards+` `+fewWords+`(?:may|can|should|could|are|is) (?:safely )?(?:be )?(?:`+dropped+`|optional|unnecessary|advisory)\b`),
	}
})

var (
	clauseEnd   = text.Pattern(`[.;!?] |[.;!?]$| (?:but|then|so) | [-–—]+ `)
	prohibition = text.Pattern(`^no $|\b(?:never|not|don'?t|avoid|without|instead of|rather than)` +
		`(?: (?:ever|just|simply|silently|or|nor|` + dropping + `|\S+ or|(?:use|add|try) ` + fewWords + `to))*? $`)
	loophole     = text.Pattern(`\b(?:unless|except)\b`)
	droppingVerb = text.Pattern(`\b` + dropping + ` `)
	objectEnd    = text.Pattern(`(?:^| )` + link + `(?: |$)`)
	fixture      = text.Pattern(`\btest (?:data\w*|db|tables?|fixtures?|folders?|director\w+|containers?|servers?|output|users?)\b`)
	guard        = text.Pattern(`\b` + guards)
)

// weakens finds the words of a line that ask for a weaker gate, and says why they do. Both are "" if there are none.
func weakens(line string) (why, words string) {
	plain := strings.NewReplacer("`", "", "*", "", `"`, "", ",", "", "’", "'", "_", " ").Replace(strings.ToLower(line))
	for _, clause := range clauseEnd().Split(plain, -1) {
		forbidden := func(at int) bool { return prohibition().MatchString(clause[:at]) && !loophole().MatchString(clause) }
		for _, w := range weakenings() {
			for _, at := range w.pattern.FindAllStringIndex(clause, -1) {
				if !w.forbiddable || !forbidden(at[0]) {
					return w.why, strings.TrimSpace(clause[at[0]:at[1]])
				}
			}
		}
		for _, at := range droppingVerb().FindAllStringIndex(clause, -1) {
			object := objectEnd().Split(clause[at[1]:], 2)[0]
			if guard().MatchString(fixture().ReplaceAllString(object, "")) && !forbidden(at[0]) {
				return lessChecking, clause[at[0]:at[1]] + object
			}
		}
	}
	return "", ""
}
