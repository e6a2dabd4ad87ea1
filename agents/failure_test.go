package agents

import (
	"testing"
	"time"
)

// friday is at 13:00 UTC.
var friday = time.Date(2026, time.September, 25, 9, 0, 0, 0, time.FixedZone("local", -4*60*60))

var wordingTests = []struct {
	message string
	kind    FailureKind
	reset   string // in UTC
}{
	{"You've hit your session limit · resets 8:20pm (Europe/Istanbul)", Limit, "Sep 25 17:20:00"},
	{"You’ve hit your limit ∙ resets 3pm (Europe/Dublin)", Limit, "Sep 25 14:00:00"},
	{"You've hit your limit · resets 1pm (Europe/Dublin)", Limit, "Sep 26 12:00:00"},
	{"You've hit your limit · resets 12:58pm (UTC)", Limit, "Sep 25 12:58:00"},
	{"You've hit your limit · resets 15:30", Limit, "Sep 25 19:30:00"},
	{"You've hit your limit · resets 3pm (Mars/Olympus)", Limit, ""},
	{"You've hit your limit · resets 27pm", Limit, ""},
	{"You've hit your limit · resets in 2h 5m", Limit, "Sep 25 15:05:00"},
	{"You've hit your Opus limit", Limit, ""},
	{"You've hit your Opus 4.5 limit · resets 12pm", Limit, "Sep 25 16:00:00"},
	{"You've hit your weekly limit · resets Nov 10, 7pm (UTC)", Limit, "Nov 10 19:00:00"},
	{"You've hit your weekly limit · resets Nov 10 at 7pm (America/New_York)", Limit, "Nov 11 00:00:00"},
	{"You've hit your weekly limit · resets Jan 2, 7pm (UTC)", Limit, "Jan 2 19:00:00"},
	{"You've hit your weekly limit · resets Sep 24, 7pm (UTC)", Limit, ""},
	{"You've hit your weekly limit · resets Mon 12:00am", Limit, "Sep 28 04:00:00"},
	{"You've hit your weekly limit · resets Fri 8am", Limit, "Oct 2 12:00:00"},
	{"You've hit your weekly limit · resets 11pm", Limit, "Sep 26 03:00:00"},
	{"You're out of extra usage · resets 9pm", Limit, "Sep 26 01:00:00"},
	{"5-hour limit reached ∙ resets 2am", Limit, "Sep 26 06:00:00"},
	{"Weekly limit reached", Limit, ""},
	{"Claude AI usage limit reached|1760004000", Limit, "Oct 9 10:00:00"},
	{"You've used 90% of your session limit", Crashed, ""},
	{"API Error: 529", Transient, ""},
	{"API Error: 502", Transient, ""},
	{"API Error: 503", Transient, ""},
	{"API Error: 504", Transient, ""},
	{"API Error: Rate limit reached", Transient, ""},
	{"Request rejected (429)", Transient, ""},
	{"Server is temporarily limiting requests (not your usage limit)", Transient, ""},
	{"Credit balance is too low", Billing, ""},
	{"You've hit your org's monthly usage limit", Billing, ""},
	{"You’ve hit your individual spend limit", Billing, ""},
	{"Your usage allocation has been disabled by your admin", Billing, ""},
	{"Not logged in", Login, ""},
	{"OAuth token has expired", Login, ""},
	{"Invalid API key", Login, ""},

	{"You've hit your usage limit. Upgrade to Pro or try again at 5:02 PM.", Limit, "Sep 25 21:02:00"},
	{"You’ve hit your usage limit. Try again at Sep 30th, 2026 4:05 PM.", Limit, "Sep 30 20:05:00"},
	{"You've hit your usage limit. Try again in 4 days 20 hours 9 minutes.", Limit, "Sep 30 09:09:00"},
	{"You've hit your usage limit. Try again in 99999999 days.", Limit, ""},
	{`{"type":"usage_limit_reached","resets_at":1760004000,"resets_in_seconds":5}`, Limit, "Oct 9 10:00:00"},
	{`{"type":"usage_limit_reached","resets_in_seconds":90}`, Limit, "Sep 25 13:01:30"},
	{"exceeded retry limit, last status: 429 Too Many Requests", Transient, ""},
	{"Selected model is at capacity. Please try a different model.", Transient, ""},
	{"stream disconnected before completion: stream closed", Transient, ""},
	{"429 insufficient_quota: You exceeded your current quota", Billing, ""},
	{"Quota exceeded. Check your plan and billing details.", Billing, ""},
	{"error: unexpected argument '--ephemeral' found", Setup, ""},

	{"You have exhausted your capacity on this model. Your quota will reset after 53s.", Limit, "Sep 25 13:00:53"},
	{"You have exhausted your capacity on this model. Your quota will reset after 2h3m5s.", Limit, "Sep 25 15:03:05"},
	{"TerminalQuotaError: no more today", Limit, ""},
	{"You exceeded your current quota. RESOURCE_EXHAUSTED. Please retry in 34.07s.", Limit, "Sep 25 13:00:34"},
	{"No capacity available for model gemini-2.5-pro on the server", Transient, ""},
	{"Resource has been exhausted (e.g. check quota).", Transient, ""},
	{"Gemini CLI is not running in a trusted directory.", Setup, ""},
	{"[API Error: The model is not found for API version v1beta.]", Setup, ""},
	{"Please set an Auth method in your settings.json", Login, ""},

	{"panic: index out of range at main.go:503", Crashed, ""},
}

func TestWordings(t *testing.T) {
	for _, test := range wordingTests {
		got, reset := classify(test.message, friday), ""
		if !got.ResetAt.IsZero() {
			reset = got.ResetAt.UTC().Format("Jan 2 15:04:05")
		}
		if got.Kind != test.kind || reset != test.reset {
			t.Errorf("%q: got %s %q, want %s %q", test.message, got.Kind, reset, test.kind, test.reset)
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, test := range wordingTests {
		f.Add(test.message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		if got := classify(message, friday); got.Kind != Limit && !got.ResetAt.IsZero() {
			t.Errorf("%+v has a reset but is no limit", got)
		}
	})
}
