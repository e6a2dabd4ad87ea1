package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
)

// Ask reads one line. End of input gives an empty answer, which never agrees to anything.
func (a *App) Ask(ctx context.Context, question string) (string, error) {
	answer, more, err := a.ReadAnswer(ctx, question)
	if !more {
		return "", err
	}
	return answer, nil
}

// ReadAnswer reads one line, and says whether the input goes on after it.
func (a *App) ReadAnswer(ctx context.Context, question string) (answer string, more bool, err error) {
	fmt.Fprint(a.ErrOut, text.Clean(question), " ")
	if a.answers == nil {
		a.answers = bufio.NewReader(a.In)
	}
	line, err := interruptibly(ctx, func() (string, error) { return a.answers.ReadString('\n') })
	return strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")), err == nil, ctx.Err()
}

func (a *App) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := a.Ask(ctx, question+" [y/N]")
	return IsYes(answer), err
}

func IsYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// WordsOrStdin joins the arguments, or reads stdin for a lone hyphen.
func (a *App) WordsOrStdin(ctx context.Context, args ...string) (string, error) {
	const most = 1 << 20 // far over what any taker accepts, so that too much is refused and not cut
	if words := strings.Join(args, " "); words != "-" {
		return words, nil
	}
	data, err := a.ReadInput(ctx, most)
	content, _ := specs.DecodeText(data)
	return content, err
}

// ReadInput reads stdin to its end, or to the limit.
func (a *App) ReadInput(ctx context.Context, limit int64) ([]byte, error) {
	return interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.In, limit)) })
}

// interruptibly is for reading stdin. Signals only end the context, so a bare read would outlast Ctrl+C.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// ReadEvent decodes what a chat gives its hook, without waiting for the end of the input.
func ReadEvent[T any](ctx context.Context, in io.Reader, limit int64) (T, error) {
	return interruptibly(ctx, func() (event T, err error) {
		err = json.NewDecoder(io.LimitReader(in, limit)).Decode(&event)
		return event, err
	})
}
