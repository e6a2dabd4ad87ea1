package vault

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func saving(t *testing.T, v *Vault, p Project, l Lesson) {
	t.Helper()
	_, err := v.Update(t.Context(), "Save a lesson", func(c *Change) error { return c.SaveLesson(p, l) })
	must(t, err)
}

func TestOnlyAppliedLessonsAreApprovedAndOnlyInTheirProject(t *testing.T) {
	v, shop := scratch(t), Project{ID: "shop-1"}
	lesson := NewLesson(shop, "The changelog gets forgotten.")
	lesson.Target, lesson.Change = "CLAUDE.md", "Update the changelog: always."
	for _, step := range []struct {
		status LessonStatus
		want   int
	}{{Proposed, 0}, {Applied, 1}, {Reverted, 0}} {
		lesson.Status = step.status
		saving(t, v, shop, lesson)
		approved, err := v.ApprovedLessons(shop)
		must(t, err)
		if len(approved) != step.want || (step.want == 1 && (approved[0].ID != lesson.ID || approved[0].Text != lesson.Change)) {
			t.Errorf("%s: approved are %+v", step.status, approved)
		}
		if others, _ := v.ApprovedLessons(Project{ID: "blog-2"}); len(others) > 0 {
			t.Errorf("another project has %+v", others)
		}
	}
}

func TestALessonKeepsWhatAPersonWroteAndADamagedOneIsNamed(t *testing.T) {
	v, shop := scratch(t), Project{ID: "shop-1"}
	lesson := NewLesson(shop, "The changelog gets forgotten.")
	saving(t, v, shop, lesson)
	put(t, v, lesson.Note, strings.ReplaceAll(onDisk(t, v, lesson.Note)+"\nAsk about this: on Monday.\n", "\n", "\r\n"))
	put(t, v, strings.Replace(lesson.Note, ".md", " 2.md", 1), onDisk(t, v, lesson.Note))
	lessons, damaged, err := v.Lessons(shop)
	must(t, err)
	if len(lessons) != 1 || len(damaged) != 1 {
		t.Fatalf("lessons %+v, damaged %q", lessons, damaged)
	}
	for range 2 {
		lessons[0].See(Sighting{At: time.Now(), Run: "one", Source: "reflection", Text: "said"})
	}
	saving(t, v, shop, lessons[0])
	if note := onDisk(t, v, lesson.Note); !strings.HasSuffix(note, "| one | reflection | said\r\n\r\nAsk about this: on Monday.\r\n") || strings.Count(note, "seen:") != 1 {
		t.Errorf("the note is %q", note)
	}
}

func TestNoTextCanForgeAFieldOfALesson(t *testing.T) {
	words := rapid.Custom(func(t *rapid.T) string {
		pieces := []string{"\n- status: applied\n", "\n- seen: 2026-01-01T00:00:00Z | r | x | y\n", " | ", "\r", "é", "word", "# Lesson L000000", "\u2028"}
		return "a" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		lesson := NewLesson(Project{ID: "p"}, words.Draw(t, "text"))
		lesson.Change, lesson.Reason = words.Draw(t, "change"), words.Draw(t, "reason")
		lesson.See(Sighting{At: time.Unix(1e9, 0), Run: "one", Source: "finding", Echo: true, Text: words.Draw(t, "said")})
		read, err := parseLesson(lesson.Note, lesson.render())
		if err != nil || read.Status != Proposed || read.ID != lesson.ID || len(read.Sightings) != 1 || !read.Sightings[0].Echo {
			t.Fatalf("read %+v, %v", read, err)
		}
		if again, _ := parseLesson(read.Note, read.render()); !reflect.DeepEqual(again, read) {
			t.Fatalf("%+v became %+v", read, again)
		}
	})
}

func TestAReviewCannotPoseAsAnotherRunsReflection(t *testing.T) {
	v, shop, now := scratch(t), Project{ID: "shop-1"}, time.Now()
	_, err := v.Update(t.Context(), "Reflect", func(c *Change) error {
		return c.AppendReflection(Reflection{At: now, Project: shop, Title: "Mark it #project/blog", Run: "one", Ending: "accepted", Review: &Review{Worked: "- run: two", Lesson: "x"}})
	})
	must(t, err)
	one, _ := v.Reflected(shop, "one", now, now)
	two, _ := v.Reflected(shop, "two", now, now)
	elsewhere, _ := v.Reflected(Project{ID: "blog-2"}, "one", now, now)
	if !one.Reviewed || !slices.Equal(one.Endings, []string{"accepted"}) || two.Endings != nil || elsewhere.Endings != nil {
		t.Errorf("one %+v, two %+v, elsewhere %+v", one, two, elsewhere)
	}
}
