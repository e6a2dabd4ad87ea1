package research

import (
	"strings"

	"loopgate/internal/text"
)

// marker is a comment that opens or closes a part of the file which agents may change.
var marker = text.Pattern(`^[^\pL\pN]*EVOLVE-BLOCK-(START|END)\b`)

// split cuts a source into what is fixed, at the even places, and its blocks between them. The markers are fixed. A
// block that is never closed runs to the end.
func split(source string) []string {
	var parts []string
	from, at := 0, 0
	for line := range strings.Lines(source) {
		match, inBlock := marker().FindStringSubmatch(line), len(parts)%2 == 1
		switch {
		case match == nil:
		case match[1] == "START" && !inBlock:
			parts, from = append(parts, source[from:at+len(line)]), at+len(line)
		case match[1] == "END" && inBlock:
			parts, from = append(parts, source[from:at]), at
		}
		at += len(line)
	}
	return append(parts, source[from:])
}

// graft puts the blocks of an edited source into the given one, so that no edit outside them counts. Where the given
// one has no blocks, every edit counts. It fails if the edit has added or lost a block.
func graft(given, edited string) (source string, ok bool) {
	parts, edits := split(given), split(edited)
	if len(parts) == 1 {
		return edited, true
	} else if len(parts) != len(edits) {
		return "", false
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = edits[i]
	}
	return strings.Join(parts, ""), true
}

// editable is a source without what is fixed in it.
func editable(source string) string {
	parts := split(source)
	if len(parts) == 1 {
		return source
	}
	var blocks []string
	for i := 1; i < len(parts); i += 2 {
		blocks = append(blocks, parts[i])
	}
	return strings.Join(blocks, "…\n")
}
