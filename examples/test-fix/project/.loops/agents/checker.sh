#!/bin/sh
# A scripted stand-in for an agent: no model is called.
cat >/dev/null
say() { while IFS= read -r line; do printf '%s\n' "$line"; sleep 0.3; done; }

try() { python3 -B -c "from bill import split; print($1)"; }
sums=$(try 'all(sum(split(c, p)) == c for c in range(-200, 200) for p in range(1, 9))')
refund=$(try 'split(-900, 3)')
say <<END
The tests are green, but they only try bills, and the docstring promises refunds too.

- \`split(-900, 3)\` gives \`$refund\`
- every amount from -200 to 199 adds up: $sums

END
if [ "$sums" = True ] && [ "$refund" = '[-300, -300, -300]' ]; then
	verdict=pass met=true findings= summary='The lost cent is fixed, and refunds split as before.'
else
	verdict=fail met=false summary='The tests pass, but refunds have regressed.'
	findings="{\"severity\": \"blocker\", \"file\": \"bill.py\", \"line\": 4, \"text\": \"split(-900, 3) gave [-300, -300, -300] and now gives $refund\"}"
fi
cat <<END
{"verdict": "$verdict", "summary": "$summary", "rules": [{"rule": 1, "met": $met, "evidence": "sums from -200 to 199 hold: $sums"}, {"rule": 2, "met": $met, "evidence": "split(-900, 3) gives $refund"}], "findings": [$findings]}
END
