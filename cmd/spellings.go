package cmd

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// spellings gives a command the name that other commands have for one of its flags.
var spellings = []struct{ command, name, sameAs string }{
	{"chat start", "agent", "checker"},
	{"docent", "checker", "agent"},
	{"baton", "maker", "agent"},
	{"harvest", "maker", "agent"},
	{"research init", "rounds", "max-loops"},
	{"research check", "rounds", "max-loops"},
	{"research run", "rounds", "max-loops"},
	{"cron", "dry-run", "print"},
	{"grill", "name", "slug"},
	{"plan", "name", "slug"},
	{"mission define", "slug", "name"},
	{"mission launch", "slug", "name"},
	{"history", "count", "last"},
}

// alias sets its flag through the set, which then counts that flag as given.
type alias struct {
	flags *pflag.FlagSet
	to    *pflag.Flag
}

func (a alias) String() string         { return "" }
func (a alias) Type() string           { return a.to.Value.Type() }
func (a alias) Set(value string) error { return a.flags.Set(a.to.Name, value) }

func addSpellings(root *cobra.Command) {
	for _, spelling := range spellings {
		command := root
		for word := range strings.FieldsSeq(spelling.command) {
			for _, below := range command.Commands() {
				if below.Name() == word {
					command = below
				}
			}
		}
		flags := command.Flags()
		to := flags.Lookup(spelling.sameAs)
		flags.VarPF(alias{flags, to}, spelling.name, "", "the same as --"+to.Name).NoOptDefVal = to.NoOptDefVal
	}
}
