package state

import "slices"

// HasMark reports whether one of the marks is of this kind.
func HasMark(marks []Marked, kind string) bool {
	return slices.ContainsFunc(marks, func(m Marked) bool { return m.Kind == kind })
}
