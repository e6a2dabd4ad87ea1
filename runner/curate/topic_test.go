package curate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopgate/internal/fspath"
)

func TestATopicNoteIsACandidateAndMovesWhole(t *testing.T) {
	const index, others = "- **[Trunk](my%20trunk.md)** — no direct pushes\n", "- Tea is at four\n"
	for body, want := range map[string]string{
		"Trunk is for merges.\n\n**Why:** a push skipped CI.\n\n**How to apply:**\n- Branch.\n- Push a refspec.\n": "- Trunk is for merges.\n\n" +
			"  **Why:** a push skipped CI.\n\n  **How to apply:**\n  - Branch.\n  - Push a refspec.\n",
		"# Trunk\n\nWhy\n---\nA push skipped CI.\n```sh\n# a refspec\n```\n": "- **Trunk**\n\n  **Why**\n  A push skipped CI.\n  ```sh\n  # a refspec\n  ```\n",
		"- Branch.\n- Push a refspec.\n":                                     "- Trunk: no pushes\n\n  - Branch.\n  - Push a refspec.\n",
	} {
		for _, chosen := range []string{"1", "my trunk.md", "auto-memory/my trunk.md:1", "refspec", "no direct pushes"} {
			p, memory, rules := project(t)
			path := filepath.Join(p.memoryDir(), "my trunk.md")
			note := "\ufeff" + strings.ReplaceAll("---\ndescription: Trunk: no pushes\nmetadata:\n  type: feedback\n---\n\n"+body, "\n", "\r\n")
			must(t, os.WriteFile(memory, []byte(index+others), 0o644), os.WriteFile(path, []byte(note), 0o644))
			m, err := p.Read("")
			must(t, err)
			if chosen == "1" {
				if found := m.Review(t.Context()).Candidates; len(found) != 1 || found[0].Path != path {
					t.Errorf("%q gives the candidates %v", body, found)
				}
			}
			plan, err := m.Promote(t.Context(), Promotion{Entry: chosen})
			must(t, err)
			must(t, plan.Apply(t.Context()))
			if got := contentOf(t, rules); got != "## Conventions\n\n"+want || contentOf(t, memory) != others || fspath.Exists(path) {
				t.Errorf("promoting %q made the rule %q, and left the index %q", chosen, got, contentOf(t, memory))
			}
			_, err = p.Undo(t.Context(), false)
			must(t, err)
			if contentOf(t, path) != note || contentOf(t, memory) != index+others || fspath.Exists(rules) {
				t.Errorf("undo did not take back the promotion of %q", chosen)
			}
		}
	}
}
