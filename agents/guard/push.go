package guard

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

// ServePush is git's pre-push hook. It reads the refs on stdin, and refuses a push that deletes one or drops commits
// from one, whichever command or setting led to it.
func ServePush(ctx context.Context, remote string, stdin io.Reader, stderr io.Writer, getenv func(string) string) (exitCode int) {
	repo, err := git.Open(ctx, ".")
	if err != nil { // a bare repository, which cannot have turned the guard on
		return 0
	}
	harms, err := pushHarms(ctx, repo, stdin)
	if err != nil {
		fmt.Fprintln(stderr, "loopgate: cannot check this push: "+text.Line(err.Error()))
		return 1
	}
	o := overrideIn(getenv)
	// The pass is used up by any push, so that none is left over from a force that was not needed.
	if o.admitPush(repo.Root) || len(harms) == 0 {
		return 0
	}
	blocked := Blocked{What: "push to " + remote + ": " + strings.Join(harms, "; "), Dir: repo.Root, Why: "it would lose commits on the remote"}
	if o.admit(blocked) {
		return 0
	}
	fmt.Fprintf(stderr, "Blocked by loopgate: %s\n"+
		"If you are only behind, pull first. To push anyway, a person runs `loopgate guard --allow-once` in a terminal, then the same push.\n",
		text.Head(text.Line(blocked.What), 1000))
	return 1
}

func pushHarms(ctx context.Context, repo *git.Repo, stdin io.Reader) (harms []string, err error) {
	lines := bufio.NewScanner(stdin)
	for lines.Scan() {
		// The first field is what the user typed, which may hold spaces.
		fields := strings.Fields(lines.Text())
		if len(fields) < 4 {
			continue
		}
		to, ref, from := fields[len(fields)-3], fields[len(fields)-2], fields[len(fields)-1]
		switch {
		case git.IsNull(from) || from == to:
		case git.IsNull(to):
			harms = append(harms, fmt.Sprintf("delete %s, at %.12s", ref, from))
		case strings.HasPrefix(ref, "refs/tags/"):
			harms = append(harms, fmt.Sprintf("move %s from %.12s to %.12s", ref, from, to))
		default:
			forward, err := repo.FastForward(ctx, from, to)
			if err != nil {
				return nil, err
			}
			if !forward {
				harms = append(harms, fmt.Sprintf("move %s from %.12s to %.12s, which is not a fast-forward", ref, from, to))
			}
		}
	}
	return harms, lines.Err()
}
