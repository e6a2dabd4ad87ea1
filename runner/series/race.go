package series

import (
	"loopgate/runner"
	"loopgate/runner/internal/race"
	"loopgate/state"
)

// Race builds the policy of a race. It stands here since the commands cannot import runner's internal packages, and
// runner cannot import a policy.
func Race(project *runner.Project, run *state.Run) (runner.Policy, error) {
	return race.New(project, run)
}
