package curate

import (
	"regexp"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

var (
	dated        = text.Pattern(`(?:^|[^\w/-])20\d\d-\d\d-\d\d(?:$|[^\w/-]|T\d)|\b\d\d?:\d\d:\d\d\b|\b[Cc]ommit \W?[0-9a-f]{7}`)
	aboutRemoval = text.Pattern(`(?i)\b(?:removed|deleted|renamed|moved|replace[sd]|dropped|migrated|upgraded|retired|deprecated|superseded|obsolete|archived|merged into|` +
		`no longer|used to|formerly|previously|(?:is|are) gone|the old|there is no|(?:doesn't|does not|don't|do not) exist)\b|~~|删|移除|废弃|退役|过时|并入|削除|廃止|삭제|제거|удал|\b(?:removid|eliminad|supprimé|entfernt|gelöscht)`)
	// A sentence that gives an example, a ban, a condition or a plan is right to name what is not there.
	supposing = text.Pattern(`(?i)\b(?:e\.g|for example|such as|creates?|generate[sd]?|writes|outputs?|if present|if it exists|optional|gitignored|todo|planned|completed|will|would|` +
		`migrating|upgrad(?:e|ing)|(?:never|not|n't) (?:commit|add|use|create|recreate))\b|例如|\[ \]`)
	rejected    = text.Pattern(`(?i)\b(?:not|no|never|instead of|rather than|was|from the old) (?:in )?\**` + "(?:`[^`]+`|\\S+[./]\\S+)")
	renaming    = text.Pattern("\\S+\\.\\w+`? (?:→|->) `?[\\w/-]+\\.\\w+`?")
	badExample  = text.Pattern(`(?i)^\W*(?:bad|wrong|incorrect|anti-?patterns?|don'ts?|avoid|never)\W*(?:$|:)|❌|🚫`)
	outsideTree = text.Pattern(`^[/~]\S*/\s`)
	pathWord    = text.Pattern(`[\w.-]*/[\w./-]*|[\w-]{2,}\.[a-z]+`)
	sentenceGap = text.Pattern(`[.!?]\**\s+\**[A-Z]|[。；]`)
	whyLabel    = text.Pattern(`\*\*Why\b.*?(?:\*\*How to apply|$)`)
)

// isRecord reports an entry that tells what was so at some time, and so cannot go out of date.
func (e *entry) isRecord() bool {
	return dated().MatchString(e.prose) || dated().MatchString(e.Heading) || e.source.noteType != "feedback" && dated().MatchString(e.source.description)
}

func (e *entry) isCounterExample() bool {
	return badExample().MatchString(e.Heading) || badExample().MatchString(e.prose)
}

// claims is the part of an entry that says how the project is now.
func (e *entry) claims() (prose, code string) {
	if e.source.personal || e.isRecord() || e.isCounterExample() || aboutRemoval().MatchString(e.Heading) {
		return "", ""
	}
	for _, part := range e.parts() {
		said, typed := rulefile.Divide(part)
		if said = whyLabel().ReplaceAllString(said, ""); says(aboutRemoval(), said) {
			if prose == "" { // what hangs from it tells of the removal too
				return "", ""
			}
			continue
		}
		for _, sentence := range sentences(said) {
			if !says(supposing(), sentence) {
				prose += rejected().ReplaceAllString(renaming().ReplaceAllString(sentence, " "), " ") + "\n"
			}
		}
		if says(supposing(), said) || badExample().MatchString(typed) || outsideTree().MatchString(typed) {
			continue
		}
		for line := range strings.Lines(typed) {
			if !says(supposing(), line) && !says(aboutRemoval(), line) {
				code += strings.TrimSpace(line) + "\n"
			}
		}
	}
	return prose, code
}

// says looks for words outside paths, since post-create.sh creates nothing.
func says(words *regexp.Regexp, prose string) bool {
	return words.MatchString(pathWord().ReplaceAllString(prose, " "))
}

// parts splits an entry at its sub-items and table rows.
func (e *entry) parts() (parts [][]string) {
	for _, line := range e.texts() {
		if parts == nil || e.code == "" && (rulefile.IsItem(line) || strings.HasPrefix(strings.TrimSpace(line), "|")) {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], line)
	}
	return parts
}

func sentences(prose string) (found []string) {
	start := 0
	for _, gap := range sentenceGap().FindAllStringIndex(prose, -1) {
		if before := prose[start:gap[0]]; !strings.HasSuffix(before, "e.g") && strings.Count(before, "`")%2 == 0 {
			found, start = append(found, before), gap[0]
		}
	}
	return append(found, prose[start:])
}
