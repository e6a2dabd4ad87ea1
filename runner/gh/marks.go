package gh

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"loopgate/internal/stem"
	"loopgate/internal/text"
	"loopgate/state"
)

// A posted review ends with an HTML comment that has a line, or mark, for the review and for each of its findings.
// Marks hold only digests.

const marksOpen, marksClose = "<!-- loopgate review v1\n", "\n-->"

func hide(marks []string) string { return marksOpen + strings.Join(marks, "\n") + marksClose }

// marksIn takes the last comment, since an agent's text comes before it. An edit in a browser brings CRLF.
func marksIn(body string) []string {
	body = strings.ReplaceAll(body, "\r\n", "\n")
	at := strings.LastIndex(body, marksOpen)
	if at < 0 {
		return nil
	}
	marks, _, _ := strings.Cut(body[at+len(marksOpen):], marksClose)
	return strings.Split(marks, "\n")
}

func digest(size int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:size])
}

func (r Review) mark() string { return "run " + digest(12, r.ID) }

// gist is the same for reviews that conclude the same of one commit.
func (r Review) gist() string { return "gist " + digest(12, r.Of.Commit, string(r.Recommendation)) }

// mark goes by the text of a finding's line and not by its number, which the next push may change.
func (f Remark) mark() string {
	proof := "-"
	if f.Repro != nil && f.Repro.Run != "" {
		proof = digest(6, f.Repro.Listing())
	}
	line := digest(6, strings.Join(strings.Fields(f.Source), " "))
	return strings.Join(append([]string{f.Severity, digest(6, f.File), line, proof, digest(6, words().FindAllString(strings.ToLower(f.Text), -1)...)}, stems(f.Text)...), " ")
}

// repeats reports whether a mark is that of this finding. An agent words a finding anew in each run, so on the same
// line the same proof will do, or a share of the words. Where that line has been edited, it takes nearly all of them.
func (f Remark) repeats(mark string) bool {
	const severity, file, line, proof, wording, firstStem = 0, 1, 2, 3, 4, 5
	ours, theirs := strings.Fields(f.mark()), strings.Fields(mark)
	if len(theirs) < firstStem || theirs[file] != ours[file] || theirs[severity] == state.Nit && f.Severity == state.Blocker {
		return false // a nit that turns out to be a blocker is news
	}
	shared := 0
	for _, stem := range ours[firstStem:] {
		if slices.Contains(theirs[firstStem:], stem) {
			shared++
		}
	}
	share := 2 * float64(shared) / float64(max(1, len(ours)+len(theirs)-2*firstStem))
	sameLine := theirs[line] == ours[line]
	return theirs[wording] == ours[wording] || share >= 0.9 || sameLine && (share >= 0.4 || ours[proof] != "-" && theirs[proof] == ours[proof])
}

var (
	words  = text.Pattern(`[\pL\pN_]+`)
	filler = strings.Fields("a an and are as at be but by can fix for from has here if in instead is it its no not of on or should so than that the then this to use when which will with")
)

// stems are short digests of the first words that say something.
func stems(said string) (stems []string) {
	const most = 40
	for _, word := range words().FindAllString(strings.ToLower(said), -1) {
		if short := digest(2, stem.Of(word)); len(stems) < most && !slices.Contains(filler, word) && !slices.Contains(stems, short) {
			stems = append(stems, short)
		}
	}
	return stems
}
