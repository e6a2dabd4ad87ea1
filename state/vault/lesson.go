package vault

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	lessonsDir    = ReflectionsDir + "/Lessons"
	lessonVersion = 1
	// longestLesson is in bytes, and well over what may be applied, so that a line is refused rather than cut.
	longestLesson = 2000
)

// LessonStatus is what has been decided about a lesson.
type LessonStatus string

// The statuses. Only a Proposed lesson can be applied.
const (
	Proposed LessonStatus = "proposed"
	Applied  LessonStatus = "applied"
	Rejected LessonStatus = "rejected"
	Reverted LessonStatus = "reverted"
	Merged   LessonStatus = "merged" // into another, which has its sightings
)

// Lesson is something that runs of one project ran into, and the one line that is to prevent it.
type Lesson struct {
	ID, Text       string
	Target, Change string // a path in the project or "index", and the line to add there
	Status         LessonStatus
	Reason         string   // for the status, or the verifier's
	Aliases        []string // the ids merged into it
	Sightings      []Sighting
	Dropped        []string // the runs whose evidence the verifier dropped
	Compared       bool     // an agent has looked for its twins

	AppliedAt, RevertedAt time.Time
	AppliedBy, Commit     string // a run of improve, and the project's commit if there is one
	Created               bool   // applying it made the target

	Note   string // its name in the vault
	others string // what a person wrote there besides
}

// Sighting is one run's meeting with a lesson.
type Sighting struct {
	At     time.Time `json:"at"`
	Run    string    `json:"run"`
	Source string    `json:"source"` // reflection, rejection, finding, chat or adopted
	Echo   bool      `json:"echo"`   // the run had been shown the lesson
	Text   string    `json:"text"`   // as that run put it
}

// NewLesson makes a proposed lesson, with an id that follows from its words.
func NewLesson(p Project, said string) Lesson {
	said = safeLine(said, longestLesson)
	id := "L" + shortID(p.ID+"\n"+strings.ToLower(said))
	return Lesson{ID: id, Text: said, Status: Proposed, Note: lessonsDir + "/" + p.ID + "/" + id + ".md"}
}

// See adds a sighting, unless its run has one already.
func (l *Lesson) See(s Sighting) {
	if !slices.ContainsFunc(l.Sightings, func(old Sighting) bool { return old.Run == s.Run }) {
		l.Sightings = append(l.Sightings, s)
	}
}

// Lessons reads a project's lessons, oldest first. A note that cannot be read is left out, and named in damaged.
func (v *Vault) Lessons(p Project) (lessons []Lesson, damaged []string, err error) {
	return readLessons(p, v.List, v.readListed)
}

// Lessons is Vault.Lessons with this change made.
func (c *Change) Lessons(p Project) ([]Lesson, error) {
	lessons, _, err := readLessons(p, c.list, c.Read)
	return lessons, err
}

func readLessons(p Project, list func(string) ([]string, error), read func(string) (string, error)) (lessons []Lesson, damaged []string, err error) {
	for _, id := range p.ids() {
		names, err := list(lessonsDir + "/" + id)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			var lesson Lesson
			content, err := read(name)
			if err == nil {
				lesson, err = parseLesson(name, content)
			}
			if err != nil {
				damaged = append(damaged, err.Error())
			} else {
				lessons = append(lessons, lesson)
			}
		}
	}
	slices.SortStableFunc(lessons, func(a, b Lesson) int { return a.firstSeen().Compare(b.firstSeen()) })
	return lessons, damaged, nil
}

func (p Project) ids() []string {
	return slices.DeleteFunc(slices.Compact([]string{p.ID, p.local}), func(id string) bool { return id == "" })
}

func (l Lesson) firstSeen() time.Time {
	if len(l.Sightings) == 0 {
		return time.Time{}
	}
	return l.Sightings[0].At
}

// SaveLesson writes a lesson's note, and brings the approved list and its reflections into line with its status.
func (c *Change) SaveLesson(p Project, l Lesson) error {
	old, err := c.Read(l.Note)
	if err != nil {
		return err
	}
	was := Lesson{Status: Proposed}
	if old != "" {
		if was, err = parseLesson(l.Note, old); err != nil {
			return err
		}
	}
	if err := c.Write(l.Note, l.render()); err != nil || was.Status == l.Status {
		return err
	}
	return errors.Join(c.listApproved(p, l), c.restate(l))
}

