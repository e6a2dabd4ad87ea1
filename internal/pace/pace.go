// Package pace holds the waits that a test binary shortens for itself. No file, flag or variable of the environment
// reaches them.
// Layer: plumbing.
package pace

import "time"

var (
	// Settling is how long after a push GitHub may take to list all its checks.
	Settling = 30 * time.Second
	// FirstPoll is the first pause between two looks at CI.
	FirstPoll = time.Second
)

// Hurry is for a test binary that acts as loopgate.
func Hurry() { Settling, FirstPoll = 0, 10*time.Millisecond }
