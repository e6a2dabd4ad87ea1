package agents

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"loopgate/agents/internal/transport"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

const probeTimeout = 5 * time.Second

// probe runs one of a CLI's own status commands. One that hangs or cannot start has said nothing. It runs in an
// empty folder, because a stand-in script may take any arguments as a call and start editing.
func probe(ctx context.Context, argv ...string) (stdout, stderr string) {
	dir, err := os.MkdirTemp("", "loopgate-probe-")
	if err != nil {
		return "", ""
	}
	defer os.RemoveAll(dir)
	out, errs := text.NewWindow(maxEventText), text.NewWindow(maxEventText)
	result, err := transport.Run(ctx, transport.Command{Argv: argv, Dir: dir, Stdout: out, Stderr: errs, Timeout: probeTimeout})
	if err != nil || result.Ending != proc.Exited {
		return "", ""
	}
	return text.Clean(out.String()), text.Clean(errs.String())
}

// locate finds a CLI on PATH and starts reading its version, which the returned function waits for.
func locate(ctx context.Context, name, npmPackage string) (version func() string, failure *Failure) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, failf(Missing, "not found on PATH")
	}
	if v := packageVersion(path, npmPackage); v != "" {
		return func() string { return v }, nil
	}
	found := make(chan string, 1)
	go func() {
		stdout, _ := probe(ctx, name, "--version")
		if strings.HasPrefix(stdout, "{") {
			stdout = ""
		}
		line, _, _ := strings.Cut(stdout, "\n")
		found <- regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(line)
	}()
	return func() string { return <-found }, nil
}

// packageVersion reads the version of an npm installation, which is much quicker than starting Node.
func packageVersion(program, npmPackage string) string {
	path, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	var manifest struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	if readJSON(filepath.Join(path, "..", "..", "package.json"), &manifest) != nil || manifest.Name != npmPackage {
		return ""
	}
	return oneLine(manifest.Version)
}
