package setup

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/specs"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [spec|config]",
		Short: "Print the JSON Schema of a spec, or of the config",
		Long: `Print the JSON Schema of a spec, or of the config. With it, an editor completes keys,
explains them and marks mistakes. The files that loopgate writes point to a copy already.`,
		Example: `  loopgate schema >.loops/specs/.spec.schema.json
  loopgate schema config`,
		ValidArgs: []string{string(specs.SpecSchema), string(specs.ConfigSchema)},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := a.Out.Write(cmp.Or(specs.Schema(strings.Join(args, "")), specs.SpecSchema).JSON())
			return err
		},
	}
}
