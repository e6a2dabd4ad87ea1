package curate

import (
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// block is one thing that a file says: a list item with all that hangs from it, or a paragraph with its code.
type block struct {
	start, end int    // the lines, as a half-open range of indexes
	heading    string // the nearest one above
}

type heading struct {
	at, level int
	title     string
}

// outline is a Markdown file's structure. Headings, comments, rules and frontmatter belong to no block.
type outline struct {
	blocks   []block
	headings []heading
	body     int    // the first line after the frontmatter
	unclosed string // what would close the fence or comment that the file ends in
}

var (
	listMarker  = text.Pattern(`^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t\x{a0}]+`)
	headingLine = text.Pattern(`^ {0,3}(#{1,6})[ \t\x{a0}]+(.*?)(?:[ \t]+#+)?[ \t]*$`)
	ruleLine    = text.Pattern(`^ {0,3}(?:(?:- *){3,}|(?:\* *){3,}|(?:_ *){3,}|={3,})[ \t]*$`)
	// Claude writes a fact, and then these as paragraphs of their own.
	reasonLabel = text.Pattern(`^\*\*(?:Why|How to apply):?\*\*`)
	yamlKey     = text.Pattern(`^(?:[\w-]+:|#|$)`)
)

func parse(lines []string) outline {
	o := outline{body: frontmatterEnd(lines)}
	title := ""
	for i := o.body; i < len(lines); {
		switch level, text, height := headingAt(lines, i); {
		case isBlank(lines[i]), ruleLine().MatchString(lines[i]):
			i++
		case level > 0:
			title, o.headings = text, append(o.headings, heading{i, level, text})
			i += height
		case opensComment(lines[i]):
			for i < len(lines) && !strings.Contains(lines[i], "-->") {
				i++
			}
			if i++; i > len(lines) {
				o.unclosed = "-->"
			}
		default:
			b := block{start: i, heading: title}
			b.end, o.unclosed = blockEnd(lines, i)
			o.blocks, i = append(o.blocks, b), b.end
		}
	}
	return o
}

func frontmatterEnd(lines []string) int {
	if len(lines) < 2 || strings.TrimSpace(lines[0]) != "---" || !yamlKey().MatchString(lines[1]) {
		return 0
	}
	keyed := false
	for i := 1; i < len(lines); i++ {
		if strings.TrimRight(lines[i], " \t") == "---" {
			if !keyed {
				break
			}
			return i + 1
		}
		keyed = keyed || strings.HasSuffix(yamlKey().FindString(lines[i]), ":")
	}
	return 0
}

// headingAt reads a heading of either style, and says how many lines it takes.
func headingAt(lines []string, i int) (level int, title string, height int) {
	if parts := headingLine().FindStringSubmatch(lines[i]); parts != nil {
		return len(parts[1]), parts[2], 1
	}
	if i+1 == len(lines) || isItem(lines[i]) || mdfile.FenceOf(lines[i]) != "" || opensComment(lines[i]) {
		return 0, "", 0
	}
	switch under := strings.TrimSpace(lines[i+1]); {
	case len(under) < 3:
	case strings.Trim(under, "=") == "":
		level = 1
	case strings.Trim(under, "-") == "":
		level = 2
	}
	return level, strings.TrimSpace(lines[i]), 2
}

func blockEnd(lines []string, start int) (end int, unclosed string) {
	item, margin := isItem(lines[start]), indentOf(lines[start])
	for i := start; i < len(lines); i++ {
		text := lines[i]
		if isBlank(text) {
			continue
		}
		if i > start && !continues(text, lines[end-1], item, indentOf(text) >= margin+2, i > end) {
			break
		}
		if fence := mdfile.FenceOf(listMarker().ReplaceAllString(text, "")); fence != "" {
			for i++; i < len(lines) && !fence.ClosedBy(lines[i]); {
				i++
			}
			if i == len(lines) {
				return i, string(fence)
			}
		}
		end = i + 1
	}
	return end, ""
}

// continues decides whether a line belongs to the block above it.
func continues(text, previous string, item, indented, afterGap bool) bool {
	switch {
	case indented && (item || !isItem(text)) && !headingLine().MatchString(text):
		return true
	case headingLine().MatchString(text), ruleLine().MatchString(text), opensComment(text), isItem(text):
		return false
	case reasonLabel().MatchString(text):
		return true
	case mdfile.FenceOf(text) != "":
		return !afterGap || strings.HasSuffix(strings.TrimRight(previous, "* \t"), ":")
	}
	return !afterGap && mdfile.FenceOf(previous) == ""
}

func isItem(text string) bool { return listMarker().MatchString(text) }

func opensComment(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "<!--") }

func indentOf(text string) int {
	margin := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	return len(margin) + 3*strings.Count(margin, "\t")
}

// divide separates a block's prose, without its list markers, from its fenced code.
func divide(lines []string) (prose, code string) {
	var said, typed []string
	var fence mdfile.Fence
	for _, text := range lines {
		switch bare := listMarker().ReplaceAllString(text, ""); {
		case fence.ClosedBy(text):
			fence = ""
		case fence != "":
			typed = append(typed, strings.TrimSpace(text))
		case mdfile.FenceOf(bare) != "":
			fence = mdfile.FenceOf(bare)
		case !isBlank(text):
			said = append(said, strings.TrimSpace(bare))
		}
	}
	return strings.Join(said, " "), strings.Join(typed, "\n")
}

// asItem writes a block as one list item at the left margin, so that it stays one block wherever it is put.
func asItem(lines []string) []string {
	marker := listMarker().FindString(lines[0])
	item := []string{"- " + strings.TrimSpace(lines[0][len(marker):])}
	if marker == "" && (mdfile.FenceOf(lines[0]) != "" || strings.HasPrefix(item[0], "- |")) {
		item[0] = strings.TrimSpace(lines[0])
		return append(item, lines[1:]...)
	}
	margin, fence := 0, mdfile.FenceOf(item[0][2:])
	if fence != "" {
		margin = len(marker)
	}
	for _, text := range lines[1:] {
		// Code moves as its fence does, so that its own indentation survives.
		switch opened := mdfile.FenceOf(listMarker().ReplaceAllString(text, "")); {
		case fence == "":
			margin, fence = min(len(text)-len(strings.TrimLeft(text, " \t")), len(marker)), opened
		case fence.ClosedBy(text):
			fence = ""
		}
		if isBlank(text) {
			item = append(item, "")
			continue
		}
		item = append(item, "  "+text[min(margin, len(text)-len(strings.TrimLeft(text, " \t"))):])
	}
	return item
}
