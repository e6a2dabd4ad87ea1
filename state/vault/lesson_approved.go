package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const approvedDir = ReflectionsDir + "/Approved"

// approvedNote lists what the user approved, in one note, so that a run's start reads no other lesson.
func approvedNote(projectID string) string { return approvedDir + "/" + projectID + ".md" }

// ApprovedLessons lists a project's applied lessons, newest first. Each has only its ID, its Target and, as Text, the
// line that the user approved.
func (v *Vault) ApprovedLessons(p Project) ([]Lesson, error) {
	var lessons []Lesson
	for _, id := range slices.Backward(p.ids()) {
		content, err := v.Read(approvedNote(id))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range strings.Lines(content) {
			if lesson, is := parseApproved(line); is {
				lessons = append(lessons, lesson)
			}
		}
	}
	slices.Reverse(lessons)
	return lessons, nil
}

func parseApproved(line string) (l Lesson, is bool) {
	rest, listed := strings.CutPrefix(line, "- [[")
	l.ID, rest, _ = strings.Cut(rest, "]] in ")
	l.Target, l.Text, _ = strings.Cut(rest, ": ")
	l.Text, l.Status = strings.TrimSpace(l.Text), Applied
	return l, listed && validLessonID(l.ID) && l.Text != ""
}

// listApproved takes a lesson off the project's lists, and puts it back at the end if it is applied.
func (c *Change) listApproved(p Project, l Lesson) error {
	without := func(content string) string {
		return strings.Join(slices.DeleteFunc(strings.SplitAfter(content, "\n"), func(line string) bool {
			listed, is := parseApproved(line)
			return is && listed.ID == l.ID
		}), "")
	}
	for _, id := range p.ids() {
		if err := c.rewrite(approvedNote(id), without); err != nil {
			return err
		}
	}
	if l.Status != Applied {
		return nil
	}
	line := fmt.Sprintf("- [[%s]] in %s: %s\n", l.ID, safeLine(l.Target, longestLesson), safeLine(l.Change, longestLesson))
	return c.extend(approvedNote(p.ID), "# Approved lessons\n\n", line)
}

// AppliedLessons reads the notes of the approved lessons and of no other, oldest first.
func (v *Vault) AppliedLessons(p Project) ([]Lesson, error) {
	approved, err := v.ApprovedLessons(p)
	var lessons []Lesson
	for _, listed := range slices.Backward(approved) {
		for _, id := range p.ids() {
			name := lessonsDir + "/" + id + "/" + listed.ID + ".md"
			content, _ := v.Read(name) // `memory lessons` names a note that cannot be read
			if lesson, err := parseLesson(name, content); err == nil && lesson.Status == Applied {
				lessons = append(lessons, lesson)
			}
		}
	}
	return lessons, err
}
