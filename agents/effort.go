package agents

import (
	"encoding/json"
	"slices"

	"loopgate/agents/internal/settings"
)

// effortful is an adapter whose CLI can be told how hard to think.
type effortful interface {
	setEffort(level string, inv *invocation)
}

// TakesEffort reports whether Request.Effort reaches the agent.
func (a Agent) TakesEffort() bool {
	_, takes := a.cli.(effortful)
	return takes
}

func (claude) setEffort(level string, inv *invocation) {
	inv.option("--effort", level)
	inv.unset = append(inv.unset, "CLAUDE_CODE_EFFORT_LEVEL") // it would beat the flag
}

func (codex) setEffort(level string, inv *invocation) {
	inv.argv = slices.Insert(inv.argv, len(inv.argv)-1, "-c", "model_reasoning_effort="+tomlString(level))
}

func (opencode) setEffort(level string, inv *invocation) { inv.option("--variant", level) }

func (copilot) setEffort(level string, inv *invocation) { inv.option("--reasoning-effort", level) }

func (command) setEffort(level string, inv *invocation) {
	inv.env = append(inv.env, "LOOPGATE_EFFORT="+level)
}

// Gemini has no flag for it: see setGeminiEffort.
func (gemini) setEffort(string, *invocation) {}

// setGeminiEffort overrides the presets that Gemini's chat models extend. Gemini 3 has two levels that all its models
// know, and 2.5 a number of tokens.
func setGeminiEffort(given settings.Tree, level string) {
	if level == "" {
		return
	}
	named := `{"thinkingLevel":"HIGH"}`
	if level == "low" {
		named = `{"thinkingLevel":"LOW"}`
	}
	tokens := map[string]string{"low": "1024", "medium": "8192", "high": "16384", "xhigh": "24576", "max": "24576"}[level]
	overrides := given.List("modelConfigs", "customOverrides")
	for _, preset := range [][2]string{{"chat-base-3", named}, {"chat-base-2.5", `{"thinkingBudget":` + tokens + `}`}} {
		overrides = append(overrides, json.RawMessage(
			`{"match":{"model":"`+preset[0]+`"},"modelConfig":{"generateContentConfig":{"thinkingConfig":`+preset[1]+`}}}`))
	}
	given.Set(overrides, "modelConfigs", "customOverrides")
}
