package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopgate/internal/fspath"
)

// agentNames are links to this program. They come first on the PATH, so no real CLI can be reached.
var agentNames = []string{"scripted", "claude", "gemini", "codex"}

// The variables that direct an agent.
const (
	actVariable    = "BENCH_ACT"
	reportVariable = "BENCH_REPORT" // a file for the agent to add its readings to
)

const (
	timedLines = 70
	floodBytes = 100_000_000
)

// playAgent reports whether this process was started as an agent, once it has played its part.
func playAgent() bool {
	if !slices.Contains(agentNames, filepath.Base(os.Args[0])) {
		return false
	}
	if slices.Contains(os.Args, "--version") || slices.Contains(os.Args, "auth") {
		fmt.Println("2.1.358 (scripted)")
		return true
	}
	prompt := must(io.ReadAll(os.Stdin))
	arguments := strings.Join(os.Args[1:], " ") // loopAI gives its instruction here, and the state on stdin
	role := cmp.Or(os.Getenv("LOOPGATE_ROLE"), "maker")
	if strings.Contains(arguments, "You are the CHECKER") {
		role = "checker"
	}
	switch act := os.Getenv(actVariable); {
	case act == "argue":
		argue(role, len(prompt)+len(arguments))
	case role == "checker":
		fmt.Println("PASS")
	case act == "tick":
		for range timedLines {
			time.Sleep(time.Duration(5_000+rand.IntN(40_000)) * time.Microsecond) // out of step with any poll or frame
			fmt.Printf("sent %d.\n", time.Now().UnixMicro())
		}
		time.Sleep(200 * time.Millisecond)
	case act == "lines", act == "stream":
		pour(act)
	default:
		fmt.Println("done")
	}
	return true
}

func report(values ...any) {
	file := must(os.OpenFile(os.Getenv(reportVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644))
	must(fmt.Fprintln(file, values...))
	check(file.Close())
}

// pour prints floodBytes, reports the CPU time that this took it, and stays until the report has been taken away.
func pour(act string) {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	unit := "compiling package 0123456789 of the project\n"
	if act == "stream" {
		unit = claudeTurn()
	}
	for written := 0; written < floodBytes; written += len(unit) {
		must(out.WriteString(unit))
	}
	check(out.Flush())
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	report(usage.Utime.Nano() + usage.Stime.Nano())
	for deadline := time.Now().Add(time.Minute); fspath.Exists(os.Getenv(reportVariable)) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	if act == "stream" {
		fmt.Println(`{"type":"result","subtype":"success","is_error":false,"result":"done","total_cost_usd":0}`)
	}
}

// claudeTurn is one turn in Claude's stream-json: text in 40 deltas, the whole message, a tool call and its result.
func claudeTurn() string {
	const ids = `"session_id":"0b6f3c1e-6a57-4f0e-9d52-7c1a2b3c4d5e","parent_tool_use_id":null,"uuid":"5e4d3c2b-1a7c-425d-9e0f-475a6e1c3f6b"}` + "\n"
	const words = "and so the parser now "
	output := must(json.Marshal(strings.Repeat("ok  \texample/parser\t0.012s \"cached\"\n", 100)))
	message := func(block string) string {
		return `{"type":"assistant","message":{"id":"msg_1","role":"assistant","content":[` + block + `],"usage":{"input_tokens":10,"output_tokens":5}},` + ids
	}
	return strings.Repeat(`{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"`+words+`"}},`+ids, 40) +
		message(`{"type":"text","text":"`+strings.Repeat(words, 40)+`"}`) +
		message(`{"type":"tool_use","id":"tool_1","name":"Bash","input":{"command":"go test ./..."}}`) +
		`{"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"tool_1","content":` + string(output) + `}]},` + ids
}

// argue never agrees: each round has a new edit, a new account of it, and three new findings.
func argue(role string, promptSize int) {
	report(role, promptSize)
	prose := func(words int) string {
		var text []string
		for range words {
			text = append(text, fmt.Sprintf("w%04d", rand.IntN(10_000)))
		}
		return strings.Join(text, " ")
	}
	if role == "maker" {
		check(os.WriteFile("work.txt", []byte(prose(50)+"\n"), 0o644))
		fmt.Println(prose(150))
		return
	}
	var findings []string
	for range 3 {
		findings = append(findings, fmt.Sprintf(`{"severity":"blocker","file":"work.txt","line":1,"text":%q}`, prose(30)))
	}
	fmt.Printf("FAIL\n"+`{"verdict":"fail","summary":%q,"findings":[%s]}`+"\n", prose(20), strings.Join(findings, ","))
}
