package agents

import (
	"slices"
	"strings"
)

// maxEarlier bounds the bytes that a call keeps of its earlier messages and refused outputs.
const maxEarlier = 4 * maxReply

// turns holds what the model had answered before a Stop hook, or the CLI itself, made it go on.
type turns struct {
	answers    []string // messages that ended a turn
	candidates []string // those, and messages that may have
	size       int
}

// room reports whether a text is worth keeping, and fits.
func (k *turns) room(s string) bool {
	const overhead = 64 // so that many short texts are bounded too
	if s == "" || k.size+len(s) > maxEarlier {
		return false
	}
	k.size += len(s) + overhead
	return true
}

// endTurn keeps a message with which the model had finished. It stays a part of the reply.
func (t *transcript) endTurn(message string) {
	if kept := t.mayEndTurn(message); kept != "" {
		t.turns.answers = append(t.turns.answers, kept)
	}
}

// mayEndTurn is for a CLI that does not tell an answer from a remark on the way. It returns what it kept.
func (t *transcript) mayEndTurn(message string) string {
	if message = strings.TrimSpace(bounded(message, maxReply)); !t.turns.room(message) {
		return ""
	}
	t.turns.candidates = append(t.turns.candidates, message)
	return message
}

// refuse keeps structured output that the CLI sent back to the model.
func (t *transcript) refuse(output string) {
	if output = bounded(output, maxReply); t.turns.room(output) {
		t.reply.Refused = append(t.reply.Refused, output)
	}
}

// whole is the final message after the answers that came before it.
func (k *turns) whole(final string) string {
	return strings.TrimSpace(bounded(strings.Join(slices.Compact(append(slices.Clip(k.answers), final)), "\n\n"), maxReply))
}

// Messages lists what may have been the agent's answer, oldest first. The last is its final message.
func (r Reply) Messages() []string {
	if len(r.Turns) == 0 {
		return []string{r.Text}
	}
	return r.Turns
}
