package version

import (
	"encoding/json"
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

func TestOnlyTheUntouchedTagIsTheRelease(t *testing.T) {
	built := func(module, modified string) string {
		return recorded(&debug.BuildInfo{Main: debug.Module{Version: module}, Settings: []debug.BuildSetting{
			{Key: "vcs.revision", Value: "1a2b3c4d5e6f"}, {Key: "vcs.modified", Value: modified}}})
	}
	for origin, suffix := range map[string]string{
		"":                                     "+source",
		"1a2b3c4,":                             "+1a2b3c4",
		"1a2b3c4,v" + Release:                  "",
		"1a2b3c4,v" + Release + ",dirty":       "+1a2b3c4.dirty",
		"1a2b3c4,v" + Release + "-3-g1a2b3c4":  "+1a2b3c4",
		"1a2b3c4,v0.0.1":                       "+1a2b3c4",
		built("v"+Release, "false"):            "",
		built("v"+Release+"+dirty", "true"):    "+1a2b3c4.dirty",
		built("v0.0.0-2026-1a2b3c4d", "false"): "+1a2b3c4",
		recorded(&debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}): "+source",
	} {
		if got := from(origin); got != Release+suffix {
			t.Errorf("%q gives %s, want %s", origin, got, Release+suffix)
		}
	}
}

func TestThePluginStatesThisRelease(t *testing.T) {
	data, err := os.ReadFile("../../plugin/.claude-plugin/plugin.json")
	if err != nil {
		t.Fatal(err)
	}
	var plugin struct{ Version string }
	if err := json.Unmarshal(data, &plugin); err != nil || !strings.HasPrefix(plugin.Version, Release+"+") {
		t.Errorf("the plugin is at %q, and loopgate at %s (%v); `make docs` writes it again", plugin.Version, Release, err)
	}
}
