package state

import "fmt"

// Issue is the GitHub issue that a run's task was made of. Anybody may have written such a task.
type Issue struct {
	Repo   string `json:"repo"` // OWNER/NAME
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// String reads "team/repo#7".
func (i Issue) String() string { return fmt.Sprintf("%s#%d", i.Repo, i.Number) }

// Asked is the task in the user's own words. Of an issue, that is only which one.
func (e Started) Asked() string {
	if e.Issue != nil {
		return "Resolve the GitHub issue " + e.Issue.String() + "."
	}
	return e.Task
}
