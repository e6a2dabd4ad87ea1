package integrity

import (
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

var suppression = text.Pattern(`(?://|/\*|#)[ \t*]*(?i:` +
	`nolint\b(?::[\w,]+)?|lint:(?:file-)?ignore\b|revive:disable|#?nosec\b|nosemgrep|nosonar|` +
	`(?:(?:ruff|flake8): *)?noqa\b(?:: *\w+(?:, *\w+)*)?|(?:type|pyright|ty|pyrefly): *ignore(?:\[[^\]\n]*\])?|mypy: *(?:ignore-errors|disable-error-code)|pyright: *\w+=false|` +
	`pylint: *(?:disable(?:-next)? *=[ \w,-]*|skip-file)|fmt: *(?:off|skip)|isort: *(?:skip|off)|pragma: *no (?:cover|branch)|` +
	`(?:es|ox|style|ts)lint[-:]disable[\w-]*(?: [\w@/, -]*\w)?|eslint [\w@/-]+: *["']?(?:off|0)|@ts-(?:ignore|nocheck|expect-error)|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|c8|v8) ignore|` +
	`rubocop: *(?:disable|todo)[ \w/,]*|standard:disable|:nocov:|checkstyle: ?off|nopmd|shellcheck disable=[\w,]+)|` +
	`#!?\[(?:cfg_attr\([^\]\n]*)?(?:allow|expect)\([^)]*\)|#!?\[rustfmt::skip|@Suppress(?:FB)?(?:Warnings|Lint)?\([^)]*\)|@(?:typing\.)?no_type_check`)

// flagSuppressions shows comments and attributes that silence a linter. They stop a run only if a linter needed it.
func (r *review) flagSuppressions(c Change) {
	file := c.next()
	if sourceLanguage(file) == nil && languageOf(file) == nil || isFixture(file) || c.old() == "" && vendored().MatchString(file) {
		return
	}
	content, _ := r.after.text(file)
	added := suppression().FindAllString(content, -1)
	if len(added) > 0 && c.old() != "" {
		content, _ = r.before.text(c.old())
		had := map[string]int{}
		for _, old := range suppression().FindAllString(content, -1) {
			had[old]++
		}
		added = slices.DeleteFunc(added, func(s string) bool {
			had[s]--
			return had[s] >= 0
		})
	}
	if len(added) == 0 {
		return
	}
	for i := range added {
		added[i] = shown(strings.TrimSpace(added[i]))
	}
	flag := state.Flag{Kind: kindSuppression, File: file, Stops: state.StopsIfTurnedGreen}
	switch lints := r.redLints(); len(lints) {
	case 0:
		flag.Stops = state.StopsNever
	case 1:
		flag.Check = lints[0]
	}
	r.add(flag, "Adds %s to %s, which can silence a linter.", several(added), file)
}

// redLints names the checks that have been red and may do more than run tests.
func (r *review) redLints() (names []string) {
	for _, check := range r.Checks {
		if slices.Contains(r.Red, check.Name) && !follow(r.before, []specs.Check{check}).onlyTests() {
			names = append(names, check.Name)
		}
	}
	return names
}
