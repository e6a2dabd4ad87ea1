#!/bin/sh
# A scripted stand-in for an agent: no model is called.
cat >/dev/null
say() { while IFS= read -r line; do printf '%s\n' "$line"; sleep 0.3; done; }

say <<END
\`make run NAME=Ada\` prints: $(make -s run NAME=Ada)

{"verdict": "pass", "summary": "Both commands in the README now exist.", "rules": [{"rule": 1, "met": true, "evidence": "run and test are the Makefile's two targets"}], "findings": []}
END
