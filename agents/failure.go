package agents

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"loopgate/internal/text"
)

// FailureKind says what to do about a failed call.
type FailureKind string

// The kinds of failure.
const (
	Missing     FailureKind = "missing"      // the command is not installed
	Login       FailureKind = "login"        // a person must log in
	Billing     FailureKind = "billing"      // a person must pay
	Setup       FailureKind = "setup"        // a person must change a model, flag or setting
	Limit       FailureKind = "limit"        // wait until ResetAt, which is zero if unreadable
	Transient   FailureKind = "transient"    // back off and try again
	Timeout     FailureKind = "timeout"      // the phase or idle timeout ended it
	OverBudget  FailureKind = "over_budget"  // the CLI stopped at Request.BudgetUSD
	FullContext FailureKind = "full_context" // its own work filled the model's context; a fresh call can go on
	Crashed     FailureKind = "crashed"      // anything else, silence included
)

// Failure is the error of a call or a preflight that did not succeed.
type Failure struct {
	Kind         FailureKind
	Message, Fix string
	ResetAt      time.Time
}

func (f *Failure) Error() string {
	if f.Fix == "" {
		return f.Message
	}
	return strings.TrimSuffix(f.Message, ".") + "; " + f.Fix
}

func failf(kind FailureKind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

const maxMessage = 600

// explain makes a failure fit to show: it names the agent, fits on a line, and has a fix where there is one.
func (a Agent) explain(f *Failure) *Failure {
	f.Message = a.Name + ": " + text.Line(text.Ends(f.Message, maxMessage))
	if f.Fix == "" {
		f.Fix = a.cli.fix(f.Kind)
	}
	return f
}

// wordings are tried in order, against lower-case text with plain apostrophes. Billing comes before Limit, and
// Limit before Transient, because each one's wordings contain the next one's.
var wordings = []struct {
	kind    FailureKind
	pattern func() *regexp.Regexp
}{
	{Billing, text.Pattern(`credit balance is too low|org's monthly usage limit|spend(ing)? (limit|cap)|usage allocation has been disabled|` +
		`insufficient_quota|quota exceeded\. check your plan|specified api usage limits|billing_error|payment required|` +
		`billing (is not|to be) enabled|out of credits`)},
	{Transient, text.Pattern(`temporarily limiting requests`)}, // goes on: "(not your usage limit)"
	{Limit, text.Pattern(`you've (hit|reached) your [^·∙\n]{0,40}limit|out of extra usage|(hour|weekly|daily|session|usage) limit reached|` +
		`usage_limit_reached|exhausted your (capacity|daily quota)|terminalquotaerror|exceeded your current quota`)},
	{Login, text.Pattern(`not logged in|(oauth|access|refresh) token (has |was )?(expired|revoked|been revoked)|token could not be refreshed|` +
		`(invalid|incorrect) (x-)?api.key|api key (not valid|expired)|invalid authentication|authentication_(failed|error)|` +
		`please run /login|401 unauthorized|(status|error):? 401\b|missing environment variable|set an auth method|` +
		`invalid auth method|must specify the gemini_api_key|manual authorization is required|error authenticating|authentication (required|failed with provider)`)},
	{FullContext, text.Pattern(`prompt is too long|input is too long|ran out of room in the model's context|context.length.exceeded|` +
		`exceeds? (the )?(model's )?(maximum )?context (window|limit|length)|maximum context length|reached its context window limit|` +
		`input token count[^\n]{0,40}exceeds|context window will overflow`)},
	{Setup, text.Pattern(`(unknown|unrecognized) (option|argument|feature|configuration field)|unexpected argument|error loading config|` +
		`model_not_found|model\b[^\n]{0,80}(not found|does not exist|may not exist|not supported)|requested entity was not found|` +
		`(not (running )?in(side)? a trusted|untrusted) (directory|folder|workspace)|` +
		`input exceeds the maximum length|caller does not have permission|403 forbidden|workspace trust required`)},
	{Transient, text.Pattern(`(api error|status|http):? \(?(408|429|5\d\d)\b|\(429\)|too many requests|rate.limit (reached|exceeded|error)|` +
		`overloaded|at capacity|high demand|no capacity available|resource has been exhausted|resource_exhausted|` +
		`service (is currently )?unavailable|bad gateway|internal (server )?error|fetch failed|api error: terminated|` +
		`econn(refused|reset)|etimedout|enotfound|eai_again|connection (refused|dropped|failed|error|reset)|` +
		`stream disconnected|waiting for network|request timed out|returned an empty response|no response was returned|premature close`)},
}

// classify reads the error text of a failed call. It must never be given a model's prose or a tool's output.
func classify(message string, now time.Time) *Failure {
	failure := &Failure{Kind: Crashed, Message: message}
	plain := strings.ToLower(strings.ReplaceAll(message, "’", "'"))
	for _, wording := range wordings {
		if wording.pattern().MatchString(plain) {
			failure.Kind = wording.kind
			break
		}
	}
	if failure.Kind == Limit {
		failure.ResetAt = resetTime(message, now)
	}
	return failure
}

// orAnotherAgent ends the fix for a missing CLI. A spec's maker and checker beat --agent.
const orAnotherAgent = ", or choose another with `agent:` in the config or --agent; where a spec names it, change the spec or use --maker or --checker"

// HowToInstall is the fix for a missing CLI, without the advice on choosing another. It is "" for any other failure.
func (f *Failure) HowToInstall() string {
	if fix, missing := strings.CutSuffix(f.Fix, orAnotherAgent); missing {
		return fix
	}
	return ""
}
