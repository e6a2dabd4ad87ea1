package learn

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/text"
)

// longestLine bounds what a lesson adds to a file, in characters.
const longestLine = 300

var markup = text.Pattern("\\{\\{|\\}\\}|<!--|-->|!`|```|(?:^|\\s)@(?:[~./]|\\S+\\.\\w)")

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
	if why, words := weakens(line); why != "" {
		return fmt.Errorf("it would weaken a gate: %s (%q)", why, words)
	}
	return nil
}
