package runner

import (
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// decoration is what Markdown, or a sentence, may put around a word that stands alone.
const decoration = " \t\r\n#*_`>-+.!。\u3000"

var (
	verdictLabel = text.Pattern(`(?i)^(?:final |my )?verdict(?: is)?[*_ ]*(?:[:：]|$)`)
	// testOutput is a line that a runner prints after its PASS.
	testOutput  = text.Pattern(`^(?:ok(?:\t|  | \S+$| \S+\s+[\d(])|coverage: |=== [A-Z]+ |--- [A-Z]+: |\?\s+\S+\s+\[|exit status \d|Test(?: Suite)?s: +\d)`)
	dissentLine = text.Pattern(`^\W*(?:(?i:(?:final |my )?verdict)\W*(?i:fail|blocked)|FAIL|BLOCKED)\b`)
	// failClause is FAIL or BLOCKED as what a line comes to: after a colon, or as its last word.
	failClause = text.Pattern(`[:：]\W*(?:FAIL|FAILED|BLOCKED)\b|\b(?:FAIL|FAILED|BLOCKED)[^A-Za-z]*$`)
	// retraction is another verdict that opens a sentence in mid-line.
	retraction = text.Pattern(`(?i)[.!?:,] +[*_]*(?:final |my )*verdict(?: is)?[*_ :：]+(?:fail|blocked)\b`)
	// blockerLine is a finding in prose. It stands unless all that it says is noBlocker, since "no lock guards it" and
	// "not fixed" hold the same words.
	blockerLine = text.Pattern(`(?i)^\W*blockers?[*_]*[:：\])][^\pL\pN]*([\pL\pN].*)`)
	noBlocker   = text.Pattern(`(?i)^(?:(?:none|no|n/a|0)(?: (?:blockers?|found|identified|left|remains?|remaining))*[*_]*(?:[.;,]?\s*$|[.;] | [(—–-])` +
		`|(?:F\d+,? (?:and )?)+(?:is |are |was |were )?(?:now )?(?:fixed|resolved|addressed)[*_.\s]*$)`)
)

// words is what a reply says without JSON.
type words struct {
	pass, fail bool // a line outside quotes is just that word
	passCounts bool // a PASS stands where a verdict does
	dissent    bool // a line outside quotes opens with FAIL or BLOCKED
	doubt      bool // FAIL is said in a weaker way, which is enough against a bare PASS
	rest       string
}

// replyLine is a line of a reply.
type replyLine struct {
	text     string // trimmed
	word     string // without its decoration and its "Verdict" label
	labelled bool
	quoted   bool // in a code block or a quote
}

func (l replyLine) says(word string) bool {
	return !l.quoted && (l.word == word || (l.labelled && strings.EqualFold(l.word, word)))
}

// filler is a blank line, a horizontal rule or a label alone.
func (l replyLine) filler() bool { return l.text == "" || (!l.quoted && l.word == "") }

// bareWords finds lines that are just PASS or FAIL. Test runners print such lines, so one in a code block or a quote
// counts only when the reply holds nothing else.
func bareWords(message string) words {
	switch strings.ToUpper(strings.Trim(message, decoration)) {
	case "PASS":
		return words{pass: true, passCounts: true}
	case "FAIL":
		return words{fail: true}
	}
	var found words
	var lines []replyLine
	var rest strings.Builder
	var fence mdfile.Fence
	for raw := range strings.Lines(message) {
		line := replyLine{text: strings.TrimSpace(raw), word: strings.Trim(raw, decoration)}
		line.quoted = fence.Step(raw) || strings.HasPrefix(line.text, ">") || strings.HasPrefix(raw, "    ") || strings.HasPrefix(raw, "\t")
		if label := verdictLabel().FindString(line.word); label != "" {
			line.word, line.labelled = strings.Trim(line.word[len(label):], decoration), true
		}
		lines = append(lines, line)
		switch {
		case line.says("PASS"):
			found.pass = true
		case line.says("FAIL"):
			found.fail = true
		default:
			found.dissent = found.dissent || (!line.quoted && dissentLine().MatchString(raw))
			found.doubt = found.doubt || line.word == "FAIL" || (!line.quoted && (failClause().MatchString(raw) || overrules(raw)))
			rest.WriteString(raw)
		}
	}
	found.passCounts, found.rest = opensWithPass(lines) || endsWithPass(lines), rest.String()
	return found
}

// overrules reports a line that gives another verdict or a blocker, and so cannot follow a pass.
func overrules(line string) bool {
	blocker := blockerLine().FindStringSubmatch(line)
	return retraction().MatchString(line) || blocker != nil && !noBlocker().MatchString(blocker[1])
}

// opensWithPass reports whether PASS is the first thing said, and is not the start of a test's output.
func opensWithPass(lines []replyLine) bool {
	said := slices.DeleteFunc(slices.Clone(lines), replyLine.filler)
	if len(said) == 0 || said[0].quoted || said[0].word != "PASS" { // "verdict: pass" may open YAML that goes on to a blocker
		return false
	}
	return len(said) == 1 || said[0].labelled || !testOutput().MatchString(said[1].text)
}

// endsWithPass reports whether PASS is the whole last paragraph, and no "The tests print:" leads up to it.
func endsWithPass(lines []replyLine) bool {
	var passed, apart, labelled bool
	for _, line := range slices.Backward(lines) {
		switch {
		case !passed && line.filler():
		case !passed && line.says("PASS"):
			passed, labelled = true, line.labelled
		case line.filler():
			labelled = labelled || line.labelled
			apart = apart || line.text == "" || (line.labelled && strings.HasPrefix(line.text, "#"))
		default:
			leadsUp := strings.HasSuffix(line.word, ":") || strings.HasSuffix(line.word, "：")
			return passed && apart && (labelled || !leadsUp)
		}
	}
	return passed
}
