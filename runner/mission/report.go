package mission

import (
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

const (
	longestNotes  = 6 << 10
	longestRemark = 400
	mostRemarks   = 20 // of each kind in one round
)

// report is what a worker's final message says to loopgate. All of it is the worker's word.
type report struct {
	summary     string // the rest of the message
	claims      bool
	wantsAudit  bool
	notes       string
	piece       string // the subject of a piece that is fit to land
	assumptions []string
	facts       []string
	kept        []string // a fact's id, then the file that now holds it
	dropped     []string // a fact's id, then why
}

var keyLine = text.Pattern(`^[-#*_\x60 ]*(STATUS|Status|NOTES|ASSUMPTION|Assumption|FACT|KEPT|DROPPED|PIECE|BLOCKED)[*_]*(?:[:：][*_\x60]*|$)\s*(.*)$`)

// readReport finds the lines that start with a keyword. One in a code block or a quote is only text.
func readReport(message string) (r report) {
	var summary, notes strings.Builder
	lists := map[string]*[]string{"ASSUMPTION": &r.assumptions, "FACT": &r.facts, "KEPT": &r.kept, "DROPPED": &r.dropped}
	into, fence, stated := &summary, mdfile.Fence(""), false
	for line := range strings.Lines(message) {
		code := fence.Step(line)
		match := keyLine().FindStringSubmatch(strings.TrimRight(line, " \r\n"))
		if match == nil || code || (into == &notes && isNote(match[1], stated)) {
			into.WriteString(line)
			continue
		}
		switch key, rest := strings.ToUpper(match[1]), text.Head(text.Line(match[2]), longestRemark); key {
		case "STATUS":
			word, _, _ := strings.Cut(strings.ToLower(rest), " ")
			word = strings.Trim(word, "*_`.,;:!")
			stated = true
			r.claims, r.wantsAudit = slices.Contains([]string{"done", "complete", "completed", "finished"}, word), word == "audit"
		case "NOTES":
			notes.Reset()
			into = &notes
			into.WriteString(match[2] + "\n")
		case "PIECE":
			r.piece = rest
		case "BLOCKED": // the engine has read it
		default:
			if list := lists[key]; rest != "" && !strings.EqualFold(strings.Trim(rest, ". "), "none") && len(*list) < mostRemarks {
				*list = append(*list, rest)
			}
		}
	}
	r.summary, r.notes = strings.TrimSpace(summary.String()), text.Ends(strings.TrimSpace(notes.String()), longestNotes)
	return r
}

// isNote picks out the lines among the notes that only look like a report, such as a subtask's "Status: done". Notes
// are copied from round to round, so one of these would make a claim, or land a piece, every time.
func isNote(key string, stated bool) bool {
	return key == "Status" || (stated && (key == "STATUS" || key == "PIECE"))
}
