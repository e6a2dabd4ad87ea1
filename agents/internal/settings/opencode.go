package settings

import "errors"

// OpencodePermissions returns the permissions in the project's own config.
func OpencodePermissions(checkout Checkout) (Tree, error) {
	plain, err := checkout.tree("opencode.json")
	commented, otherErr := checkout.tree("opencode.jsonc")
	plain.merge(commented)
	return plain.Sub("permission"), errors.Join(err, otherErr)
}
