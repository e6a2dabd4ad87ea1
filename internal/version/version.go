// Package version says which loopgate this is, however it was built.
// Layer: plumbing.
package version

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"
)

// Release is the number of this release. Its commit is tagged with a "v" and this number.
const Release = "0.2.0"

// Date is the day of the release, for the man page.
const Date = "2026-12-31"

// archived is filled in by `git archive`; see .gitattributes.
const archived = "$Format:%h,%(describe:tags=true,match=v*)$"

// stamp is set by packaging/build.sh. Like archived, it is the commit, then any tags, then "dirty", with commas between.
var stamp string

// String is Release for a build of its tag. Any other build adds the commit, or "source" where none is known.
func String() string {
	origin := stamp
	if !strings.HasPrefix(archived, "$") {
		origin = archived // Go would record the commit of any repository that the archive was unpacked in
	}
	if origin == "" {
		if info, ok := debug.ReadBuildInfo(); ok {
			origin = recorded(info)
		}
	}
	return from(origin)
}

// recorded is the stamp of a plain `go build`.
func recorded(info *debug.BuildInfo) string {
	var commit, dirty string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "dirty"
		}
	}
	return commit + "," + info.Main.Version + "," + dirty
}

func from(origin string) string {
	parts := strings.Split(origin, ",")
	build := Release + "+" + cmp.Or(parts[0][:min(len(parts[0]), 7)], "source")
	switch {
	case slices.Contains(parts, "dirty"):
		return build + ".dirty"
	case slices.Contains(parts, "v"+Release):
		return Release
	}
	return build
}
