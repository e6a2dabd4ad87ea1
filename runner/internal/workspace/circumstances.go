package workspace

import (
	"encoding/json"
	"os"
	"slices"

	"loopgate/internal/text"
	"loopgate/specs"
)

// terminalVariable matches what differs between two terminals of one user, and means nothing to a check.
var terminalVariable = text.Pattern(`^(_|(OLD)?PWD|SHLVL|LINES|COLUMNS|STY|WINDOW(ID)?|GPG_TTY|SSH_(TTY|CLIENT|CONNECTION)|\w+_SESSION(_ID)?|` +
	`(TMUX|ZELLIJ|KITTY|WEZTERM|ALACRITTY|KONSOLE|GNOME_TERMINAL)(_\w+)?)=`)

// Circumstances spells out all that is known to decide how checks do on a tree in a restored workspace. It is the same
// for each workspace of the pool, and holds secrets.
func (w *Workspace) Circumstances(tree string, checks []specs.Check) (string, error) {
	environ := slices.DeleteFunc(os.Environ(), terminalVariable().MatchString)
	slices.Sort(environ)
	spelled, err := json.Marshal(struct {
		Checkout, Tree, Setup, Copies string
		Checks                        []specs.Check
		Env                           specs.Env
		Environ                       []string
	}{w.repo.Root, tree, w.Config.Setup, w.copies, checks, w.Config.Env, environ})
	return string(spelled), err
}
