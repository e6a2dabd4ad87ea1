package checks

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// hooks/shim.sh adds -json to go test, and pipes it through this binary under this argument.
const goFilterName = "lg-go-test"

func init() {
	if len(os.Args) < 3 || os.Args[1] != goFilterName {
		return
	}
	signal.Ignore(syscall.SIGPIPE) // the list is finished even if the output is no longer read
	report := io.Discard
	if file, err := os.Create(filepath.Join(os.Args[2], reportsFolder, fmt.Sprintf("%020d-%d", time.Now().UnixNano(), os.Getpid()))); err == nil {
		report = file
	}
	newGoFilter(append(strings.Fields(os.Getenv("GOFLAGS")), os.Args[3:]...), os.Stdout, os.Stderr).run(os.Stdin, report)
	os.Exit(0)
}

// goFilter lists the tests of `go test -json`, and prints what go test would have printed with the user's own flags.
type goFilter struct {
	stdout, stderr io.Writer
	json, verbose  bool
	local          bool // no package was named, so go shows what passing tests print
	failed         bool
	logs           map[[2]string][]string // of the tests that run
	shown          map[string][]string    // by package, if it fails
}

var goSwitches = strings.Fields("a artifacts asan benchmem buildvcs cover failfast fullpath json linkshared modcacherw msan race short trimpath v work x")

func newGoFilter(args []string, stdout, stderr io.Writer) *goFilter {
	f := &goFilter{stdout: stdout, stderr: stderr, local: true, logs: map[[2]string][]string{}, shown: map[string][]string{}}
	for i := 0; i < len(args) && args[i] != "-args"; i++ {
		flag, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case !strings.HasPrefix(args[i], "-"):
			f.local = false
		case flag == "json":
			f.json = true // if it is turned off, go's own text passes through
		case flag == "v":
			f.verbose = value != "false"
		case !hasValue && !slices.Contains(goSwitches, flag):
			i++
		}
	}
	return f
}

func (f *goFilter) run(events io.Reader, report io.Writer) {
	tests, lines, file := newGoRun(), bufio.NewReader(events), bufio.NewWriter(report)
	list := json.NewEncoder(file)
	_ = list.Encode(hookLine{Runner: goRunner})
	for {
		line, err := lines.ReadBytes('\n')
		var event goEvent
		if isEvent := json.Unmarshal(line, &event) == nil && event.Action != ""; isEvent && !f.json {
			f.print(event)
		} else {
			_, _ = f.stdout.Write(line)
		}
		tests.take(event)
		for _, test := range tests.tests {
			_ = list.Encode(hookLine{Test: test})
		}
		if tests.tests = nil; err != nil {
			_ = list.Encode(hookLine{End: true})
		}
		if _ = file.Flush(); err != nil {
			break
		}
	}
	if f.failed && !f.local {
		_, _ = io.WriteString(f.stdout, "FAIL\n")
	}
}

func (f *goFilter) print(event goEvent) {
	key, line := [2]string{event.Package, event.Test}, event.Output
	f.failed = f.failed || event.Action == "fail" && event.Test == ""
	switch {
	case event.Action == "build-output":
		_, _ = io.WriteString(f.stderr, line)
	case f.verbose:
		_, _ = io.WriteString(f.stdout, line)
	case strings.HasPrefix(line, "=== "):
	case event.Test == "" && event.Action == "output":
		f.shown[event.Package] = append(f.shown[event.Package], line)
	case event.Action == "output" && strings.HasPrefix(strings.TrimSpace(line), "--- FAIL: "):
		f.logs[key] = slices.Insert(f.logs[key], 0, line)
	case event.Action == "output" && !strings.HasPrefix(line, "--- PASS: ") && !strings.HasPrefix(line, "--- SKIP: "):
		f.logs[key] = append(f.logs[key], line)
	case event.Action != "pass" && event.Action != "skip" && event.Action != "fail":
	case event.Test != "":
		if event.Action != "fail" { // what t.Log wrote is indented
			f.logs[key] = slices.DeleteFunc(f.logs[key], func(line string) bool { return strings.HasPrefix(line, "    ") })
		}
		f.shown[event.Package] = append(f.shown[event.Package], f.logs[key]...)
		delete(f.logs, key)
	default:
		f.endPackage(event)
	}
}

func (f *goFilter) endPackage(event goEvent) {
	lines := f.shown[event.Package]
	last := max(0, len(lines)-1)
	for key, unfinished := range f.logs {
		if key[0] == event.Package {
			lines = slices.Insert(lines, last, unfinished...)
			delete(f.logs, key)
		}
	}
	if event.Action != "fail" && !f.local {
		lines = lines[max(0, len(lines)-1):]
	}
	_, _ = io.WriteString(f.stdout, strings.Join(lines, ""))
	delete(f.shown, event.Package)
}
