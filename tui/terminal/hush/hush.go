// Package hush stops Bubble Tea from querying the terminal while it is initialised, which takes five seconds on one
// that does not answer. The query is skipped when TERM is dumb.
//
// Go initialises the first package, by import path, whose imports are ready. This one imports only syscall and sorts
// before os, so it runs before everything that imports os. Keep it so.
// Layer: screens.
package hush

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
