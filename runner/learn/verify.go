package learn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state/vault"
)

// The verdicts on a claim.
const (
	Keep = "keep"
	Drop = "drop"
)

const (
	longestClaim = 2 << 10
	longestWhy   = 25 // words
)

// Ruling is the verdict on a claim.
type Ruling struct {
	Verdict  string `json:"verdict"`
	Why      string `json:"why"`
	Evidence string `json:"evidence"` // the deciding file, or "absent: …" or "unsettled: …"
}

// Verification is a Ruling with what it took.
type Verification struct {
	Claim string `json:"claim"`
	Ruling
	Bill
	// Unavailable says that the claim was dropped only because the agent is missing, logged out or out of quota.
	Unavailable bool `json:"unavailable"`
}

func unsettled(why, what string) Ruling { return Ruling{Drop, why, "unsettled: " + what} }

// Verify asks a fresh agent to disprove a claim from a copy of some files and folders.
func Verify(ctx context.Context, project *runner.Project, agent, claim string, paths []string) (Verification, error) {
	result := Verification{Claim: text.Line(claim), Bill: Bill{Agent: agent}}
	if result.Claim == "" || len(result.Claim) > longestClaim {
		return result, refuse("state the claim in one sentence, of at most %d KiB", longestClaim>>10)
	}
	config, prompts, err := project.Trusted(ctx)
	if err == nil {
		_, err = agents.Resolve(agent, config.Agents)
	}
	if err != nil {
		return result, &runner.Refusal{Err: err}
	}
	result.Claim = project.Secrets(config).Scrub(result.Claim)
	v, _ := vault.Find() // a claim can be verified with no vault
	proof, err := gather(paths, v)
	if missing, is := errors.AsType[*unreadable](err); is {
		result.Ruling = Ruling{Drop, "The evidence cannot be read, so no agent was asked.", "absent: " + text.Line(missing.Error())}
		return result, nil
	} else if err != nil {
		return result, &runner.Refusal{Err: err}
	}
	result.Ruling, err = rule(result.Claim, proof, prompts, func(q runner.Apart) (runner.Answered, error) {
		answered, err := project.AskApart(ctx, runner.Caller{Agent: agent, Config: config, Timeout: specs.Default().Timeouts.Idle}, q)
		result.add(answered)
		return answered, err
	})
	if failure, is := errors.AsType[*agents.Failure](err); is {
		result.Ruling = unsettled("The verifier failed.", text.Line(strings.TrimSuffix(failure.Message+"; "+failure.Fix, "; ")))
		result.Unavailable = failure.Kind != agents.Crashed && failure.Kind != agents.Timeout
		return result, nil
	}
	return result, err
}

// rule puts the question, and once more if the reply cannot be used.
func rule(claim string, proof evidence, prompts map[string]string, ask func(runner.Apart) (runner.Answered, error)) (Ruling, error) {
	data := struct {
		Claim, Unread, Reply string
		Files                []string
	}{Claim: claim, Files: slices.Sorted(maps.Keys(proof.files))}
	for range 2 {
		prompt, err := presets.Prompt("learn-verify", prompts, data)
		if err != nil {
			return Ruling{}, err
		}
		answered, err := ask(runner.Apart{Role: verifier, Prompt: prompt, Files: proof.files, Guarded: proof.guarded})
		if err != nil {
			return Ruling{}, err
		} else if answered.Meddled {
			return unsettled("The verifier changed its copy of the evidence.", "its reply is void"), nil
		}
		ruling, err := readRuling(text.Redact(answered.Text), proof)
		if err == nil {
			return ruling, nil
		}
		data.Unread, data.Reply = err.Error(), text.Ends(answered.Text, longestClaim)
	}
	return unsettled("The verifier's reply could not be used, twice.", data.Unread), nil
}

func readRuling(reply string, proof evidence) (Ruling, error) {
	var lines []string
	for line := range strings.Lines(reply) {
		if line = text.Line(line); line != "" && !strings.HasPrefix(line, "```") {
			lines = append(lines, line)
		}
	}
	var values [3]string
	for i, key := range []string{"verdict", "why", "evidence"} {
		if len(lines) != len(values) {
			return Ruling{}, errors.New("it was not exactly three lines")
		}
		label, value, _ := strings.Cut(lines[i], ":")
		if values[i] = strings.Trim(value, "* "); !strings.EqualFold(strings.Trim(label, "* "), key) || values[i] == "" {
			return Ruling{}, fmt.Errorf("line %d did not give %q", i+1, key+":")
		}
	}
	ruling := Ruling{strings.ToLower(values[0]), text.Head(values[1], longestPart), text.Head(values[2], longestPart)}
	lower := strings.ToLower(ruling.Evidence)
	doubts := strings.HasPrefix(lower, "absent:") || strings.HasPrefix(lower, "unsettled:")
	deciding, isFile := proof.cited(ruling.Evidence)
	switch {
	case ruling.Verdict != Keep && ruling.Verdict != Drop:
		return Ruling{}, errors.New("the verdict was neither keep nor drop")
	case len(strings.Fields(values[1])) > longestWhy:
		return Ruling{}, fmt.Errorf("the reason was over %d words", longestWhy)
	case doubts:
		ruling.Verdict = Drop
	case isFile:
		ruling.Evidence = deciding
	case ruling.Verdict == Keep:
		return Ruling{}, errors.New("the evidence was not one of the files, or a line that it has")
	}
	return ruling, nil
}

// cited returns the user's name for a file that a verifier names, as "path" or "path:line".
func (e evidence) cited(said string) (string, bool) {
	name, suffix := strings.TrimPrefix(strings.Trim(said, "`\"'"), "./"), ""
	if _, whole := e.files[name]; !whole {
		at := strings.LastIndexByte(name, ':')
		first, _, _ := strings.Cut(name[at+1:], "-")
		line, err := strconv.Atoi(first)
		if at < 0 || err != nil || line < 1 || line > len(linesOf(e.files[name[:at]])) {
			return "", false
		}
		name, suffix = name[:at], name[at:]
	}
	return e.origin[name] + suffix, true
}
