package onboard

import (
	"context"
	"fmt"

	"loopgate/agents"
	"loopgate/specs"
)

// Roles is an agent for each role.
type Roles struct {
	Maker   string `json:"maker"`
	Checker string `json:"checker"`
}

// ProposeRoles picks two agents that are ready, or is nil if there are not two or the config has chosen already.
func ProposeRoles(ctx context.Context, root string) *Roles {
	config, err := specs.LoadConfig(root)
	if maker, checker := config.Roles(specs.Spec{}, ""); err != nil || maker != "" || checker != "" {
		return nil
	}
	if ready := agents.Ready(ctx, root); len(ready) >= 2 {
		return &Roles{ready[0], ready[1]}
	}
	return nil
}

// config is commented out, since only the user can say that a second vendor may see the code.
func (r *Roles) config() []byte {
	if r == nil {
		return nil
	}
	return fmt.Appendf(nil, "\n# A checker from another vendor does not share the maker's blind spots.\n# maker: %s\n# checker: %s\n", r.Maker, r.Checker)
}

func (r *Roles) note() string {
	return fmt.Sprintf("%s and %s are both ready. To have one judge the other's work, set `maker: %[1]s` and `checker: %[2]s` in the config.", r.Maker, r.Checker)
}
