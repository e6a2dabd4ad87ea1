package runner

import (
	"cmp"
	"errors"

	"loopgate/specs"
	"loopgate/state"
)

// Validate finds what would stop a spec from starting under this config, short of the state of the repository.
func Validate(root string, spec specs.Spec, config specs.Config) error {
	run := state.Started{Spec: spec, Config: config}
	chooseChecks(&run, root)
	if err := cmp.Or(applyOptions(&run, Options{}), scorable(run.Spec)); err != nil {
		return &specs.Error{File: cmp.Or(spec.Path, spec.Slug), Message: err.Error()}
	}
	return nil
}

func scorable(spec specs.Spec) error {
	if spec.Scored() && len(spec.Checks) == 0 {
		return errors.New("the spec has a target and no check to score; add one, such as {run: go test -json ./..., score: go-test}")
	}
	return nil
}
