package cmd

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"loopgate/internal/text"
)

// readAnswer reads one line, and says whether the input goes on after it.
func (a *app) readAnswer(ctx context.Context, question string) (answer string, more bool, err error) {
	fmt.Fprint(a.errOut, text.Clean(question), " ")
	if a.answers == nil {
		a.answers = bufio.NewReader(a.in)
	}
	type reply struct {
		line string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		line, err := a.answers.ReadString('\n')
		replies <- reply{line, err}
	}()
	select {
	case r := <-replies:
		return strings.TrimSpace(strings.TrimPrefix(r.line, "\uFEFF")), r.err == nil, nil
	case <-ctx.Done():
		return "", false, ctx.Err()
	}
}
