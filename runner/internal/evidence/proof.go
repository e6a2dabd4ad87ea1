package evidence

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const longestProofOutput = 6 << 10

var (
	notFound = text.Pattern(`(?m)^\S*sh: .*(: not found|command not found|[Ss]yntax error|can't cd to|[Cc]an(not|'t) open .*)|` +
		`^(/\S*/)?(ba|z)?sh: (line \d+: )?(cd: )?[^:]+: No such file|^[^\s:]+: (line )?\d+: .*(: not found|command not found|[Ss]yntax error)`)
	missingPart = text.Pattern(`(?m)can't open file|No module named|\bImportError\b|Cannot find (module|package)|ERR_MODULE_NOT_FOUND|` +
		`does not provide an export named|^Could not find '|No rule to make target|Missing script|could not determine executable|` +
		`^ERROR: (file or directory )?not found|cannot load such file|Could not (find or load main class|open input file)|Can't (locate|open perl script)|` +
		`no required module provides|go\.mod file not found|no Go files in|^stat \S+: (no such file|directory not found)|no test target named|` +
		`fixture '\w+' not found|^flag provided but not defined: -test|^\S*(pytest|__main__\.py): error: `)
	notBuilt = text.Pattern(`(?m)\[(build|setup) failed\]|^# \S+.*\n\S+\.go:\d+:\d+: |^error\[E\d+\]|could not compile|^\S+:\d+(:\d+)?: (fatal )?error\b|` +
		`undefined reference to|error (TS|CS)\d+|COMPILATION ERROR|Compilation failed|Parse error: |` +
		`File "[^"]+", line \d+\n(.*\n){0,2}(E +)?(Syntax|Indentation|Tab)Error|` +
		`SyntaxError: .*\n[# ]+at (wrapSafe|internalCompileFunction|compileSourceTextModule|\w+\.moduleStrategy|new Script|makeContextifyScript)`)
	confined = text.Pattern(`(?i)read-only file system|failed to initialize build cache|[ '"]/\S+: permission denied|permission denied(:|, \w+) '/`)
	noneRan  = text.Pattern(`(?mi)no tests to run|\[no test files\]|no tests ran|^Ran 0 tests|^running 0 tests|\d+ deselected|No tests? (files )?(were )?found|` +
		`^[#ℹ] tests 0$|^ *0 passing|^0 examples|No tests executed`)
	// These find the file in which a name was not known: in Python's traceback, in pytest's, and in Node's.
	unknownName = text.Pattern(`(?m)File "([^"]+)", line \d+, in .*\n(?:    .*\n)*(?:NameError|AttributeError: module)|^E +(?:NameError|AttributeError: module).*\n\n(\S+):\d+: |` +
		`is not (?:defined|a function|a constructor)'?\n(?:(?: .*\n){0,3} +stack: .*\n +| +at )(?:.* \()?(?:file://)?([^\s:]+):\d+`)
)

// WeighProof reads how a reproduction's command ended. A failure proves the finding only if the command got as far as
// the code, and a success refutes it only if something was tested.
func WeighProof(repro state.Repro, result state.CheckResult) state.Proof {
	proof := state.Proof{Repro: repro, Outcome: state.Proven, ExitCode: result.ExitCode, Output: text.Ends(strings.TrimSpace(result.Output), longestProofOutput)}
	failed := slices.DeleteFunc(slices.Clone(result.Tests.Failures()), func(test state.Test) bool { return test.Broken })
	if proof.Why = whyUnfit(repro, result, len(failed) > 0); proof.Why != "" {
		proof.Outcome = state.CouldNotRun
	} else if result.Passed {
		proof.Outcome = state.NotReproduced
	} else {
		proof.Failed = state.TestNames(failed[:min(len(failed), mostReasons)])
	}
	return proof
}

func whyUnfit(repro state.Repro, result state.CheckResult, testFailed bool) string {
	output, tests := result.Output, result.Tests
	switch ran := tests != nil && tests.Passed+tests.Failed > 0; {
	case result.TimedOut:
		return "it timed out"
	case result.ExitCode == 126 || result.ExitCode == 127 || !ran && notFound().MatchString(output):
		return "the shell could not start it"
	case !ran && (tests != nil || noneRan().MatchString(output)) && !notBuilt().MatchString(output) && !missingPart().MatchString(output):
		return "it ran no test"
	case result.Passed && (ran || !notBuilt().MatchString(output) && !missingPart().MatchString(output)):
		return ""
	case confined().MatchString(output):
		return "it tried to write outside its copy"
	case usesUnknownName(repro, output):
		return "it uses a name that does not exist"
	case testFailed && !importFailed().MatchString(output), crashed().MatchString(output):
		return ""
	case missingPart().MatchString(output):
		return "something that it needs was not found"
	case notBuilt().MatchString(output) || tests != nil && tests.Failed > 0:
		return "it did not build, load or finish"
	}
	return ""
}

// crashed matches a Go program that was built, and died before any test could be blamed.
var crashed = text.Pattern(`(?m)^goroutine \d+ .*\[running\]:`)

// importFailed matches an import that failed inside a test.
var importFailed = text.Pattern(`(?m)^(E +)?(ModuleNotFound|Import)Error: |Cannot find (module|package) '`)

func usesUnknownName(repro state.Repro, output string) bool {
	return slices.ContainsFunc(unknownName().FindAllStringSubmatch(output, -1), func(match []string) bool {
		file := path.Clean(strings.Join(match[1:], ""))
		return slices.Contains([]string{"<string>", "<stdin>", "[eval]", "[stdin]"}, file) ||
			slices.ContainsFunc(repro.Files, func(own state.ReproFile) bool { return path.Clean(own.Path) == file })
	})
}

// Dodged names a test that failed when a finding was proven, and that a later, green run of the proof did not pass.
func Dodged(first state.Proof, later state.CheckResult) string {
	outcomes := later.Tests.Outcomes()
	for _, name := range first.Failed {
		if outcomes[name] != state.TestPassed && (later.Tests == nil || later.Tests.Whole()) {
			return name
		}
	}
	return ""
}
