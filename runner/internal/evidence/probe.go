package evidence

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"hash/crc32"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/specs"
	"loopgate/state"
)

// To learn which functions some tests run, a throwaway copy of the work is edited: the other tests are switched off,
// and the code reports its calls. That needs nothing of the check's command, which may be any wrapper.

//go:embed tracer.py
var pythonTracer string

const nodeFlush = `if (process.send) process.once('SIGTERM', () => process.exit()) // a pool's worker has to write its coverage` + "\n"

// The languages that can be traced.
const (
	golang = "Go"
	python = "Python"
	node   = "JavaScript"
)

var nodeFile = text.Pattern(`\.[cm]?[jt]sx?$`)

func languageOf(file string) string {
	switch {
	case path.Ext(file) == ".go":
		return golang
	case path.Ext(file) == ".py":
		return python
	case nodeFile().MatchString(file):
		return node
	}
	return ""
}

// Probe is one traced run of some tests.
type Probe struct {
	Change
	Root  string // the workspace, which holds the new code
	Dir   string // an empty folder outside it
	Tests []string
}

// Prepare edits the files of the workspace, all of which are listed, and returns the check to run there.
func (p Probe) Prepare(files []string, check specs.Check) (specs.Check, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return check, err
	}
	defer root.Close()
	folders := map[string]bool{}
	for _, file := range p.sources() {
		folders[path.Dir(file)] = true
	}
	for _, file := range files {
		language, isTest := languageOf(file), integrity.IsTest(file)
		if info, err := root.Lstat(file); err != nil || !info.Mode().IsRegular() || language == "" || !isTest && (language != golang || !folders[path.Dir(file)]) {
			continue
		}
		source, err := root.ReadFile(file)
		if err != nil {
			return check, err
		}
		edited := p.edit(file, string(source), isTest)
		if edited != string(source) {
			if err := root.WriteFile(file, []byte(edited), 0o644); err != nil {
				return check, err
			}
		}
	}
	tracer := fmt.Sprintf("ROOT, LOG = %s, %s\n%s", strconv.QuoteToASCII(p.Root), strconv.QuoteToASCII(p.log()), pythonTracer)
	for name, content := range map[string]string{"sitecustomize.py": tracer, "flush.cjs": nodeFlush} {
		if err := os.WriteFile(filepath.Join(p.Dir, name), []byte(content), 0o600); err != nil {
			return check, err
		}
	}
	check.Score = specs.Score{}
	if !slices.ContainsFunc(p.sources(), func(file string) bool { return languageOf(file) == node }) {
		return check, nil
	}
	preload := text.ShellQuote(" --require " + strconv.Quote(filepath.Join(p.Dir, "flush.cjs")))
	return exporting([]specs.Check{check}, "NODE_V8_COVERAGE="+text.ShellQuote(p.Dir)+` NODE_OPTIONS="$NODE_OPTIONS"`+preload)[0], nil
}

func (p Probe) log() string { return filepath.Join(p.Dir, "calls") }

var (
	goCase     = text.Pattern(`(?m)^(func (?:\([^()]*\) )?)((?:Test|Example|Fuzz)\w*)(\()`)
	pythonCase = text.Pattern(`(?m)^([ \t]*(?:async )?def )(test\w*)(\()`)
	nodeCase   = text.Pattern("(?m)^([ \\t]*(?:await )?(?:it|test))(\\(\\s*(?:'[^'\\\\\\n]*'|\"[^\"\\\\\\n]*\"|`[^`\\\\$]*`))(\\s*,)")
)

