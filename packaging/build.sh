#!/bin/sh
# build.sh OUTPUT builds the static binary, for the GOOS and GOARCH of the environment.
set -eu

# The format is that of internal/version. A source tarball has no .git, and may lie in someone else's repository.
stamp=
if [ -e .git ] && commit=$(git rev-parse --verify -q HEAD 2>/dev/null); then
	stamp=$commit,$(git tag --points-at HEAD | grep -E '^v[0-9A-Za-z.+-]+$' | tr '\n' ,)
	[ -z "$(git --no-optional-locks status --porcelain --untracked-files=no)" ] || stamp=${stamp}dirty
fi
CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags "-s -w -X loopgate/internal/version.stamp=$stamp" -o "$1" ./cmd/loopgate
