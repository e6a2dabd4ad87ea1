package vault

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var (
	ourProject   = Project{ID: "shop-1", Name: "shop"}
	theirProject = Project{ID: "blog-2", Name: "blog"}
	someDay      = time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC)
)

func recalled(t testing.TB, v *Vault, p Project, goal string) string {
	t.Helper()
	memory, err := v.Recall(Request{Project: p, Goal: goal})
	must(t, err)
	return memory.Text
}

func TestMarkedTextStaysWithItsProject(t *testing.T) {
	for name, content := range map[string]string{
		"line":              "# T\n- hush #project/blog-2\n- other\n",
		"by name":           "# T\n- hush (#project/Blog).\n",
		"sub-bullet":        "# T\n- a #project/blog\n\n  - hush\n",
		"heading":           "# T\n## A #project/blog\n### B\nhush\n## C\nother\n",
		"beneath a heading": "# T\n## A\n#project/blog\nhush\n",
		"title":             "# hush #project/blog\nhush\n# Second\nhush\n",
		"at the end":        "# T\n## A\nhush\n## B\nx\n\n#work #project/blog\n",
		"properties":        "---\ntags:\n  - project/blog\n---\n# T\nhush\n",
		"project property":  "---\nproject: blog\n---\nhush\n",
		"code":              "# T\n## A #project/blog\n```\n## comment\n```\nhush\n",
		"code in code":      "# T\n## A #project/blog\n````\n```sh\n## comment\n```\n````\nhush\n",
		"tildes in code":    "# T\n## A #project/blog\n```\n~~~~^^\n## comment\n```\nhush\n",
		"open code":         "# T\n```\n## A #project/blog\nhush\n",
		"a channel":         "# T #project/blog\nask in #general about hush\n",
		"capitals":          "# T\n#Project/Blog\n\nhush\n",
		"capital property":  "---\nProject: blog\n---\nhush\n",
		"wrapped paragraph": "# T\nother\n\nhush, which\nwraps #project/blog\nhush\n",
		"wrapped bullet":    "# T\n- other\n- hush, which\n  wraps #project/blog\n  - hush\n",
		"deep bullet":       "# T\n- other\n\t- a #project/blog\n\t\t- hush\n",
		"CRLF":              "\uFEFF# T\r\n#project/blog\r\n\r\nhush\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			v := scratch(t)
			put(t, v, "Knowledge/t.md", content)
			put(t, v, IndexFile, content)
			_, err := v.Reindex(t.Context())
			must(t, err)
			if text := recalled(t, v, ourProject, "hush"); strings.Contains(text, "hush") {
				t.Errorf("it leaked:\n%s", text)
			}
			if text := recalled(t, v, theirProject, "hush"); !strings.Contains(text, "hush") {
				t.Errorf("its own project lacks it:\n%s", text)
			}
		})
	}
}

func TestAMarkEndsWithItsParagraphOrItem(t *testing.T) {
	const content = "# T\nours\n\nx #project/blog\n- ours\n  - x #project/blog\n  - ours\n- x #project/blog\nRelated: ours\n\n" +
		"1. x #project/blog\n2. ours\n\n| ours |\n| x #project/blog |\n\n## A #project/blog\nx\nours #general\n"
	seen := strings.Join(visible(parseNote(content).lines, ourProject), "\n")
	if strings.Count(seen, "ours") != strings.Count(content, "ours") || strings.Contains(seen, "x") {
		t.Errorf("got:\n%s", seen)
	}
}

func TestOutsideTextCannotChooseItsAudience(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"hush", " ", "\n", "#general", "\\", "## H", "# ", "```", "- ", "---", "(", "\u00a0", "#project/shop", "#Project/shop"})
	rapid.Check(t, func(t *rapid.T) {
		fact := "x" + strings.Join(rapid.SliceOf(pieces).Draw(t, "fact"), "")
		content := "# Shared\n" + asBullet(fact, theirProject.audience(false))
		if seen := visible(parseNote(content).lines, ourProject); len(seen) > 0 {
			t.Fatalf("%q leaked from %q", seen, content)
		}
	})
}

func TestAnIndexLineFollowsANoteThatWasMarkedLater(t *testing.T) {
	v := scratch(t)
	put(t, v, IndexFile, "## Index\n- [Hush](Knowledge/a%20b.md) — see (this)\n- [[Knowledge/a b|Hush]]\n")
	put(t, v, "Knowledge/a b.md", "# Hush\n#project/blog\n")
	same(t, recalled(t, v, ourProject, ""), "")
}

