package race

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/runner"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/evidence"
	"loopgate/runner/internal/transplant"
	"loopgate/state"
)

// mostTries bounds how often one author's tests are mended and run again on one rival.
const mostTries = 10

// trial is how one author's tests did on one rival's code. A test that is not in it could not apply.
type trial map[string]state.Test

// cross runs an author's tests on a rival's code. The rival's own changes to tests are left out, since the two often
// write to the same files and under the same names.
func cross(ctx context.Context, e *runner.Engine, author, rival *entry) (trial, error) {
	tree, err := e.Repo.Overlay(ctx, rival.Snapshot, author.Snapshot, slices.Concat(author.testFiles, rival.testFiles))
	if err != nil {
		return nil, err
	}
	graft := graftOf(ctx, e, author, rival)
	list := evidence.Only(author.checks, author.testFiles, func(file string) string { return graft.Files[file] })
	t := trial{}
	for try := 1; ; try++ {
		results, err := e.TryChecks(ctx, tree, list)
		if err != nil {
			return nil, err
		}
		failed, trouble := t.take(results, author, graft)
		open := slices.DeleteFunc(slices.Clone(author.tests), func(name string) bool { _, has := t[name]; return has })
		timedOut := slices.ContainsFunc(results, func(result state.CheckResult) bool { return result.TimedOut })
		var changed []string
		hopeful := slices.ContainsFunc(open, func(name string) bool { _, cut := graft.Cut(name); return !cut })
		if (hopeful || len(open) > 0 && trouble != "") && try < mostTries && !timedOut {
			changed = append(graft.Mend(trouble), graft.Retire(failed)...)
		}
		if len(changed) == 0 {
			crashed := slices.ContainsFunc(results, hasBroken) && !transplant.Unbuilt(trouble)
			t.settle(open, graft, timedOut || crashed || graft.Asked(trouble))
			return t, nil
		}
		if err := e.Mark("race", "again, without those that have failed or cannot run there", nil); err != nil {
			return nil, err
		}
		for _, file := range changed {
			if tree, err = e.Repo.With(ctx, tree, file, graft.Files[file]); err != nil {
				return nil, err
			}
		}
	}
}

func graftOf(ctx context.Context, e *runner.Engine, author, rival *entry) *transplant.Graft {
	read := func(snapshot, file string) (string, bool) {
		content, err := e.Repo.Read(ctx, snapshot, file, integrity.MaxFile)
		return string(content), err == nil && len(content) < integrity.MaxFile
	}
	sources := func(snapshot string, files []string) string {
		var all strings.Builder
		for _, file := range files {
			if content, ok := read(snapshot, file); ok {
				fmt.Fprintf(&all, "%s\n%s\n", file, content)
			}
		}
		return all.String()
	}
	run := e.Run()
	graft := &transplant.Graft{
		Files: map[string]string{}, Task: run.Task + "\n" + run.Spec.Goal,
		Author: sources(author.Snapshot, author.sources), Rival: sources(rival.Snapshot, slices.Concat(author.sources, rival.sources)),
	}
	for _, file := range author.testFiles {
		if content, ok := read(author.Snapshot, file); ok && integrity.IsCode(file) {
			graft.Files[file] = content
		}
	}
	return graft
}

func hasBroken(result state.CheckResult) bool {
	return slices.ContainsFunc(result.Tests.Failures(), func(test state.Test) bool { return test.Broken })
}

// take adds the tests that have no outcome yet. It lists those that failed, and what was said of tests that never ran.
func (t trial) take(results []state.CheckResult, author *entry, graft *transplant.Graft) (failed []string, trouble string) {
	for _, result := range results {
		var tests []state.Test
		if slices.Contains(author.tests, wholeCheck(result.Name)) {
			tests = []state.Test{{Name: wholeCheck(result.Name), Outcome: state.TestPassed}}
			if !result.Passed && !result.Waived {
				tests[0].Outcome, tests[0].Message = state.TestFailed, result.Output
			}
		} else if result.Tests != nil {
			tests = result.Tests.List
		}
		for _, test := range tests {
			if _, known := t[test.Name]; test.Broken {
				trouble += test.Message + "\n"
			} else if !known {
				if test.Outcome == state.TestFailed {
					failed = append(failed, test.Name)
				}
				if test.Outcome == state.TestSkipped || test.Outcome == state.TestFailed && graft.Private(test.Message) {
					test.Outcome = state.TestInapplicable
				}
				t[test.Name] = test
			}
		}
		if !result.Passed && (hasBroken(result) || len(result.Tests.Failures()) == 0) {
			trouble += result.Output + "\n"
		}
	}
	return failed, trouble
}

// settle deals with the tests that never got an outcome. A crash or a hang must not do better than a failure.
func (t trial) settle(open []string, graft *transplant.Graft, rivalsFault bool) {
	for _, name := range open {
		why, wasCut := graft.Cut(name)
		parent, _, _ := strings.Cut(name[strings.LastIndex(name, " ")+1:], "/")
		switch parent = name[:strings.LastIndex(name, " ")+1] + parent; {
		case wasCut && graft.Asked(why):
			t[name] = state.Test{Name: name, Outcome: state.TestFailed, Message: why}
		case !wasCut && (rivalsFault || t[parent].Outcome == state.TestFailed):
			t[name] = state.Test{Name: name, Outcome: state.TestFailed, Message: "it did not get to its end"}
		}
	}
}
