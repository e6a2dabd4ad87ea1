//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestCheckerDeliversAProof(t *testing.T) {
	// The output is put together as it runs, so finding it in the maker's prompt shows that it ran.
	const proves = `{"verdict":"fail","summary":"Not yet.","rules":[],"findings":[
		{"id":"F1","severity":"blocker","file":"greeting.txt","line":1,"text":"It counts wrongly.","repro":{"run":"sh proof/count.sh",
			"files":[{"path":"proof/count.sh","content":"echo \"saw <$(cat greeting.txt)> – é\"\ngrep -q 2 greeting.txt\n"}]}},
		{"id":"F2","severity":"nit","file":"greeting.txt","line":1,"text":"It is terse."}]}`
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.loop(editingSpec)
		w.script(agent, verdict(proves), verdict(pass))
		w.run(exitAtGate, "loopgate", "run", "greet", "--maker", "editor", "--checker", agent, "--prove")
		w.wantStatus("greet", "gate", 2)
		requests := w.received(agent)
		requests[0].want(t, "a `repro`")
		if schema := agent != "gemini"; schema && !strings.Contains(string(requests[0].body), `"repro":{`) {
			t.Error("the schema that reached the model has no repro")
		}
		requests[1].want(t, "proven, and its proof now passes")
		if prompt := w.read(w.temp + "/prompt2"); !strings.Contains(prompt, "saw <hello 1> – é") || !strings.Contains(prompt, "$ sh proof/count.sh") {
			t.Errorf("the maker did not get the proof and its output:\n%s", prompt)
		}
	})
}