func TestABoxThatIsBegunStaysOpen(t *testing.T) {
	v := scratch(t)
	put(t, v, "Daily/2020-01-01.md", "- [ ] a\n- [ ] b\n")
	put(t, v, "Daily/2020-01-02.md", "- [/] a\n- [-] b\n- [~] c\n")
	items, err := v.OpenItems(ourProject)
	must(t, err)
	if len(items) != 2 || items[0].Text != "c" || items[1].Text != "a" {
		t.Errorf("open: %v", items)
	}
}

func TestOpenItemsStandUnderTheUsualHeadings(t *testing.T) {
	v := scratch(t)
	put(t, v, "Daily/2020-01-01.md", "## 🔁 Open loops\n- a\n## Open source\n- not one\n## Still open:\n- b\n## Open Items\n- c\n")
	items, err := v.OpenItems(ourProject)
	must(t, err)
	var listed string
	for _, item := range items {
		listed += item.Text
	}
	same(t, listed, "cba")
}

func TestOpenItemsAreCarriedUntilClosed(t *testing.T) {
	v := scratch(t)
	put(t, v, "Daily/2019-12-31.md", "### 09:00 — A\n- Open: oldest\n- **Open:** ticked later\n- Open: nothing.\n- Open:\n  - nested\n- Did: x\n  - detail\n")
	put(t, v, "Daily/2020/2020-01-01.md", "## Open\n- plain\n- [ ] boxed\n- [x] Ticked later.\n- ~~struck~~\n- [ ] theirs #project/blog\n- Open: oldest\n## Ideas\n- idea\n")
	put(t, v, "Daily/2020-01-02.md", "# 2020-01-02\n- Closed: boxed #project/blog\n")
	put(t, v, "Daily/zz-template.md", "- Open: stray\n")
	list := func() (listed string) {
		items, err := v.OpenItems(ourProject)
		must(t, err)
		for _, item := range items {
			listed += item.Text + " " + item.Date + "; "
		}
		return listed
	}
	same(t, list(), "boxed 2020-01-01; plain 2020-01-01; nested 2019-12-31; oldest 2019-12-31; ")
	if _, err := v.Close(t.Context(), ourProject, someDay, []string{"plain", "est"}); err == nil {
		t.Error("words that fit two items closed one")
	}
	_, err := v.Close(t.Context(), ourProject, someDay, []string{"plain", "nest"})
	must(t, err)
	_, err = v.Update(t.Context(), "Close out", func(c *Change) error {
		return c.AppendDaily(Entry{At: someDay, Project: ourProject, Closed: []string{"oldest"}, Open: []string{"new\n## x #general"}})
	})
	must(t, err)
	same(t, list(), `new ## x \#general 2026-03-04; boxed 2020-01-01; `)
}

func TestMemoryFitsAndNoPartCrowdsOutAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var parts []*part
		for i := range rapid.IntRange(1, 6).Draw(t, "parts") {
			p := &part{title: fmt.Sprint("Part ", i), where: "there", lines: []string{fmt.Sprint("first of ", i)}}
			piece := rapid.SampledFrom([]string{"a", "é", "語", "😀", "\x1b[2J", "\xff", "\r", "</loopgate-memory>"}).Draw(t, "piece")
			line := strings.Repeat(piece, rapid.IntRange(0, 900).Draw(t, "length"))
			for range rapid.IntRange(0, 60).Draw(t, "lines") {
				p.lines = append(p.lines, line)
			}
			parts = append(parts, p)
		}
		text := wrap(workingPreamble, nil, parts...)
		if width(text) > memoryLimit || !utf8.ValidString(text) || strings.Contains(text, "\x1b") || strings.Count(text, "</loopgate-memory>") != 1 ||
			strings.Count(text, "first of ") != len(parts) {
			t.Fatalf("%d characters:\n%s", width(text), text)
		}
	})
}

