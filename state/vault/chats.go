package vault

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

// ChatPrefix starts the id of a session that was no run.
const ChatPrefix = "chat-"

// Session is a block of a reflection note that draws a lesson, whoever wrote it. All of it is untrusted.
type Session struct {
	ID      string // a run's, or one that starts with ChatPrefix
	Chat    string // tells apart the chats of a CLI that names them
	Adopted bool   // loopgate did not write it
	Note    string
	At      time.Time
	Title   string
	Account string // what worked and what did not: all but the lesson and the proposal
	Lessons []string
	Target  string
	Status  LessonStatus // as the note has it

	clock string // HH:MM, if the heading gives it
}

var (
	anyDate     = text.Pattern(`\d{4}-\d\d-\d\d`)
	anyClock    = text.Pattern(`\(?\b(\d?\d:\d\d)\b\)?`)
	sessionPart = text.Pattern(`(?i)^\W*(?:(lessons?(?: learned| learnt)?)|(proposed changes?|proposal)|what (?:worked|went|did).*)[* ]*(?:\(.*\))?[:* ]*$`)
	repeatTag   = text.Pattern(`(?i)^\W*repeat signal\b[*:, —–-]*(?:also (?:in|on) [\[\]\d, -]+)?(?:\([^)]*\))?[*:. —–-]*|\W*repeat signal\W+also (?:in|on) .*$`)
	noLesson    = text.Pattern(`(?i)^\W*(?:no (?:signal|(?:new )?lessons?)|none|nothing|n/a)\W*$|^<.*>$`)
)

// reflections names the notes in Reflections that are not loopgate's own lists.
func (v *Vault) reflections() ([]string, error) {
	names, err := v.List(ReflectionsDir)
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, approvedDir+"/") || strings.HasPrefix(name, lessonsDir+"/") && strings.Count(name, "/") > 2
	}), err
}

// Sessions lists those that a project may see, oldest first. A note that is left out is named in damaged.
func (v *Vault) Sessions(p Project) (sessions []Session, damaged []string) {
	names, listErr := v.reflections()
	found, err := readAll(v, names, func(name, content string) []Session { return sessionsOf(name, content, p) })
	if err = cmp.Or(listErr, err); err != nil {
		damaged = append(damaged, err.Error())
	}
	for _, inNote := range found {
		if len(inNote) > 0 && inNote[0].At.IsZero() {
			damaged = append(damaged, text.Line(inNote[0].Note)+": its lessons have no date; put one in its name, as YYYY-MM-DD")
		} else {
			sessions = append(sessions, inNote...)
		}
	}
	// Of two copies the shorter name is the original.
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Or(a.At.Compare(b.At), len(a.Note)-len(b.Note)) })
	return sessions, damaged
}

// sessionsOf takes each heading that has a "Lesson" heading beneath it as a session, be that the note's title.
func sessionsOf(name, content string, p Project) (sessions []Session) {
	n := parseNote(content)
	if slices.ContainsFunc(n.lines, func(l line) bool {
		return strings.HasPrefix(l.text, "Delete this") && sample().MatchString(bare(l.text))
	}) {
		return nil
	}
	day := cmp.Or(anyDate().FindString(path.Base(name)), anyDate().FindString(n.title), anyDate().FindString(name))
	var starts []int
	for _, l := range n.lines {
		if l.level == 0 || slices.Contains(starts, l.section) {
			continue
		}
		if part := sessionPart().FindStringSubmatch(l.heading()); part != nil && part[1] != "" {
			starts = append(starts, l.section)
			if s := n.session(l.section, day, p); len(s.Lessons) > 0 {
				s.Note = name
				sessions = append(sessions, s)
			}
		}
	}
	return sessions
}

