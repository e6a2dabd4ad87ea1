package specs

import (
	"os"
	"path/filepath"
	"testing"
)

func TestParseEffort(t *testing.T) {
	for text, want := range map[string]Effort{
		"High": {"high", "high"}, "maker=max": {Maker: "max"}, "checker: low, maker: xhigh": {"xhigh", "low"},
		"": {}, "hard": {}, "maker=": {}, "judge=low": {}, "maker=low,maker=high": {}, "high,checker=low": {},
	} {
		if got, err := ParseEffort(text); got != want || (err == nil) != (want != Effort{}) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestProjectsAgentBeatsTheUsersRoles(t *testing.T) {
	user, project := t.TempDir(), t.TempDir()
	for folder, config := range map[string]string{user: "{maker: claude, checker: gemini}", project: "{checker: 'codex:big', agent: codex}"} {
		if err := os.WriteFile(filepath.Join(folder, "config.yaml"), []byte(config), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	config, err := loadConfig(user, project)
	if maker, checker := config.Roles(Spec{}, ""); err != nil || maker != "codex" || checker != "codex:big" {
		t.Errorf("got %s and %s, %v", maker, checker, err)
	}
}
