package agents

import (
	"strings"
	"testing"
	"time"

	"loopgate/agents/internal/transport"
)

// asking is an adapter for a made-up protocol, in which the CLI greets, gets its prompt, and asks before each command.
type asking struct{ command }

type askingMessage struct{ Type, Text string }

func (a asking) prepare(_ string, req Request) (invocation, error) {
	stdin := transport.TwoWay()
	send := func(kind, text string) { stdin.Send(string(encode(askingMessage{kind, text})) + "\n") }
	send("hello", "")
	return invocation{argv: a.argv, stdin: stdin, decoder: func(t *transcript) transport.Decoder {
		return transport.JSONLines(func(m askingMessage) {
			switch m.Type {
			case "ready":
				send("prompt", req.Prompt)
			case "ask":
				t.toolCall("1", "shell", m.Text)
				send("answer", map[bool]string{true: "allow", false: "deny"}[req.Edits])
			case "done":
				t.succeed(m.Text, nil)
				stdin.Close()
			}
		})
	}}, nil
}

func twoWayAgent(t *testing.T, script string) Agent {
	agent := fake(t, "mine", "say() { echo \"{\\\"type\\\":\\\"$1\\\",\\\"text\\\":\\\"$2\\\"}\"; }\n"+script)
	agent.cli = asking{agent.cli.(command)}
	return agent
}

func TestATwoWayProtocolNeedsOnlyAnAdapter(t *testing.T) {
	agent := twoWayAgent(t, `
[ -t 1 ] && exit 9
read -r hello; say ready
read -r prompt; say ask "touch a.txt"
read -r answer; say done "$(echo "$prompt $answer" | cut -d'"' -f8,16 | tr '"' ' ')"
cat; echo >"$HOME/saw-the-end"`)
	for edits, want := range map[bool]string{true: "Greet allow", false: "Greet deny"} {
		got := call(t, agent, Request{Prompt: "Greet", Edits: edits})
		if got.Text != want || got.shown() != "<shell touch a.txt>" {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
	read(t, home("saw-the-end"))
}

func TestATwoWayCLIThatStopsReadingCannotBlockTheCall(t *testing.T) {
	moreThanAPipeHolds := strings.Repeat("x", 1<<20)
	got := call(t, twoWayAgent(t, `say ready; say ask ls; say done early`), Request{Prompt: moreThanAPipeHolds})
	if got.Text != "early" {
		t.Errorf("got %+v", got)
	}
	got = call(t, twoWayAgent(t, `say ready; exec tail -f /dev/null`), Request{Prompt: moreThanAPipeHolds, Idle: 200 * time.Millisecond})
	if got.failure.Kind != Timeout {
		t.Errorf("got %+v", got)
	}
}
