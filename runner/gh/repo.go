package gh

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// ErrNotGitHub means that a remote is a folder, or on a host that gh does not know.
var ErrNotGitHub = errors.New("is not on GitHub, or on a GitHub server that gh is logged in to")

const publicHost = "github.com"

// Repo names a repository. Every call names it to gh, which in a fork would otherwise choose the parent.
type Repo struct {
	Host  string `json:"host"`
	Owner string `json:"owner"`
	Name  string `json:"name"`
}

// String is the value for --repo.
func (r Repo) String() string { return r.Host + "/" + r.Owner + "/" + r.Name }

// RepoOf finds the repository behind a remote, without the network. It follows git's insteadOf and ssh's host aliases.
func RepoOf(ctx context.Context, repo *git.Repo, remote string) (Repo, error) {
	addresses, err := repo.RemoteAddresses(ctx, remote)
	if err != nil {
		return Repo{}, err
	}
	for _, address := range addresses {
		found, overSSH := parseAddress(address)
		if overSSH && found.Host != publicHost {
			found.Host = sshHost(ctx, found.Host)
		}
		if strings.HasSuffix(found.Host, "."+publicHost) { // ssh. and www.
			found.Host = publicHost
		}
		if found.Host == publicHost || found.Host != "" && loggedIn(ctx, found.Host) {
			return found, nil
		}
	}
	return Repo{}, fmt.Errorf("the remote %s %w", remote, ErrNotGitHub)
}

var scpAddress = text.Pattern(`^([^/:]+):([^/].*|/[^/].*)$`)

func parseAddress(address string) (repo Repo, overSSH bool) {
	parsed, err := url.Parse(scpAddress().ReplaceAllString(address, "ssh://$1/$2"))
	if err != nil || parsed.Host == "" {
		return Repo{}, false
	}
	owner, name, _ := strings.Cut(strings.Trim(parsed.Path, "/"), "/")
	if name == "" || strings.Contains(name, "/") {
		return Repo{}, false
	}
	return Repo{strings.ToLower(parsed.Hostname()), owner, strings.TrimSuffix(name, ".git")}, strings.Contains(parsed.Scheme, "ssh")
}

// sshHost asks ssh which host an alias stands for. That connects to nothing.
func sshHost(ctx context.Context, alias string) string {
	var settings bytes.Buffer
	_, _ = proc.Quick(ctx, proc.Command{Argv: []string{"ssh", "-G", "--", alias}, Env: os.Environ(), Stdout: &settings, Timeout: 10 * time.Second})
	for line := range strings.Lines(settings.String()) {
		if host, is := strings.CutPrefix(line, "hostname "); is {
			return strings.TrimSpace(host)
		}
	}
	return alias
}

func loggedIn(ctx context.Context, host string) bool {
	_, err := Call{Args: []string{"auth", "token", "--hostname", host}}.Run(ctx)
	return err == nil
}

// Ask runs gh and reads its JSON into answer, unless that is nil. Its errors say what to do.
func (c Call) Ask(ctx context.Context, answer any) error {
	out, err := c.Run(ctx)
	command := "gh " + strings.Join(c.Args[:min(2, len(c.Args))], " ")
	failure, failed := errors.AsType[*Failure](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; install gh 2.50 or later from https://cli.github.com", err)
	case failed && failure.LoggedOut:
		return fmt.Errorf("%s: %w; log in with `gh auth login`", command, err)
	case err != nil:
		return fmt.Errorf("%s: %w", command, err)
	case answer != nil && json.Unmarshal(out, answer) != nil:
		return fmt.Errorf("%s printed %q, which is not the JSON asked for; upgrade gh", command, text.Head(string(out), 200))
	}
	return nil
}

// Parent is the repository that this one is a fork of, or else this one. Issues and pull requests are there.
func (r Repo) Parent(ctx context.Context) (Repo, error) {
	var view struct {
		Parent *struct {
			Name  string
			Owner struct{ Login string }
		}
	}
	if err := (Call{Args: []string{"repo", "view", r.String(), "--json", "parent"}}).Ask(ctx, &view); err != nil || view.Parent == nil {
		return r, err
	}
	return Repo{r.Host, view.Parent.Owner.Login, view.Parent.Name}, nil
}

// API is a call of the REST API under this repository's path.
func (r Repo) API(path string, args ...string) Call {
	return Call{Args: append([]string{"api", fmt.Sprintf("repos/%s/%s/%s", r.Owner, r.Name, path), "--hostname", r.Host}, args...)}
}

// MayWrite reports whether somebody can push to the repository. The association beside a comment does not tell.
func (r Repo) MayWrite(ctx context.Context, login string) (bool, error) {
	var access struct{ Permission string }
	err := r.API("collaborators/"+url.PathEscape(login)+"/permission").Ask(ctx, &access)
	if err != nil && strings.Contains(err.Error(), "HTTP 404") { // a bot, or a deleted account
		return false, nil
	}
	return access.Permission == "admin" || access.Permission == "write", err
}
