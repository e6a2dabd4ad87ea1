package manual

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed closing.roff
var closing string

// Man is the man page, as roff. The date is that of the release, as 2006-01-02.
func Man(root *cobra.Command, date string) string {
	var out strings.Builder
	fmt.Fprintf(&out, ".TH LOOPGATE 1 %s \"loopgate %s\" \"User Commands\"\n.nh\n.ad l\n", date, root.Version)
	fmt.Fprintf(&out, ".SH NAME\nloopgate \\- %s\n.SH SYNOPSIS\n.B %s\n.SH DESCRIPTION\n", roff(root.Short), synopsis(root))
	writeCommand(&out, root)
	fmt.Fprintf(&out, ".PP\n%s\n", roff(aboutRun))
	for _, g := range groupsOf(root) {
		fmt.Fprintf(&out, ".SH \"%s\"\n", strings.ToUpper(g.title))
		for _, command := range withSubcommands(g.commands) {
			fmt.Fprintf(&out, ".SS \"%s\"\n", roff(synopsis(command)))
			writeCommand(&out, command)
		}
	}
	return out.String() + closing
}

func writeCommand(out *strings.Builder, command *cobra.Command) {
	for i, p := range paragraphs(command) {
		if i > 0 {
			out.WriteString(".PP\n")
		}
		if laidOut(p) {
			fmt.Fprintf(out, ".nf\n%s\n.fi\n", roff(p))
		} else {
			fmt.Fprintln(out, roff(p))
		}
	}
	for _, flag := range flagsOf(command.NonInheritedFlags()) {
		fmt.Fprintf(out, ".TP\n.B %s\n%s\n", roff(flag.name), roff(flag.text))
	}
	fmt.Fprintf(out, ".PP\n.nf\n%s\n.fi\n", roff(command.Example))
}

// roff keeps text from being read as a request, and keeps dashes and quotes fit to paste into a shell.
func roff(text string) string {
	var out strings.Builder
	for i, r := range text {
		escape, special := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}[r]
		switch {
		case special:
			out.WriteString(escape)
		case r == '.' && (i == 0 || text[i-1] == '\n'):
			out.WriteString(`\&.`)
		case r > '~':
			fmt.Fprintf(&out, `\[u%04X]`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
