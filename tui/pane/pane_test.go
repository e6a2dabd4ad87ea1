package pane

import (
	"fmt"
	"strings"
	"testing"

	"loopgate/state"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

func newPane(lines int) *Pane {
	p := New(theme.Plain())
	p.Resize(30, 3)
	for i := range lines {
		say(p, fmt.Sprintf("line %d\n", i))
	}
	return p
}

func say(p *Pane, text string) { p.Add(state.Output{Kind: state.Text, Text: text}) }

func expect(t *testing.T, p *Pane, want string) {
	t.Helper()
	if got := strings.Join(p.Draw(), "|"); got != want {
		t.Fatalf("the pane shows %q, want %q", got, want)
	}
}

func TestFragmentsJoinUp(t *testing.T) {
	p := newPane(0)
	for _, fragment := range []string{"a **bo", "ld** word\n`", "``\n- co", "de\x1b[2J"} {
		say(p, fragment)
	}
	expect(t, p, "a bold word|```|  - code")
}

func TestScrollingHoldsAgainstNewOutput(t *testing.T) {
	p := newPane(10)
	expect(t, p, "line 7|line 8|line 9")
	p.Scroll(-2)
	say(p, "new\n")
	expect(t, p, "line 5|line 6|line 7")
	p.Scroll(-scroll.End)
	expect(t, p, "line 0|line 1|line 2")
	p.Scroll(50)
	p.Summarise([]string{"verdict"})
	expect(t, p, "line 9|new|verdict")
}

func TestOldOutputIsLetGo(t *testing.T) {
	p := newPane(5)
	p.Scroll(-1)
	say(p, strings.Repeat("x\n", 3*mostEntries))
	say(p, strings.Repeat("日本", 2<<20))
	if kept := p.log.next - p.log.first; kept > mostEntries || p.log.bytes > mostBytes+longestLine {
		t.Errorf("%d entries and %d bytes are kept", kept, p.log.bytes)
	}
	if rows := p.Draw(); !p.Dropped() || len(rows) != 3 || strings.Trim(rows[0], "日本") != "" {
		t.Errorf("dropped %t, rows %q", p.Dropped(), rows)
	}
}

func TestToolCallsFold(t *testing.T) {
	p := newPane(0)
	p.Add(state.Output{Kind: state.ToolCall, Tool: "Read", Text: "a.go", ID: "1"})
	p.Add(state.Output{Kind: state.ToolCall, Tool: "Bash", Text: "make", ID: "2"})
	p.Add(state.Output{Kind: state.ToolResult, Text: "package a", ID: "1"})
	expect(t, p, "▸ Read a.go ✓|▸ Bash make")
	p.Add(state.Output{Kind: state.ToolResult, Text: "no rule", ID: "2", Failed: true})
	p.Toggle()
	expect(t, p, "▸ Read a.go ✓|▾ Bash make ✗|│ no rule")
	p.Click(1)
	p.ChooseTool(-1)
	p.Toggle()
	expect(t, p, "▾ Read a.go ✓|│ package a|▸ Bash make ✗")
}

func TestSearchGoesRoundAndLooksInResults(t *testing.T) {
	p := newPane(20)
	p.Add(state.Output{Kind: state.ToolCall, Tool: "Grep", ID: "1"})
	p.Add(state.Output{Kind: state.ToolResult, Text: "a\nb\nc\nd\nin LINE 4 too", ID: "1"})
	p.Search("Line 4")
	p.Next(1)
	expect(t, p, "│ c|│ d|│ in LINE 4 too")
	p.Next(1)
	expect(t, p, "line 3|line 4|line 5")
	if p.Search("absent"); p.Next(1) {
		t.Error("found what is not there")
	}
}
