// Package soak lets a long test run a sample under `make test`, and in full under `make soak`. That finds its tests by
// the use of this package in the Test function itself.
// Layer: plumbing.
package soak

import "os"

// On reports whether long tests run in full.
func On() bool { return os.Getenv("LOOPGATE_SOAK") != "" }

// Pick chooses how much a test does: a count of seeds, say, or the stride between the points that it tries.
func Pick(sample, full int) int {
	if On() {
		return full
	}
	return sample
}
