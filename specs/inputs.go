package specs

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

var (
	inputWord  = text.Pattern(`(?:"[^"]*"|'[^']*'|\S)+`)
	quotedPart = text.Pattern(`"([^"]*)"|'([^']*)'`)
)

// DiffInputs returns the arguments of each "git diff ..." input, with {base} replaced.
// Quotes group words; nothing else of the shell applies.
func (s Spec) DiffInputs(base string) [][]string {
	var diffs [][]string
	for _, input := range s.Inputs {
		words := inputWord().FindAllString(strings.ReplaceAll(strings.Trim(input, "`"), "\u00a0", " "), -1)
		if len(words) < 2 || words[0] != "git" || words[1] != "diff" {
			continue
		}
		args := []string{}
		for _, word := range words[2:] {
			args = append(args, strings.ReplaceAll(quotedPart().ReplaceAllString(word, "$1$2"), BasePlaceholder, base))
		}
		diffs = append(diffs, args)
	}
	return diffs
}

// MainDiff is the input of loopAI's pr-review, where "main" stands for whatever the default branch is called.
const MainDiff = "git diff main...HEAD"

// BacklogInput is the input that stands for what `loopgate backlog` lists when a run starts.
const BacklogInput = "loopgate backlog"

// WantsBacklog reports whether the spec has that input.
func (s Spec) WantsBacklog() bool {
	return slices.ContainsFunc(s.Inputs, func(input string) bool { return strings.Trim(input, "`") == BacklogInput })
}
