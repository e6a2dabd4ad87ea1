package runner

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

//go:embed verdict.schema.json
var verdictSchema []byte

const (
	longestSummary = 8 << 10
	longestRemark  = 2 << 10
	mostFindings   = 50
	mostRules      = 200
)

var nitWords = []string{"nit", "nitpick", "minor", "low", "info", "note", "suggestion", "style"}

var (
	blockerSeverity = text.Pattern(`(?i)"severity"\s*:\s*"blocker"`)
	// emptyEvidence only repeats `met`, or admits that there is none.
	emptyEvidence = text.Pattern(`^(?:true|false|unknown|(?:not |un)(?:checked|verified|tested)|(?:did|could) ?n[o']t (?:check|verify))\.?$`)
)

// scalar takes a string, number or boolean as its text, since models mix them up.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return errors.New("a list or object stands where a plain value belongs")
	case 'n':
	default:
		*s = scalar(data)
	}
	return nil
}

func (s scalar) word() string { return strings.ToLower(strings.TrimSpace(string(s))) }

func (s scalar) number() int {
	n, err := strconv.Atoi(s.word())
	if err != nil {
		return 0
	}
	return max(n, 0)
}

var ruleID = text.Pattern(`^(?:r|rule)?[ #]*(\d+)(?:\.0+$|[.:)]?$|[.:)] |：)`)

// ruleNumber reads a rule as a prompt shows it: 1, "R1" or "1. Its text". Anything else is zero.
func (s scalar) ruleNumber() int {
	if match := ruleID().FindStringSubmatch(s.word()); match != nil {
		return scalar(match[1]).number()
	}
	return 0
}

type writtenVerdict struct {
	Verdict, Summary scalar
	Rules            []struct{ Rule, Met, Evidence scalar }
	Blockers         json.RawMessage // not asked for, but it cannot stand beside a pass
	Issues           json.RawMessage // nor can a blocker under this name
	Findings         []writtenFinding
	Withdrawn        []writtenWithdrawal
}

type writtenFinding struct {
	ID, Severity, File, Line, Text scalar
	Repro                          json.RawMessage
}

// readVerdict finds the checker's verdict, and gives its findings their ledger ids. The error says why the reply is
// unreadable, in words for the checker.
func readVerdict(structured []byte, message, makerSaid string, ledger state.Ledger, secrets *text.Masker) (state.Verdict, error) {
	written, err := findVerdict(structured, message, makerSaid)
	if err != nil {
		return state.Verdict{}, err
	}
	line := func(s scalar) string { return text.Head(secrets.Mask(text.Line(string(s))), longestRemark) }
	verdict := state.Verdict{
		Verdict: written.Verdict.word(),
		Summary: text.Ends(secrets.Mask(strings.TrimSpace(text.Clean(string(written.Summary)))), longestSummary),
	}
	if !slices.Contains([]string{state.Pass, state.Fail, state.Blocked}, verdict.Verdict) {
		return state.Verdict{}, errors.New("its verdict was not one of pass, fail and blocked")
	}
	unmet := 0
	for _, rule := range written.Rules {
		met := rule.Met.word() == "true" || rule.Met.word() == "yes"
		if !met {
			unmet++
		}
		if emptyEvidence().MatchString(rule.Evidence.word()) {
			rule.Evidence = ""
		}
		if len(verdict.Rules) < mostRules {
			verdict.Rules = append(verdict.Rules, state.RuleResult{Rule: rule.Rule.ruleNumber(), Met: met, Evidence: line(rule.Evidence)})
		}
	}
	findings, blockers := readFindings(written.Findings, secrets)
	verdict.Findings = ledger.Identify(findings)
	verdict.Withdrawn = readWithdrawals(written.Withdrawn, verdict.Findings, ledger, secrets)
	return dropWaived(verdict, ledger, blockers, unmet)
}

