package mission

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const sample = `---
deadline: 2099-01-31T18:00:00+01:00
---

# Background

The API is old.

# Mission

Move it to FastAPI.

# Requirements

1. Tests pass
2. Flask is gone

# Constraints

3. No URL changes

# References

- docs/api.md
`

func TestAnAnchorReadsTheSameHoweverItIsWritten(t *testing.T) {
	want, err := parseAnchor("a.md", sample)
	if err != nil || want.Markdown() != sample || !slices.Equal(want.Rules(), []string{"Tests pass", "Flask is gone", "No URL changes"}) {
		t.Fatalf("%v:\n%s", err, want.Markdown())
	}
	for name, changes := range map[string][]string{
		"windows":          {"\n", "\r\n", "---\nd", "\ufeff---\r\nd"},
		"under a title":    {"# Background", "# The plan\n\n## Background", "# ", "## "},
		"shouted":          {"# Requirements", "#REQUIREMENTS:", "# Constraints", "**Constraint**"},
		"underlined":       {"# Mission", "Mission\n=======", "# Requirements", "Requirements\n------------"},
		"on the same line": {"# Mission\n\n", "# Mission: "},
		"bullets":          {"1. ", "- [ ] ", "2. ", "* ", "3. ", "• "},
		"indented":         {"1. ", "  1) ", "2. ", "  2) "},
		"wrapped":          {"Tests pass", "Tests\npass", "Flask is gone", "Flask is\n\n   gone"},
		"grouped":          {"1. ", "## Tests\n1. ", "2. ", "## Code\n2. "},
		"bare lines":       {"1. ", "", "2. ", "", "3. ", ""},
		"other sections":   {"# References", "# Ideas\n\n1. Not a rule\n\n# References"},
		"tagged":           {"deadline: 2099-01-31T18:00:00+01:00", "tags:\n  - work\nDeadline: \"2099-01-31 18:00 +0100\" # firm"},
	} {
		got, err := parseAnchor("a.md", strings.NewReplacer(changes...).Replace(sample))
		if err != nil || got.Markdown() != sample {
			t.Errorf("%s: %v:\n%s", name, err, got.Markdown())
		}
	}
}

func TestRulesOfALooseAnchor(t *testing.T) {
	for source, want := range map[string][]string{
		"# Mission\nGo\n# Constraints\nDo not touch:\n- a\n- b":                                      {"Go", "Do not touch: a", "Do not touch: b"},
		"# Mission\nGo.\n\nKnown traps:\n\n1. a\n2. b":                                               {"Go."},
		"# Mission\nGo.\n\n1. a\n2. b\n## Out of scope\n- c":                                         {"Go.", "a", "b"},
		"# Mission\nMake it fit:\n\n- a\n  ```\n- b\n  ```\n- [ ] c":                                 {"Make it fit: a ``` - b ```", "Make it fit: c"},
		"# Mission\nGo\n# Requirements\nID | Must\n--|:-:\n1 | a \\| b\n2 |":                         {"ID: 1; Must: a | b", "ID: 2"},
		"# Mission\nGo\n## 7. ✅ Success Criteria *(firm)*\n<!--\n- no\n-->\n- a\n- b":                {"Go", "a", "b"},
		"---\nstatus: open\n---\n# X: Requirements 2\nGo\n## Key requirements\n- a":                  {"a"},
		"# T\nGo\n## Stack\n- Pi\n## Rules\n- It must hum\n## What's left\n- b\n## More":             {"Go Pi", "It must hum", "b"},
		"# Mission\nGo\n- a\n# System requirements\n- b":                                             {"Go", "a", "b"},
		"# Mission\nGo\n# Non-functional requirements\n- b":                                          {"Go", "b"},
		"# Mission\nGo\n# Requirements\n- a\n- [-] b\n  - c\n# Future requirements\n- d":             {"a"},
		"Go\n## REMOVED Requirements\n### Requirement: a\n## ADDED Requirements\n### Requirement: b": {"b"},
		"# Mission\nGo\n# Checks\n- test coverage above 80%\n- find no TODO\n- sh a.sh --no-cache":   {"Go", "test coverage above 80%", "find no TODO"},
		"# Mission\nGo\n# Success criteria\n- a\n\nOut of scope:\n- b\n# Deliverables\n- c":          {"Go", "a", "c"},
		"Go\n### Requirement: a\n#### Examples\n- b\n### Requirement: c":                             {"a", "c"},
		"Fix the\nparser": {"Fix the parser"},
		"# Mission\nDo both:\n1. One\n   - in full\n2. Two":        {"One - in full", "Two"},
		"# Purpose\nKeep it green\n# Constraint\nNo new packages.": {"Keep it green", "No new packages."},
		"# Mission\nPrint\n```\n# Requirements\n1. no\n```":        {"Print ``` # Requirements 1. no ```"},
	} {
		if got, err := parseAnchor("a.md", source); err != nil || !slices.Equal(got.Rules(), want) {
			t.Errorf("%q: %v, %q", source, err, got.Rules())
		}
	}
}

