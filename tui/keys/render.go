package keys

import (
	"cmp"
	"fmt"
	"strings"

	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

var spellings = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", " ": "space", "pgdown": "pgdn"}

func spell(key string) string { return cmp.Or(spellings[key], key) }

func (b Binding) spelled() []string {
	var names []string
	for _, key := range b.Keys {
		names = append(names, spell(key))
	}
	return names
}

// Hint is the binding as the footer shows it: "a approve".
func (b Binding) Hint(t *theme.Theme) string {
	return t.Key.Render(cmp.Or(b.Label, spell(b.Keys[0]))) + " " + t.Muted.Render(b.Short)
}

// Footer lays out as many of the bindings as fit, in order, and always those in last.
func Footer(t *theme.Theme, width int, bindings []Binding, last ...Binding) string {
	line, end := "", ""
	for _, b := range last {
		end += " " + b.Hint(t) + " "
	}
	for _, b := range bindings {
		longer := line + " " + b.Hint(t) + " "
		if layout.Width(longer+end) > width {
			break
		}
		line = longer
	}
	return layout.Fit(line+end, width)
}

// Page lays out sections for the help screen.
func Page(t *theme.Theme, width int, sections []Section) []string {
	const column = 14
	var lines []string
	for i, section := range sections {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, t.Title.Render(section.Title))
		for _, b := range section.Bindings {
			names := strings.Join(b.spelled(), " ")
			lead := "  " + t.Key.Render(layout.Fit(names, max(column, layout.Width(names)))) + " "
			lines = append(lines, layout.Hang(lead, b.Help, width)...)
		}
	}
	return lines
}

// Markdown is the text of docs/keys.md.
func Markdown(sections []Section) string {
	var page strings.Builder
	page.WriteString("# Keys\n\n<!-- Written by `go test ./tui -run TestKeysPage -update`. -->\n\n" +
		"The footer shows the keys that work now, and `?` lists all those of the screen. A text field that has the focus\n" +
		"takes every printable key. Pasted text never counts as a key. [Screens](screens.md) says what each screen shows.\n")
	for _, section := range sections {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Action |\n|---|---|\n", section.Title)
		for _, b := range section.Bindings {
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.Join(b.spelled(), "` `"), b.Help)
		}
	}
	return page.String()
}