// readFindings puts the blockers first, and counts them all, even if there are too many to keep.
func readFindings(written []writtenFinding, secrets *text.Masker) ([]state.Finding, int) {
	line := func(s scalar) string { return text.Head(secrets.Mask(text.Line(string(s))), longestRemark) }
	var blockers, nits []state.Finding
	for _, f := range written {
		finding := state.Finding{ID: line(f.ID), Severity: state.Blocker, File: line(f.File), Line: f.Line.number(), Text: line(f.Text)}
		finding.Repro = readRepro(f.Repro, secrets)
		if slices.Contains(nitWords, f.Severity.word()) {
			finding.Severity = state.Nit
			nits = append(nits, finding)
		} else {
			blockers = append(blockers, finding)
		}
	}
	findings := append(blockers, nits...)
	return findings[:min(len(findings), mostFindings)], len(blockers)
}

// dropWaived removes the findings that the user has overruled, and then holds the verdict to what is left.
func dropWaived(verdict state.Verdict, ledger state.Ledger, blockers, unmet int) (state.Verdict, error) {
	var waived []string
	verdict.Findings = slices.DeleteFunc(verdict.Findings, func(f state.Finding) bool {
		entry := ledger.Find(f.ID)
		if entry == nil || entry.State != state.Waived {
			return false
		}
		if f.Severity == state.Blocker {
			waived = append(waived, f.ID)
		}
		return true
	})
	blockers -= len(waived)
	switch {
	case verdict.Verdict == state.Pass && blockers > 0:
		return state.Verdict{}, errors.New("it said pass beside a blocker")
	case verdict.Verdict == state.Pass && unmet > 0:
		return state.Verdict{}, errors.New("it said pass beside a rule that is not met")
	case verdict.Verdict == state.Fail && len(waived) > 0 && blockers == 0 && unmet == 0:
		return state.Verdict{}, fmt.Errorf("it failed the work only for %s, which the user has waived", strings.Join(waived, " and "))
	}
	return verdict, nil
}

func findVerdict(structured []byte, message, makerSaid string) (writtenVerdict, error) {
	object, err := lastVerdictObject(cmp.Or(strings.TrimPrefix(string(structured), "null"), message))
	words := bareWords(message)
	if err != nil {
		return writtenVerdict{}, err
	}
	if object == nil {
		return bareVerdict(words, message)
	}
	var written writtenVerdict
	if err := json.Unmarshal(object, &written); err != nil {
		return writtenVerdict{}, errors.New("its JSON did not have the form asked for")
	}
	inProse := strings.TrimPrefix(string(structured), "null") == ""
	switch {
	case written.Verdict.word() != state.Pass:
	case words.fail || (inProse && words.dissent):
		return writtenVerdict{}, errors.New("it said pass, and also FAIL or BLOCKED; put test output in a code block")
	case len(written.Blockers) > 0 && !slices.Contains([]string{"[]", "null", "0", "false", `""`}, strings.Join(strings.Fields(string(written.Blockers)), "")),
		blockerSeverity().Match(written.Issues):
		return writtenVerdict{}, errors.New("it said pass beside a blocker")
	case inProse && slices.ContainsFunc(strings.Split(message[strings.LastIndex(message, string(object))+len(object):], "\n"), overrules):
		return writtenVerdict{}, errors.New("it said both PASS and FAIL")
	case inProse && onlyQuoted(object, message, makerSaid):
		return writtenVerdict{}, errors.New("its last pass reads as a quotation; end with your own verdict")
	}
	return written, nil
}

// bareVerdict is the verdict of a reply that has no JSON.
func bareVerdict(words words, message string) (writtenVerdict, error) {
	switch question := readQuestion(message); {
	case words.pass && (words.fail || words.dissent || words.doubt):
		return writtenVerdict{}, errors.New("it said both PASS and FAIL")
	case words.passCounts:
		return writtenVerdict{Verdict: state.Pass, Summary: scalar(words.rest)}, nil
	case words.pass:
		return writtenVerdict{}, errors.New("its PASS reads as a test's output; end with your own verdict")
	case words.fail:
		return writtenVerdict{Verdict: state.Fail, Summary: scalar(words.rest)}, nil
	case words.dissent && question != "":
		return writtenVerdict{Verdict: state.Blocked, Summary: scalar(question)}, nil
	}
	return writtenVerdict{}, errNoVerdict
}
