package curate

import (
	"fmt"
	"os"

	"loopgate/internal/text"
	"loopgate/runner"
)

// secrets knows a secret by its shape, or because this machine holds it.
type secrets struct{ known *text.Masker }

func (p *Place) secrets() secrets {
	return secrets{text.NewMasker(os.Environ(), []string{readSmall(p.in(".env")), readSmall(p.in(".env.local"))})}
}

// mask makes text safe to store and show.
func (s secrets) mask(content string) string { return text.Redact(s.known.Mask(text.Clean(content))) }

// in names the kind of secret that content holds, or returns "".
func (s secrets) in(content string) string {
	if kind, found := text.Secret(content); found {
		return kind
	} else if s.known.Mask(content) != content {
		return "a value from your environment or .env file"
	}
	return ""
}

func refuse(format string, args ...any) error {
	return &runner.Refusal{Err: fmt.Errorf(format, args...)}
}
