#!/bin/sh
# A scripted stand-in for an agent: no model is called.
cat >/dev/null
say() { while IFS= read -r line; do printf '%s\n' "$line"; sleep 0.3; done; }

readme=$(sed -e 's/make start NAME=Ada/make run NAME=Ada  /' -e 's/make check/make test /' README.md)
printf '%s\n' "$readme" >README.md
say <<'END'
The Makefile has two targets, `run` and `test`. The README named neither.

- `make start` is now `make run`
- `make check` is now `make test`
END
