#!/bin/sh
# A scripted stand-in for an agent: no model is called.
cat >/dev/null
say() { while IFS= read -r line; do printf '%s\n' "$line"; sleep 0.3; done; }

if [ "$LOOPGATE_ROUND" = 1 ]; then
	say <<'END'
All four packages are accounted for. But `sample-money` is below 1.0, and is listed as safe.

{"verdict": "fail", "summary": "One major bump is listed as safe.", "rules": [{"rule": 1, "met": true, "evidence": "three outdated, one current"}, {"rule": 2, "met": false, "evidence": "sample-money 0.7.3 to 0.8.0 is under Safe"}], "findings": [{"severity": "blocker", "file": "requirements.txt", "line": 4, "text": "sample-money 0.7.3 to 0.8.0 counts as a major bump"}]}
END
else
	say <<'END'
The versions match `requirements.txt` and the check, and each bump is in the right list.

{"verdict": "pass", "summary": "The report is complete and correct.", "rules": [{"rule": 1, "met": true, "evidence": "three outdated, one current"}, {"rule": 2, "met": true, "evidence": "only sample-dates is under Safe"}], "findings": []}
END
fi
