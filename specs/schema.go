package specs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"

	"loopgate/internal/atomicfile"
)

// Schema is a kind of file that editors can be told about. It describes the usual spellings, of which loading takes more.
type Schema string

// The schemas.
const (
	SpecSchema   Schema = "spec"
	ConfigSchema Schema = "config"
)

// schemaKey lets a JSON file name its schema. Loading passes over it.
const schemaKey = "$schema"

// fileName starts with a dot, so that the schema is never taken for a spec.
func (s Schema) fileName() string { return "." + string(s) + ".schema.json" }

// Link returns YAML with a first line that points editors to the schema beside it.
func (s Schema) Link(content []byte) []byte {
	return fmt.Appendf(nil, "# yaml-language-server: %s=./%s\n\n%s", schemaKey, s.fileName(), content)
}

// Create writes a new YAML file that is linked to its schema. If the file exists, the error matches fs.ErrExist.
func (s Schema) Create(path string, content []byte) error {
	err := atomicfile.Create(path, s.Link(content), 0o644)
	if err == nil {
		s.PutBeside(path)
	}
	return err
}

// Beside is where PutBeside puts the schema.
func (s Schema) Beside(file string) string { return filepath.Join(filepath.Dir(file), s.fileName()) }

// PutBeside writes or refreshes the schema in the folder of a linked file. Only editors read it, so failing is no error.
func (s Schema) PutBeside(file string) {
	path, want := s.Beside(file), s.JSON()
	if have, _ := readFile(path, maxFileSize); !bytes.Equal(have, want) {
		_ = atomicfile.Write(path, want, 0o644)
	}
}

// JSON is the schema, in draft 7 of JSON Schema, which is what editors read best.
func (s Schema) JSON() []byte {
	root := specShape()
	if s == ConfigSchema {
		root = configShape()
	}
	root.Properties[schemaKey] = words().about("Where this schema is, for editors.")
	if s == ConfigSchema {
		root = either(root, shape{Type: "null"}) // a file of comments only
	}
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "loopgate "+string(s)
	data, _ := json.MarshalIndent(root, "", "  ") // shapes hold nothing that can fail
	return append(data, '\n')
}

