package runner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const (
	longestCommits = 32 << 10
	mostObjects    = 2000 // that are tried in one message
)

var aboutReview = text.Pattern(`(?i)\breview\b`)

// isReview reports a spec that asks for a review of its diff, and not, say, for release notes on it.
func isReview(spec specs.Spec) bool {
	return !spec.Autonomy.Edits() && len(spec.DiffInputs("")) > 0 && aboutReview().MatchString(spec.Slug+" "+spec.Goal)
}

// subjectOf freezes the change that the arguments of a "git diff" input name.
func (p *Project) subjectOf(ctx context.Context, started *state.Started, args []string, base string) (*state.Subject, error) {
	from, to, err := p.Repo.RangeEnds(ctx, args)
	if err != nil {
		return nil, err
	}
	commits, err := p.Repo.Messages(ctx, from, to, longestCommits+1)
	own, _ := p.Repo.OwnWork(ctx, from, to) // in doubt, it is not
	return &state.Subject{
		Base: base, From: from, To: to, Commits: text.Head(text.Clean(commits), longestCommits), Review: isReview(started.Spec), Foreign: commits != "" && !own,
	}, err
}

// readReview adds the review that a maker's reply holds, if it holds one or was asked for one.
func (e *Engine) readReview(reply agents.Reply, made *state.Made) error {
	asked := e.run.Subject != nil && e.run.Subject.Review
	if e.run.Spec.Autonomy.Edits() || e.run.Policy != "" || made.Question != "" {
		return nil
	}
	review, message, remark := reviewOf(reply, asked, e.secrets)
	if review == nil {
		return nil
	}
	for i := range review.Findings {
		entry := &review.Findings[i]
		entry.Raised, entry.File = len(e.run.Rounds), e.inProject(entry.File)
	}
	review.KeepWaivers(e.run.CodeReview())
	if made.Review, made.Message = review, message; remark == "" {
		return nil
	}
	return e.notice("%s", remark)
}

// reproduced lists the findings of the run's review whose reproductions have been started.
func reproduced(run *state.Run) state.Ledger {
	if review := run.CodeReview(); review != nil {
		return review.Findings.Where(func(e state.Entry) bool { return e.Proof != nil && !e.Proof.Is(state.NotRun) })
	}
	return nil
}

// inProject spells a path that an agent gave as git does.
func (s *session) inProject(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, s.run.Workspace+"/"), "./")
}

type writtenReview struct {
	Recommendation *scalar
	Findings       *[]writtenFinding
}

var reviewKey = text.Pattern(`(?i)["'](?:findings|recommendation)["']\s*:`)

// reviewOf reads the latest answer that has a review's JSON, or else the prose of the last. A review that says two
// things is never read as "merge".
func reviewOf(reply agents.Reply, asked bool, secrets *text.Masker) (review *state.CodeReview, message, remark string) {
	shown := func(s string) string {
		return text.Ends(secrets.Mask(strings.TrimSpace(text.Clean(s))), longestMessage)
	}
	messages := reply.Messages()
	if object := string(reply.Structured); strings.HasPrefix(object, "{") && !strings.Contains(reply.Text, object) {
		messages = append(messages, reply.Text+"\n\n"+object)
	}
	for _, message := range slices.Backward(messages) {
		written, prose, found := cutReview(message, asked)
		if !found {
			continue
		}
		review = &state.CodeReview{Prose: shown(prose), Findings: state.Ledger{}}
		if written.Findings != nil {
			findings, _ := readFindings(*written.Findings, secrets)
			for _, finding := range state.Ledger(nil).Identify(findings) {
				finding.File, finding.Line = locate(finding)
				review.Findings = append(review.Findings, state.Entry{Finding: finding, State: state.Open})
			}
		}
		if review.Recommendation = recommendationIn(review.Prose); written.Recommendation != nil {
			review.Recommendation = recommendationIn("Recommendation: " + strings.NewReplacer("_", " ", "-", " ").Replace(written.Recommendation.word()))
		}
		if len(review.Findings.Blockers()) > 0 || recommendationIn(review.Prose) == state.RequestChanges {
			if review.Recommendation == state.Merge {
				remark = "the review says merge, but also has a blocker or asks for changes, so it counts as request changes"
			}
			review.Recommendation = state.RequestChanges
		}
		return review, shown(message), remark
	}
	if !asked {
		return nil, "", ""
	}
	message = shown(reply.Text)
	review = &state.CodeReview{Recommendation: recommendationIn(message), Prose: message, Findings: state.Ledger{}}
	if reviewKey().MatchString(message) {
		remark = "the review's JSON is broken or cut short, so its findings are only in the report"
		if review.Recommendation == state.Merge {
			review.Recommendation = ""
		}
	}
	return review, message, remark
}

