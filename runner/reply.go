package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

var (
	objectStart = text.Pattern(`\{\s*"`)
	verdictKey  = text.Pattern(`(?i)["']verdict["']\s*:`)
	notPassing  = text.Pattern(`(?i)["']verdict["']\s*:\s*["'](fail|blocked)`)
	blockedLine = text.Pattern(`(?ms)^[#*_ ]*BLOCKED[*_ ]*(?:[:：][*_]*|\r?$)(.*)`)
	answerLine  = text.Pattern(`(?m)^[-*_ ]*([\w-]+?)[*_]*(?::[*_]* +|：[*_]* *)(.+)$`)

	errBrokenJSON = errors.New("its JSON verdict was broken or cut short")
)

// lastVerdictObject finds the last whole JSON object with a verdict key, or nil. A broken object that could overrule
// it is an error, so that an earlier or quoted pass cannot stand in for it.
func lastVerdictObject(message string) ([]byte, error) {
	var last []byte
	var looseBefore, looseAfter strings.Builder
	for rest := message; rest != ""; {
		at := objectStart().FindStringIndex(rest)
		if at == nil {
			looseAfter.WriteString(rest)
			break
		}
		looseAfter.WriteString(rest[:at[0]])
		rest = rest[at[0]:]
		var object json.RawMessage
		length := len(rest)
		err := json.NewDecoder(strings.NewReader(rest)).Decode(&object)
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
			// A retried reply starts again in mid-object, a few bytes before the error shows.
			length = min(len(rest), max(1, int(syntax.Offset)-4))
		} else if err == nil {
			length = len(object)
		}
		switch keys := verdictKeys(object); {
		case keys > 1:
			return nil, errors.New("its JSON gave more than one verdict")
		case keys == 1:
			last = object
			looseBefore.WriteString(looseAfter.String())
			looseAfter.Reset()
		default:
			looseAfter.WriteString(rest[:length])
		}
		rest = rest[length:]
	}
	if verdictKey().MatchString(looseAfter.String()) ||
		(notPassing().MatchString(looseBefore.String()) && !notPassing().Match(last)) {
		return nil, errBrokenJSON
	}
	return last, nil
}

// verdictKeys counts an object's own verdict keys. A repeated list counts as a second verdict, as it would hide the first.
func verdictKeys(object []byte) int {
	seen := map[string]int{}
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err == nil {
			name, _ := key.(string)
			seen[strings.ToLower(name)]++
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return seen["verdict"] * max(1, seen["rules"], seen["findings"])
}

// onlyQuoted reports whether a reply seems to cite an object rather than give it: on a quoted line, in a code block
// after a verdict outside one, in a model's printed thinking, or in mid-reply when the maker wrote the same.
func onlyQuoted(object []byte, reply, makerSaid string) bool {
	at := strings.LastIndex(reply, string(object))
	if at < 0 {
		return false
	}
	before, after := reply[:at], strings.Trim(reply[at+len(object):], "` \t\r\n")
	blocks := strings.Split(before, "```")
	overruled := false
	for i := 0; len(blocks)%2 == 0 && i < len(blocks); i += 2 {
		overruled = overruled || notPassing().MatchString(blocks[i])
	}
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	return overruled || strings.Contains(after, "</think") || strings.HasPrefix(line, ">") || (after != "" && strings.Contains(makerSaid, string(object)))
}

// readQuestion is what a blocked agent asks, or "" if it is not blocked.
func readQuestion(message string) string {
	var question string
	var written writtenVerdict
	if object, _ := lastVerdictObject(message); json.Unmarshal(object, &written) == nil && written.Verdict.word() == state.Blocked {
		question = string(written.Summary)
	} else if match := blockedLine().FindStringSubmatch(message); match != nil && atAnEnd(message, match[0]) {
		question = match[1]
	} else {
		return ""
	}
	if question = strings.TrimSpace(text.Clean(question)); question == "" {
		question = message
	}
	return text.Head(question, longestSummary)
}

// atAnEnd reports whether a message's tail is all of it, is its last line, or starts with a question.
func atAnEnd(message, tail string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(tail), "\n")
	return len(tail) == len(message) || rest == "" || strings.ContainsAny(first, "?？")
}

// readAnswers collects what a maker said about the open findings.
func readAnswers(message string, ledger state.Ledger) map[string]string {
	answers := map[string]string{}
	for _, match := range answerLine().FindAllStringSubmatch(message, -1) {
		if entry := ledger.Find(match[1]); entry != nil && entry.State == state.Open {
			answers[entry.ID] = text.Head(text.Line(match[2]), longestRemark)
		}
	}
	return answers
}
