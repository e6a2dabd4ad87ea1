package state

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

// This file holds the words that go with a run's change, and the commit of work that was applied before.

const (
	longestSubject = 72 // letters
	longestBody    = 2 << 10
)

var (
	sentenceEnd = text.Pattern(`[.!](\s|$)|。|\n\n`)
	chatter     = text.Pattern(`(?i)^(done|ok|all|the (tests?|checks?|cause|bug|problem)|tests?|checks?|here|let me|now|later|no)\b|\b[FN]\d+\b|[?:]$`)
	firstPerson = text.Pattern(`^I('ve| have)? `)
)

// Proposal is what the maker last said of the whole change. A round with no maker keeps that of the round before.
func (r *Run) Proposal() (summary, commit string) {
	result := r.Result()
	if result == nil || r.Tip == r.Base && result.Made.Files > 0 { // a scored run has undone all of it
		return "", ""
	}
	for _, round := range slices.Backward(r.Rounds[:min(len(r.Rounds), result.Number)]) {
		if made := round.Made; made != nil && round.Candidate == result.Candidate && (!round.ByUser || made.Summary+made.Commit != "") {
			return made.Summary, made.Commit
		}
	}
	return "", ""
}

// HasCommitMessage reports whether there is a change of the run's own for CommitMessage to be about.
func (r *Run) HasCommitMessage() bool {
	result := r.Result()
	return result != nil && result.Made.Files > 0 && !r.NoMaker && r.Land != LandByPolicy
}

// CommitMessage is the person's if they gave one, or else the maker's, or else one made of what the run knows.
func (r *Run) CommitMessage() string {
	if r.Message != "" {
		return r.Message
	}
	if r.FollowUp != nil && r.AddsToPull() {
		return r.FollowUp.subject()
	}
	summary, message := r.Proposal()
	if message == "" {
		message = r.standInSubject(summary)
		if len(summary) <= longestBody && !strings.EqualFold(asSubject(summary), message) && len(strings.Fields(summary)) > 3 {
			message += "\n\n" + summary
		}
	}
	if r.Part != nil {
		subject, body, _ := strings.Cut(message, "\n\n")
		message = strings.TrimSpace(subject + "\n\nThis leaves out the change to " + r.Part.Without() + ".\n\n" + body)
	}
	return message
}

// MessageBesideSummary is the commit message for a reader who has just read the summary.
func (r *Run) MessageBesideSummary() string {
	if summary, _ := r.Proposal(); summary != "" {
		return strings.TrimSuffix(r.CommitMessage(), "\n\n"+summary)
	}
	return r.CommitMessage()
}

// standInSubject takes the first text that fits a subject whole, since one that is cut off says little.
func (r *Run) standInSubject(summary string) string {
	asked := cmp.Or(r.Task, r.Spec.Goal)
	title, more, _ := strings.Cut(asked, "\n")
	if r.Task == "" {
		title = sentenceEnd().Split(asked, 2)[0]
	} else if more != "" && (more[0] != '\n' || strings.HasSuffix(title, ".") || strings.HasSuffix(title, ":")) {
		title = "" // it is the start of a report, and not its title
	}
	title = strings.TrimSuffix(strings.TrimPrefix(text.Line(title), "# "), ".")
	if isBug := r.Spec.Slug == "bug-hunt"; isBug && title != "" && !strings.HasPrefix(strings.ToLower(title), "fix") {
		title = "Fix: " + title
	}
	said := asSubject(sentenceEnd().Split(summary, 2)[0])
	if chatter().MatchString(said) || len(strings.Fields(said)) < 3 {
		said = ""
	}
	var made Made
	if result := r.Result(); result != nil {
		made = *result.Made
	}
	subjects := []string{title, said}
	if made.Touches != "" {
		subjects = append(subjects, "Update "+made.Touches)
	}
	for _, subject := range subjects {
		if subject != "" && utf8.RuneCountInString(subject) <= longestSubject {
			return subject
		}
	}
	if made.Files == 0 {
		return "Keep the work of " + r.Handle()
	}
	return "Update " + Plural(made.Files, "file")
}

// asSubject turns "I renamed x." into "Renamed x".
func asSubject(sentence string) string {
	line := strings.TrimSuffix(strings.TrimLeft(text.Line(sentence), "-#* "), ".")
	rest := firstPerson().ReplaceAllString(line, "")
	if first, size := utf8.DecodeRuneInString(rest); rest != line {
		return string(unicode.ToUpper(first)) + rest[size:]
	}
	return line
}

// chooseDestination keeps what an approval chose, for as long as the run takes to land.
func (r *Run) chooseDestination(e Decided) {
	if e.Land != "" && e.Land != r.Land {
		r.Land, r.Branch = e.Land, ""
	}
	r.Message, r.Branch = cmp.Or(e.Message, r.Message), cmp.Or(e.Branch, r.Branch)
}

// Uncommitted reports whether the run's change was applied to the user's files, and can still be committed.
func (r *Run) Uncommitted() bool {
	return r.Landed && !r.Undone && r.Landing.Mode == git.LandApply && r.Landing.Files.From != r.Landing.Files.To
}

// CommitPlanned is a commit of applied work, about to be made.
type CommitPlanned struct {
	Landing git.Landing `json:"landing"`
	Message string      `json:"message,omitempty"` // the person's own
	Force   bool        `json:"force,omitempty"`   // its tree was not checked
}

func (e CommitPlanned) apply(r *Run, _ time.Time) { r.Committing = &e }

// Committed says that the planned commit was made.
type Committed struct{}

// apply makes one landing of the two, so that undo takes back the commit and the files together.
func (Committed) apply(r *Run, at time.Time) {
	if r.Committing == nil || r.Landing == nil || r.Ending == nil {
		return
	}
	whole, commit, ending := *r.Landing, r.Committing.Landing, *r.Ending
	whole.Mode, whole.Branch, whole.Commit, whole.Head, whole.Index = commit.Mode, commit.Branch, commit.Commit, commit.Head, commit.Index
	ending.Text = strings.Replace(ending.Text, "in your working tree", "as commit "+commit.Commit[:min(10, len(commit.Commit))], 1)
	if r.Committing.Force {
		ending.Text += ", without checking the committed tree"
	}
	r.Landing, r.Ending, r.Land, r.Message, r.Committing = &whole, &ending, git.LandCommit, cmp.Or(r.Committing.Message, r.Message), nil
	r.LandedAt = at
}
