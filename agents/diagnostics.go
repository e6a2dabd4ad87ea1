package agents

import (
	"bytes"
	"strings"

	"loopgate/internal/text"
)

const maxDiagnosticLine = 2 << 10

// diagnostics reads stderr, keeping what may explain a failure.
type diagnostics struct {
	t    *transcript
	line []byte
	kept *text.Window
}

func (d *diagnostics) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		d.line = append(d.line, piece[:min(len(piece), maxDiagnosticLine-len(d.line))]...)
		if piece[len(piece)-1] == '\n' {
			d.endLine()
		}
	}
	return len(p), nil
}

func (d *diagnostics) endLine() {
	line := text.Line(string(d.line))
	d.line = d.line[:0]
	d.t.deny(codexDenial(line))
	switch {
	case strings.Contains(line, "Retrying after"), strings.HasPrefix(line, "Attempt ") && strings.Contains(line, "Retrying"):
		// Gemini reports its retries only here. What it went on to retry is not why the call ended.
		d.t.retry(line, 0)
	case line != "" && !strings.HasPrefix(line, "at "): // stack frames crowd out the message
		_, _ = d.kept.Write([]byte(line + "\n"))
	}
}

func (d *diagnostics) String() string {
	d.endLine()
	return strings.TrimSpace(d.kept.String())
}