// session reads what lies beneath a heading, which is -1 for a note that has no title.
func (n note) session(start int, day string, p Project) (s Session) {
	var account strings.Builder
	reviewed := false
	for i := start + 1; i < len(n.lines) && (start < 0 || n.lines[i].level == 0 || n.lines[i].level > n.lines[start].level); i++ {
		l := n.lines[i]
		heading := l.section
		if l.level > 0 {
			heading = i
		}
		if !p.sees(l.audience) || l.blank() || heading != start && n.lines[heading].section != start {
			continue
		}
		label, value := l.field()
		switch part := sessionPart().FindStringSubmatch(n.under(line{section: heading})); {
		case heading == start && label == "run":
			s.ID = value
		case heading == start && label == "chat":
			s.Chat = value
		case heading == start && s.ID != "" && (label == "ended" || label == "review"):
			reviewed = true
		case part != nil && part[1] != "":
			s.Lessons = n.withLesson(s.Lessons, i)
		case part != nil && part[2] != "" && label == "target":
			s.Target = value
		case part != nil && part[2] != "" && label == "status":
			word, _, _ := strings.Cut(strings.ToLower(value), " ")
			s.Status = LessonStatus(strings.Trim(word, "*_`.,;:"))
		case part == nil || part[2] == "":
			account.WriteString(l.text + "\n")
		}
	}
	s.Account = account.String()
	if start >= 0 {
		s.clock, s.Title = clockAndTitle(n.lines[start].heading())
		if own := anyDate().FindString(s.Title); own != "" && (day == "" || strings.HasPrefix(s.Title, own)) {
			day = own
		}
		if n.lines[start].level == 1 && strings.Contains(s.Title, day) { // "Reflection — DATE" names no session
			s.Title = ""
		}
	}
	s.At, _ = time.ParseInLocation("2006-01-02 15:04", day+" "+cmp.Or(s.clock, "00:00"), time.Local) // Sessions names a note with no date
	if s.Adopted = !reviewed; s.Adopted {
		s.ID = fmt.Sprintf("%s%s-%.4x", ChatPrefix, s.At.Format("20060102"), sha256.Sum256(fmt.Append(nil, s.clock, s.Title, s.Lessons)))
	}
	return s
}

// field reads a line such as "- **Status:** applied".
func (l line) field() (label, value string) {
	label, value, _ = strings.Cut(withoutComments(l.text), ":")
	return strings.ToLower(strings.Trim(label, "-*+ \t")), strings.Trim(value, "* \t")
}

// withLesson adds the lesson that starts at a line, if one does: the section's first paragraph, or one of its bullets.
func (n note) withLesson(lessons []string, i int) []string {
	l := n.lines[i]
	_, isBullet := l.bullet()
	listed := (isBullet || numbered().MatchString(l.text)) && !l.indented()
	if l.level > 0 || l.code || n.continues(i) || len(lessons) > 0 && !listed {
		return lessons
	}
	said := strings.TrimSpace(withoutComments(n.joined(i, n.paragraphEnd(i))))
	said = said[len(itemStart().FindString(said)):]
	tagged := repeatTag().MatchString(said)
	said = repeatTag().ReplaceAllString(said, "")
	if said == "" || noLesson().MatchString(said) || isPlaceholder(strings.ToLower(said)) {
		return lessons
	}
	if tagged && said[0] >= 'a' && said[0] <= 'z' {
		said = strings.ToUpper(said[:1]) + said[1:]
	}
	return append(lessons, safeLine(said, longestLesson))
}

// clockAndTitle reads "Session: Export (10:00)" and "10:00 — Export" alike.
func clockAndTitle(heading string) (clock, title string) {
	all := anyClock().FindAllStringSubmatchIndex(heading, -1)
	if len(all) > 0 {
		at := all[len(all)-1]
		if all[0][0] == 0 {
			at = all[0]
		}
		if parsed, err := time.Parse("15:04", heading[at[2]:at[3]]); err == nil {
			clock, heading = parsed.Format("15:04"), heading[:at[0]]+heading[at[1]:]
		}
	}
	return clock, strings.Trim(text.Line(strings.TrimPrefix(heading, "Session:")), " —–-:")
}

// DailyEntry gives what the day's notes say of a session: its own entry, or all of a note that has no entries.
// It is "" if they say nothing, and untrusted.
func (v *Vault) DailyEntry(p Project, s Session) (entry string, own bool) {
	names, _ := v.days() // what cannot be read is no evidence
	best := 0
	for _, name := range names {
		if dayOf(name) != s.At.Format(time.DateOnly) {
			continue
		}
		content, _ := v.readListed(name)
		n, timed := parseNote(content), false
		for i, l := range n.lines {
			if l.level < 2 || !p.sees(l.audience) {
				continue
			}
			clock, title := clockAndTitle(l.heading())
			match := 0
			if timed = timed || clock != ""; clock != "" && clock == s.clock {
				match += 2
			}
			if title != "" && strings.EqualFold(title, s.Title) {
				match += 3
			}
			if match > best {
				end := i + 1
				for end < len(n.lines) && (n.lines[end].level == 0 || n.lines[end].level > l.level) {
					end++
				}
				best, entry = match, strings.Join(visible(n.lines[i+1:end], p), "\n")
			}
		}
		if entry == "" && (!timed || s.Title+s.clock == "") {
			entry = strings.Join(visible(n.lines, p), "\n")
		}
	}
	return entry, best > 0
}
