#!/bin/sh
# A scripted stand-in for an agent. It does run slug.sh, and judges by what comes out.
cat >/dev/null
say() { printf '%s\n' "$*"; sleep "${LOOPGATE_DEMO_PACE:-0}"; }

verdict=pass summary='Every rule holds on titles that the tests do not cover.' rules= findings=

try() {
	got=$(sh slug.sh "$2") met=true
	say "- \`$2\` gives \`$got\`"
	if [ "$got" != "$3" ]; then
		met=false verdict=fail summary='The tests are green, but the change breaks titles that they do not cover.'
		repro="{\"run\": \"sh slug.sh '$2' | grep -x $3\"}"
		findings="$findings${findings:+, }{\"severity\": \"blocker\", \"file\": \"slug.sh\", \"line\": 5, \"text\": \"'$2' should give $3, and now gives $got\", \"repro\": $repro}"
	fi
	rules="$rules${rules:+, }{\"rule\": $1, \"met\": $met, \"evidence\": \"'$2' gives $got\"}"
}

say 'The checks are green. Trying titles of my own:'
try 3 'Route 66 Diner' route-66-diner
try 1 'Wait... what' wait-what
try 2 '(Almost) done!' almost-done
say
say "$summary"
say
printf '{"verdict": "%s", "summary": "%s", "rules": [%s], "findings": [%s]}\n' "$verdict" "$summary" "$rules" "$findings"
