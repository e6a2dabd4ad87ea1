package vault

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"loopgate/internal/text"
)

const longestEntryLine = 600

// Entry is one session in a daily note.
type Entry struct {
	At                        time.Time
	Project                   Project
	Run                       string
	Title, Goal, Did, Outcome string
	Open                      []string // carried forward until closed
	Closed                    []string // the texts of earlier open items
}

// AppendDaily adds an entry to its day's note. Each field becomes one bounded line with no secret and no mark in it.
func (c *Change) AppendDaily(e Entry) error {
	var block strings.Builder
	fmt.Fprintf(&block, "\n### %s — %s %s\n", e.At.Format("15:04"), cmp.Or(safeLine(e.Title, 120), "Session"), e.Project.mark())
	add := func(label string, values ...string) {
		for _, value := range values {
			if value = safeLine(value, longestEntryLine); value != "" {
				fmt.Fprintf(&block, "- %s: %s\n", label, value)
			}
		}
	}
	add("Run", e.Run)
	add("Goal", e.Goal)
	add("Did", e.Did)
	add("Outcome", e.Outcome)
	add("Closed", c.Vault.asWritten(e.Project, e.Closed)...)
	if add("Open", e.Open...); len(e.Open) == 0 {
		add("Open", "nothing")
	}
	return c.addToDay(e.At, "Sessions", block.String())
}

// addToDay only ever adds at the end, under a new heading if the note's last section is another.
func (c *Change) addToDay(day time.Time, section, lines string) error {
	date := day.Format(time.DateOnly)
	return c.rewrite(dailyDir+"/"+date+".md", func(content string) string {
		content = ended(cmp.Or(content, "# "+date))
		if last := strings.LastIndex(content, "\n## "); last < 0 || !strings.HasPrefix(content[last:], "\n## "+section+"\n") {
			content += "\n## " + section + "\n"
		}
		return content + lines
	})
}

// safeLine makes outside text fit for one line of a note.
func safeLine(s string, limit int) string {
	return text.Head(unmarked(text.Line(text.Redact(text.Clean(s)))), limit)
}

// ended gives text its final newline.
func ended(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}
