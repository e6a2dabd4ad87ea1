package agents

import (
	"encoding/json"
	"time"
)

// Kind says what an Event reports.
type Kind string

// The kinds of event.
const (
	Text       Kind = "text"        // a piece of a message; each message ends in a newline
	ToolCall   Kind = "tool_call"   // Tool, ID and a one-line Text
	ToolResult Kind = "tool_result" // ID, Failed and up to 4 KiB of Text
	UsageSoFar Kind = "usage"       // the running total of this call, and Quota where it is known
	Retry      Kind = "retry"       // the CLI is trying again by itself, at RetryAt if it says when
	Error      Kind = "error"       // an error or warning from the CLI; only Call's result says if the call failed
)

// Event is one thing that an agent did. Its text is bounded and free of escape codes.
type Event struct {
	Kind           Kind
	Text, Tool, ID string
	Failed         bool
	Usage          Usage
	Quota          *Quota
	RetryAt        time.Time
}

// Usage is what a call consumed. Input includes cached tokens and Output includes reasoning.
// A figure that the CLI did not report is unknown, not zero.
type Usage struct {
	Input, Output      int64
	USD                float64
	HasTokens, HasCost bool
	Cached             int64 // the part of Input that was read from the provider's cache
}

// Quota is the state of a subscription's usage window: the fullest, where there are several.
type Quota struct {
	Used     float64 // 0 to 1
	ResetsAt time.Time
}

// Reply is the outcome of a call.
type Reply struct {
	// Text is the final message, after any answer that a Stop hook or the CLI did not let be the last. Over 1 MiB it
	// keeps both ends.
	Text       string
	Structured json.RawMessage // the CLI's structured output, if any; its strings are not cleaned
	Usage      Usage
	Quota      *Quota
	Turns      []string // the same answers one by one, and messages that may have been one; see Messages
	Refused    []string // structured outputs that the CLI sent back to the model
	Denied     []Denial // the first few tools that were kept from running
}

// Denial is a tool that a rule, a hook or a mode kept from running.
type Denial struct{ Tool, Why string }
