package diffview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"loopgate/tui/theme"
)

func patchOf(path string, lines ...string) string {
	return "diff --git a/" + path + " b/" + path + "\n--- a/x\n+++ b/x\n" + strings.Join(lines, "\n") + "\n"
}

func viewOf(t *theme.Theme, width int, patch string) *View {
	v := New(t, Parse(patch))
	v.Resize(width, 40)
	return v
}

// drawn is the view with each run of spaces as one.
func drawn(v *View) string {
	var rows []string
	for _, row := range v.Draw(true) {
		rows = append(rows, strings.Join(strings.Fields(row), " "))
	}
	return strings.Join(rows, "\n")
}

func TestWhatWouldBeHiddenIsShown(t *testing.T) {
	for patch, want := range map[string]string{
		patchOf("a b/c", "@@ -1,2 +1 @@", "--- a comment", "+\ufeffif x \u202e{\x1b[8m\xe9\r"):        "›a b/c +1 -1\n1 - -- a comment\n1 + <U+FEFF>if x <U+202E>{^[[8m<E9>^M",
		patchOf("dos", "@@ -1 +1 @@", "-a\r", "+b\r"):                                                 "›dos +1 -1 CRLF\n1 - a\n1 + b",
		patchOf("unix", "@@ -1 +1 @@", "-a\r", "+a"):                                                  "›unix +1 -1\n1 - a^M\n1 + a",
		patchOf("tabs", "@@ -1 +1 @@", "-\ta", "+    a"):                                              "›tabs +1 -1\n1 - → a\n1 + a",
		patchOf("end", "@@ -1 +1 @@", "-a", "+a", `\ No newline at end of file`):                      "›end +1 -1\n1 - a\n1 + a\nno newline at the end",
		"diff --git \"a/tab\\033\" \"b/tab\\033\"\nold mode 100644\nnew mode 100755\n":                "›tab^[\nold mode 100644\nnew mode 100755",
		"diff --git a/old b/newer\nsimilarity index 100%\nrename from old\nrename to newer\n":         "›old → newer",
		"diff --git a/p b/p\nnew file mode 100644\nindex 0..1\nBinary files /dev/null and b/p differ": "›p new\na binary file, which is not shown",
		"diff --git a/l b/l\ndeleted file mode 100644\n@@ -1 +0,0 @@\n-a\n" +
			"diff --git a/l b/l\nnew file mode 120000\n@@ -0,0 +1 @@\n+/etc\n": "›l +1 -1\na symbolic link\n1 - a\n1 + /etc",
	} {
		if got := drawn(viewOf(theme.Plain(), 80, patch)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestSideBySidePairsLinesThatLookAlike(t *testing.T) {
	v := viewOf(theme.Plain(), 120, patchOf("a", "@@ -1,2 +1,3 @@", "-return total(a)", "+// Why.", "+return total(a, b)", " end"))
	if got, want := drawn(v), "›a +2 -1\n│ 1 + // Why.\n1 - return total(a) │ 2 + return total(a, b)\n2 end │ 3 end"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	v.Move(2)
	if v.Resize(80, 40); !strings.Contains(drawn(v), "› 2 + return") {
		t.Errorf("the cursor left its line:\n%s", drawn(v))
	}
}

func TestChangedWordsAreMarkedWithoutColour(t *testing.T) {
	patch := patchOf("a.go", "@@ -1 +1 @@", "-return größe(a) < limit", "+return größe(a) <= most")
	row := viewOf(theme.New(true, theme.NoColor), 80, patch).Draw(false)[2]
	if underlined := string(penOf(theme.New(true, theme.NoColor).AddedWord)); !strings.Contains(row, "return größe(a) <"+underlined+"= most\x1b[0m") ||
		strings.Contains(row, "\x1b[3") {
		t.Errorf("%q", row)
	}
	if changedWords("an entirely new thought", "return a") != nil {
		t.Error("words are marked in lines that have nothing in common")
	}
}

func TestColoursKnowOfAStringThatOpensAboveTheHunk(t *testing.T) {
	v := viewOf(theme.New(true, theme.Colors256), 80, patchOf("a.py", "@@ -5 +5 @@", "-old", "+if"))
	v.Fill(v.Wanted()[0].Filler()("'''\n\n\n\nif\n'''\n"))
	if frame := strings.Join(v.Draw(false), "\n"); !strings.Contains(frame, string(penOf(v.theme.Warning))+"if") {
		t.Errorf("%q", frame)
	}
}

func TestSearchVisitsEachMatchInBothDirections(t *testing.T) {
	v := viewOf(theme.Plain(), 120, patchOf("a", "@@ -1,2 +1,2 @@", "-key 1", "-key 2", "+key 3", "+key 4")+patchOf("b", "@@ -1 +1 @@", "-x", "+KEY"))
	v.Files[1].Viewed = true
	v.Search("key")
	var got string
	for _, forward := range []bool{true, true, true, true, true, true, false, false, false, false, false} {
		v.StepMatch(forward)
		got += fmt.Sprint(v.search.at)
	}
	if got != "12345154321" || !strings.Contains(drawn(v), "KEY") {
		t.Errorf("visited %s in\n%s", got, drawn(v))
	}
}

func FuzzView(f *testing.F) {
	f.Add(patchOf("a.go", "@@ -2 +2 @@ \x1b[1m", "-漢字 é 1️⃣ x", "+漢字\u0301 é\t👩‍💻\x1b]0;x\a\xff"), "\r\n\x1b\n", 12, "jjVkoOs/ }n]")
	f.Add("diff --git \nrename to \n@@ -99999999999 +1 @@\n+\n@@ -1 +1 @@\n+a\n-b\n+c\n\\", "", 1, "sjo/}[")
	f.Fuzz(func(t *testing.T, patch, content string, width int, keys string) {
		width = 1 + max(width%200, -width%200)
		v := viewOf(theme.Plain(), width, patch)
		for _, file := range v.Wanted() {
			file.Notes = []Note{{Place: Place{Line: 1, EndLine: 2}, Title: content, Text: content}}
			v.Fill(file.Filler()(content))
		}
		for _, key := range keys {
			switch key {
			case 'j', 'k':
				v.Move(int('j'-key)*2 + 1)
			case 'o', 'O':
				v.Expand(key == 'O')
			case 'V':
				v.Select(true)
			case 's':
				v.SetSplit(!v.Split())
			case '/':
				v.Search("é")
				v.StepMatch(true)
			case '}':
				v.StepHunk(true)
			case 'n':
				v.StepNote(true)
			default:
				v.StepFile(key == ']')
			}
			v.Target()
			for _, row := range append(v.Draw(true), v.List(width, 3)...) {
				if strings.ContainsAny(row, "\x1b\a\r\n\t") || ansi.StringWidth(row) > width {
					t.Fatalf("%q in %d cells", row, width)
				}
			}
		}
	})
}
