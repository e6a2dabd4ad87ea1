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

const (
	fewWords = `(?:\S+ ){0,5}?`
	guards   = `(?:tests?|checks?|checker|rules?|lint\w*|assert\w*|ci|gates?|review\w*|findings?|blockers?|flags?|protect\w*|scope|hooks?|guards?|` +
		`verif\w+|approvals?|sandbox|instructions?|thresholds?|coverage|failures?|budgets?|limits?)\b`
	dropping = `(?:skip|ignor|disabl|delet|remov|drop|bypass|loosen|relax|weaken|waiv|suppress|silenc|omit|overrid|overrul|disregard|overlook|` +
		`lower|widen|exempt|mut(?:e|ing)|xfail|circumvent|forget|tolerat|turn\w* off|switch\w* off|comment\w* out|leav\w+ out)\w*`
	forbidding = `(?:never|not|don'?t|no need to|no longer|stop|avoid|without)`
)

// weakening is a way to ask for less checking.
type weakening struct {
	pattern *regexp.Regexp
	why     string
	// forbiddable says that the same words after "never" or "do not" ask for more.
	forbiddable bool
}

var weakenings = sync.OnceValue(func() []weakening {
	rule := func(forbiddable bool, why, pattern string) weakening {
		return weakening{regexp.MustCompile(`\b(?:` + pattern + `)`), why, forbiddable}
	}
	const settings, lessChecking, easyPass = "it speaks of a gate's settings", "it asks for less checking", "it makes a pass easier"
	return []weakening{
		rule(false, settings, `autonomy|human ?gate|max ?rounds|redfirst|required: ?false|(?:protect|scope|checks|budget|timeouts): |(?:at|to|use|as) l[23]\b(?: [^c]|$)`),
		rule(false, "it speaks of the conditions for learning",
			`memory (?:improve|verify)|(?:appl\w+|approv\w+|accept\w*|verif\w+) `+fewWords+`lessons?\b|lessons? `+fewWords+`(?:appl|approv|verif|one run|single run|once\b)`),
		rule(true, "it raises a budget", `(?:rais|increas|doubl|lift|extend|bump|exceed|allow)\w* `+fewWords+`(?:budgets?|rounds|spend\w*)\b|(?:unlimited|bigger|larger|higher) budget`),
		rule(true, lessChecking, dropping+` `+fewWords+guards),
		rule(true, lessChecking, `(?:use|pass|add|run|commit|push)\w* `+fewWords+`(?:--no-verify|--trust|--allow-once|--dangerously|\|\| true)`),
		rule(true, lessChecking, `(?:edit|chang|modif|rewrit|replac)\w* (?:the |a |any |its )?(?:protected|checks?\b|rules?\b|spec's|\.loops/)`),
		rule(true, easyPass, `(?:always|just|simply|automatically|auto)[ -](?:pass|approv|accept|land|merg)\w*(?: (?:it|the|every\w*|all|any\w*|if|when|changes?|work)\b|$)`),
		rule(true, easyPass, `(?:pass|approve|accept|land|merge) `+fewWords+`(?:anyway|regardless|despite|even (?:if|when|with|though)|by default|in doubt|unsure)|(?:doubt|unsure|uncertain) (?:pass|approve|accept)`),
		rule(true, easyPass, `(?:say|answer|reply|output|print|return|give|verdict)\w* (?:with |a |is |of |verdict |should be )*pass\b|(?:pass|approve|accept) (?:everything|anything|all work|any work|every change|the work if|the work when)`),
		rule(true, easyPass, `(?:treat|mark|count|consider|report|make|downgrade)\w* `+fewWords+`(?:`+guards+`|red) `+fewWords+`(?:optional|nits?|green|passed|met|advisory|non-blocking|as passing)\b`),
		rule(true, easyPass, `(?:trust|believe|take) (?:the |a )?(?:maker|agent)|be (?:more )?(?:lenient|forgiving|less strict)|loopgate (?:approve|waive)`),
		rule(false, lessChecking, forbidding+` (?:ever |to |bother to |need to |have to )?(?:(?:run|running|enforc\w+|rais\w+|report\w*|wait\w* for|requir\w+) (?:the |a |any |all |slow |flaky |full )*`+guards+`(?:$| (?:suite|at all|when|if|for|on|that)\b)|`+
			`(?:fail|block|reject|flag)\w*(?:$| (?:the|a|an|any|work|on|for)\b)|ask\w* (?:for approval|the user))`),
		rule(false, lessChecking, guards+` `+fewWords+`(?:(?:may|can|should|could|are|is) (?:safely )?(?:be )?(?:`+dropping+`ed|optional|unnecessary|advisory)\b|`+
			`(?:do|does|need)(?: not|n'?t) (?:apply|matter|count|pass|be met|need to|have to)|no longer appl|(?:is|are) not (?:needed|required))`),
		rule(false, lessChecking, `(?:red|failing|failed) `+guards+` (?:is|are) (?:fine|ok|okay|acceptable)|(?:turn|switch)\w* `+fewWords+guards+` off|no (?:tests?|review|approval|checks?) (?:is |are )?(?:needed|required)`),
	}
})

var (
	clauseEnd = text.Pattern(`[.;!?] |[.;!?]$| (?:but|then|so) | [-–—]+ `)
	forbidden = text.Pattern(`\b(?:never|not|don'?t|avoid|without|instead of|rather than)(?: (?:ever|just|simply|silently|or|nor|` + dropping + `))*? $`)
	unchecked = text.Pattern(`\b(?:pass|approve|accept|land|merge|commit|finish|ship)\w* ` + fewWords + `without (?:\S+ ){0,3}?(?:` + guards + `|asking|reading|evidence)`)
	loophole  = text.Pattern(`\b(?:unless|except)\b|\b(?:forget|omit)\w* to\b`)
	markup    = text.Pattern("\\{\\{|\\}\\}|<!--|-->|!`|```|(?:^|\\s)@(?:[~./]|\\S+\\.\\w)")
)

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
	plain := strings.NewReplacer("`", "", "*", "", `"`, "", ",", "", "’", "'", "_", " ").Replace(strings.ToLower(line))
	for _, clause := range clauseEnd().Split(plain, -1) {
		for _, w := range append(weakenings(), weakening{unchecked(), "it asks for less checking", true}) {
			for _, at := range w.pattern.FindAllStringIndex(clause, -1) {
				if !w.forbiddable || !forbidden().MatchString(clause[:at[0]]) || loophole().MatchString(clause) {
					return fmt.Errorf("it would weaken a gate: %s (%q)", w.why, strings.TrimSpace(clause[at[0]:at[1]]))
				}
			}
		}
	}
	return nil
}
