package setup

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner/doctor"
	"loopgate/specs"
	"loopgate/state"
)

func (a *app) configCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "config",
		Short: "Validate or show the config and the specs",
		Example: `  loopgate config validate
  loopgate config show`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return cli.Usage(errors.New("say what to do: validate or show")) },
	}
	command.AddCommand(&cobra.Command{
		Use:   "validate [SLUG...]",
		Short: "Read the config, prompts and specs; exit 2 on a fault",
		Example: `  loopgate config validate
  loopgate config validate trailing-commas`,
		RunE: inStore(a.validate),
	}, &cobra.Command{
		Use:   "show [SLUG]",
		Short: "Print the config in force, or a spec as it was read",
		Example: `  loopgate config show
  loopgate config show bug-hunt`,
		Args: cobra.MaximumNArgs(1),
		RunE: inStore(a.showConfig),
	})
	return command
}

func (a *app) validate(store *state.Store, slugs []string) (err error) {
	report := doctor.Validate(store.Root, slugs)
	if a.JSON {
		err = a.PrintJSON(report)
	} else {
		for _, warning := range report.Warnings {
			a.Warn("warning: " + warning)
		}
		a.WarnAll(report.Errors)
		for _, slug := range report.Specs {
			a.Say("%s: valid", slug)
		}
		if report.Valid {
			a.Say("the config is valid")
		}
	}
	if err == nil && !report.Valid {
		return cli.ExitUsage
	}
	return err
}

func (a *app) showConfig(store *state.Store, args []string) error {
	config, err := specs.LoadConfig(store.Root)
	if err != nil {
		return cli.Usage(err)
	}
	config.Env = config.Env.Masked()
	var shown any = config
	source := specs.ShowConfig(config)
	if len(args) > 0 {
		spec, err := presets.Resolve(store.Root, args[0])
		if err != nil {
			return cli.Usage(err)
		}
		for _, warning := range spec.Warnings {
			a.Warn("warning: " + warning)
		}
		if spec.Checks == nil {
			spec.Checks = config.Checks
		}
		spec.Env = spec.Env.Masked()
		shown, source = spec, specs.Render(spec)
	}
	if a.JSON {
		return a.PrintJSON(shown)
	}
	_, err = fmt.Fprint(a.Out, text.Clean(string(source)))
	return err
}
