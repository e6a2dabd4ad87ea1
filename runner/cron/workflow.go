// Package cron writes GitHub Actions workflows that run loopgate on a schedule, and publishes their reports and pull requests.
//
// A kind of workflow is a file in templates/, built from the pieces in parts.yml, and a function like Reports that
// checks its options and renders it with a struct that embeds frame.
// Layer: policies and tools.
package cron

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/specs"
)

//go:embed templates
var templates embed.FS

// What a workflow gets when its options do not say.
const (
	DefaultSchedule = "17 6 * * 1" // off the hour, when GitHub is busiest
	DefaultTimeout  = time.Hour
)

const (
	longestJob  = 6 * time.Hour    // GitHub's limit on its own runners
	setupMargin = 15 * time.Minute // of a job, for installing and for saving the report
)

// Options are what every kind of workflow takes.
type Options struct {
	Name     string // of the workflow and its file
	Schedule string
	Source   string // loopgate's git repository, as URL or URL#REF; empty leaves it to LOOPGATE_SOURCE
	Timeout  time.Duration
	Secrets  []string // passed to the agents beside their own
}

// Workflow is a rendered workflow, and what its owner must know.
type Workflow struct {
	Path     string    `json:"path"` // from the repository's root
	Schedule string    `json:"schedule"`
	Next     time.Time `json:"next"`
	Source   string    `json:"source,omitempty"`
	Secrets  []Secret  `json:"secrets"`
	Notes    []string  `json:"notes,omitempty"`
	Text     string    `json:"-"`
}

// frame is what the pieces in parts.yml read.
type frame struct {
	Options
	needs
	next time.Time
}

// Minutes is how long loopgate may run.
func (f frame) Minutes() int { return int((f.Timeout + time.Minute - 1) / time.Minute) }

// JobMinutes is how long the job around it may.
func (f frame) JobMinutes() int { return f.Minutes() + int(setupMargin/time.Minute) }

func (f frame) path() string { return path.Join(".github", "workflows", "loopgate-"+f.Name+".yml") }

// newFrame checks the options, and works out what the named agents need on a runner.
func newFrame(root, defaultName string, o Options, agentRefs []string) (frame, error) {
	if o.Name != "" && specs.ValidSlug(o.Name) != nil {
		return frame{}, fmt.Errorf("%q cannot name a workflow; use letters, digits and dashes", o.Name)
	}
	o.Name, o.Timeout = cmp.Or(o.Name, defaultName), cmp.Or(o.Timeout, DefaultTimeout)
	if o.Timeout < time.Minute || o.Timeout > longestJob-setupMargin {
		return frame{}, errors.New("use a --timeout from 1m to 5h45m: GitHub ends a job after 6 hours")
	}
	o.Schedule = strings.Join(strings.Fields(o.Schedule), " ")
	schedule, err := parseSchedule(o.Schedule)
	if err != nil {
		return frame{}, err
	}
	if err := checkSource(o.Source); err != nil {
		return frame{}, err
	}
	needs, err := needsOf(root, agentRefs, o.Secrets)
	return frame{Options: o, needs: needs, next: schedule.Next(time.Now().UTC())}, err
}

func checkSource(source string) error {
	if source == "" {
		return nil
	}
	address, err := url.Parse(source)
	switch {
	case err == nil && address.Scheme == "https" && address.User != nil:
		return errors.New("--source holds a login, which would be committed; leave the flag out and put that URL in the repository secret LOOPGATE_SOURCE")
	case err != nil || !regexp.MustCompile(`^https://[\w.:-]+/[\w./~%+-]+(#\w[\w./+-]*)?$`).MatchString(source):
		return errors.New("--source must be the https URL of a git repository that holds loopgate, with #BRANCH, #TAG or #COMMIT after it if you like")
	}
	return nil
}

// render fills in a template with data, which embeds f.
func (f frame) render(name string, data any) (Workflow, error) {
	parsed, err := template.New(name).Delims("<%", "%>").Funcs(template.FuncMap{"quote": quote, "list": list}).
		ParseFS(templates, "templates/parts.yml", "templates/"+name)
	if err != nil {
		return Workflow{}, err
	}
	var body strings.Builder
	if err := parsed.Execute(&body, data); err != nil {
		if refused := (literalError{}); errors.As(err, &refused) {
			err = refused
		}
		return Workflow{}, err
	}
	return Workflow{
		Path: f.path(), Text: seal(body.String()),
		Schedule: f.Schedule, Next: f.next, Source: f.Source, Secrets: f.secrets, Notes: f.notes,
	}, nil
}

type literalError struct{ value string }

func (e literalError) Error() string {
	return fmt.Sprintf("%q holds ${{, which GitHub would evaluate; reword it", e.value)
}

// quote makes a YAML string that reaches its step as it is.
func quote(value string) (string, error) {
	if strings.Contains(value, "${{") {
		return "", literalError{value}
	}
	return strconv.Quote(strings.ToValidUTF8(value, "\ufffd")), nil
}

func list(values []string) (string, error) {
	quoted := make([]string, len(values))
	for i, value := range values {
		var err error
		if quoted[i], err = quote(value); err != nil {
			return "", err
		}
	}
	return "[" + strings.Join(quoted, ", ") + "]", nil
}

// ErrEdited means that the file in a workflow's place is not as loopgate wrote it.
var ErrEdited = errors.New("was edited, or was not written by loopgate")

// Change says what Write did.
type Change string

// The changes.
const (
	Created   Change = "created"
	Updated   Change = "updated"
	Unchanged Change = "unchanged"
)

// seal heads a workflow with its checksum, which tells a later Write whether anyone has edited it.
func seal(body string) string {
	return "# Written by `loopgate cron`, which asks before replacing your edits. Checksum " + text.Checksum(body) + "\n" + body
}

// Write puts the workflow in the repository at root. Only force replaces an edited one.
func (w Workflow) Write(root string, force bool) (Change, error) {
	path := filepath.Join(root, filepath.FromSlash(w.Path))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Created, atomicfile.Create(path, []byte(w.Text), 0o644)
	} else if err != nil {
		return "", err
	}
	old := strings.ReplaceAll(string(data), "\r\n", "\n") // git may have converted it
	_, body, _ := strings.Cut(old, "\n")
	switch {
	case old == w.Text:
		return Unchanged, nil
	case old != seal(body) && !force:
		return "", fmt.Errorf("%s %w", w.Path, ErrEdited)
	}
	return Updated, atomicfile.Write(path, []byte(w.Text), 0o644)
}
