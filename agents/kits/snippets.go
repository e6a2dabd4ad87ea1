package kits

import (
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// snippets lists all the code in Markdown, since any of it may be a command: fenced and indented blocks, and spans.
func snippets(markdown string) (found []string) {
	add := func(code string) {
		if code = strings.TrimSpace(code); code != "" && !slices.Contains(found, code) {
			found = append(found, code)
		}
	}
	var fence mdfile.Fence
	var block, prose string
	endProse := func() {
		for _, span := range spans(prose) {
			add(span)
		}
		prose = ""
	}
	for line := range strings.Lines(markdown) {
		bare := strings.TrimSpace(line)
		switch marks := mdfile.FenceOf(line); {
		case fence.ClosedBy(line):
			add(block)
			fence, block = "", ""
		case fence != "":
			block += line
		case marks != "":
			endProse()
			fence = marks
		case prose == "" && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")):
			add(line)
		case bare == "":
			endProse()
		default:
			prose += line
		}
	}
	endProse()
	add(block)
	return found
}

// spans returns what stands between equal runs of backticks. A run that nothing closes is only text.
func spans(prose string) (found []string) {
	for {
		start := strings.IndexByte(prose, '`')
		if start < 0 {
			return found
		}
		rest := strings.TrimLeft(prose[start:], "`")
		code, after, closed := strings.Cut(rest, strings.TrimSuffix(prose[start:], rest))
		if prose = rest; closed {
			found, prose = append(found, text.Line(code)), after
		}
	}
}
