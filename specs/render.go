package specs

import "errors"

// Render writes a spec as commented YAML.
func Render(s Spec) []byte { return nil }

// Update rewrites the keys of a spec file that differ from s.
func Update(path string, s Spec) error { return errors.ErrUnsupported }

// Detect guesses a project's test commands.
func Detect(root string) []Check { return nil }
