//go:build e2e

package e2e

import "testing"

func TestChatsRunAKitsCommand(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		const awkward = `Quote it as '''this''', or \n "that".` // it would end a TOML literal
		w.put(w.root+"/pack/kits.yaml", "version: 1\nkits: [{name: quotes, commands: [quote.md]}]\n")
		w.put(w.root+"/pack/quote.md", "---\ndescription: Quote\n---\n"+awkward+"\nAbout: {{arguments}}\n")
		w.run(0, "loopgate", "install", "--tool", agent)
		w.run(0, "loopgate", "kits", "add", "quotes", "--from", w.root+"/pack", "--yes")
		w.script(agent, say("Done."))
		if agent == "codex" {
			w.chat(agent, "$loop-quote")[0].want(t, awkward)
		} else {
			w.chat(agent, "/loop:quote cats")[0].want(t, awkward+"\nAbout: cats")
		}
	})
}