var emptyFence = text.Pattern("(?mi)^ *(?:```+|~~~+)(?:json)?\\s*^ *(?:```+|~~~+)\\s*?$")

// cutReview takes the last review object out of a message. A broken one after it is the later word, so then there is none.
func cutReview(message string, asked bool) (last writtenReview, prose string, found bool) {
	from, to := 0, 0
	for _, at := range objectStart().FindAllStringIndex(message, mostObjects) {
		var written writtenReview
		decoder := json.NewDecoder(strings.NewReader(message[at[0]:]))
		if at[0] < to || decoder.Decode(&written) != nil {
			continue
		}
		if lists, recommends := written.Findings != nil, written.Recommendation != nil; lists && recommends || asked && (lists || recommends) {
			last, from, to = written, at[0], at[0]+int(decoder.InputOffset())
		}
	}
	if to == 0 || reviewKey().MatchString(message[to:]) {
		return last, "", false
	}
	return last, emptyFence().ReplaceAllString(message[:from]+message[to:], ""), true
}

var placeInName = text.Pattern(`^(.+?)(?::|#L)(\d+)(?:[-:]L?\d+)?$`)

// locate also takes a line that was written as part of the file's name.
func locate(f state.Finding) (file string, line int) {
	match := placeInName().FindStringSubmatch(f.File)
	switch {
	case match == nil:
		return f.File, f.Line
	case f.Line > 0:
		return match[1], f.Line
	}
	return match[1], scalar(match[2]).number()
}

const (
	recommendationLabel = `(?:(?:my |final |overall )?(?:recommendation|verdict|decision|conclusion)(?: is)?(?: to)?|(?:i|we)(?: would|'d)? recommend(?: to| that you| you)?)\b[^\pL\pN]*`
	objecting           = `(?:(?:i|we)(?: am|'m| are)? )?(?:request(?:ing)? changes|changes (?:are )?(?:requested|required|needed)|needs (?:changes|work)|(?:do not|don't|not|against) merg(?:e|ing)|not ready (?:to|for) merge)\b`
	agreeing            = `(?:(?:ready|safe|ok|good) to merge|merg(?:e|ing)|approved?|lgtm)(?: it| this(?: branch| change| pr)?| as is)?`
)

var (
	sentenceEnd = text.Pattern(`[.!;]\s+|\n`)
	markup      = strings.NewReplacer("*", "", "`", "", "_", " ", "’", "'", `"`, "")
	labelAlone  = text.Pattern(`(?m)^(\W*` + strings.TrimSuffix(recommendationLabel, `[^\pL\pN]*`) + `)[: ]*\n\s*`)
	objects     = text.Pattern(`^[^\pL]*(?:` + recommendationLabel + `)?` + objecting + `|\b` + recommendationLabel + `(?:` + objecting + `|reject\b)`)
	agrees      = text.Pattern(`^[^\pL]*(` + recommendationLabel + `)?` + agreeing + `([^\pL?]*$|\s*[-–—,(].*)`)
	conditional = text.Pattern(`\b(?:after|once|if|when|unless|but|only|provided|pending|until|before)\b`)
)

// recommendationIn finds one that prose states plainly, outside code and quotes. Without a label, "merge" counts only
// as the first or the last sentence.
func recommendationIn(prose string) (found state.Recommendation) {
	var own strings.Builder
	var fence mdfile.Fence
	for line := range strings.Lines(prose) {
		if !fence.Step(line) && !strings.HasPrefix(strings.TrimSpace(line), ">") {
			own.WriteString(markup.Replace(strings.ToLower(strings.TrimSpace(line))) + "\n")
		}
	}
	sentences := sentenceEnd().Split(strings.TrimSpace(labelAlone().ReplaceAllString(own.String(), "$1: ")), -1)
	for i, sentence := range sentences {
		if objects().MatchString(sentence) {
			return state.RequestChanges
		}
		if match := agrees().FindStringSubmatch(sentence); match != nil && !conditional().MatchString(match[2]) && (match[1] != "" || i == 0 || i == len(sentences)-1) {
			found = state.Merge
		}
	}
	return found
}
