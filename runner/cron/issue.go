package cron

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/state"
)

const (
	// GitHub's limit is 65,536 characters. No way of counting characters gives more than there are bytes.
	largestBody = 65536
	largestNote = 6 << 10 // of each section but the report
	wrapAt      = 100
	indent      = "    "
	cutNotice   = "\n\n*Cut to fit. All of it is in the workflow run's artifact.*"
)

// issue is the part of a GitHub issue that loopgate writes.
type issue struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// marker starts the body of a spec's issue.
func marker(slug string) string { return "<!-- loopgate report: " + slug + " -->\n" }

func (o outcome) issue(slug string, site Site) issue {
	head := marker(slug) + "**" + o.headline() + "**\n\n" + site.origin()
	title := "Report"
	if o.status() != Passed {
		title = "Last draft, not accepted"
		head += section("Why", join(o.Skipped, o.Reason, o.Fix), largestNote)
	}
	tail := section("Checker", o.review(), largestNote) + section("Run", o.facts(), largestNote)
	if o.status() == Failed {
		tail += section("End of the log", o.log, largestNote)
	}
	return issue{
		Title: fmt.Sprintf("loopgate %s: %s", slug, o.status()),
		Body:  head + section(title, o.Result, largestBody-len(head)-len(tail)) + tail,
	}
}

func (o outcome) headline() string {
	switch status := o.status(); {
	case status == Passed:
		return "Passed: the checker accepted this report. Nothing was changed."
	case status == Skipped:
		return "Nothing to review, so no agent was called."
	case status == NotPassed:
		return "DID NOT PASS: the checker accepted no report. Do not rely on what follows."
	case o.exit == exitTimedOut:
		return "FAILED: the run reached the workflow's time limit."
	case o.exit == "":
		return "FAILED: the job left no result. See the log of the workflow run."
	}
	return "FAILED: the run did not finish."
}

func (o outcome) review() string {
	var lines []string
	if o.Verdict != nil {
		lines = append(lines, strings.TrimSuffix(o.Verdict.Verdict+": "+o.Verdict.Summary, ": "))
	}
	for _, entry := range o.Findings.In(state.Open) {
		lines = append(lines, entry.String())
	}
	return join(lines...)
}

func (o outcome) facts() string {
	if o.Run == "" {
		return ""
	}
	cost := "unknown"
	if o.CostUSD != nil {
		if cost = state.Dollars(*o.CostUSD); o.Partial {
			cost = "at least " + cost
		}
	}
	lines := []string{fmt.Sprintf("%s, round %d of %d, maker %s, checker %s, cost %s", o.Autonomy, o.Round, o.MaxRounds, o.Maker, o.Checker, cost)}
	if o.Scripted {
		lines = append(lines, "the agents are scripted: no model was called")
	}
	for _, check := range o.Checks {
		result := "FAILED"
		if check.Passed {
			result = "passed"
		}
		lines = append(lines, "check "+check.Name+": "+result)
	}
	for _, flag := range o.Flags {
		lines = append(lines, "flag: "+flag.String())
	}
	for _, notice := range o.Notices {
		lines = append(lines, "note: "+notice)
	}
	return join(lines...)
}

func join(lines ...string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }

// section shows untrusted text in at most limit bytes, as an indented code block. There GitHub notifies nobody, loads
// no image and links nothing; and unlike a fence, nothing in the text can close it.
func section(title, untrusted string, limit int) string {
	if untrusted = strings.TrimSpace(text.Clean(untrusted)); untrusted == "" {
		return ""
	}
	whole := "\n\n### " + title + "\n\n" + indent + strings.ReplaceAll(wrap(untrusted), "\n", "\n"+indent)
	if len(whole) <= limit {
		return whole
	}
	return strings.ToValidUTF8(whole[:limit-len(cutNotice)], "") + cutNotice
}

// wrap breaks long lines of prose, which a code block would not. It leaves tables and code as they are.
func wrap(s string) string {
	var out strings.Builder
	var fence mdfile.Fence
	for line := range strings.Lines(s) {
		if fence.Step(line) || strings.HasPrefix(line, "|") || strings.HasPrefix(line, indent) {
			out.WriteString(line)
			continue
		}
		width := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			if width > 0 && strings.TrimSpace(word) != "" && width+utf8.RuneCountInString(word) > wrapAt {
				out.WriteByte('\n')
				width = 0
			}
			out.WriteString(word)
			width += utf8.RuneCountInString(word)
		}
	}
	return out.String()
}
