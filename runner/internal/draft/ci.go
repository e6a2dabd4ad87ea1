package draft

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// A maker is given this many bytes of each of so many logs.
const longestLog, mostLogs, mostRed = 12 << 10, 4, 30

// CI is how the checks of a pull request's head stand.
type CI struct {
	Red                        []state.RedCI
	Passed, Pending, Cancelled int
}

func (c CI) String() string {
	switch {
	case c.Pending > 0:
		return "CI has not finished"
	case c.Cancelled > 0:
		return "CI was cancelled, so run it again there"
	case c.Passed > 0:
		return "CI is green"
	}
	return "no CI has run"
}

var jobLink = text.Pattern(`/actions/runs/\d+/job/(\d+)`)

// ReadCI reads the checks, and the logs of the first that failed.
func ReadCI(ctx context.Context, pull state.Pull, secrets *text.Masker) (ci CI, err error) {
	var checks []struct{ Name, Bucket, Link, Description string }
	err = pr(pull, "checks", strconv.Itoa(pull.Number), "--json", "name,bucket,link,description").Ask(ctx, &checks)
	if err != nil && !strings.Contains(err.Error(), "no checks reported") {
		return ci, err
	}
	logs := 0
	for _, check := range checks {
		switch check.Bucket {
		case "pass":
			ci.Passed++
		case "pending":
			ci.Pending++
		case "cancel":
			ci.Cancelled++
		case "fail":
			log := text.Head(text.Line("(its log was not read) "+check.Description+" "+check.Link), 500)
			if job := jobLink().FindStringSubmatch(check.Link); job != nil && logs < mostLogs {
				logs++
				log = readLog(ctx, pull, job[1], secrets)
			}
			ci.Red = append(ci.Red, state.RedCI{Name: text.Head(secrets.Mask(text.Line(check.Name)), 100), Log: secrets.Mask(log)})
		}
	}
	ci.Red = ci.Red[:min(len(ci.Red), mostRed)]
	return ci, ctx.Err()
}

// readLog asks for one job's log, which unlike `gh run view` works while other jobs of its workflow still run.
func readLog(ctx context.Context, pull state.Pull, job string, secrets *text.Masker) string {
	repo, path := repoNamed(pull.Repo), "actions/jobs/"+job+"/logs"
	out, err := repo.API(path, "--allow-escape-sequences").Run(ctx)
	if err != nil && strings.Contains(err.Error(), "unknown flag") { // an older gh prints colours unasked
		out, err = repo.API(path).Run(ctx)
	}
	if err != nil {
		return fmt.Sprintf("(its log could not be read: %v)", err)
	}
	return failingPart(string(out), secrets)
}

var (
	timestamp = text.Pattern(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	trouble   = text.Pattern(`(?i)\b(fail(s|ed|ures?)?|\w*errors?|panic|fatal|traceback|not ok)\b|^E  |[✗✕✖●]`)
)

// failingPart keeps the first step of a job's log that failed. Of a long one it keeps the command, the end, and between
// them the first lines that speak of trouble.
func failingPart(log string, secrets *text.Masker) string {
	lines := strings.Split(strings.TrimSpace(timestamp().ReplaceAllString(text.Clean(log), "")), "\n")
	is := func(mark string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, mark) }
	}
	startsStep := is("##[group]Run ")
	// A step may print errors and pass, so the one that ends with an exit code comes first.
	failed := slices.IndexFunc(lines, is("##[error]Process completed"))
	if failed < 0 {
		for failed = len(lines) - 1; failed >= 0 && !is("##[error]")(lines[failed]); {
			failed--
		}
	}
	if failed >= 0 {
		start := failed
		for start > 0 && !startsStep(lines[start]) {
			start--
		}
		lines = lines[start : failed+1]
	}
	step := secrets.Mask(strings.Join(lines, "\n"))
	if len(step) <= longestLog {
		return step
	}
	const before, after, longestLine = 3, 8, 400
	lines = strings.Split(step, "\n")
	keep, room := make([]bool, len(lines)), longestLog/3
	take := func(i int) {
		if !keep[i] {
			keep[i], lines[i] = true, text.Head(lines[i], longestLine)
			room -= len(lines[i]) + 1
		}
	}
	take(0)
	for i := len(lines) - 1; i >= 0 && room > 0; i-- {
		take(i)
	}
	room = longestLog / 2
	for i := 0; i < len(lines) && room > 0; i++ {
		if !trouble().MatchString(lines[i]) || passes().MatchString(lines[i]) {
			continue
		}
		for near := max(0, i-before); near < min(len(lines), i+after); near++ {
			take(near)
		}
	}
	var kept []string
	for i, line := range lines {
		if keep[i] {
			kept = append(kept, line)
		} else if keep[i-1] {
			kept = append(kept, "[…]")
		}
	}
	return text.Ends(strings.Join(kept, "\n"), longestLog)
}

// passes is a line about a test that is only named after trouble.
var passes = text.Pattern(`^\s*(ok\b|=== |--- PASS|PASS|[✓✔])|\bPASSED\b|\.\.\. ok$`)
