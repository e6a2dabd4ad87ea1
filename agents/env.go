package agents

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
)

// accountVariables are those by which each CLI picks its account or provider.
var accountVariables = map[string]func() *regexp.Regexp{
	"claude": text.Pattern(`^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+))$`),
	"codex":  text.Pattern(`^(CODEX_API_KEY|OPENAI_BASE_URL)$`),
	"gemini": text.Pattern(`^(GEMINI_API_KEY|GOOGLE_(API_KEY|GEMINI_BASE_URL|GENAI_USE_VERTEXAI))$`),
	"cursor": text.Pattern(`^CURSOR_API_KEY$`),
}

// PreflightWith is Preflight for an agent whose calls will get env. A key that is there for the project's tests is
// also one that the agent may bill.
func (a Agent) PreflightWith(ctx context.Context, dir string, env specs.Env) (Readiness, error) {
	ready, err := a.Preflight(ctx, dir)
	pattern, known := accountVariables[a.Name]
	names := slices.DeleteFunc(env.Names(), func(name string) bool { return !known || !pattern().MatchString(name) })
	if failure, is := errors.AsType[*Failure](err); len(names) == 0 || err != nil && (!is || failure.Kind != Login) {
		return ready, err
	}
	given := "whoever " + strings.Join(names, " and ") + " under env may select"
	if err == nil && ready.Billing != "" {
		given += ", else " + ready.Billing
	}
	ready.Billing = given
	return ready, nil
}
