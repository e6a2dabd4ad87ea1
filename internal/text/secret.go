package text

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// secretShape is a way that secrets look. Where the pattern has a group, only the group is the secret.
type secretShape struct {
	kind    string
	hints   []string // lower case; the text must hold one, which spares most texts the pattern
	pattern func() *regexp.Regexp
	real    func(value string) bool
}

func shape(kind, hints, pattern string, real func(string) bool) secretShape {
	return secretShape{kind, strings.Fields(hints), Pattern(pattern), real}
}

const (
	secretWords = `(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|secret|signing|account|encryption)[ _-]?key|_key|_pass|_pwd)`
	secretHints = "pass secret token credential key pwd"
)

var secretShapes = sync.OnceValue(func() []secretShape {
	return []secretShape{
		shape("a private key", "-----begin", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z ]*-----|.*)`, nil),
		shape("an AWS key", "akia asia", `\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`, nil),
		shape("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`, nil),
		shape("an API key", "sk- k_live_ k_test_ whsec_", `\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,})`, looksRandom),
		shape("an API key", "aiza glpat- npm_ hf_ pypi- sg.", `\b(?:AIza[\w-]{30,}|glpat-[\w-]{16,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|SG\.[\w-]{16,}\.[\w-]{16,})`, nil),
		shape("a Slack token", "xox hooks.slack.com", `\bxox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}`, nil),
		shape("a signed token", "eyj", `\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, nil),
		shape("a password in a URL", "://", `://[^/\s:@]*:([^@\s/]+)@`, isLiteral),
		shape("an authorization header", "bearer authorization", `(?i)(?:\bbearer|authorization:\s*(?:basic|token))\s+([\w.~+/=-]{12,})`, looksRandom),
		shape("a password", "curl", `\bcurl\b[^\n]*\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`, isLiteral),
		shape("a password", "mysql", `\bmysql\w*\b[^\n]*\s-p["']?([^\s"']{4,})`, isLiteral),
		shape("a password", "sshpass login", `\b(?:sshpass|(?:docker|podman|registry|az|oc|cf) login\b[^\n|;&]*?)\s-p ?["']?([^\s"']{4,})`, isLiteral),
		shape("a password", "redis-cli", `\bredis-cli\b[^\n|;&]*?\s(?:-a|--pass) ["']?([^\s"']{4,})`, isLiteral),
		shape("a password", "mongo", `\bmongo(?:sh|dump|restore|export|import)?\s(?:[^\n|;&]*?\s)?-p ["']?([^\s"':]{4,})(?:["'\s]|$)`, isLiteral),
		shape("a password or token", secretHints, `(?i)`+secretWords+`=["']?([^\s"'&;,`+"`"+`]{6,})`, isLiteral),
		shape("a password or token", secretHints, `(?i)`+secretWords+`["']?\s*[:=]\s*["']([^\s"']{6,})["']`, isLiteral),
		shape("a password or token", secretHints, `(?i)`+secretWords+`(?:\*\*)?(?:\s*[:=](?:\*\*)?\s*|(?: for [^\n]{1,40}?)? is:? )["'`+"`"+`]?([^\s"',;`+"`"+`]{6,})`, looksRandom),
		shape("a password or token", secretHints, `(?i)--[\w-]*`+secretWords+`\s+["']?([^\s"'-][^\s"']{5,})`, looksRandom),
	}
})

// isLiteral tells a value from a placeholder, a path, or the name of the place where the secret is kept.
func isLiteral(value string) bool {
	lower := strings.ToLower(value)
	has := func(part string) bool { return strings.Contains(lower, part) }
	return !strings.ContainsAny(value[:1], "$<{[%(*/~.") && strings.Trim(lower, "x.") != "" &&
		!slices.ContainsFunc([]string{"environ", "getenv", "env.", "your-", "your_", "redacted", "://", "()", "1password"}, has) &&
		!slices.Contains([]string{"password", "pass", "secret", "token"}, lower)
}

// looksRandom tells a value from the next word of a sentence.
func looksRandom(value string) bool {
	value = strings.TrimRight(value, ".)")
	if value == "" || !isLiteral(value) {
		return false
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		if unicode.IsLower(rune(value[i-1])) && unicode.IsUpper(rune(value[i])) {
			changes++
		}
	}
	if changes >= 5 {
		return true
	}
	afterNumber := strings.TrimLeft(value, "0123456789")
	isMeasure := strings.HasPrefix(afterNumber, "-") && !strings.ContainsAny(afterNumber, "0123456789") // as in 32-byte
	return !isMeasure && strings.ContainsAny(value, "0123456789") && strings.ContainsFunc(value, unicode.IsLetter)
}

type secretSpan struct {
	kind       string
	start, end int
}

func secretSpans(s string) (spans []secretSpan) {
	lower := strings.ToLower(s)
	for _, shape := range secretShapes() {
		if !slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, match := range shape.pattern().FindAllStringSubmatchIndex(s, -1) {
			start, end := match[len(match)-2], match[len(match)-1]
			if shape.real == nil || shape.real(s[start:end]) {
				spans = append(spans, secretSpan{shape.kind, start, end})
			}
		}
	}
	return spans
}

// Secret reports whether s holds something shaped like a secret, and names its kind, such as "an AWS key".
// A Masker finds the secrets that this machine knows, whatever their shape.
func Secret(s string) (kind string, found bool) {
	if spans := secretSpans(s); len(spans) > 0 {
		return spans[0].kind, true
	}
	return "", false
}

// Redact masks all that Secret would find.
func Redact(s string) string {
	spans := secretSpans(s)
	slices.SortFunc(spans, func(a, b secretSpan) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span.start >= done {
			out.WriteString(s[done:span.start] + masked)
		}
		done = max(done, span.end)
	}
	return out.String() + s[done:]
}

// Scrub makes text safe to store and show: clean, and with no secret that is known or that looks like one.
func (m *Masker) Scrub(s string) string { return Redact(m.Mask(Clean(s))) }

// Find names the kind of a secret in s, or returns "". It looks at s as given and as cleaned, since a control
// character inside a secret hides it only until the text is saved.
func (m *Masker) Find(s string) string {
	for _, form := range slices.Compact([]string{s, Clean(s)}) {
		if kind, found := Secret(form); found {
			return kind
		} else if m.Mask(form) != form {
			return "a secret from your environment or a .env file"
		}
	}
	return ""
}
