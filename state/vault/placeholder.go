package vault

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

// The patterns read lower-case text. They are narrow, since leaving out a real line costs more than passing on a stub.
var (
	bareStub = text.Pattern(`^(?:todo|tbd|placeholder|(?:none|nothing(?: here)?) yet|(?:todo: )?fill (?:this|me) in|to be filled(?: in)?|` +
		`run /\S+ to fill (?:this|it) in|\.\.\.|…)\.?$|^(?:\| *)?yyyy-mm-dd\**(?:$| *[|:—–-])|^last updated: yyyy-mm-dd$`)
	// wordless is a rule, or a list item or a row with nothing in it.
	wordless = text.Pattern(`^(?:(?:[-*+]|1\.)(?: +\[ \])?|\|[ |]+|---+)$`)
	// stubAside is what a template says in italics or brackets.
	stubAside = text.Pattern(`\bfills? (?:this|it|these|me) (?:in|out)\b|^(?:fill in|to be filled|not (?:yet )?filled|(?:none|nothing(?: here)?|no \w+) yet|` +
		`empty(?:$| for now| until)|placeholder(?:$|:| —))`)
	// slot is a line or a row whose whole value is in brackets, such as "Name: [Your name]".
	slot = text.Pattern(`^(?:[^:\[{<(|]{1,40}:[* ]*|\|[^|]{1,40}\| *)?(?:\**\[[^\[\]]+\]\**|\{\{[^{}]+\}\}|<[^<>@:]+>|\(your[^()]+\))(?: *[—|:-]? *\[[^\[\]]+\])*[ |]*$`)
	// askedSlot matches a slot that says what to put there.
	askedSlot = text.Pattern(`[\[<(](?:your[ -]|e\.g\.|insert |describe |fill |what\b|brief\b|todo\b|tbd\b|yyyy|\.\.\.\])|\{\{|\[[^\[\]]*(?:\be\.g\.|[ _]name\])|\[name\]`)
	// answered matches a field with a name or numbers typed between its brackets. It reads text in its own case.
	answered  = text.Pattern(`[:|][* ]*\[(?:\p{Lu}[\pL.-]*(?: \p{Lu}[\pL.-]*)*|[^\pL\[\]]+|[^\[\] ]*\d[^\[\] ]*)\][ |]*$`)
	sample    = text.Pattern(`^delete this (?:note|example|file) (?:once|when|after) you have .*\breal\b`)
	itemStart = text.Pattern(`^(?:> *)*(?:(?:[-*+]|\d+[.)]) +(?:\[.\] +)?)?`)
)

// bare is a line in lower case, without its list marker and comments.
func bare(s string) string {
	s = strings.ToLower(strings.TrimSpace(withoutComments(s)))
	return s[len(itemStart().FindString(s)):]
}

// isPlaceholder reports whether bare text is what a template has where the user's own words will go.
func isPlaceholder(s string) bool {
	const longest = 400
	if s == "" || len(s) > longest {
		return false
	}
	inner := strings.Trim(s, "_*()[] ")
	aside := strings.ContainsAny(s[:1], "_*([") && strings.ContainsAny(s[len(s)-1:], "_*)]") && !strings.Contains(inner, "](") && !strings.Contains(inner, "**")
	return bareStub().MatchString(inner) || aside && stubAside().MatchString(inner) || askedSlot().MatchString(s) && slot().MatchString(s)
}

// parseFilled is parseNote with the placeholders made blank. A stub is a note that holds nothing else.
func parseFilled(content string) (n note, stub bool) {
	const slotsOfAForm = 3
	n = parseNote(content)
	var found, empty, asked, slots []int
	begun := false
	for i, l := range n.lines {
		if l.blank() || l.code || l.level > 0 {
			continue
		}
		s := bare(l.text)
		if sample().MatchString(s) {
			return note{title: n.title, audience: n.audience}, true
		}
		isSlot := slot().MatchString(s)
		if n.emptyField(i) {
			empty = append(empty, i)
		} else if isPlaceholder(s) {
			if found = append(found, i); isSlot {
				asked = append(asked, i)
			}
		} else if isSlot {
			begun = begun || len(asked) == 0 && strings.Contains(s, ":") // its first field does not ask for anything
			if !answered().MatchString(l.text) {
				slots = append(slots, i)
			}
		} else if end := n.paragraphEnd(i); end > i+1 && (i == 0 || !n.continues(i)) && isPlaceholder(bare(n.joined(i, end))) {
			for wrapped := i; wrapped < end; wrapped++ {
				found = append(found, wrapped)
			}
		}
	}
	// In a form that nobody has begun, "[Second priority]" is a slot too.
	if !begun && len(asked) > 0 && len(asked)+len(slots) >= slotsOfAForm {
		found = append(found, slots...)
	}
	for _, i := range slices.Concat(found, empty) {
		n.lines[i].text = ""
	}
	if len(found)+len(empty) > 0 {
		n.blankEmptyTables()
	}
	return n, len(found) > 0 && !slices.ContainsFunc(n.lines, func(l line) bool { return !l.blank() && l.level == 0 })
}

// emptyField spares the head of a table, which the rows below it need.
func (n note) emptyField(i int) bool {
	s := strings.TrimSpace(n.lines[i].text)
	return wordless().MatchString(s) && (s[0] != '|' || i > 0 && strings.HasPrefix(n.lines[i-1].raw, "|"))
}

// blankEmptyTables takes out the heads of tables that have no row left.
func (n note) blankEmptyTables() {
	for i := 0; i < len(n.lines); i++ {
		start := i
		for i < len(n.lines) && !n.lines[i].code && strings.HasPrefix(n.lines[i].raw, "|") {
			i++
		}
		if i > start+2 && !slices.ContainsFunc(n.lines[start+2:i], func(row line) bool { return !row.blank() }) {
			n.lines[start].text, n.lines[start+1].text = "", ""
		}
	}
}

// isStub spares a long note the reading, since none is one.
func isStub(content string) bool {
	const longest = 2 << 10
	if len(content) > longest {
		return false
	}
	_, stub := parseFilled(content)
	return stub
}

var (
	nothingOpen = text.Pattern(`^(?:nothing|none|n/?a|nil|no (?:open |pending )?(?:items?|tasks?|follow-?ups?)|all done)` +
		`(?: (?:else|open|left|more|new|pending|outstanding|remaining|further|yet|today|really|(?:for|right) now|to (?:do|pick up|carry (?:over|forward))|` +
		`at (?:the moment|this time)|(?:for|from) (?:this|the next|next) session))*[*_"]*(?:$| *[—–;,.:!(]| -)`)
	finished   = text.Pattern(`\b(?:done|complete|completed|finished|shipped|merged|closed|resolved|landed|wrapped up)\W*$`)
	unfinished = text.Pattern(`\b(?:but|except|still|needs?|next|should|must|once|after|until|when|if|not|get|be|check)\b|n't`)
)

// saysNothing reports whether an open item only says that there is none. "Nothing works offline" is an item, and so is
// "Nothing, but ask Ann".
func saysNothing(item string) bool {
	item = strings.ToLower(item)
	s := strings.Trim(item, "*_`\"'()[].!—–- ")
	if said := nothingOpen().FindString(s); said != "" {
		rest := s[len(said):]
		return rest == "" || finished().MatchString(rest) && !unfinished().MatchString(rest)
	}
	return s == "" || isPlaceholder(item)
}
