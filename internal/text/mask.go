package text

import (
	"cmp"
	"slices"
	"strings"
)

const (
	masked = "[masked]"
	// A shorter value, such as "true" or "8080", would blank out ordinary words.
	shortestSecret = 6
	// A value this long in a copied file is masked whatever its name, unless it is a plain word.
	shortestUnnamed = 12
)

var (
	secretName  = Pattern(`(?i)(KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|PRIVATE|COOKIE|(^|_)(AUTH|PASS|PAT|PW|DSN)($|_))`)
	urlPassword = Pattern(`://[^/\s:@]*:([^@\s]+)@`)
	assignment  = Pattern(`^(?:export\s+)?["']?([\w./:@-]+?)["']?\s*(?:=|:\s|":)\s*(.*)$`)
	longStretch = Pattern(`[A-Za-z0-9+]{12,}`)
	plainWord   = Pattern(`^[a-z]+$`)
)

// Masker hides known secrets. A nil Masker hides nothing.
type Masker struct {
	secrets  []string
	replacer *strings.Replacer
}

// NewMasker learns secrets from an environment, and from the contents of files such as .env.
func NewMasker(environ, files []string) *Masker {
	return newMasker(environ, files, func(value string) bool {
		return len(value) >= shortestUnnamed && !plainWord().MatchString(value) && !strings.Contains(value, " ")
	})
}

// NewNoteMasker is NewMasker for notes, which rightly tell of the addresses and names that a .env file holds too.
// A value whose name says nothing is a secret only if a long stretch of it looks random.
func NewNoteMasker(environ, files []string) *Masker {
	return newMasker(environ, files, func(value string) bool {
		return slices.ContainsFunc(longStretch().FindAllString(value, -1), looksRandom)
	})
}

func newMasker(environ, files []string, opaque func(value string) bool) *Masker {
	m := &Masker{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		isSetting := strings.HasPrefix(name, "GIT_CONFIG_KEY_") || isPath(value)
		m.learn(value, secretName().MatchString(name) && !isSetting)
	}
	for _, file := range files {
		for line := range strings.Lines(file) {
			name, value := "", strings.TrimSpace(line)
			if strings.HasPrefix(value, "#") {
				continue
			}
			if parts := assignment().FindStringSubmatch(value); parts != nil && strings.Trim(parts[2], "=") != "" {
				name, value = parts[1], unquote(parts[2])
			}
			m.learn(value, secretName().MatchString(name) || opaque(value))
		}
	}
	slices.SortFunc(m.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return maskerOf(slices.Compact(m.secrets))
}

func maskerOf(longestFirst []string) *Masker {
	var pairs []string
	for _, secret := range longestFirst {
		pairs = append(pairs, secret, masked)
	}
	return &Masker{longestFirst, strings.NewReplacer(pairs...)}
}

// Sparing returns a Masker that leaves these commands whole, as they have to be in order to run. A password can be an
// ordinary word, such as postgres.
func (m *Masker) Sparing(commands ...string) *Masker {
	if m == nil {
		return nil
	}
	all := strings.Join(commands, "\x00")
	return maskerOf(slices.DeleteFunc(slices.Clone(m.secrets), func(secret string) bool { return strings.Contains(all, secret) }))
}

func isPath(value string) bool {
	return slices.ContainsFunc([]string{"/home/", "/Users/", "/root/", "/tmp/", "/run/", "/var/", "/etc/", "~/"},
		func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}

func unquote(value string) string {
	if quote := value[:1]; quote == `"` || quote == `'` {
		inside, _, _ := strings.Cut(value[1:], quote)
		return inside
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}

func (m *Masker) learn(value string, secret bool) {
	var found []string
	if secret {
		found = strings.Split(value, "\n")
	}
	if parts := urlPassword().FindStringSubmatch(value); parts != nil {
		found = append(found, parts[1])
	}
	for _, candidate := range found {
		if candidate = strings.TrimSpace(candidate); len(candidate) >= shortestSecret {
			m.secrets = append(m.secrets, candidate)
		}
	}
}

// Mask replaces each secret in s.
func (m *Masker) Mask(s string) string {
	if m == nil || !slices.ContainsFunc(m.secrets, func(secret string) bool { return strings.Contains(s, secret) }) {
		return s
	}
	return m.replacer.Replace(s)
}

// Count is how many secrets Mask would replace in s.
func (m *Masker) Count(s string) int {
	return strings.Count(m.Mask(s), masked) - strings.Count(s, masked)
}

// MaskStream is Mask for text that arrives in pieces. It holds back an end that may be the start of a secret, for the
// caller to put before the next piece.
func (m *Masker) MaskStream(s string) (safe, held string) {
	if m == nil {
		return s, ""
	}
	s = m.Mask(s)
	cut := len(s)
	for _, secret := range m.secrets {
		for i := max(0, len(s)-len(secret)+1); i < cut; i++ {
			if strings.HasPrefix(secret, s[i:]) {
				cut = i
			}
		}
	}
	return s[:cut], s[cut:]
}
