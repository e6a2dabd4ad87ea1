package runs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/state"
)

// fromRoot turns paths as typed in the current folder into paths from the repository's root, as git does.
func fromRoot(root string, typed ...string) (paths []string, err error) {
	for _, path := range typed {
		whole, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		inside, err := filepath.Rel(fspath.Resolve(root), fspath.Resolve(whole))
		if fspath.IsLink(whole) { // it is the link that is meant
			inside, err = filepath.Rel(fspath.Resolve(root), filepath.Join(fspath.Resolve(filepath.Dir(whole)), filepath.Base(whole)))
		}
		if err != nil || path == "" || !filepath.IsLocal(inside) {
			return nil, cli.Usage(fmt.Errorf("%q is not a path in this repository", path))
		}
		paths = append(paths, filepath.ToSlash(inside))
	}
	return paths, nil
}

// partOf is nil for the whole change.
func partOf(root string, only, except []string) (*state.Part, error) {
	paths, err := fromRoot(root, slices.Concat(only, except)...)
	if len(paths) == 0 {
		return nil, err
	}
	return &state.Part{Only: paths[:len(only)], Except: paths[len(only):]}, nil
}

var placePattern = text.Pattern(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

// commentAt reads FILE:LINE or FILE:FIRST-LAST.
func commentAt(root, place, note string) (state.Comment, error) {
	match := placePattern().FindStringSubmatch(place)
	if match == nil {
		return state.Comment{}, cli.Usage(fmt.Errorf("--at %q names no line; write FILE:LINE or FILE:FIRST-LAST", place))
	}
	first, _ := strconv.Atoi(match[2])
	last, _ := strconv.Atoi(match[3])
	if match[3] != "" && last < first {
		return state.Comment{}, cli.Usage(fmt.Errorf("--at %q ends before it begins", place))
	}
	paths, err := fromRoot(root, match[1])
	if err != nil {
		return state.Comment{}, err
	}
	return state.Comment{File: paths[0], Line: first, EndLine: last, Text: note}, nil
}
