package cron

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"loopgate/state"
)

const (
	largestReport = 32 << 20
	logTail       = 4 << 10
)

// Status is how a scheduled run went, in the words of its issue's title.
type Status string

// The statuses.
const (
	Passed    Status = "passed"
	NotPassed Status = "DID NOT PASS" // the checker did not accept the report
	Failed    Status = "FAILED"       // the run did not reach its end
	Skipped   Status = "nothing to review"
)

// Good reports whether the workflow may be green.
func (s Status) Good() bool { return s == Passed || s == Skipped }

// The exit codes, as the run's step records them.
const (
	exitOK       = "0"
	exitNoPass   = "1"
	exitGate     = "3"
	exitTimedOut = "124" // from timeout(1)
)

// outcome is what a run's job left. Agents ran on that machine, so none of it is trusted.
type outcome struct {
	state.Report
	Skipped string `json:"skipped"`

	exit, log string
}

// readOutcome never fails: what is missing or unreadable makes the status Failed.
func readOutcome(dir, slug string) outcome {
	var o outcome
	if json.Unmarshal(readEnd(filepath.Join(dir, "report.json"), largestReport), &o) != nil || o.Slug != slug {
		o = outcome{}
	}
	o.exit = strings.TrimSpace(string(readEnd(filepath.Join(dir, "exit.txt"), 16)))
	o.log = string(readEnd(filepath.Join(dir, "log.txt"), logTail))
	return o
}

// readEnd returns at most the last limit bytes of a file, or nothing.
func readEnd(path string, limit int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-limit, io.SeekEnd) // fails for a shorter file, which is read from its start
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return data
}

// status needs the exit code and the report to agree.
func (o outcome) status() Status {
	atGate := o.exit == exitGate && o.State == state.AtGate
	switch {
	case o.exit == exitOK && o.Skipped != "":
		return Skipped
	case atGate && o.Gate == state.Review && o.Verdict != nil && o.Verdict.Verdict == state.Pass:
		return Passed
	case atGate, o.exit == exitNoPass && o.State == state.NoPass:
		return NotPassed
	}
	return Failed
}
