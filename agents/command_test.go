package agents

import (
	"strings"
	"testing"

	"loopgate/specs"
)

func TestCustomAgentTakesItsPromptAsAnArgumentOrAFile(t *testing.T) {
	const odd = "it's \"$(touch ran)\"\n`touch ran` * é"
	asArgument := specs.CustomAgent{Command: []string{"sh", "-c", `printf %s "$1" >got; cat >>got; echo Done.`}, Prompt: specs.PromptArgument}
	asFile := specs.CustomAgent{Command: []string{"sh", "-c", `cat "$1" - >got; echo Done.`}, Prompt: specs.PromptFile}
	longest := strings.Repeat("x", largestArgument)
	for name, c := range map[string]struct {
		agent        specs.CustomAgent
		prompt, want string
	}{
		"argument":         {asArgument, odd, odd},
		"flag and NUL":     {asArgument, "--help\x00", "\n--help\ufffd"},
		"longest argument": {asArgument, longest, longest},
		"too long":         {asArgument, longest + "x", ""},
		"file":             {asFile, longest + longest + odd, longest + longest + odd},
	} {
		agent, err := Resolve("mine", map[string]specs.CustomAgent{"mine": c.agent})
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		switch got := call(t, agent, Request{Dir: dir, Prompt: c.prompt}); {
		case c.want == "":
			if got.failure.Kind != Setup || !strings.Contains(got.failure.Message, "prompt: file") {
				t.Errorf("%s: %+v", name, got.failure)
			}
		case got.Text != "Done." || read(t, dir+"/got") != c.want || exists(dir+"/ran"):
			t.Errorf("%s: %+v, and it got %.80q", name, got.failure, read(t, dir+"/got"))
		}
	}
}
