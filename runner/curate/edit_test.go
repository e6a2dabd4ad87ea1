package curate

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"loopgate/internal/mdfile"
	"loopgate/runner/internal/rulefile"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "XDG_STATE_HOME", "LOOPGATE_RUN", "OPENCLAW_WORKSPACE_DIR", "OPENCLAW_STATE_DIR", "GEMINI_CLI_HOME"} {
		_ = os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

type fataler interface{ Fatal(...any) }

func must(t fataler, errs ...error) {
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// project makes a home and a project in it, and returns the paths of its MEMORY.md and CLAUDE.md.
func project(t *testing.T) (p *Place, memory, rules string) {
	t.Setenv("HOME", t.TempDir())
	root := filepath.Join(os.Getenv("HOME"), "shop")
	must(t, os.MkdirAll(filepath.Join(root, ".git"), 0o755))
	p, err := Locate(root)
	must(t, err, os.MkdirAll(p.memoryDir(), 0o755))
	return p, filepath.Join(p.memoryDir(), memoryName), p.in("CLAUDE.md")
}

func contentOf(t fataler, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// shapes are blocks as people and agents write them. Each @ becomes a word of that block's own.
var shapes = []string{
	"- @", "* @ @\n  @", "1. @\n   - @\n   - @", "+ @\n\n  @", "- @\nlazy @", "-\t@\n\t@", "@ @\n@", "@\n\n**Why:** @",
	"- @:\n  ```sh\n  # @\n\n  - @\n      deep\n  ```", "@:\n\n````\n```\n## @\n````", "- @\n~~~\n---\n  @\n~~~", "| @ | @ |\n|---|---|\n| a | b |", "```\n@\n```",
}

// document draws Markdown, and the blocks that it was made of.
func document(t *rapid.T, prefix string) (lines []string, blocks []rulefile.Block) {
	if rapid.Bool().Draw(t, "frontmatter") {
		lines = []string{"---", "tags:", "  - one", "---"}
	}
	for i := range rapid.IntRange(1, 6).Draw(t, "blocks") {
		switch filler := rapid.SampledFrom([]string{"", "", "## Notes\n", "Tests\n=====\n\n", "<!--\n- hidden\n-->\n", "***\n\n"}).Draw(t, "filler"); filler {
		case "":
		default:
			lines = append(lines, mdfile.Texts(mdfile.Split(filler))...)
		}
		own := strings.Split(strings.ReplaceAll(rapid.SampledFrom(shapes).Draw(t, "shape"), "@", fmt.Sprintf("%sé%c", prefix, 'a'+i)), "\n")
		blocks, lines = append(blocks, rulefile.Block{Start: len(lines), End: len(lines) + len(own)}), append(append(lines, own...), "")
	}
	return lines[:len(lines)-1], blocks
}

// saved is the bytes of some lines, in one of the forms that editors give them.
func saved(t *rapid.T, lines []string) []byte {
	end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
	content := strings.Join(lines, end) + rapid.SampledFrom([]string{end, "", end + end}).Draw(t, "file end")
	switch rapid.IntRange(0, 2).Draw(t, "encoding") {
	case 0:
		return []byte(content)
	case 1:
		return []byte("\ufeff" + content)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + content)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return data
}

func TestParseFindsTheBlocksThatWereWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines, want := document(t, "w")
		got := rulefile.Parse(lines).Blocks
		if !slices.EqualFunc(got, want, func(a, b rulefile.Block) bool { return a.Start == b.Start && a.End == b.End }) {
			t.Fatalf("got %v, want %v in\n%s", got, want, strings.Join(lines, "\n"))
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, shape := range append(shapes, "---\na:", "<!--", "```", "- ", "-\n-\n===", "\r\r\n\r", "[a](b.md)", "`` ` ``", "v", "~/ @ ./ **") {
		f.Add(shape)
	}
	f.Fuzz(func(t *testing.T, content string) {
		lines := mdfile.Split(content)
		if mdfile.Join(lines) != content {
			t.Fatal("the lines do not add up to the file")
		}
		texts, done := mdfile.Texts(lines), 0
		for _, b := range rulefile.Parse(texts).Blocks {
			if b.Start < done || b.End <= b.Start || b.End > len(texts) || rulefile.IsBlank(texts[b.Start]) {
				t.Fatalf("block %v after line %d", b, done)
			}
			done = b.End
			prose, code := rulefile.Divide(asParagraph(texts[b.Start:b.End]))
			if s := stated(prose, code); len(s.words) > 0 && (!s.covers(s) || s.contradicts(s) != "") {
				t.Fatalf("%q does not agree with itself", prose)
			}
			references(prose)
		}
	})
}

func sayings(t fataler, p *Place, path string) (said []string) {
	m, err := p.Read("")
	must(t, err)
	for _, e := range m.sourceAt(path).entries {
		said = append(said, e.prose+"|"+e.code)
	}
	slices.Sort(said)
	return said
}

func TestPromoteMovesOneEntryAndUndoRestoresEveryByte(t *testing.T) {
	p, memory, rules := project(t)
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		notes, blocks := document(t, "note")
		others, _ := document(t, "rule")
		source, target := saved(t, notes), saved(t, others)
		must(t, os.WriteFile(memory, source, 0o644), os.WriteFile(rules, target, 0o644))
		notesBefore, rulesBefore := sayings(t, p, memory), sayings(t, p, rules)
		b := rapid.SampledFrom(blocks).Draw(t, "promoted")
		m, err := p.Read("")
		must(t, err)
		plan, err := m.Promote(ctx, Promotion{Entry: fmt.Sprint(rapid.IntRange(b.Start+1, b.End).Draw(t, "line"))})
		must(t, err)
		must(t, plan.Apply(ctx))
		notesAfter, rulesAfter := sayings(t, p, memory), sayings(t, p, rules)
		if len(rulesAfter) != len(rulesBefore)+1 || !slices.Equal(setOf(slices.Concat(notesBefore, rulesBefore)), setOf(slices.Concat(notesAfter, rulesAfter))) {
			t.Fatalf("%q and %q became %q and %q by\n%s", notesBefore, rulesBefore, notesAfter, rulesAfter, plan.Diff)
		}
		if rapid.Bool().Draw(t, "edited since") {
			for _, path := range []string{memory, rules} {
				f, err := readFile(path)
				must(t, err, f.write(mdfile.Splice(f.lines, len(f.lines), 0, []string{"", "- zebra"})))
			}
			_, err = p.Undo(ctx, false)
			must(t, err)
			if notes, rules := sayings(t, p, memory), sayings(t, p, rules); !slices.Equal(notes, setOf(append(notesBefore, "zebra|"))) || !slices.Equal(rules, setOf(append(rulesBefore, "zebra|"))) {
				t.Fatalf("after undo: %q and %q", notes, rules)
			}
		} else if _, err := p.Undo(ctx, false); err != nil || contentOf(t, memory) != string(source) || contentOf(t, rules) != string(target) {
			t.Fatalf("undo did not restore the files: %v", err)
		}
	})
}

func TestAFileThatChangedSinceThePreviewStopsThePromotion(t *testing.T) {
	p, memory, rules := project(t)
	for _, changed := range []string{memory, rules} {
		must(t, os.WriteFile(memory, []byte("- Use tabs\n"), 0o644))
		m, err := p.Read("")
		must(t, err)
		plan, err := m.Promote(t.Context(), Promotion{Entry: "1"})
		must(t, err, os.WriteFile(changed, []byte("- Mine\n"), 0o644))
		if err := plan.Apply(t.Context()); !errors.Is(err, errChanged) || contentOf(t, changed) != "- Mine\n" || len(p.undoRecords()) > 0 {
			t.Errorf("%s: %v", changed, err)
		}
	}
}

func TestTheNoteStaysIfTheRuleCannotBeWritten(t *testing.T) {
	p, memory, _ := project(t)
	must(t, os.WriteFile(memory, []byte("- Use tabs\n"), 0o644), os.Symlink("nowhere", p.in(".github")))
	m, err := p.Read("")
	must(t, err)
	plan, err := m.Promote(t.Context(), Promotion{Entry: "1", Target: copilot})
	must(t, err)
	if err := plan.Apply(t.Context()); err == nil || contentOf(t, memory) != "- Use tabs\n" || len(p.undoRecords()) > 0 {
		t.Errorf("got %v", err)
	}
}

// The long name is the one that Claude Code 2.1.358 gave.
func TestSlug(t *testing.T) {
	a, b := strings.Repeat("a", 120), strings.Repeat("b", 100)
	for path, want := range map[string]string{
		"/home/me/my_app.v2":       "-home-me-my-app-v2",
		"/srv/" + a + "/é😀_x." + b: "-srv-" + a + "-----x-" + b[:68] + "-bcc4nl",
	} {
		if got := slug(path); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASecretSplitByAControlCharacterIsNotPromoted(t *testing.T) {
	p, memory, _ := project(t)
	must(t, os.WriteFile(memory, []byte("- Deploy with AKIA\x07"+strings.Repeat("Q7", 8)+"\n"), 0o644))
	m, err := p.Read("")
	must(t, err)
	if _, err := m.Promote(t.Context(), Promotion{Entry: "1"}); err == nil || !strings.Contains(err.Error(), "an AWS key") {
		t.Errorf("got %v", err)
	}
}
