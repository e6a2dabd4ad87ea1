package agents

import (
	"slices"
	"strings"
	"sync/atomic"
)

const (
	maxOpenTools = 1000 // calls that never get a result must not pile up
	maxDenied    = 5
)

// activity is what the tools of one call are doing.
type activity struct {
	open   []openTool  // oldest first
	busy   atomic.Bool // whether any is open, for the idle watch's goroutine
	worked bool        // a tool has been called
}

type openTool struct{ id, name, summary string }

func (a *activity) begin(tool openTool) {
	a.end(tool.id)
	a.open = append(a.open[max(0, len(a.open)+1-maxOpenTools):], tool)
	a.worked = true
	a.busy.Store(true)
}

func (a *activity) end(id string) {
	id = oneLine(id)
	a.open = slices.DeleteFunc(a.open, func(tool openTool) bool { return tool.id == id })
	a.busy.Store(len(a.open) > 0)
}

// endAll is for a CLI that has gone on without reporting the results.
func (a *activity) endAll() {
	a.open = nil
	a.busy.Store(false)
}

// name is that of an open tool, or "".
func (a *activity) name(id string) string {
	id = oneLine(id)
	if i := slices.IndexFunc(a.open, func(tool openTool) bool { return tool.id == id }); i >= 0 {
		return a.open[i].name
	}
	return ""
}

// waitingFor completes a sentence with the newest open tool, if there is one.
func (a *activity) waitingFor() string {
	if len(a.open) == 0 {
		return ""
	}
	tool := a.open[len(a.open)-1]
	return ", waiting for " + strings.TrimSpace(tool.name+" "+tool.summary)
}

// deny notes that a rule, a hook or a mode kept a tool from running. Each tool keeps its first reason.
func (t *transcript) deny(tool, why string) {
	denial := Denial{Tool: oneLine(tool), Why: oneLine(why)}
	known := slices.ContainsFunc(t.reply.Denied, func(d Denial) bool { return d.Tool == denial.Tool })
	if denial.Tool != "" && !known && len(t.reply.Denied) < maxDenied {
		t.reply.Denied = append(t.reply.Denied, denial)
	}
}
