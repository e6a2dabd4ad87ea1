#!/bin/sh
# A scripted stand-in for an agent: no model is called.
cat >/dev/null
say() { while IFS= read -r line; do printf '%s\n' "$line"; sleep 0.3; done; }

if [ "$LOOPGATE_ROUND" = 1 ]; then
	say <<'END'
Versions are from the `outdated` check. `sample-yaml` 5.0.2 is current.

**Safe**
- `sample-dates` 2.4.1 to 2.6.0
- `sample-money` 0.7.3 to 0.8.0

**Major**
- `sample-http` 1.8.0 to 2.0.1, used in `rates.py`. What breaks is unknown.
END
else
	say <<'END'
F1: Agreed, `sample-money` is below 1.0. It has moved to the major bumps.

Versions are from the `outdated` check. `sample-yaml` 5.0.2 is current.

**Safe**
- `sample-dates` 2.4.1 to 2.6.0: set `sample-dates==2.6.0` in `requirements.txt`

**Major**
- `sample-http` 1.8.0 to 2.0.1, used in `rates.py`. What breaks is unknown.
- `sample-money` 0.7.3 to 0.8.0, used in `rates.py`. What breaks is unknown.
END
fi
