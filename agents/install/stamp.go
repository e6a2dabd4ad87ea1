package install

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// A command file carries the checksum of the rest of it, so any clone can tell whether it was edited.
const stampFormat = "# Written by loopgate (%s). `loopgate upgrade` refreshes this file until you edit it.\n"

// loopAISums holds the checksums of the command files that loopAI 0.7.0 installs, which have no stamp.
//
//go:embed loopai.sums
var loopAISums string

// stamp adds a comment, inside the front matter if there is one.
func stamp(content string) string {
	line := fmt.Sprintf(stampFormat, text.Checksum(content))
	if rest, ok := strings.CutPrefix(content, "---\n"); ok {
		return "---\n" + line + rest
	}
	return line + content
}

type author int

const (
	byUser author = iota
	byLoopAI
	byLoopgate
	byLoopgateThenUser
)

func (a author) unedited() bool { return a == byLoopAI || a == byLoopgate }

// authorOf takes content with \n line ends.
func authorOf(content string) author {
	if slices.Contains(strings.Fields(loopAISums), text.Checksum(content)) {
		return byLoopAI
	}
	opening, _, _ := strings.Cut(stampFormat, "%s")
	before, after, stamped := strings.Cut(content, opening)
	if !stamped {
		return byUser
	}
	if _, rest, _ := strings.Cut(after, "\n"); stamp(before+rest) == content {
		return byLoopgate
	}
	return byLoopgateThenUser
}