func (l Lesson) render() string {
	var note strings.Builder
	fmt.Fprintf(&note, "# Lesson %s\n\n", l.ID)
	add := func(key, value string) {
		if value = safeLine(value, longestLesson); value != "" {
			fmt.Fprintf(&note, "- %s: %s\n", key, value)
		}
	}
	stamp := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return at.UTC().Format(time.RFC3339Nano)
	}
	add("lesson", l.Text)
	add("target", l.Target)
	add("change", l.Change)
	add("status", string(l.Status))
	add("reason", l.Reason)
	add("aliases", strings.Join(l.Aliases, ", "))
	add("dropped", strings.Join(l.Dropped, ", "))
	if l.Compared {
		add("compared", "true")
	}
	add("applied", stamp(l.AppliedAt))
	add("by", l.AppliedBy)
	add("commit", l.Commit)
	if l.Created {
		add("created", "true")
	}
	add("reverted", stamp(l.RevertedAt))
	add("version", strconv.Itoa(lessonVersion))
	note.WriteString("\n" + sightingsHeading + "\n\n")
	for _, s := range l.Sightings {
		if s.Echo {
			s.Source += echoSuffix
		}
		add("seen", strings.Join([]string{stamp(s.At.Truncate(time.Second)), s.Run, s.Source, s.Text}, " | "))
	}
	if others := strings.Trim(l.others, "\n"); others != "" {
		note.WriteString("\n" + others + "\n")
	}
	return note.String()
}

const (
	sightingsHeading = "## Sightings"
	echoSuffix       = ", an echo"
)

func parseLesson(name, content string) (Lesson, error) {
	l := Lesson{Note: name}
	var others strings.Builder
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSpace(line)
		if id, is := strings.CutPrefix(trimmed, "# Lesson "); is && l.ID == "" {
			l.ID = id
			continue
		}
		key, value, _ := strings.Cut(strings.TrimPrefix(trimmed, "- "), ":")
		known, err := l.set(key, safeLine(value, longestLesson))
		if err != nil {
			return l, fmt.Errorf("%s: %s: %w", name, key, err)
		}
		if !known && trimmed != sightingsHeading {
			others.WriteString(line)
		}
	}
	switch l.others = others.String(); {
	case !validLessonID(l.ID) || !strings.HasSuffix(name, "/"+l.ID+".md"):
		return l, fmt.Errorf("%s: its name and its `# Lesson ID` heading differ; if it is a sync client's copy, merge it by hand", name)
	case l.Text == "":
		return l, fmt.Errorf("%s: it has no `- lesson:` line", name)
	case !slices.Contains([]LessonStatus{Proposed, Applied, Rejected, Reverted, Merged}, l.Status):
		return l, fmt.Errorf("%s: its status should be proposed, applied, rejected, reverted or merged", name)
	}
	return l, nil
}

func validLessonID(id string) bool {
	return len(id) == 7 && id[0] == 'L' && strings.Trim(id[1:], "0123456789abcdef") == ""
}

func (l *Lesson) set(key, value string) (known bool, err error) {
	list := func() []string { return strings.Fields(strings.ReplaceAll(value, ",", " ")) }
	switch key {
	case "lesson":
		l.Text = value
	case "target":
		l.Target = value
	case "change":
		l.Change = value
	case "status":
		l.Status = LessonStatus(strings.ToLower(value))
	case "reason":
		l.Reason = value
	case "aliases":
		l.Aliases = list()
	case "dropped":
		l.Dropped = list()
	case "compared":
		l.Compared = value == "true"
	case "applied":
		l.AppliedAt, err = time.Parse(time.RFC3339, value)
	case "by":
		l.AppliedBy = value
	case "commit":
		l.Commit = value
	case "created":
		l.Created = value == "true"
	case "reverted":
		l.RevertedAt, err = time.Parse(time.RFC3339, value)
	case "version":
		if value != strconv.Itoa(lessonVersion) {
			err = errors.New("a newer loopgate wrote it; upgrade to read it")
		}
	case "seen":
		parts := strings.SplitN(value+" ", " | ", 4)
		if len(parts) < 4 {
			return true, errors.New("write it as TIME | RUN | SOURCE | WORDS")
		}
		s := Sighting{Run: parts[1], Text: strings.TrimSpace(parts[3])}
		s.Source, s.Echo = strings.CutSuffix(parts[2], echoSuffix)
		s.At, err = time.Parse(time.RFC3339, parts[0])
		l.See(s)
	default:
		return false, nil
	}
	return true, err
}
