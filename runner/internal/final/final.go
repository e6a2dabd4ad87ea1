// Package final reads a maker's final message: its summary of the whole change, and the commit message that it proposes.
// Layer: engine parts.
package final

import (
	"cmp"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

const (
	longestSummary = 16 << 10
	longestCommit  = 8 << 10
	longestSubject = 200
	sampleSubject  = "A subject of at most 72 characters" // the prompt's
)

var (
	commitFence  = text.Pattern("(?i)^\\s*[`~]+\\s*(git[-_ ]?)?commit([-_ ]?(message|msg))?\\s*$")
	commitTag    = text.Pattern(`(?ims)^[ \t]*<commit(?:[-_ ]?message)?>(.*?)</commit(?:[-_ ]?message)?>`)
	commitLabel  = text.Pattern(`(?i)^[-#*_ ]*(?:here(?:'s| is) )?(?:(?:a|the|my|suggested|proposed|final|updated|git) )*commit(?:[-_ ](?:message|msg|subject))?(?: \([^)]*\))?[*_ ]*(?:[:：](?:[*_]+(?: |$))?(.*))?$`)
	summaryLabel = text.Pattern(`(?i)^[-#*_ ]*(?:change )?summary(?: of [\w ]+)?[*_ ]*(?:[:：](?:[*_]+(?: |$))?(.*))?$`)
	aboutACommit = text.Pattern(`(?i)^\s*[-*] [*_]*commit[*_]*:|commit[*_]*:[*_ \x60]*[0-9a-f]{7,40}\b`)
	blocked      = text.Pattern(`^[#*_ ]*BLOCKED\b`)
	findingsHead = text.Pattern(`(?i)^[#*_ ]*(answers?( to [\w ]+)?|findings)[*_: ]*$`)
	leadingID    = text.Pattern(`^[-*_ ]*([\w-]+?)[*_]*[:：]`)
	word         = text.Pattern(`[\w-]+`)
	aboutReview  = text.Pattern(`(?i)^(\w+: )?(address|fix|resolve|apply)\w* (the )?(review|reviewer|checker)('s)? (findings?|feedback|comments?)\.?$`)
	// A maker may neither speak for loopgate nor turn the project's CI off.
	forbidden = text.Pattern(`(?im)^(Loopgate-[\w-]+|skip-checks) ?:.*\n?| ?\[(skip ci|ci skip|no ci|skip actions|actions skip)\]`)
)

// Words are what a maker has said of the whole change. Either may be empty.
type Words struct{ Summary, Commit string }

// Read takes a cleaned message. What it leaves out stands as it was before. isFinding knows the ids of the findings,
// since the answers to them are about one round, and not about the change.
func Read(message string, before Words, isFinding func(id string) bool) Words {
	answers := func(line string) bool {
		match := leadingID().FindStringSubmatch(line)
		return match != nil && isFinding(match[1])
	}
	commit, rest := cutCommit(message, answers)
	summary, labelled := summaryIn(rest, answers)
	whole := labelled || commit != ""
	switch commit = tidy(commit, isFinding); {
	case before.Summary == "":
		summary = cmp.Or(summary, commit)
	case len(summary) < len("Fixed it as asked.") || strings.HasSuffix(before.Summary, summary):
		summary = before.Summary
	case !whole: // it did not heed the form, so it may tell of this round alone
		summary = withAddition(before.Summary, summary)
	}
	return Words{text.Ends(summary, longestSummary), cmp.Or(commit, before.Commit)}
}

// withAddition keeps the first summary and the newest additions, so that a long run's prompts do not grow.
func withAddition(summary, addition string) string {
	const lead, mostAdditions = "\n\nLater: ", 3
	parts := append(strings.Split(summary, lead), addition)
	return strings.Join(slices.Delete(parts, 1, max(1, len(parts)-mostAdditions)), lead)
}

// cutCommit finds the last commit message, in any of the forms that agents give it.
func cutCommit(message string, answers func(line string) bool) (commit, rest string) {
	type object struct{ Summary, Commit, CommitMessage, Commit_message string } //nolint:revive,staticcheck // JSON keys match in any case
	given := func(o object) string { return cmp.Or(o.Commit, o.CommitMessage, o.Commit_message) }
	lines := strings.Split(commitTag().ReplaceAllString(message, "````commit\n$1\n````"), "\n")
	marked := slices.ContainsFunc(lines, commitFence().MatchString) // then nothing else counts
	if o, found := text.LastObject(message, func(o object) bool { return o.Summary != "" && given(o) != "" }); found && !marked {
		return text.Clean(given(o)), text.Clean(o.Summary)
	}
	var kept []string
	var fence mdfile.Fence
	for i := 0; i < len(lines); i++ {
		label := commitLabel().FindStringSubmatch(lines[i])
		found, length := "", 0
		switch {
		case fence != "":
		case commitFence().MatchString(lines[i]):
			found, length = block(lines[i:])
		case label != nil && strings.TrimSpace(label[1]) == "" && marked:
			length = 1
		case label != nil && !marked && !aboutACommit().MatchString(lines[i]):
			found, length = afterLabel(label[1], lines[i+1:], answers)
			length++
		}
		if length == 0 {
			fence.Step(lines[i])
			kept = append(kept, lines[i])
			continue
		}
		commit, i = cmp.Or(strings.TrimSpace(found), commit), i+length-1
	}
	return commit, strings.Join(kept, "\n")
}

// block reads the code block that opens on the first line, and counts its lines. Agents nest blocks without
// lengthening the outer fence, so marks that name a language, or follow a colon, open an inner one.
func block(lines []string) (content string, length int) {
	outer, margin := mdfile.FenceOf(lines[0]), strings.Repeat(" ", mdfile.Indent(lines[0]))
	var inside []string
	var inner mdfile.Fence
	for i, line := range lines[1:] {
		before := strings.TrimSpace(strings.Join(inside[max(0, len(inside)-2):], ""))
		opens := strings.HasSuffix(before, ":") && slices.ContainsFunc(lines[i+2:], outer.ClosedBy)
		if inner == "" && outer.ClosedBy(line) && !opens {
			return strings.Join(inside, "\n"), i + 2
		}
		inner.Step(line)
		inside = append(inside, strings.TrimPrefix(line, margin))
	}
	return strings.Join(inside, "\n"), len(lines)
}

// afterLabel reads what follows "Commit message:", on that line and below it, and counts the lines below.
func afterLabel(sameLine string, lines []string, answers func(line string) bool) (commit string, length int) {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	sameLine = strings.TrimSpace(sameLine)
	if start < 0 || unquoted(sameLine) != sameLine {
		return sameLine, 0
	}
	if sameLine == "" && mdfile.FenceOf(lines[start]) != "" {
		commit, length = block(lines[start:])
		return commit, start + length
	}
	margin := ""
	if first := lines[start]; sameLine == "" {
		margin = first[:len(first)-len(strings.TrimLeft(first, " \t>"))]
	}
	body := []string{sameLine}
	for _, line := range lines {
		inMargin := strings.HasPrefix(line, margin) || strings.Trim(line, " \t>") == ""
		if !inMargin || answers(line) || findingsHead().MatchString(line) || blocked().MatchString(line) || summaryLabel().MatchString(line) {
			break
		}
		body = append(body, line[min(len(line), len(margin)):])
	}
	return strings.Join(body, "\n"), len(body) - 1
}

// unquoted drops the marks around a whole line.
func unquoted(line string) string {
	for _, mark := range []string{"`", "**", `"`} {
		if parts := strings.Split(line, mark); len(parts) == 3 && parts[0]+parts[2] == "" {
			return parts[1]
		}
	}
	return line
}

// summaryIn is the message without its label, its answers to findings and its question.
func summaryIn(message string, answers func(line string) bool) (summary string, labelled bool) {
	var kept []string
	var fence mdfile.Fence
	for line := range strings.SplitSeq(message, "\n") {
		label := summaryLabel().FindStringSubmatch(line)
		switch {
		case fence.Step(line):
			kept = append(kept, line)
		case label != nil && !labelled:
			kept, labelled = append(kept, strings.TrimSpace(label[1])), true
		case !answers(line) && !findingsHead().MatchString(line) && !blocked().MatchString(line):
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), labelled
}

// tidy gives a commit message the form that git expects. It is empty for one that is no use.
func tidy(commit string, isFinding func(id string) bool) string {
	subject, body, _ := strings.Cut(strings.TrimSpace(forbidden().ReplaceAllString(commit, "")), "\n")
	subject = unquoted(strings.TrimSpace(subject))
	if len(subject) > longestSubject || subject == sampleSubject || aboutReview().MatchString(subject) || onlyOfFindings(subject, isFinding) {
		return ""
	}
	if body = strings.Trim(body, "\n"); len(body) > longestCommit {
		body = body[:max(0, strings.LastIndexByte(body[:longestCommit], '\n'))]
	}
	return strings.TrimSpace(subject + "\n\n" + body)
}

// onlyOfFindings picks out "F1: fixed" and "Fix F1 and F2", but not "Open the help on F1".
func onlyOfFindings(subject string, isFinding func(id string) bool) bool {
	words := word().FindAllString(subject, -1)
	return slices.ContainsFunc(words, isFinding) && (isFinding(words[0]) || len(slices.DeleteFunc(words, isFinding)) <= 3)
}
