package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// Reflection is one session's block in a day's reflections.
type Reflection struct {
	At      time.Time
	Project Project
	Title   string
	Run     string
	Chat    string // the chat that gave the review, if its CLI names it
	Ending  string // tells apart the endings of a run that was given more rounds
	Cost    string // who reviewed it and for how much, or why nobody did
	Review  *Review
	Lesson  Lesson // the one that Review's lesson was filed under
}

// Review is a self-review.
type Review struct {
	Worked string `json:"worked"`
	Didnt  string `json:"didnt"`
	Lesson string `json:"lesson"`
	Target string `json:"target"`
	Change string `json:"change"`
}

// Reflected is what the vault holds already of one run.
type Reflected struct {
	Endings  []string
	Reviewed bool
}

const (
	sessionHeading = "\n## Session: "
	lessonHeading  = "\n### Lesson"
	statusLabel    = "- status: "
)

// ReflectionNote names the note of a day's reflections.
func ReflectionNote(day time.Time) string {
	return ReflectionsDir + "/" + day.Local().Format(time.DateOnly) + ".md"
}

// AppendReflection adds a block to its day's note. Each field becomes one bounded line with no secret in it.
func (c *Change) AppendReflection(r Reflection) error {
	line := func(s string) string { return safeLine(s, longestLesson) }
	prose := func(s string) string { return cmp.Or(strings.TrimLeft(line(s), "#-`~ "), "no signal") } // never a heading or a field
	var block strings.Builder
	fmt.Fprintf(&block, "%s%s (%s) %s\n", sessionHeading, safeLine(r.Title, 120), r.At.Local().Format("15:04"), r.Project.mark())
	fmt.Fprintf(&block, "- run: %s\n- ended: %s\n- review: %s\n", line(r.Run), line(r.Ending), line(r.Cost))
	if r.Chat != "" {
		fmt.Fprintf(&block, "- chat: %s\n", line(r.Chat))
	}
	if review := r.Review; review != nil {
		fmt.Fprintf(&block, "\n### What worked\n%s\n\n### What didn't\n%s\n%s\n%s\n", prose(review.Worked), prose(review.Didnt), lessonHeading, prose(review.Lesson))
		fmt.Fprintf(&block, "\n### Proposed change\n- target: %s\n- change: %s\n%s", cmp.Or(line(review.Target), "none"), cmp.Or(line(review.Change), "none"), statusLine(r.Lesson))
	}
	return c.extend(ReflectionNote(r.At), "# "+r.At.Local().Format(time.DateOnly), block.String())
}

func statusLine(l Lesson) string { return fmt.Sprintf("%s%s [[%s]]\n", statusLabel, l.Status, l.ID) }

// Reflected looks for a run in the reflections of the days that it spanned.
func (v *Vault) Reflected(p Project, run string, from, to time.Time) (Reflected, error) {
	const mostDays = 400
	var found Reflected
	// A day more at each end allows for a change of time zone.
	for i, day := 0, to.AddDate(0, 0, 1); i < mostDays && day.After(from.AddDate(0, 0, -2)); i, day = i+1, day.AddDate(0, 0, -1) {
		content, err := v.Read(ReflectionNote(day))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
		for _, block := range strings.Split(content, sessionHeading)[1:] {
			heading, _, _ := strings.Cut(block, "\n")
			marks := strings.Split(heading, projectMark) // ours is the last, since a title may quote another
			if p.owns(strings.TrimSpace(marks[len(marks)-1])) && strings.Contains(block, "\n- run: "+run+"\n") {
				_, ending, _ := strings.Cut(block, "\n- ended: ")
				ending, _, _ = strings.Cut(ending, "\n")
				found.Endings = append(found.Endings, ending)
				found.Reviewed = found.Reviewed || strings.Contains(block, lessonHeading)
			}
		}
	}
	return found, nil
}

// restate puts a lesson's status in the reflections that proposed it.
func (c *Change) restate(l Lesson) error {
	ids := append([]string{l.ID}, l.Aliases...)
	withStatus := func(content string) string {
		lines := strings.SplitAfter(content, "\n")
		for i, line := range lines {
			if strings.HasPrefix(line, statusLabel) && slices.ContainsFunc(ids, func(id string) bool { return strings.HasSuffix(line, "[["+id+"]]\n") }) {
				lines[i] = statusLine(l)
			}
		}
		return strings.Join(lines, "")
	}
	for _, sighting := range l.Sightings {
		if err := c.rewrite(ReflectionNote(sighting.At), withStatus); err != nil {
			return err
		}
	}
	return nil
}
