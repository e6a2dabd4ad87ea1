package guard

import (
	"slices"
	"strings"
)

// options is a command line read as getopt would read it.
type options struct {
	flags    []option
	operands []string
	// dashes is the number of operands before "--", or -1 without one.
	dashes int
}

type option struct{ name, value string }

// parse reads options among the operands. valued lists, with spaces between,
// the options that take a value; "-i?" takes one only if it is attached.
func parse(args []string, valued string) options { return readOptions(args, valued, false) }

// parseLeading stops at the first operand, as a command that runs another does.
func parseLeading(args []string, valued string) options { return readOptions(args, valued, true) }

func readOptions(args []string, valued string, leading bool) options {
	o := options{dashes: -1}
	takes := strings.Fields(valued)
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			o.dashes = len(o.operands)
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case len(arg) > 1 && arg[0] == '-':
			if o.addFlags(arg, takes) && i+1 < len(args) {
				i++
				o.flags[len(o.flags)-1].value = args[i]
			}
		case leading:
			o.operands = args[i:]
			return o
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// addFlags reads --name[=value] or -abc, and reports whether the next argument
// is the last flag's value.
func (o *options) addFlags(arg string, takes []string) bool {
	if strings.HasPrefix(arg, "--") {
		name, value, attached := strings.Cut(arg, "=")
		o.flags = append(o.flags, option{name, value})
		return !attached && slices.Contains(takes, name)
	}
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if required := slices.Contains(takes, name); required || slices.Contains(takes, name+"?") {
			o.flags = append(o.flags, option{name, arg[i+1:]})
			return required && i+1 == len(arg)
		}
		o.flags = append(o.flags, option{name: name})
	}
	return false
}

// is accepts the abbreviations of long options that git and getopt accept.
func (f option) is(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return f.name == name || len(f.name) > len("--") && strings.HasPrefix(name, f.name)
	})
}

func (o options) has(names ...string) bool { return len(o.values(names...)) > 0 }

func (o options) values(names ...string) []string {
	var values []string
	for _, f := range o.flags {
		if f.is(names) {
			values = append(values, f.value)
		}
	}
	return values
}

// value returns the last value given, or "".
func (o options) value(names ...string) string {
	values := o.values(names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// first returns the first operand, or "".
func (o options) first() string {
	if len(o.operands) == 0 {
		return ""
	}
	return o.operands[0]
}

// after returns the operands that follow the first n.
func (o options) after(n int) []string { return o.operands[min(n, len(o.operands)):] }