func TestChecksOfAnAnchor(t *testing.T) {
	anchor, err := parseAnchor("a.md", "---\nchecks:\n  - {name: lint, run: make lint}\n  - make vet\ntags: x\n---\n# Mission\nGo\n# Checks\n"+
		"- `make test` passes\n- sh ok.sh\n- sh is not the only shell that works\n\n```sh\n# all of it\n$ make \\\n  all\n```\n")
	var commands []string
	for _, check := range anchor.Checks {
		commands = append(commands, check.Run)
	}
	if want := []string{"make lint", "make vet", "make all", "make test", "sh ok.sh"}; err != nil || !slices.Equal(commands, want) {
		t.Errorf("%v: %q, want %q", err, commands, want)
	}
	if want := []string{"Go", "sh is not the only shell that works"}; !slices.Equal(anchor.Rules(), want) {
		t.Errorf("%q, want %q", anchor.Rules(), want)
	}
}

func TestABadAnchorNamesItsFault(t *testing.T) {
	for source, want := range map[string]string{
		" \n":                                  "a.md: says nothing to achieve",
		"# Mission\n# Requirements\n1. x":      "a.md: says nothing to achieve",
		"# Mission\nx\n# Purpose\ny":           "both a Mission and a Purpose",
		"---\ndeadline: 01/02/2099\n---\nx":    "a.md:2: the deadline",
		"---\nbudget: $5\n---\nx":              `a.md:2: "budget" is not a setting`,
		"---\ndealine: 2h\n---\nx":             `"dealine" is not a setting`,
		"---\ntags: x\nchecks: true\n---\nx":   "a.md:3",
		"---\n\n":                              "a.md:1: the front matter never ends",
		"# Mission\nx\n# Requirments\n1. y":    `a.md:3: the section "requirments" would not be audited`,
		"# Mission\n```\n# Requirements\n1. y": "a.md:2: this code block never ends",
		strings.Repeat("1. x\n", 101):          "at most 100",
		strings.Repeat("x", 65<<10):            "over 64 KiB",
	} {
		if _, err := parseAnchor("a.md", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %s", source, err, want)
		}
	}
}

func TestParseDeadline(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.FixedZone("", 3600))
	for typed, want := range map[string]time.Duration{"8h": 8 * time.Hour, "in 90 minutes": 90 * time.Minute,
		"2030-01-02 09:00": 21 * time.Hour, "2030-01-01T12:00:00Z": time.Hour} {
		if at, err := ParseDeadline(typed, now); err != nil || at.Sub(now) != want {
			t.Errorf("%q: %v, %v", typed, at, err)
		}
	}
	for _, typed := range []string{"8", "friday", "2030-01-02", "2030-01-01 11:00"} {
		if at, err := ParseDeadline(typed, now); err == nil {
			t.Errorf("%q was read as %v", typed, at)
		}
	}
}

// FuzzAnchor checks that no answer of the interview can add a rule to the file, or hide one.
func FuzzAnchor(f *testing.F) {
	for _, seed := range []string{sample, "```", "Requirements\n1. x", "a\n===", "---", "# Purpose", "#", "a\n# b\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		_, _ = parseAnchor("a.md", answer)
		written := Anchor{Background: answer, Goal: "Goal x " + answer, Requirements: []string{"one", "two"}, Constraints: []string{"three"}}
		if read, err := parseAnchor("a.md", written.Markdown()); len(answer) < 8<<10 && (err != nil || !reflect.DeepEqual(read.Rules(), written.Rules())) {
			t.Fatalf("%v: %q from:\n%s", err, read.Rules(), written.Markdown())
		}
	})
}

func TestBulletsInSectionsOfTheWorkAreAudited(t *testing.T) {
	const proposal = "# Tasks app\nStack changes.\n## Today\n- slow\n## What Changes\n### 1. Order\n- sort\n### 2. Graph\n- draw\n## Impact\n- the parser\n"
	a, err := parseAnchor("proposal.md", proposal)
	if rules := a.Rules(); err != nil || len(rules) != 3 || rules[1] != "sort" || rules[2] != "draw" {
		t.Errorf("got %q, %v", rules, err)
	}
}

func TestAScenarioIsAuditedWhole(t *testing.T) {
	for source, want := range map[string][]string{
		"### Requirement: Export\n\nIt SHALL write CSV.\n#### Scenario: Full\n- **WHEN** a\n- **THEN** b:\n  - c\n- **AND** d\n#### Scenario: Empty\n- **AND** e": {
			"Export: It SHALL write CSV.", "**WHEN** a **THEN** b: - c **AND** d", "**AND** e",
		},
		"# Requirements\nGiven a\nAnd b\nWhen c\nThen d\nWhen e\nThen f\nGiven g": {"Given a And b When c Then d", "When e Then f", "Given g"},
		"# Requirements\n- When a, b\n- When c, d\n- Log it\n- And e":             {"When a, b", "When c, d", "Log it", "And e"},
		"# Requirements\n1. When a, b\n2. Then c":                                 {"When a, b", "Then c"},
		"### Requirement: It hums\nNotes:\n- a\n### Requirement: b\n- c must":     {"It hums", "b", "c must"},
	} {
		if got, err := parseAnchor("a.md", "Go\n"+source); err != nil || !slices.Equal(got.Rules(), want) {
			t.Errorf("%q: %v, %q", source, err, got.Rules())
		}
	}
}