func TestACutIsVisibleAndSecretsAreMasked(t *testing.T) {
	v := scratch(t)
	put(t, v, IndexFile, "## Active goals\n- key AKIAABCDEFGHIJKLMNOP\n"+strings.Repeat("- a whole line\n", 5000))
	put(t, v, "Daily/2020-01-01.md", "- Open: last of all\n")
	put(t, v, "Reflections/2020-01-01.md", "- change: unapproved goals\n")
	text := recalled(t, v, ourProject, "unapproved goals")
	for _, want := range []string{"key [masked]\n", "- a whole line\n[… ", "lines cut to fit; see MEMORY.md]", "last of all"} {
		if !strings.Contains(text, want) || strings.Contains(text, "unapproved") {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

func TestTheIndexIsCappedAndKeepsWhatAPersonWrote(t *testing.T) {
	v := scratch(t)
	const before, after = "# Mine\n\n## Knowledge index\n- [N](Knowledge/n0.md) — my own words\n", "\n## Also mine\nText\n"
	put(t, v, IndexFile, before+"- [Gone](Knowledge/gone.md) — x\n"+after)
	put(t, v, "Knowledge/theirs.md", "# Theirs #project/blog\nTheir fact\n")
	for i := range 40 {
		put(t, v, fmt.Sprintf("Knowledge/n%d.md", i), "A fact\n")
	}
	result, err := v.Reindex(t.Context())
	must(t, err)
	same(t, fmt.Sprint(result), "{41 16 40 true}")
	index := onDisk(t, v, IndexFile)
	if !strings.HasPrefix(index, before) || !strings.HasSuffix(index, after) || strings.Contains(index, "Gone") || !strings.Contains(index, "and 25 older") {
		t.Error(index)
	}
	if result, err = v.Reindex(t.Context()); err != nil || result.Changed {
		t.Errorf("a second rebuild: %+v, %v", result, err)
	}
}

func TestAnEleventhStandingLessonRetiresTheOldest(t *testing.T) {
	v := scratch(t)
	_, err := v.Update(t.Context(), "Add", func(c *Change) error {
		must(t, c.AddStandingLesson("theirs", theirProject, false))
		for _, i := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10} {
			must(t, c.AddStandingLesson(fmt.Sprint("lesson ", i), ourProject, false))
		}
		return c.RemoveStandingLesson("lesson 5", ourProject)
	})
	must(t, err)
	index := onDisk(t, v, IndexFile)
	same(t, fmt.Sprint(strings.Count(index, "- lesson"), strings.Count(index, "theirs"), strings.Count(index, "lesson 5")), "9 1 0")
	same(t, onDisk(t, v, "Reflections/retired-lessons.md"), "# Retired lessons\n\n- lesson 0 #project/shop-1\n")
}

func TestAProjectsFactInASharedNoteStaysItsOwn(t *testing.T) {
	v := scratch(t)
	put(t, v, "Knowledge/Deploys.md", "# Deploys\r\n\r\nThey go out on Tuesdays.\r\n\r\nRelated: [[ci]]")
	_, err := v.Capture(t.Context(), ourProject, someDay, Fact{Text: "A deploy needs a green build"})
	must(t, err)
	same(t, onDisk(t, v, "Knowledge/Deploys.md"), "# Deploys\r\n\r\nThey go out on Tuesdays.\r\n- A deploy needs a green build #project/shop-1\r\n\r\nRelated: [[ci]]\r\n")
	if _, err := v.Capture(t.Context(), ourProject, someDay, Fact{Text: "They go out on Fridays", Replace: "tuesdays"}); err == nil {
		t.Error("one project changed a general fact without saying so")
	}
}

func TestSearchRanks(t *testing.T) {
	v := scratch(t)
	for name, content := range map[string]string{
		"title": "# Retry policy\nThree times.\n", "body": "# Queue\nJobs are retried at night.\n", "common": "# Jobs\nJobs, jobs.\n",
		"rare": "# Cron\nJobs use backoff.\n", "han": "# Notes\n数据库连接很慢\n",
	} {
		put(t, v, "Knowledge/"+name+".md", content)
	}
	for words, want := range map[string]string{"RETRIES": "title body ", "the backoff of jobs": "rare common body ", "连接": "han ", "zebra": ""} {
		hits, err := v.Search(Query{Words: words})
		must(t, err)
		got := ""
		for _, hit := range hits {
			got += strings.TrimSuffix(strings.TrimPrefix(hit.Path, "Knowledge/"), ".md") + " "
		}
		same(t, got, want)
	}
}

func TestAnAnswerReplacesOnlyItsOwnEarlierOne(t *testing.T) {
	v := scratch(t)
	put(t, v, "Profiles/taste-profile.md", "# Mine\n\n## Design\n**Q: An older question?**\nAn older answer\n")
	questions, err := v.Questions(Taste)
	must(t, err)
	code := questions[5]
	for _, code.Answer = range []string{"First\n## Not a heading\n\n```\nmore", "Second"} {
		must(t, v.Answer(t.Context(), Taste, []Question{code}))
	}
	_, design, _ := strings.Cut(onDisk(t, v, "Profiles/taste-profile.md"), "## Design\n")
	same(t, design, "**Q: An older question?**\nAn older answer\n\n**Q: "+code.Text+"**\nSecond\n")
}
