package checks

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"loopgate/specs"
	"loopgate/state"
)

// lint is one run of a linter or type checker.
type lint struct {
	issues   []string
	warnings []string // each counts as half an issue
	halfAt   float64
	// blind says why the tool could not look. A file that does not parse has few issues.
	blind string
}

func (l *lint) grade(how specs.Score, ran state.CheckResult, standard *state.Score) (graded, error) {
	all := append(l.issues, l.warnings...)
	g := graded{clean: len(l.issues) == 0 && ran.Passed, detail: cmp.Or(strings.Join(all, "\n"), "no issues")}
	switch {
	case l.blind != "":
		return g, errors.New(l.blind)
	case strings.Contains(ran.Output, "No Python files found"):
		return g, errors.New("it found no file to check")
	case !ran.Passed && len(all) == 0:
		return g, crashed(ran)
	}
	g.Raw = float64(len(l.issues)) + float64(len(l.warnings))/2
	g.Value = 1 / (1 + g.Raw/cmp.Or(how.HalfAt, l.halfAt))
	g.Summary, g.Items, g.causes = state.Plural(len(l.issues), "issue"), first(all), all
	if len(l.warnings) > 0 {
		g.Summary += ", " + state.Plural(len(l.warnings), "warning")
	}
	g.worse = standard != nil && g.Raw > standard.Raw
	return g, nil
}

func issue(file string, line int, rule, message string) string {
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	return fmt.Sprintf("%s:%d: %s", file, line, strings.TrimSpace(rule+" "+message))
}

func readRuff(report []byte, _ specs.Score) (reading, error) {
	var found []struct {
		Code, Filename, Message string
		Location                struct{ Row int }
	}
	if decodeFrom(report, '[', &found) != nil {
		return nil, errors.New("there is no JSON from ruff; run ruff check with --output-format=json")
	}
	l := &lint{halfAt: 100}
	for _, f := range found {
		l.issues = append(l.issues, issue(f.Filename, f.Location.Row, f.Code, f.Message))
		switch f.Code {
		case "", "invalid-syntax", "E999", "E902":
			l.blind = cmp.Or(l.blind, "ruff could not read "+l.issues[len(l.issues)-1])
		}
	}
	return l, nil
}

func readPyright(report []byte, _ specs.Score) (reading, error) {
	var found struct {
		Summary            *struct{ FilesAnalyzed int }
		GeneralDiagnostics []struct {
			File, Severity, Message, Rule string
			Range                         struct{ Start struct{ Line int } }
		}
	}
	if decodeFrom(report, '{', &found) != nil || found.Summary == nil {
		return nil, errors.New("there is no JSON from pyright; run it with --outputjson")
	}
	l := &lint{halfAt: 50}
	if found.Summary.FilesAnalyzed == 0 {
		l.blind = "it found no file to check"
	}
	for _, f := range found.GeneralDiagnostics {
		switch line := issue(f.File, f.Range.Start.Line+1, f.Rule, f.Message); f.Severity {
		case "error":
			l.issues = append(l.issues, line)
			if f.Rule == "" { // only a syntax error has none
				l.blind = cmp.Or(l.blind, "pyright could not read "+line)
			}
		case "warning":
			l.warnings = append(l.warnings, line)
		}
	}
	return l, nil
}

func readGolangci(report []byte, _ specs.Score) (reading, error) {
	var found struct {
		Report *struct{ Error string }
		Issues []struct {
			FromLinter, Text string
			Pos              struct {
				Filename string
				Line     int
			}
		}
	}
	if decodeFrom(report, '{', &found) != nil || found.Report == nil {
		return nil, errors.New("there is no JSON from golangci-lint; run it with --output.json.path=$LOOPGATE_REPORT")
	}
	l := &lint{halfAt: 100, blind: found.Report.Error}
	for _, f := range found.Issues {
		if f.FromLinter == "typecheck" {
			f.Text = strings.ReplaceAll(f.Text, "\n", " ")
			l.blind = cmp.Or(l.blind, f.Pos.Filename+" does not build")
		}
		l.issues = append(l.issues, issue(f.Pos.Filename, f.Pos.Line, f.FromLinter, f.Text))
	}
	return l, nil
}
