package agents

import (
	"fmt"
	"path/filepath"
	"strings"

	"loopgate/specs"
)

// largestArgument is Linux's limit, less room for a flag's name.
const largestArgument = 128<<10 - 256

// deliver returns the arguments and the stdin that give the command its prompt.
func (c command) deliver(req Request) (argv []string, stdin string, err error) {
	var value string
	switch c.prompt {
	case specs.PromptArgument:
		value = strings.ReplaceAll(req.Prompt, "\x00", "\ufffd")
		if len(value) > largestArgument {
			return nil, "", fmt.Errorf("its prompt is %d KiB and an argument holds under 128; set prompt: file or stdin for this agent", len(value)>>10)
		}
		if strings.HasPrefix(value, "-") { // or it would be read as a flag
			value = "\n" + value
		}
	case specs.PromptFile:
		value = filepath.Join(req.Scratch, "prompt.md")
		err = writePrivate(value, []byte(req.Prompt))
	default:
		return c.argv, req.Prompt, nil
	}
	return specs.PlacePrompt(c.argv, value), "", err
}
