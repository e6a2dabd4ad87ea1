// Package pace holds the waits that a test binary shortens for itself. No file, flag or variable of the environment
// reaches them.
// Layer: plumbing.
package pace

import "time"

// Settling is how long after a push GitHub may take to list all its checks.
var Settling = 30 * time.Second