// shape is the part of JSON Schema that is used here.
type shape struct {
	Dialect     string           `json:"$schema,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        string           `json:"type,omitempty"`
	Default     any              `json:"default,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Pattern     string           `json:"pattern,omitempty"`
	Minimum     *float64         `json:"minimum,omitempty"`
	Above       *float64         `json:"exclusiveMinimum,omitempty"`
	Maximum     float64          `json:"maximum,omitempty"`
	AnyOf       []shape          `json:"anyOf,omitempty"`
	Items       *shape           `json:"items,omitempty"`
	MinItems    int              `json:"minItems,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]shape `json:"properties,omitempty"`
	Others      any              `json:"additionalProperties,omitempty"` // false, or a shape
}

type keys = map[string]shape

func (s shape) about(description string) shape { s.Description = description; return s }
func (s shape) usually(value any) shape        { s.Default = value; return s }

func object(properties keys, required ...string) shape {
	return shape{Type: "object", Properties: properties, Required: required, Others: false}
}

func either(shapes ...shape) shape   { return shape{AnyOf: shapes} }
func choice(values ...string) shape  { return shape{Type: "string", Enum: values} }
func matching(pattern string) shape  { return shape{Type: "string", Pattern: pattern} }
func words() shape                   { return matching(`\S`) }
func yesNo() shape                   { return shape{Type: "boolean"} }
func oneOrMore(item shape) shape     { return either(shape{Type: "array", Items: &item}, item) }
func aboveZero(most float64) shape   { return shape{Type: "number", Above: new(0.0), Maximum: most} }
func whole(from, most float64) shape { return shape{Type: "integer", Minimum: &from, Maximum: most} }
func share() shape                   { return either(aboveZero(1), matching(`^[\d.]+ ?%$`)) }
func duration() shape                { return matching(`^([\d.]+ ?[A-Za-z]+ ?)+$`) }
func tokens(number shape) shape      { return either(number, matching(`^[\d.,_]+ ?[kKmM]?( ?tokens)?$`)) }

func agentShape() shape {
	return either(words(), choice("claude", "gemini", "codex", "cursor", "opencode", "copilot", "qwen"))
}

func specShape() shape {
	usual, scoring := Default(), DefaultScoring(0)
	agent := agentShape()
	spec := object(keys{
		"goal": words(), "ask": words(), "rules": oneOrMore(words()), "inputs": oneOrMore(words()),
		"autonomy":  choice(string(L1), string(L2), string(L3)).usually(usual.Autonomy),
		"humanGate": yesNo().usually(usual.HumanGate),
		"maxRounds": whole(1, mostRounds).usually(usual.MaxRounds),
		"maker":     agent, "checker": agent, "fallback": agent, "agent": agent, "escalate": agent, "effort": effortShape(),
		"checks": checksShape(), "target": share(), "redFirst": yesNo(), "protect": oneOrMore(words()), "scope": oneOrMore(words()),
		"prove":         yesNo(),
		"land":          landShape(),
		"knownFailures": oneOrMore(words()),
		"env":           envShape(),
		"breaker": either(yesNo(), object(keys{
			"halfOpen":   whole(1, mostRounds).usually(scoring.Breaker.HalfOpen).about("Attempts with no gain before the breaker is half-open."),
			"noProgress": whole(1, mostRounds).usually(scoring.Breaker.NoProgress).about("Attempts with no gain before the loop gives up."),
			"sameError":  whole(1, mostRounds).usually(scoring.Breaker.SameError).about("Attempts with one error before the loop gives up."),
			"decline":    share().usually(scoring.Breaker.Decline).about("A fall this far below the best reward counts as a decline."),
		})),
		"recall": either(yesNo(), object(keys{
			"attempts": whole(1, mostRounds).usually(scoring.Recall.Attempts).about("The most past attempts in a prompt."),
			"tokens":   tokens(whole(100, 100_000)).usually(scoring.Recall.Tokens).about("The most room that they take."),
		})),
		"budget": either(object(keys{
			"usd":    either(aboveZero(0), matching(`^\$[\d.,]+$`)).about("US dollars, for agents that report a cost."),
			"tokens": tokens(whole(1, 0)).about("Tokens, such as 500k."),
			"time":   duration().about("A length of time, such as 2h."),
			"quota":  share().about("Pause at this share of the subscription window, such as 80%."),
		}), oneOrMore(matching(`\d`))),
		"timeouts": object(keys{
			"phase": duration().usually(durationNode(usual.Timeouts.Phase, 0).Value).about("The longest agent call."),
			"idle":  duration().usually(durationNode(usual.Timeouts.Idle, 0).Value).about("The longest silence within one."),
			"check": duration().usually(durationNode(usual.Timeouts.Check, 0).Value).about("The longest check."),
		}),
	}, "goal")
	for _, one := range settings(usual) {
		if known, found := spec.Properties[one.key]; found {
			spec.Properties[one.key] = known.about(one.comment)
		}
	}
	return spec
}

func checksShape() shape {
	var names []string
	for _, reader := range readers {
		names = append(names, string(reader))
	}
	return oneOrMore(either(words(), object(keys{
		"name":     words().about("Unique among the checks. By default, the command."),
		"run":      words().about("A shell command, run at the repository's root."),
		"timeout":  duration().about("Instead of timeouts.check, such as 90s."),
		"required": yesNo().usually(true).about("With false, a failure is reported and does not block."),
		"parallel": yesNo().about("Runs at the same time as its neighbours that say so too."),
		"holdout":  words().about("A folder whose files are laid over the root for this check alone. Agents get neither them nor its output."),
		"score":    choice(names...).about("How a score from 0 to 1 is read from the check."),
		"weight":   either(shape{Type: "number", Minimum: new(0.0)}, share()).usually(1).about("Its part in the reward."),
		"report":   words().about("A glob of files to read instead of the output."),
		"min":      share().about("A lower score fails the check."),
		"noWorse":  yesNo().about("A score below that of the run's start fails the check."),
		"halfAt":   aboveZero(0).about("For a linter: the count of issues that scores 0.5."),
		"field":    words().about("For score: number, the JSON field that holds it."),
		"pattern":  words().about("For score: number, a regular expression with one group around it."),
		"worst":    shape{Type: "number"}.about("The number that scores 0."),
		"best":     shape{Type: "number"}.about("The number that scores 1."),
	}, "run")))
}

func configShape() shape {
	command := either(shape{Type: "array", Items: &shape{Type: "string"}, MinItems: 1}, words())
	agent := object(keys{
		"command":  command.about("A program with its arguments, or one shell line. It prints its reply."),
		"prompt":   choice("stdin", string(PromptArgument), string(PromptFile)).usually("stdin").about("How it takes the prompt."),
		"protocol": choice("text", string(ACP)).usually("text").about("acp for an agent that speaks the Agent Client Protocol."),
	}, "command")
	return object(keys{
		"checks":        checksShape().about("Run each round, for every spec that has no checks of its own."),
		"setup":         words().about("Run before the checks, unless its output is known to be current."),
		"copy":          oneOrMore(words()).about("Files that git ignores and the checks need."),
		"knownFailures": oneOrMore(words()).about("Tests or checks that failed before a run and may go on failing; baseline is all."),
		"env":           envShape().about("Variables for setup, checks and agents. A value may hold ${LOOPGATE_SLOT}."),
		"independent":   yesNo().about("Lets runs check at the same time, since their checks share no port or database."),
		"jobs":          whole(1, MostJobs).about("The most runs that work at once; the rest are queued."),
		"notify":        words().about("Run at a gate, a pause and the end, with the event as JSON on stdin."),
		"agents":        shape{Type: "object", Others: either(agent, command)}.about("Custom agents, by name."),
		"reflect":       yesNo().usually(true).about("Have an agent review each finished run, in one call, when there is a vault."),
		"prove":         yesNo().about("The checker may run any command, even at L1, unless the spec says otherwise."),
		"agent":         agentShape().about(aboutAgent),
		"maker":         agentShape().about("Does the work, for every spec that names no maker."),
		"checker":       agentShape().about("Judges the work, for every spec that names no checker."),
		"escalate":      agentShape().about(aboutEscalate),
		"effort":        effortShape().about(aboutEffort),
		"land":          landShape().about(aboutLand),
		"theme":         choice(defaultTheme, "light", "dark").usually(defaultTheme).about("The colours of the screens."),
	})
}
