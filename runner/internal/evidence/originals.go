package evidence

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const originalsKind = "originals"

var lowCoverage = text.Pattern(`(?i)coverage.*(threshold|not (reached|met)|fail.under)|threshold for \w+ \(.*not met`)

// NeedsNew reports a check whose command names a file or folder that only the change brings.
func NeedsNew(check specs.Check, before, added []string) bool {
	return slices.ContainsFunc(strings.Fields(check.Run), func(word string) bool {
		word, _, _ = strings.Cut(strings.Trim(word, `"';`), "::")
		word = path.Clean(strings.TrimSuffix(word, "/..."))
		named := func(file string) bool { return strings.HasPrefix(file+"/", word+"/") }
		return slices.ContainsFunc(added, named) && !slices.ContainsFunc(before, named)
	})
}

// WeighOriginals compares the checks' results with the original tests to those with the change's own. A test that fails
// in both is an old failure, which the change has not hidden. One that failed before the run and passes only as edited
// is just what is looked for. Gaps are the reasons for which some original tests were not run.
func WeighOriginals(originals, handedIn []state.CheckResult, gaps []string) state.Originals {
	var failed, details []string
	for _, result := range originals {
		own, _ := state.Named(handedIn, result.Name)
		stillFails := own.Tests.Outcomes()
		failures := slices.DeleteFunc(slices.Clone(result.Tests.Failures()), func(test state.Test) bool { return stillFails[test.Name] == state.TestFailed })
		switch {
		case len(failures) > 0:
			failed = append(failed, state.TestNames(failures)...)
		case result.TimedOut || !result.Passed && !explained(result, own):
			failed = append(failed, "the check "+result.Name)
		default:
			continue
		}
		details = append(details, reasons(result, failures))
	}
	switch {
	case len(failed) > 0:
		said := "the original tests fail on the new code, so the pass depends on the change to the tests: " + text.Few(failed)
		return state.Originals{Text: said, Detail: strings.Join(details, "\n\n"), Flags: []state.Flag{{Kind: originalsKind, Text: said}}}
	case len(gaps) > 0:
		return state.Originals{Text: "not all the original tests were run on the new code: " + strings.Join(gaps, "; ")}
	}
	said := "the original tests pass on the new code"
	if slices.ContainsFunc(handedIn, func(result state.CheckResult) bool { return result.Waived }) {
		said += ", but for the waived failures"
	}
	return state.Originals{Passed: true, Text: said}
}

// explained reports a red check that says nothing against the new code.
func explained(result, own state.CheckResult) bool {
	switch {
	case RanNothing(result), result.Tests != nil && result.Tests.Failed > 0:
		return true
	case result.Tests != nil && result.Tests.Passed > 0 && lowCoverage().MatchString(result.Output): // without the new tests
		return true
	}
	return own.Name != "" && !own.Passed && own.ExitCode == result.ExitCode && len(own.Tests.Failures()) == 0
}

// OriginalsUntried stops for a person, since tests that could not be tried prove no more than ones that fail.
func OriginalsUntried(why string) state.Originals {
	said := "the original tests could not be run on the new code: " + why
	return state.Originals{Text: said, Flags: []state.Flag{{Kind: originalsKind, Text: said}}}
}
