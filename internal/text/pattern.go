package text

import (
	"regexp"
	"sync"
)

// Pattern is a regular expression that is compiled on first use. The binary starts for every tool call of an agent
// and twice for every process that it supervises, so nothing is compiled at start-up.
func Pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}
