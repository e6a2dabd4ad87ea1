#!/bin/sh
# Runs an example in a new temporary repository, offline. Its agent is a script, not a model.
# Usage: run.sh matmul|circles|continual [flags of `loopgate research run`]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if [ ! -f "$here/${1:-}/problem.yaml" ]; then
	echo "usage: $0 matmul|circles|continual [flags of loopgate research run]" >&2
	exit 2
fi
PATH=$PATH:$here/../../bin
copy=$(mktemp -d)/$1
cp -RL "$here/$1" "$copy"
shift
cd "$copy"
mkdir .loops
echo 'agents: {scripted: {command: [python3, -B, agent.py]}}' >.loops/config.yaml
git init -q
code=0
loopgate research run --agent scripted "$@" || code=$?
printf '\nThe agent was scripted; the search, tests and benchmark were real.\nGo on with: cd %s && loopgate research status\n' "$copy" >&2
exit "$code"