func (p Probe) edit(file, source string, isTest bool) string {
	switch language := languageOf(file); {
	case !isTest:
		return p.instrumentGo(file, source)
	case slices.Contains(p.Tests, file): // a plain script is one test
	case language == golang && strings.HasSuffix(file, "_test.go"):
		source = p.switchOff(source, goCase().FindAllStringSubmatchIndex(source, -1), "_")
	case language == python:
		source = p.switchOff(source, pythonCase().FindAllStringSubmatchIndex(source, -1), "_")
	case language == node:
		source = p.switchOff(source, nodeCase().FindAllStringSubmatchIndex(source, -1), ".skip")
	}
	if languageOf(file) != python || !slices.Contains(p.Files, file) && !integrity.IsTestFile(file) {
		return source
	}
	// After the imports if it can be, and before a script starts its tests.
	start := fmt.Sprintf("\n__import__('runpy').run_path(%s)\n", strconv.QuoteToASCII(filepath.Join(p.Dir, "sitecustomize.py")))
	if at := pythonStart().FindStringIndex(source); at != nil {
		return source[:at[0]] + start + source[at[0]:]
	}
	return source + start
}

var pythonStart = text.Pattern(`(?m)^(if __name__|assert |for |with |try:|[\w.]+\(.*\)$)`)

// switchOff puts a mark before the second group of each match, unless that names one of the probe's tests.
func (p Probe) switchOff(source string, matches [][]int, mark string) string {
	var out strings.Builder
	done := 0
	for _, match := range matches {
		name := strings.Trim(source[match[4]:match[5]], "('\"` \t\r\n")
		if name != "TestMain" && !p.keeps(name) && !strings.Contains(source[match[2]:match[3]], "func (") && !isFixture(source[:match[0]]) {
			out.WriteString(source[done:match[4]] + mark)
			done = match[4]
		}
	}
	return out.String() + source[done:]
}

// isFixture reports source that ends in the decorator of a pytest fixture, which may be called test_client.
func isFixture(before string) bool {
	before = strings.TrimSpace(before[max(0, len(before)-200):])
	return strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "fixture")
}

func (p Probe) keeps(name string) bool {
	return slices.ContainsFunc(p.Tests, func(test string) bool {
		return state.Test{Name: test}.Is(name) || strings.HasPrefix(test, name+"/") || strings.HasSuffix(test, " "+name)
	})
}

// goReporter has to compile under the oldest Go that a go.mod may name.
const goReporter = `
var ran%[1]sSeen loopgateSync.Map

func ran%[1]s(lines string) {
	if _, seen := ran%[1]sSeen.LoadOrStore(lines, true); !seen {
		if log, err := loopgateOS.OpenFile(%[2]q, loopgateOS.O_CREATE|loopgateOS.O_WRONLY|loopgateOS.O_APPEND, 0600); err == nil {
			_, _ = log.WriteString(lines + %[3]q)
			_ = log.Close()
		}
	}
}

func init() { ran%[1]s("0 0") }
`

// instrumentGo makes each function of a file note that it was called. Coverage would miss a program that a test starts.
func (p Probe) instrumentGo(file, source string) string {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	if err != nil {
		return source
	}
	id, done := fmt.Sprintf("Loopgate%x", crc32.ChecksumIEEE([]byte(file))), positions.Position(parsed.Name.End()).Offset
	var out strings.Builder
	out.WriteString(source[:done] + `; import (loopgateOS "os"; loopgateSync "sync")`)
	calls := map[int]string{} // by the offset of each body
	ast.Inspect(parsed, func(n ast.Node) bool {
		var body *ast.BlockStmt
		switch function := n.(type) {
		case *ast.FuncDecl:
			body = function.Body
		case *ast.FuncLit:
			body = function.Body
		}
		if body != nil {
			const asWritten = false // whatever //line says
			first, last := positions.PositionFor(n.Pos(), asWritten), positions.PositionFor(n.End(), asWritten)
			calls[positions.Position(body.Lbrace).Offset+1] = fmt.Sprintf(`ran%s("%d %d");`, id, first.Line, last.Line)
		}
		return true
	})
	for _, at := range slices.Sorted(maps.Keys(calls)) {
		out.WriteString(source[done:at] + calls[at])
		done = at
	}
	out.WriteString(source[done:] + "\n")
	fmt.Fprintf(&out, goReporter, id, p.log(), " "+file+"\n")
	formatted, err := format.Source([]byte(out.String())) // the check may insist on it
	if err != nil {
		return source
	}
	return string(formatted)
}
