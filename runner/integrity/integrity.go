// Package integrity finds the parts of a change that could make the checks pass without the work being done.
package integrity

import (
	"loopgate/specs"
	"loopgate/state"
)

// Change is one file that differs between the run's base and a snapshot.
type Change struct {
	Path, OldPath string
	Status        byte // A, M, D, R or T
}

// Input is a change and what it is judged against.
type Input struct {
	Changes []Change
	// Before and After read any file of the two trees. A missing one is fs.ErrNotExist.
	Before, After          func(path string) ([]byte, error)
	Checks                 []specs.Check
	Protect, Scope, Hidden []string
}

// Tests are the tests that a change adds.
type Tests struct {
	Files  []string // changed test files, fixtures and test helpers: what to lay over the old code
	Names  []string // test functions and cases that are new
	Inline []string // source files whose new tests sit beside the code
}

// Flags returns what a person should see before the change lands.
func Flags(in Input) ([]state.Flag, error) { return nil, nil }

// NewTests finds the tests that a change adds.
func NewTests(in Input) (Tests, error) { return Tests{}, nil }
