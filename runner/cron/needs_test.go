package cron

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAConfigThatEveryRunWouldRefuseIsRefused(t *testing.T) {
	root := t.TempDir()
	two := fstest.MapFS{"config.yaml": {Data: []byte("checks: []\n")}, "config.json": {Data: []byte("{}")}}
	if err := os.CopyFS(filepath.Join(root, ".loops"), two); err != nil {
		t.Fatal(err)
	}
	if _, err := needsOf(root, []string{"claude"}, nil); err == nil || !strings.Contains(err.Error(), "config.json") {
		t.Errorf("with two config files, got %v", err)
	}
}
